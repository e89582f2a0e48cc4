"""A tier as a file gives it, before anything is repaired."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from operator import mul
from typing import Literal, Self

from coartic.ingest import limits
from coartic.ingest.errors import InputError
from coartic.ingest.records import Interval
from coartic.ingest.text import AnyPath, quoted
from coartic.ingest.timing import TICKS_PER_MS, TICKS_PER_SECOND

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


def ticks_of(times: Iterable[str] | Iterable[float], scale: float = TICKS_PER_SECOND) -> list[int]:
    """Return times as ticks, or raise ValueError if one is not a finite number."""
    try:
        return list(map(float.__round__, map(mul, map(float, times), repeat(float(scale)))))
    except OverflowError:
        raise ValueError("infinite time") from None


def tick_of(time: str, path: AnyPath, line: int | None, scale: float = TICKS_PER_SECOND) -> int:
    """Return one time, which may have a decimal comma, as ticks."""
    try:
        return ticks_of([time.replace(",", ".")], scale)[0]
    except ValueError:
        raise InputError(path, f"{quoted(time)} is not a time; write a number such as 1.25", line) from None


def column_ticks(
    times: Sequence[str], lines: Sequence[int], path: AnyPath, scale: float = TICKS_PER_SECOND
) -> list[int]:
    try:
        return ticks_of(times, scale)
    except ValueError:
        return [tick_of(time, path, line, scale) for time, line in zip(times, lines, strict=True)]
