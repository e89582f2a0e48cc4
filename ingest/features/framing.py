"""Where each frame lies in the audio."""

from typing import NamedTuple

import numpy as np

from coartic.ingest.simd import LANES


class Frames(NamedTuple):
    """Frames for a kernel to cut: a whole number of blocks of lanes, every one inside `samples`."""

    samples: np.ndarray
    starts: np.ndarray


def frames_at(samples: np.ndarray, centres: np.ndarray, width: int) -> Frames:
    """Centre a frame on each of some rising positions, where sample `n` spans `[n, n + 1)`.

    The last frame repeats to fill its block, and silence lies beyond the audio's ends.
    """
    starts = np.empty(whole_blocks(len(centres)), np.int64)
    starts[: len(centres)] = np.floor(centres - (width - 1) / 2)
    starts[len(centres) :] = starts[len(centres) - 1]
    first, stop = int(starts[0]), int(starts[-1]) + whole_blocks(width)
    if first >= 0 and stop <= len(samples):
        return Frames(samples, starts)
    padded = np.empty(stop - first, np.float32)
    inside, lead = samples[max(first, 0) : max(stop, 0)], max(-first, 0)
    padded[:lead] = padded[lead + len(inside) :] = 0
    padded[lead : lead + len(inside)] = inside
    return Frames(padded, starts - first)


def whole_blocks(count: int) -> int:
    return -(-count // LANES) * LANES
