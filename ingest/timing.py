"""Conversions between seconds, ticks, samples and frames.

Time is an integer count of 100 ns ticks, HTK's unit. Seconds and samples round to the nearest tick.
"""

from typing import NamedTuple, TypeVar

import numpy as np

TICKS_PER_SECOND = 10_000_000
TICKS_PER_MS = 10_000

Whole = TypeVar("Whole", int, np.ndarray)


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
        return -((self.first - tick) // self.step)

    def boundary_before(self, frame: Whole) -> Whole:
        """Return the time midway between a frame and the one before it."""
        return self.tick_of(frame) - self.step // 2
