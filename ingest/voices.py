"""Turns a recording's files into one voice for each speaker."""

from bisect import bisect_right
from collections import defaultdict
from typing import Literal

from coartic.ingest.audio import read_info
from coartic.ingest.errors import InputError, Problem
from coartic.ingest.labels.files import read_tiers
from coartic.ingest.labels.phones import clean, is_pause_word, phones_of
from coartic.ingest.labels.repair import in_order, merge_states, number_states, within
from coartic.ingest.labels.roles import assign_roles, no_phone_tier
from coartic.ingest.labels.tiers import LATEST_TICK, UNTIL_THE_END, RawTier
from coartic.ingest.options import CorpusOptions
from coartic.ingest.records import Interval, Recording, Tier, Voice
from coartic.ingest.sources import Source
from coartic.ingest.speakers import choose_channel, name_speaker
from coartic.ingest.text import quoted
from coartic.ingest.timing import samples_to_ticks

VoiceTiers = dict[str | None, RawTier]  # by role


def read_recording(source: Source, options: CorpusOptions, needs: Literal["phones", "text"] | None = None) -> Recording:
    """Read a recording's labels and its audio's header. With `needs`, one that lacks them is an error."""
    problems: list[Problem] = []
    info = None if source.audio_file is None else read_info(source)
    if info and info.cut_off:
        problems.append(Problem(source.path, None, "warning", "is shorter than its header says; copy it again"))
    tiers = _load(source, info.rate if info else None, problems)
    names = [tier.name for tier in tiers]
    assign_roles(tiers, options, problems)
    if needs == "phones" and not any(tier.role == "phones" for tier in tiers):
        raise no_phone_tier(names, tiers[0].path if tiers else source.labels[0].path, options)
    duration = samples_to_ticks(info.samples, info.rate) if info else _last_tick(tiers)
    groups = _by_voice(
        [within(in_order(tier, problems), duration, problems) for tier in tiers if tier.role != "other"], tiers
    )
    if not groups or (needs == "text" and not any("words" in group or "utterances" in group for group in groups)):
        lack = "transcript or word tier" if needs == "text" else "labels in a tier of phones, words or utterances"
        raise InputError(source.labels[0].path, f"has no {lack}; add them, or name the tier with --word-tier")
    recording = Recording(source.name, duration, info and info.rate, info and info.channels, [], "", [], problems)
    speakers = {}
    for group in groups:
        main = group.get("phones") or next(iter(group.values()))
        speaker, recording.speaker_rule = name_speaker(source, main, len(groups) > 1, duration, options)
        channel = choose_channel(source, main, speaker, recording.audio_channels, options)
        recording.voices.append(_voice(speaker, channel, group))
        speakers[main.speaker] = speaker
    if info and info.channels > 1 and not all(voice.audio_channel for voice in recording.voices):
        message = f"has {info.channels} channels, which were mixed down; choose one with --audio-channel"
        problems.append(Problem(source.path, None, "warning", message))
    recording.other_tiers = [_other_tier(tier, duration, speakers) for tier in tiers if tier.role == "other"]
    return recording


def _load(source: Source, rate: int | None, problems: list[Problem]) -> list[RawTier]:
    tiers = []
    for label in source.labels:
        try:
            found = label.load() if label.load else read_tiers(source.locate(label.path), rate)
        except InputError as error:
            failure = InputError(label.path, error.message, error.line)
            if len(source.labels) == 1 or not label.path.lower().endswith(".txt"):
                raise failure from None
            problems.append(failure.as_problem())  # notes of the same name must not cost the recording
            continue
        for tier in found:
            tier.path = label.path
        tiers += found
    return tiers


def _last_tick(tiers: list[RawTier]) -> int:
    last = max((end for tier in tiers for end in tier.ends if end != UNTIL_THE_END), default=0)
    return min(max(last, 1), LATEST_TICK)


def _by_voice(ordered: list[RawTier], all_tiers: list[RawTier]) -> list[VoiceTiers]:
    """Group tiers by speaker. A tier that names none goes to the only speaker, or by a list of turns."""
    groups: defaultdict[tuple[str | None, int], VoiceTiers] = defaultdict(dict)
    for tier in ordered:
        if tier.starts:
            groups[tier.speaker, tier.audio_channel][tier.role] = tier
    if len(groups) < 2:
        return list(groups.values())
    unnamed = [key for key in groups if key[0] is None]
    named = [groups[key] for key in groups if key[0] is not None]
    if not named and (None, 0) in groups:
        unnamed, named = [(None, 0)], [group for key, group in groups.items() if key[1]]
    if len(unnamed) != 1 or any(role in group for group in named for role in groups[unnamed[0]] if role == "phones"):
        return list(groups.values())
    shared = groups[unnamed[0]]
    if len(named) > 1 and "phones" in shared and not all("utterances" in group for group in named):
        return list(groups.values())
    for role, tier in shared.items():
        if any(role in group for group in named) or (len(named) > 1 and "phones" not in shared):
            all_tiers.append(RawTier(tier.name, tier.starts, tier.ends, tier.labels, "other", path=tier.path))
            continue
        for group, part in zip(named, _by_turn(tier, named) if len(named) > 1 else [tier], strict=True):
            owner = next(iter(group.values()))
            part.speaker, part.listed = owner.speaker, owner.listed
            part.audio_channel = owner.audio_channel or part.audio_channel
            group[role] = part
    return named


def _by_turn(tier: RawTier, groups: list[VoiceTiers]) -> list[RawTier]:
    """Give each interval to the speaker whose utterance holds its middle, or else started last."""
    turns = [group["utterances"] for group in groups]
    shares: list[list[int]] = [[] for _ in turns]
    for index, (start, end) in enumerate(zip(tier.starts, tier.ends, strict=True)):
        middle = (start + end) // 2
        latest = [bisect_right(turn.starts, middle) - 1 for turn in turns]
        claims = [
            (middle < turn.ends[at], turn.starts[at]) if at >= 0 else (False, -turn.starts[0])
            for turn, at in zip(turns, latest, strict=True)
        ]
        shares[claims.index(max(claims))].append(index)
    return [tier.take(share) for share in shares]


def _voice(speaker: str, channel: int, tiers: VoiceTiers) -> Voice:
    voice = Voice(speaker, channel)
    if "phones" in tiers:
        phones, states = merge_states(tiers["phones"])
        voice.phones = phones_of(phones.starts, phones.ends, phones.labels)
        if states := states or tiers.get("states"):
            voice.states = number_states(states, voice.phones)
    if "words" in tiers:
        voice.words = [word for word in _labelled(tiers["words"]) if not is_pause_word(word.label)]
    if "utterances" in tiers:
        voice.utterances = _labelled(tiers["utterances"])
    return voice


def _labelled(tier: RawTier) -> list[Interval]:
    rows = zip(tier.starts, tier.ends, map(clean, tier.labels), strict=True)
    return [tuple.__new__(Interval, row) for row in rows if row[2]]


def _other_tier(tier: RawTier, duration: int, speakers: dict[str | None, str]) -> Tier:
    tier.ends = [duration if end == UNTIL_THE_END else end for end in tier.ends]
    intervals = sorted(_labelled(tier))
    if not all(-LATEST_TICK <= start <= end <= LATEST_TICK for start, end, _ in intervals):
        raise InputError(tier.path, f"tier {quoted(tier.name)} has impossible or reversed times; correct them")
    if tier.speaker is None or tier.speaker in speakers:
        return Tier(tier.name, intervals, tier.speaker and speakers[tier.speaker])
    return Tier(tier.name if tier.name == tier.speaker else f"{tier.speaker} - {tier.name}", intervals)
