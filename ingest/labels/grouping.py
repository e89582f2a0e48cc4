"""Gathers a recording's tiers, which may come from several files, by speaker."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import replace

from coartic.ingest.phonology.labels import kind_of
from coartic.ingest.records import LATEST_TICK, RawTier

Group = dict[str | None, RawTier]  # one speaker's tiers, by role


def main_tier(group: Group) -> RawTier:
    return group.get("phones") or group.get("words") or next(iter(group.values()))


def group_tiers(tiers: list[RawTier]) -> tuple[list[Group], list[RawTier]]:
    """Return each speaker's tiers, and the tiers that belong to no one speaker."""
    by_voice: defaultdict[tuple[str | None, int], Group] = defaultdict(dict)
    channels = {tier.speaker: tier.audio_channel for tier in tiers if tier.speaker and tier.audio_channel}
    for tier in tiers:
        if tier.starts:
            tier.audio_channel = tier.audio_channel or channels.get(tier.speaker or "", 0)
            by_voice[tier.speaker, tier.audio_channel][tier.role] = tier
    groups = list(by_voice.values())
    if len(groups) < 2:
        return groups, []
    # The finest labels say who speaks; coarser ones add to them, or name them.
    finest = next((role for role in ("phones", "words") if any(role in group for group in groups)), None)
    if finest:
        voices = [group for group in groups if finest in group]
    else:
        voices = [group for (speaker, channel), group in by_voice.items() if speaker is not None or channel]
    rest = [group for group in groups if not any(group is voice for voice in voices)]
    named = [group for group in rest if main_tier(group).speaker]
    is_nameless = len(voices) == 1 and main_tier(voices[0]).speaker is None
    if is_nameless and len(named) > 1 and all("utterances" in group or "words" in group for group in named):
        unnamed = [tier for group in groups for tier in group.values() if tier.speaker is None]
        return named, [tier for tier in unnamed if not _share_out(tier, named)]
    files = {tier.path for voice in voices for tier in voice.values()}
    is_alone = len(voices) == 1
    spare = []
    for group in rest:
        main = main_tier(group)
        is_listed_beside = main.speaker is not None and main.path in files
        names_the_voice = is_nameless and len(named) == 1 and group.keys().isdisjoint(voices[0])
        if is_listed_beside and not names_the_voice:
            voices.append(group)
        elif is_alone and (main.speaker is None or len(named) == 1):
            spare += _join(voices[0], group)
        else:
            for tier in group.values():
                is_shared = _is_nobodys_words(tier) and _share_out(tier, voices)
                if not is_shared:
                    spare.append(tier)
    return voices, spare


def _is_nobodys_words(tier: RawTier) -> bool:
    return tier.role == "words" and tier.speaker is None and not tier.audio_channel


def _join(voice: Group, group: Group) -> list[RawTier]:
    """Add tiers to a voice, with any name and channel that it lacks. Return those whose role is taken."""
    main = main_tier(voice)
    other = main_tier(group)
    if main.speaker is None:
        main.speaker, main.listed = other.speaker, other.listed
    main.audio_channel = main.audio_channel or other.audio_channel
    return [tier for role, tier in group.items() if voice.setdefault(role, tier) is not tier]


def _share_out(tier: RawTier, groups: list[Group]) -> bool:
    """Give each interval to the speaker who speaks at its middle, or else started last.

    Return False, having done nothing, if a speaker already has a tier of this role.
    """
    if not groups or any(tier.role in group for group in groups):
        return False
    turns = [_without_pauses(group.get("utterances") or group.get("words") or group["phones"]) for group in groups]
    shares: list[list[int]] = [[] for _ in turns]
    for index, (start, end) in enumerate(zip(tier.starts, tier.ends, strict=True)):
        middle = (start + end) // 2
        claims = [_claim(turn, middle) for turn in turns]
        shares[claims.index(max(claims))].append(index)
    for group, turn, share in zip(groups, turns, shares, strict=True):
        if share:
            channel = tier.audio_channel or turn.audio_channel
            group[tier.role] = replace(
                tier.take(share), speaker=turn.speaker, listed=turn.listed, audio_channel=channel
            )
    return True


def _without_pauses(tier: RawTier) -> RawTier:
    if tier.listed and tier.role == "utterances":
        return tier  # a list's turns are speech even with no text, as in Kaldi's `segments`
    return tier.take([index for index, label in enumerate(tier.labels) if kind_of(label.strip()) != "pause"])


def _claim(utterances: RawTier, time: int) -> tuple[bool, int]:
    """Rank a speaker's claim to a moment: speaking then, else having started last, else about to start soonest."""
    latest = bisect_right(utterances.starts, time) - 1
    if latest < 0:
        return False, -min(utterances.starts[:1], default=LATEST_TICK)
    return time < utterances.ends[latest], utterances.starts[latest]
