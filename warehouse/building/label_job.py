"""Reads the labels of a batch of recordings into tables."""

import hashlib
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, repeat
from typing import TYPE_CHECKING

import numpy as np

from coartic.ingest.corpus import Source, read_recording
from coartic.ingest.errors import InputError, Problem
from coartic.ingest.options import CorpusOptions
from coartic.ingest.records import Interval, Phone, Recording, State, Tier, Voice
from coartic.ingest.sources import content_stamp
from coartic.ingest.speakers import RULES
from coartic.ingest.timing import to_seconds, to_ticks
from coartic.warehouse.building.problems import problem_table
from coartic.warehouse.building.workers import Tables
from coartic.warehouse.columns import arrow_array, arrow_table, rows_table

if TYPE_CHECKING:
    from coartic.warehouse.alignment.aligner import Aligner

Span = Interval | Phone | State
MAX_PHONE_SECONDS = 10
_TOKEN = ["recording_id", "tier", "speaker", "start_tick", "end_tick", "label"]
_COLUMNS = {
    "stored_recordings": [
        *("recording_id", "recording", "audio_path", "duration", "sample_rate", "audio_channels"),
        *("speaker_rule", "stamp"),
    ],
    "stored_voices": ["recording_id", "speaker", "audio_channel"],
    "staged_words": _TOKEN,
    "staged_intervals": [*_TOKEN, "occurrence"],
    "staged_states": ["recording_id", "tier", "phone_start_tick", "start_tick", "end_tick", "state"],
}


def recording_id(name: str) -> int:
    """Token ids derive from this, so the formula never changes."""
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest()) >> 1


@dataclass(frozen=True)
class LabelJob:
    sources: list[Source]
    stamps: list[str]
    options: CorpusOptions
    aligner: "Aligner | None"

    @property
    def stamp(self) -> str:
        return content_stamp("labels", [source.name for source in self.sources], self.stamps)

    @property
    def size(self) -> int:
        return len(self.sources)

    def run(self) -> Tables:
        rows = _Rows()
        alignments = []
        for source, source_stamp in zip(self.sources, self.stamps, strict=True):
            try:
                if self.aligner:
                    alignments.append((recording_id(source.name), aligned := self.aligner.align(source)))
                    recording = aligned.recording
                else:
                    recording = read_recording(source, self.options, needs="phones")
                rows.add(source, recording, source_stamp)
            except InputError as error:
                rows.problems.append((None, error.as_problem()))
        if not alignments:
            return rows.tables()
        from coartic.warehouse.alignment.storing import alignment_tables

        return rows.tables() + alignment_tables(alignments)


class _Rows:
    def __init__(self) -> None:
        self.rows: defaultdict[str, list[tuple]] = defaultdict(list)
        self.problems: list[tuple[int | None, Problem]] = []
        self.phones: list[Phone] = []
        self.voices: list[tuple[int, str, str, int]] = []
        self.phone_counts: list[int] = []
        self.word_starts: list[int | None] = []
        self.overlapped: list[bool] = []

    def add(self, source: Source, recording: Recording, source_stamp: str) -> None:
        key = recording_id(recording.name)
        facts = (recording.duration, recording.sample_rate, recording.audio_channels, RULES[recording.speaker_rule])
        self.rows["stored_recordings"].append((key, recording.name, source.audio_file, *facts, source_stamp))
        self.problems += [(key, problem) for problem in recording.problems]
        tiers = list(recording.other_tiers)
        for voice, tier in zip(recording.voices, _tier_names(recording.voices), strict=True):
            self._add_voice(key, tier, voice, recording, source.path)
            tiers.append(Tier("utterances", voice.utterances, voice.speaker))
        seen: Counter[tuple[str, int]] = Counter()
        for other in tiers:
            for interval in other.intervals:
                place = other.name, interval.start
                self.rows["staged_intervals"].append((key, other.name, other.speaker, *interval, seen[place]))
                seen[place] += 1

    def _add_voice(self, key: int, tier: str, voice: Voice, recording: Recording, path: str) -> None:
        phones = voice.phones
        self.rows["stored_voices"].append((key, voice.speaker, voice.audio_channel))
        self.rows["staged_words"] += [(key, tier, voice.speaker, *word) for word in voice.words]
        if not phones:
            return
        self.phones += phones
        self.voices.append((key, tier, voice.speaker, voice.audio_channel))
        self.phone_counts.append(len(phones))
        self.word_starts += _holders(phones, voice.words) if voice.words else repeat(None, len(phones))
        self.rows["staged_states"] += [
            (key, tier, phone_start, *state)
            for state, phone_start in zip(voice.states, _holders(voice.states, phones), strict=True)
            if phone_start is not None
        ]
        others = [other for other in recording.voices if other.speaker != voice.speaker]
        self.overlapped += _overlaps(phones, others) if others else repeat(False, len(phones))
        longest = to_ticks(MAX_PHONE_SECONDS)
        for phone in phones:
            if phone.end - phone.start > longest and phone.kind == "speech":
                message = (
                    f'"{phone.label}" runs from {to_seconds(phone.start):g} to {to_seconds(phone.end):g} s, '
                    f"past the limit of {MAX_PHONE_SECONDS} s for a phone, so its transitions are left out; "
                    "correct its boundaries"
                )
                self.problems.append((key, Problem(path, None, "warning", message)))

    def tables(self) -> Tables:
        tables = [(name, rows_table(_COLUMNS[name], rows)) for name, rows in self.rows.items()]
        tables.append(("stored_problems", problem_table("labels", self.problems)))
        if self.phones:
            starts, ends, labels, phones, kinds, stresses, positions = zip(*self.phones, strict=True)
            start_ticks, end_ticks = np.array(starts), np.array(ends)
            voices = rows_table(["recording_id", "tier", "speaker", "audio_channel"], self.voices)
            voices = voices.take(arrow_array(np.repeat(np.arange(len(self.voices)), self.phone_counts)))
            staged = arrow_table(
                **{name: voices[name].chunk(0) for name in voices.column_names},
                start_tick=start_ticks,
                end_tick=end_ticks,
                label=labels,
                phone=phones,
                kind=kinds,
                stress=stresses,
                word_position=positions,
                word_start_tick=self.word_starts,
                is_overlapped=np.array(self.overlapped),
                is_overlong=end_ticks - start_ticks > to_ticks(MAX_PHONE_SECONDS),
            )
            tables.append(("staged_phones", staged))
        return tables


def _tier_names(voices: list[Voice]) -> list[str]:
    names = [voice.tier for voice in voices]
    if len(set(names)) == len(names):
        return names
    return [f"{voice.tier}/{voice.speaker}/{voice.audio_channel}" for voice in voices]


def _holders(parts: Sequence[Span], wholes: Sequence[Span]) -> list[int | None]:
    """Return the start of the whole that holds each part's middle."""
    starts = [whole.start for whole in wholes]
    found: list[int | None] = []
    for part in parts:
        middle = (part.start + part.end) // 2
        index = bisect_right(starts, middle) - 1
        found.append(starts[index] if index >= 0 and middle < wholes[index].end else None)
    return found


def _overlaps(phones: list[Phone], others: list[Voice]) -> list[bool]:
    """Tell for each phone whether another speaker's finest labels show them talking during it."""
    talk = sorted((span.start, span.end) for other in others for span in _spoken(other))
    starts = [start for start, _ in talk]
    latest_end = [0, *accumulate((end for _, end in talk), max)]
    return [phone.kind != "pause" and latest_end[bisect_left(starts, phone.end)] > phone.start for phone in phones]


def _spoken(voice: Voice) -> Sequence[Span]:
    if voice.phones:
        return [phone for phone in voice.phones if phone.kind != "pause"]
    return voice.words or voice.utterances
