"""Turns a recording's files into its voices: each speaker's phones, words and utterances."""

from typing import Literal

from coartic.ingest.audio import read_info
from coartic.ingest.corpus.copies import without_copies
from coartic.ingest.corpus.dialogues import split_dialogues
from coartic.ingest.corpus.extents import fit_to_audio
from coartic.ingest.corpus.loading import load_tiers
from coartic.ingest.corpus.meanings import labelled, voice_of
from coartic.ingest.corpus.microphones import heard_here
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.roles import assign_roles, may_hide_phones, no_phone_tier
from coartic.ingest.corpus.sources import Source
from coartic.ingest.corpus.speakers import choose_channel, name_speaker
from coartic.ingest.corpus.tiers.turns import split_by_turns
from coartic.ingest.errors import InputError, Problem
from coartic.ingest.labels.grouping import Group, group_tiers, main_tier
from coartic.ingest.labels.repair import in_order, within
from coartic.ingest.records import LATEST_TICK, SPARE_UTTERANCES, UNTIL_THE_END, RawTier, Recording, Tier, Voice
from coartic.ingest.text import quoted

# `any phones` lets a recording have none, unless a tier that was not recognised may hold them.
Needs = Literal["phones", "any phones", "text"]


def read_recording(source: Source, options: CorpusOptions, needs: Needs | None = None) -> Recording:
    """Read a recording's labels and its audio's header. With `needs`, one that lacks them is an error."""
    problems: list[Problem] = []
    info = None if source.audio_file is None else read_info(source)
    if info and info.cut_off:
        problems.append(Problem(source.path, None, "warning", "is shorter than its header says; copy it again"))
    tiers = without_copies(load_tiers(source, info, options.encoding, problems), options, problems)
    names = [tier.name for tier in tiers if tier.role != "utterances"]
    unnamed = [tier for tier in tiers if tier.role is None]
    assign_roles(tiers, options, problems, in_folder="/" in source.name)
    lacks_phones = not any(tier.role == "phones" for tier in tiers)
    if lacks_phones and (needs == "phones" or (needs == "any phones" and may_hide_phones(unnamed, options))):
        files = [label.path for label in source.labels if not label.load]  # a list's name would not tell the recording
        raise no_phone_tier(names, files[0] if files else source.path, options, tiers)
    if options.word_tier and source.labels and not any(tier.role == "words" for tier in tiers):
        message = f"has no tier {quoted(options.word_tier)} among {', '.join(map(quoted, names))}, so it has no words"
        problems.append(Problem(source.labels[0].path, None, "warning", f"{message}; check --word-tier"))
    duration = info.duration if info else _last_tick(tiers)
    if info:
        fit_to_audio(tiers, duration, info.rate, problems)
    ordered = [within(in_order(tier, problems), duration, problems) for tier in tiers if tier.role != "other"]
    others = [tier for tier in tiers if tier.role == "other"]
    by_speaker = split_dialogues(ordered, problems)
    groups, spare = group_tiers(split_by_turns(by_speaker, others, in_folder="/" in source.name))
    spare += others
    has_several = len(groups) > 1
    if source.microphones:
        groups, spare = heard_here(source, groups, spare, problems)
    if not source.labels:
        groups = [{"utterances": RawTier("")}]  # someone speaks, who is named like any other
    if not groups or (needs == "text" and not any("words" in group or "utterances" in group for group in groups)):
        lack = "transcript or word tier" if needs == "text" else "labels in a tier of phones, words or utterances"
        raise InputError(source.labels[0].path, f"has no {lack}; add them, or name the tier with --word-tier")
    recording = Recording(
        name=source.name,
        duration=duration,
        sample_rate=info.rate if info else None,
        audio_channels=info.channels if info else None,
        voices=[],
        speaker_rule="",
        problems=problems,
    )
    speakers = {}  # each speaker's name in the corpus, by their name in the file
    for group in groups:
        main = main_tier(group)
        speaker, recording.speaker_rule = name_speaker(source, main, has_several, options)
        channel = choose_channel(source, main, speaker, recording.audio_channels, options)
        recording.voices.append(voice_of(speaker, channel, group, source, options))
        speakers[main.speaker] = speaker
    problems += _part_namesakes(recording.voices, groups, source.path)
    mixed = [quoted(voice.speaker) for voice in recording.voices if not voice.audio_channel]
    if info and info.channels > 1 and mixed:
        message = (
            f"has {info.channels} channels, which were mixed down for {', '.join(mixed)}; choose one with "
            "--audio-channel"
        )
        problems.append(Problem(source.path, None, "warning", message))
    recording.other_tiers = [_other_tier(tier, duration, speakers) for tier in spare]
    return recording


def _part_namesakes(voices: list[Voice], groups: list[Group], path: str) -> list[Problem]:
    """Rename the voices of a speaker who is labelled on several channels: a recording and a speaker name one voice."""
    names = [voice.speaker for voice in voices]
    repeated = sorted({name for name in names if names.count(name) > 1})
    for voice, group in zip(voices, groups, strict=True):
        if voice.speaker in repeated:
            voice.speaker += f"/channel {main_tier(group).audio_channel}"
    message = "{} has labels on several channels, so each counts as a speaker; label one channel to keep them as one"
    return [Problem(path, None, "warning", message.format(quoted(name))) for name in repeated]


def _last_tick(tiers: list[RawTier]) -> int:
    last = max((end for tier in tiers for end in tier.ends if end != UNTIL_THE_END), default=0)
    return min(max(last, 1), LATEST_TICK)


def _other_tier(tier: RawTier, duration: int, speakers: dict[str | None, str]) -> Tier:
    """Return a tier that is part of no voice. A speaker who has no voice stays in the tier's name."""
    tier.ends = [duration if end == UNTIL_THE_END else end for end in tier.ends]
    intervals = sorted(labelled(tier))
    if not all(-LATEST_TICK <= start <= end <= LATEST_TICK for start, end, _ in intervals):
        raise InputError(tier.path, f"tier {quoted(tier.name)} has impossible or reversed times; correct them")
    if tier.speaker is None or tier.speaker in speakers:
        name = SPARE_UTTERANCES if tier.name == "utterances" else tier.name  # that name is for the voices' own
        return Tier(name, intervals, tier.speaker and speakers[tier.speaker])
    return Tier(tier.name if tier.name == tier.speaker else f"{tier.speaker} - {tier.name}", intervals)
