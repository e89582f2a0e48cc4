"""Where each frame lies in the audio."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from coartic.ingest.simd import LANES

_BATCH = 7 * LANES  # frames whose spectra fit the processor's cache; a power of two would crowd it


class FramedAudio(NamedTuple):
    """Audio and its frames' starts. Kernels check no bounds, so the frames lie inside it and fill blocks of 16."""

    samples: np.ndarray
    starts: np.ndarray


def frames_at(samples: np.ndarray, centres: np.ndarray, width: int) -> FramedAudio:
    """Centre a frame on each of some rising positions, where sample `n` spans `[n, n + 1)`.

    The last frame repeats to fill its block, and silence lies beyond the audio's ends.
    """
    starts = np.empty(whole_blocks(len(centres)), np.int64)
    starts[: len(centres)] = np.floor(centres - (width - 1) / 2)
    starts[len(centres) :] = starts[len(centres) - 1]
    first = int(starts[0])
    stop = int(starts[-1]) + whole_blocks(width)
    if first >= 0 and stop <= len(samples):
        return FramedAudio(samples, starts)
    padded = np.empty(stop - first, np.float32)
    inside = samples[max(first, 0) : max(stop, 0)]
    lead = max(-first, 0)
    padded[:lead] = 0
    padded[lead : lead + len(inside)] = inside
    padded[lead + len(inside) :] = 0
    return FramedAudio(padded, starts - first)


def in_batches(measure: Callable[[np.ndarray], np.ndarray], centres: np.ndarray) -> np.ndarray:
    """Return `measure(centres)`, a row for each centre, from a few frames at a time."""
    batches = (centres[first : first + _BATCH] for first in range(0, len(centres), _BATCH))
    return np.concatenate([measure(batch)[: len(batch)] for batch in batches])


def whole_blocks(count: int) -> int:
    """Round up to a multiple of 16."""
    return -(-count // LANES) * LANES
