"""What the readers give the rest of the program. All times are ticks from the start of the recording."""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from coartic.ingest.errors import Problem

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
