"""What the readers give the rest of the program. All times are ticks from the start of the recording."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import Literal, NamedTuple, Self

from coartic.ingest import limits
from coartic.ingest.errors import Problem
from coartic.ingest.timing import TICKS_PER_MS, TICKS_PER_SECOND

PhoneKind = Literal["speech", "pause", "unknown"]


class Interval(NamedTuple):
    """A labelled span, or a point where `start == end`."""

    start: int
    end: int
    label: str


class Phone(NamedTuple):
    """An interval of a phone tier. `label` is as written, and `phone` is its base: `AH` for `AH0_B`."""

    start: int
    end: int
    label: str
    phone: str
    kind: PhoneKind
    stress: int | None = None
    position: str | None = None


class State(NamedTuple):
    """The span of one HMM state; `state` counts from 0 within its phone."""

    start: int
    end: int
    state: int


@dataclass
class Tier:
    name: str
    intervals: list[Interval]
    speaker: str | None = None


@dataclass
class Voice:
    """One speaker's part of a recording. Each list is in time order, with no overlaps and no empty spans.

    `audio_channel` counts from 1; 0 is the only channel, or the mix of all. `words` leaves pauses out.
    `utterances` hold transcripts: a transcript with no times spans the whole recording. Token ids derive from
    `tier`, which names the voice's tiers as the file does (`Ann` for `Ann - phones`), whatever its speaker is called.
    """

    speaker: str
    audio_channel: int = 0
    phones: list[Phone] = field(default_factory=list)
    words: list[Interval] = field(default_factory=list)
    states: list[State] = field(default_factory=list)
    utterances: list[Interval] = field(default_factory=list)
    tier: str = ""


@dataclass
class Recording:
    """A recording's labels and the facts of its audio, which has no rate or channels when it is absent."""

    name: str
    duration: int
    sample_rate: int | None
    audio_channels: int | None
    voices: list[Voice]
    speaker_rule: str
    other_tiers: list[Tier] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


Role = Literal["phones", "words", "states", "utterances", "other"]
SNAP_TICKS = 2 * TICKS_PER_MS
LATEST_TICK = limits.RECORDING_HOURS * 3600 * TICKS_PER_SECOND
UNTIL_THE_END = LATEST_TICK + 1  # the end of a transcript that has no times


@dataclass(slots=True)
class RawTier:
    """Intervals by column. `role` is set where the format tells it; else the tier's name does."""

    name: str
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    role: Role | None = None
    speaker: str | None = None
    listed: bool = False  # the speaker's name holds across the corpus, unlike a tier's "Interviewer"
    audio_channel: int = 0
    tolerance: int = SNAP_TICKS
    path: str = ""
    lines: Sequence[int] = ()
    alternatives_line: int | None = None  # where the file offers other readings, which were left out

    def add(self, start: int, end: int, label: str) -> None:
        self.starts.append(start)
        self.ends.append(end)
        self.labels.append(label)

    def intervals(self) -> list[Interval]:
        return list(map(tuple.__new__, repeat(Interval), zip(self.starts, self.ends, self.labels, strict=True)))

    def take(self, indices: Sequence[int]) -> Self:
        return replace(
            self,
            starts=[self.starts[index] for index in indices],
            ends=[self.ends[index] for index in indices],
            labels=[self.labels[index] for index in indices],
            lines=[self.lines[index] for index in indices] if self.lines else (),
        )

    def line_of(self, index: int) -> int | None:
        return self.lines[index] if self.lines else None


def transcript(text: str, speaker: str | None = None, start: int = 0, end: int = UNTIL_THE_END) -> list[RawTier]:
    """Return the tiers of one utterance, which by default spans its recording."""
    words = " ".join(text.split())
    return [RawTier("utterances", [start], [end], [words], "utterances", speaker, listed=speaker is not None)]
