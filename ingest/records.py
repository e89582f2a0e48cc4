"""The records of a recording's labels. All times are ticks from the start of the recording.

A label format's reader gives a `RawTier` for each tier. Once checked and repaired, they become a `Recording`.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import Literal, NamedTuple, Self

from coartic.ingest import limits
from coartic.ingest.errors import InputError, Problem
from coartic.ingest.files import StrPath
from coartic.ingest.timing import TICKS_PER_MS, TICKS_PER_SECOND

PhoneKind = Literal["speech", "pause", "unknown"]
Role = Literal["phones", "words", "states", "utterances", "other"]  # what a tier holds

DOUBT_TIER = "doubtful"  # marks where an aligner is not to be trusted
SPARE_UTTERANCES = "other utterances"  # a transcript that is no one voice's
SNAP_TICKS = 2 * TICKS_PER_MS  # boundaries this close are taken for one, which was rounded in two ways
LATEST_TICK = limits.RECORDING_HOURS * 3600 * TICKS_PER_SECOND
UNTIL_THE_END = LATEST_TICK + 1  # the end of a transcript that has no times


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
    """A named list of intervals, as in Praat."""

    name: str
    intervals: list[Interval]
    speaker: str | None = None


@dataclass
class Voice:
    """One speaker's part of a recording. Each list is in time order, with no overlaps and no empty spans.

    Token ids derive from `tier` and not from `speaker`, so that they stay the same when a speaker is renamed.
    """

    speaker: str
    audio_channel: int = 0  # counted from 1; 0 is the only channel, or the mix of all
    phones: list[Phone] = field(default_factory=list)
    words: list[Interval] = field(default_factory=list)  # with no pauses
    states: list[State] = field(default_factory=list)
    utterances: list[Interval] = field(default_factory=list)  # a transcript with no times spans the recording
    tier: str = ""  # the file's own name for the speaker: `Ann` for the tier `Ann - phones`
    # In a transcript with speaker labels and no times: the place among all turns, and the text, of each of their own.
    turns: list[tuple[int, str]] = field(default_factory=list)
    line_lengths: list[int] = field(default_factory=list)  # of a transcript with no times, in words or phones


@dataclass
class Recording:
    """A recording's labels and the facts of its audio, which has no rate or channels when it is absent."""

    name: str
    duration: int
    sample_rate: int | None
    audio_channels: int | None
    voices: list[Voice]
    speaker_rule: str  # how its speakers got their names
    other_tiers: list[Tier] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


@dataclass(slots=True)
class RawTier:
    """A tier as its file gives it, unchecked. Interval `n` is `starts[n]`, `ends[n]` and `labels[n]`."""

    name: str
    starts: list[int] = field(default_factory=list)
    ends: list[int] = field(default_factory=list)
    labels: list[str] = field(default_factory=list)
    role: Role | None = None  # where the format tells it; else the tier's name will
    speaker: str | None = None
    listed: bool = False  # the speaker's name holds across the corpus, unlike a tier's "Interviewer"
    audio_channel: int = 0
    is_channel_filler: bool = False  # its file must name a channel, and names only the first
    tolerance: int = SNAP_TICKS  # the widest gap or overlap that is put down to rounding
    may_linger: bool = False  # its last label may stay on past the audio's end, as a subtitle does
    path: str = ""
    lines: Sequence[int] = ()  # of each interval in the file, for messages
    alternatives_line: int | None = None  # where the file offers other readings, which were left out
    warning: tuple[int, str] | None = None  # the line of a fault that the reader got past, and its message
    parent: str | None = None  # the name of the tier that this one annotates or divides
    kind: str = ""  # ELAN's linguistic type
    is_coded: bool = False  # its labels are picked from a fixed list
    as_typed: str = ""  # a transcript that has no times, with its line breaks
    turns: Sequence[tuple[int, str]] = ()  # as in `Voice`

    def add(self, start: int, end: int, label: str) -> None:
        self.starts.append(start)
        self.ends.append(end)
        self.labels.append(label)

    def intervals(self) -> list[Interval]:
        # This skips Interval's constructor, which is written in Python and would be most of the work.
        return list(map(tuple.__new__, repeat(Interval), zip(self.starts, self.ends, self.labels, strict=True)))

    def take(self, indices: Sequence[int]) -> Self:
        """Return a copy that has only these intervals, in this order."""
        return replace(
            self,
            starts=[self.starts[index] for index in indices],
            ends=[self.ends[index] for index in indices],
            labels=[self.labels[index] for index in indices],
            lines=[self.lines[index] for index in indices] if self.lines else (),
        )

    def retime(self, moved: Callable[[int], int]) -> None:
        """Replace each time by what `moved` makes of it."""
        self.starts = list(map(moved, self.starts))
        self.ends = list(map(moved, self.ends))

    def line_of(self, index: int) -> int | None:
        return self.lines[index] if self.lines else None


def last_end(tiers: Iterable[RawTier]) -> int:
    """Return the latest time in some tiers, or 0 if they are empty."""
    return max((max(tier.ends) for tier in tiers if tier.ends), default=0)


def transcript(
    text: str, speaker: str | None = None, start: int = 0, end: int = UNTIL_THE_END, path: StrPath = ""
) -> list[RawTier]:
    """Return the tiers of one utterance, which by default spans its recording."""
    if len(text) > limits.TRANSCRIPT_CHARACTERS:
        message = f"has a transcript of {len(text):,} characters, and the limit is {limits.TRANSCRIPT_CHARACTERS:,}; "
        raise InputError(path, message + "give each recording only its own words")
    tier = RawTier("utterances", role="utterances", speaker=speaker, listed=speaker is not None)
    tier.add(start, end, " ".join(text.split()))
    if end == UNTIL_THE_END:
        tier.as_typed = text
    return [tier]
