"""Reads the labels of a batch of recordings into tables."""

import hashlib
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, repeat
from math import nan
from operator import itemgetter
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.sources import Source
from coartic.ingest.corpus.speakers import RULES
from coartic.ingest.corpus.voices import read_recording
from coartic.ingest.errors import InputError, Problem
from coartic.ingest.records import Interval, Phone, Recording, State, Tier, Voice
from coartic.ingest.stamps import content_stamp
from coartic.ingest.timing import to_seconds, to_ticks
from coartic.warehouse.building.workers import Tables
from coartic.warehouse.store.arrow import arrow_table, coded_array, rows_table
from coartic.warehouse.store.problems import problem_table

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
        from coartic.warehouse.building.aligning import alignment_tables

        return rows.tables() + alignment_tables(alignments)


class _Rows:
    def __init__(self) -> None:
        self.rows: defaultdict[str, list[tuple]] = defaultdict(list)
        self.problems: list[tuple[int | None, Problem]] = []
        self.phones: list[Phone] = []
        self.voices: list[tuple[int, str, str, int]] = []
        self.phone_counts: list[int] = []
        self.word_starts: list[float] = []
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
        self.word_starts += _holders(phones, voice.words) if voice.words else repeat(nan, len(phones))
        self.rows["staged_states"] += [
            (key, tier, phone_start, *state)
            for state, phone_start in zip(voice.states, _holders(voice.states, phones), strict=True)
            if phone_start is not nan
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
        return [*tables, ("staged_phones", self._phone_table())] if self.phones else tables

    def _phone_table(self) -> pa.Table:
        """Few labels are distinct, so each is converted once."""
        codes: dict[tuple, int] = {}
        kinds = np.array([codes.setdefault(phone[2:], len(codes)) for phone in self.phones], np.int32)
        owners = np.repeat(np.arange(len(self.voices), dtype=np.int32), self.phone_counts)
        starts, ends = (np.fromiter(map(itemgetter(edge), self.phones), np.int64) for edge in (0, 1))
        voices = zip(["recording_id", "tier", "speaker", "audio_channel"], zip(*self.voices, strict=True), strict=True)
        labels = zip(["label", "phone", "kind", "stress", "word_position"], zip(*codes, strict=True), strict=True)
        return arrow_table(
            **{name: coded_array(owners, values) for name, values in voices},
            **{name: coded_array(kinds, values) for name, values in labels},
            start_tick=starts,
            end_tick=ends,
            word_start_tick=np.array(self.word_starts, float),
            is_overlapped=np.array(self.overlapped),
            is_overlong=ends - starts > to_ticks(MAX_PHONE_SECONDS),
        )


def _tier_names(voices: list[Voice]) -> list[str]:
    names = [voice.tier for voice in voices]
    if len(set(names)) == len(names):
        return names
    return [f"{voice.tier}/{voice.speaker}/{voice.audio_channel}" for voice in voices]


def _holders(parts: Sequence[Span], wholes: Sequence[Span]) -> list[float]:
    """Return the start of the whole that holds each part's middle, or NaN."""
    starts = [whole.start for whole in wholes]
    found: list[float] = []
    for part in parts:
        middle = (part.start + part.end) // 2
        index = bisect_right(starts, middle) - 1
        found.append(starts[index] if index >= 0 and middle < wholes[index].end else nan)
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
