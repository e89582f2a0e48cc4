"""Turns recordings into the rows of the staging tables, from which SQL makes words, phones and transitions."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, repeat
from math import isnan, nan
from operator import itemgetter
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from coartic.ingest.corpus.sources import Source
from coartic.ingest.corpus.speakers import RULES
from coartic.ingest.errors import Problem
from coartic.ingest.records import DOUBT_TIER, Interval, Phone, Recording, State, Tier, Voice
from coartic.ingest.timing import to_seconds, to_ticks
from coartic.warehouse.building.workers import Tables
from coartic.warehouse.store.arrow import arrow_table, coded_array, rows_table
from coartic.warehouse.store.problems import problem_table

if TYPE_CHECKING:
    from coartic.warehouse.alignment.aligner import Aligned

Span = Interval | Phone | State
MAX_PHONE_SECONDS = 10

_COLUMNS = {
    "stored_recordings": (
        "recording_id stamp sound own_phones recording audio_path duration sample_rate audio_channels speaker_rule "
        "labelling"
    ),
    "stored_voices": "recording_id speaker audio_channel",
    "staged_words": "recording_id tier speaker start_tick end_tick label",
    "staged_intervals": "recording_id tier speaker start_tick end_tick label occurrence",
    "staged_states": "recording_id tier phone_start_tick start_tick end_tick state",
    "stored_alignments": "recording_id speaker start_tick end_tick transcript outcome n_missing_words doubt",
    "stored_phone_scores": "recording_id speaker start_tick utterance_start_tick log_likelihood score",
    "stored_missing_words": "recording_id word n_tokens guess",
}


class Identity(NamedTuple):
    """What later builds know a recording by."""

    recording_id: int
    stamp: str
    sound: str
    own_phones: str | None


class LabelRows:
    def __init__(self) -> None:
        self.rows: defaultdict[str, list[tuple]] = defaultdict(list)  # by table
        self.problems: list[tuple[int | None, Problem]] = []
        self.phones = _PhoneColumns()

    def add(self, identity: Identity, source: Source, recording: Recording) -> None:
        recording_id = identity.recording_id
        audio = (source.audio_file, recording.duration, recording.sample_rate, recording.audio_channels)
        described = (RULES[recording.speaker_rule], _labelling(recording.voices))
        self.rows["stored_recordings"].append((*identity, recording.name, *audio, *described))
        problems = list(recording.problems)
        other_tiers = list(recording.other_tiers)
        for voice, tier in zip(recording.voices, _tier_names(recording.voices), strict=True):
            self._add_voice(recording_id, tier, voice, recording)
            problems += _overlong_phones(voice, source.path)
            other_tiers.append(Tier("utterances", voice.utterances, voice.speaker))
        self._add_intervals(recording_id, other_tiers)
        self.problems += [(recording_id, problem) for problem in problems]

    def add_alignment(self, recording_id: int, aligned: "Aligned") -> None:
        self.rows["stored_alignments"] += [(recording_id, *row) for row in aligned.utterances]
        self.rows["stored_phone_scores"] += [(recording_id, *row) for row in aligned.phones]
        self.rows["stored_missing_words"] += [
            (recording_id, word, count, aligned.guesses.get(word)) for word, count in aligned.missing_words.items()
        ]

    def tables(self) -> Tables:
        tables = [(name, rows_table(_COLUMNS[name].split(), rows)) for name, rows in self.rows.items()]
        tables.append(("stored_problems", problem_table("labels", self.problems)))
        if self.phones.phones:
            tables.append(("staged_phones", self.phones.table()))
        return tables

    def _add_voice(self, recording_id: int, tier: str, voice: Voice, recording: Recording) -> None:
        self.rows["stored_voices"].append((recording_id, voice.speaker, voice.audio_channel))
        self.rows["staged_words"] += [(recording_id, tier, voice.speaker, *word) for word in voice.words]
        if not voice.phones:
            return
        others = [other for other in recording.voices if other.speaker != voice.speaker]
        self.phones.add(recording_id, tier, voice, others, _doubts_of(voice, recording))
        for state, phone_start in zip(voice.states, _starts_of_holders(voice.states, voice.phones), strict=True):
            if not isnan(phone_start):
                self.rows["staged_states"].append((recording_id, tier, phone_start, *state))

    def _add_intervals(self, recording_id: int, tiers: list[Tier]) -> None:
        """`occurrence` tells apart the intervals that share a tier's name and a start."""
        occurrences: Counter[tuple[str, int]] = Counter()
        for tier in tiers:
            for interval in tier.intervals:
                place = tier.name, interval.start
                self.rows["staged_intervals"].append(
                    (recording_id, tier.name, tier.speaker, *interval, occurrences[place])
                )
                occurrences[place] += 1


class _PhoneColumns:
    """Gathers phones by column: there are too many for a row each, and few of their voices and labels differ."""

    def __init__(self) -> None:
        self.phones: list[Phone] = []
        self.word_starts: list[float] = []
        self.overlapped: list[bool] = []
        self.doubtful: list[bool] = []
        self.voices: list[tuple[int, str, str, int]] = []
        self.phones_per_voice: list[int] = []

    def add(self, recording_id: int, tier: str, voice: Voice, others: list[Voice], doubts: list[Interval]) -> None:
        phones = voice.phones
        self.phones += phones
        self.word_starts += _starts_of_holders(phones, voice.words) if voice.words else repeat(nan, len(phones))
        self.overlapped += _overlaps(phones, [span for other in others for span in _spoken(other)])
        self.doubtful += _overlaps(phones, doubts)
        self.voices.append((recording_id, tier, voice.speaker, voice.audio_channel))
        self.phones_per_voice.append(len(phones))

    def table(self) -> pa.Table:
        meanings: dict[tuple, int] = {}  # a number for each distinct phone without its times
        meaning_of = np.array([meanings.setdefault(phone[2:], len(meanings)) for phone in self.phones], np.int32)
        voice_of = np.repeat(np.arange(len(self.voices), dtype=np.int32), self.phones_per_voice)
        starts = np.fromiter(map(itemgetter(0), self.phones), np.int64)
        ends = np.fromiter(map(itemgetter(1), self.phones), np.int64)
        return arrow_table(
            **_coded_columns(["recording_id", "tier", "speaker", "audio_channel"], self.voices, voice_of),
            **_coded_columns(["label", "phone", "kind", "stress", "word_position"], list(meanings), meaning_of),
            start_tick=starts,
            end_tick=ends,
            word_start_tick=np.array(self.word_starts, float),
            is_overlapped=np.array(self.overlapped),
            is_doubtful=np.array(self.doubtful),
            is_overlong=ends - starts > to_ticks(MAX_PHONE_SECONDS),
        )


def _coded_columns(names: list[str], distinct_rows: Sequence[tuple], codes: np.ndarray) -> dict[str, pa.Array]:
    columns = zip(*distinct_rows, strict=True)
    return {name: coded_array(codes, values) for name, values in zip(names, columns, strict=True)}


def _labelling(voices: list[Voice]) -> str:
    """Name the finest labels that any voice has. A tier that is still blank has none."""
    if any(phone.label for voice in voices for phone in voice.phones):
        return "phones"
    if any(voice.words for voice in voices):
        return "words"
    return "transcript" if any(voice.utterances for voice in voices) else "none"


def _overlong_phones(voice: Voice, path: str) -> Iterator[Problem]:
    longest = to_ticks(MAX_PHONE_SECONDS)
    for phone in voice.phones:
        if phone.end - phone.start > longest and phone.kind == "speech":
            message = (
                f'"{phone.label}" runs from {to_seconds(phone.start):g} to {to_seconds(phone.end):g} s, past the limit '
                f"of {MAX_PHONE_SECONDS} s for a phone, so its transitions are left out; correct its boundaries"
            )
            yield Problem(path, None, "warning", message)


def _tier_names(voices: list[Voice]) -> list[str]:
    """Return a name for each voice that tells it from the recording's others."""
    names = [voice.tier for voice in voices]
    if len(set(names)) == len(names):
        return names
    return [f"{voice.tier}/{voice.speaker}/{voice.audio_channel}" for voice in voices]


def _starts_of_holders(parts: Sequence[Span], wholes: Sequence[Span]) -> list[float]:
    """Return for each part, such as a phone, the start of the whole, such as a word, that holds its middle; or NaN."""
    starts = [whole.start for whole in wholes]
    found: list[float] = []
    for part in parts:
        middle = (part.start + part.end) // 2
        index = bisect_right(starts, middle) - 1
        found.append(starts[index] if index >= 0 and middle < wholes[index].end else nan)
    return found


def _doubts_of(voice: Voice, recording: Recording) -> list[Interval]:
    """The aligner's doubts hold as long as their tier does, also in a TextGrid that it wrote."""
    tiers = (
        tier for tier in recording.other_tiers if tier.name == DOUBT_TIER and tier.speaker in (None, voice.speaker)
    )
    return [doubt for tier in tiers for doubt in tier.intervals]


def _overlaps(phones: list[Phone], spans: Sequence[Span]) -> list[bool]:
    """Tell for each phone whether any of some spans, such as other speakers' talk, lies over it."""
    if not spans:
        return [False] * len(phones)
    talk = sorted((span.start, span.end) for span in spans)
    starts = [start for start, _ in talk]
    latest_end = [0, *accumulate((end for _, end in talk), max)]  # of the first n spans of talk
    return [phone.kind != "pause" and latest_end[bisect_left(starts, phone.end)] > phone.start for phone in phones]


def _spoken(voice: Voice) -> Sequence[Span]:
    if voice.phones:
        # With no words, an unlabelled stretch may be the other speaker's turn.
        return [phone for phone in voice.phones if phone.kind != "pause" and (phone.label or voice.words)]
    return voice.words or voice.utterances
