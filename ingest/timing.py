"""Conversions between seconds, ticks, samples and frames.

Time is an integer count of 100 ns ticks, HTK's unit. Seconds and samples round to the nearest tick, and ticks to the
nearest sample. A span holds the frames whose centres lie at or after its start, and before its end.
"""

from collections.abc import Iterable, Sequence
from itertools import repeat
from operator import mul
from typing import NamedTuple, TypeVar

import numpy as np

from coartic.ingest.errors import InputError
from coartic.ingest.files import StrPath
from coartic.ingest.text import quoted

TICKS_PER_SECOND = 10_000_000
TICKS_PER_MS = 10_000
HTK_STEP_TICKS = 10 * TICKS_PER_MS  # the usual frame step, which HTK's thresholds and deltas assume

Whole = TypeVar("Whole", int, np.ndarray)  # a whole number, or an array of them


def to_ticks(seconds: float) -> int:
    return round(seconds * TICKS_PER_SECOND)


def to_seconds(ticks: int) -> float:
    return ticks / TICKS_PER_SECOND


def samples_to_ticks(samples: int, rate: int) -> int:
    return (samples * TICKS_PER_SECOND + rate // 2) // rate


def ticks_to_samples(ticks: int, rate: int) -> int:
    return (ticks * rate + TICKS_PER_SECOND // 2) // TICKS_PER_SECOND


class FrameGrid(NamedTuple):
    """The times of a feature set's frames: frame `n` is centred on `first + n * step` ticks."""

    first: int
    step: int

    def tick_of(self, frame: Whole) -> Whole:
        return self.first + frame * self.step

    def frame_from(self, tick: Whole) -> Whole:
        """Return the first frame at or after a time, so `[start, end)` holds `frame_from(start):frame_from(end)`.

        The result is not clipped to the frames that a recording has.
        """
        return -((self.first - tick) // self.step)  # division that rounds up

    def boundary_before(self, frame: Whole) -> Whole:
        """Return the time midway between a frame and the one before it."""
        return self.tick_of(frame) - self.step // 2


def ticks_of(times: Iterable[str] | Iterable[float], scale: float = TICKS_PER_SECOND) -> list[int]:
    """Return a file's times, in units of `scale` ticks, as ticks. One that is no finite number is a ValueError."""
    try:
        # Every label's times pass through here, and `map` keeps the loop out of Python.
        return list(map(float.__round__, map(mul, map(float, times), repeat(float(scale)))))
    except OverflowError:
        raise ValueError("infinite time") from None


def tick_of(time: str, path: StrPath, line: int | None, scale: float = TICKS_PER_SECOND) -> int:
    """Return one time, which may have a decimal comma, as ticks. An error names its file and line."""
    try:
        return ticks_of([time.replace(",", ".")], scale)[0]
    except ValueError:
        raise InputError(path, f"{quoted(time)} is not a time; write a number such as 1.25", line) from None


def column_ticks(
    times: Sequence[str], lines: Sequence[int], path: StrPath, scale: float = TICKS_PER_SECOND
) -> list[int]:
    """Return a column of times as `tick_of` would, but faster where all are plain numbers."""
    try:
        return ticks_of(times, scale)
    except ValueError:
        return [tick_of(time, path, line, scale) for time, line in zip(times, lines, strict=True)]
