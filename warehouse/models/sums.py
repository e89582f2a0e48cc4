"""Kernels that add up counts, sums and sums of squares.

Each `add_` kernel adds to `out[statistic, group, channel]`, whose first three statistics are those. Their inputs
differ, and so each has a loop of its own.
"""

import numpy as np

from coartic.ingest.compiling import compiled
from coartic.warehouse.models.fastmath import FAST_MATH


@compiled(nogil=True, error_model="numpy")
def add_spans(frames: np.ndarray, starts: np.ndarray, ends: np.ndarray, out: np.ndarray) -> None:
    """Add the defined values of `frames[start:end]` to the group of that span."""
    for span in range(len(starts)):
        counts, totals, squares = out[0, span], out[1, span], out[2, span]
        for frame in range(starts[span], ends[span]):
            row = frames[frame]
            for channel in range(len(row)):
                value = np.float64(row[channel])
                if not np.isnan(value):
                    counts[channel] += 1
                    totals[channel] += value
                    squares[channel] += value * value


@compiled(nogil=True, error_model="numpy")
def span_moments(frames: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """Return the count, mean and variance of the defined values in each span, shaped (spans, 3, channels)."""
    moments = np.empty((len(starts), 3, frames.shape[1]), np.float32)
    sums = np.empty((3, 1, frames.shape[1]))
    for span in range(len(starts)):
        sums[:] = 0
        add_spans(frames, starts[span : span + 1], ends[span : span + 1], sums)
        for channel in range(frames.shape[1]):
            count = sums[0, 0, channel]
            mean = sums[1, 0, channel] / max(count, 1)
            moments[span, 0, channel] = count
            moments[span, 1, channel] = mean
            moments[span, 2, channel] = max(sums[2, 0, channel] / max(count, 1) - mean * mean, 0)
    return moments


@compiled(nogil=True, fastmath=FAST_MATH)
def add_states(
    groups: np.ndarray,
    speakers: np.ndarray,
    moments: np.ndarray,
    scales: np.ndarray,
    channels: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add the chosen `channels` of each state, normalised for its speaker. A negative group leaves a state out.

    `moments[state]` holds counts, means and variances, and `scales[:, speaker]` means and inverse deviations.
    """
    for state in range(len(groups)):
        group = groups[state]
        if group < 0:
            continue
        speaker = speakers[state]
        for column in range(len(channels)):
            channel = channels[column]
            count = moments[state, 0, channel]
            scale = scales[1, speaker, channel]
            mean = (moments[state, 1, channel] - scales[0, speaker, channel]) * scale
            out[0, group, column] += count
            out[1, group, column] += count * mean
            out[2, group, column] += count * (moments[state, 2, channel] * scale * scale + mean * mean)


@compiled(nogil=True, fastmath=FAST_MATH)
def add_weighted(
    groups: np.ndarray, rows: np.ndarray, values: np.ndarray, weights: np.ndarray, out: np.ndarray
) -> None:
    """Add w, wx and wx² of the chosen rows to their groups, and as a fourth statistic w²."""
    for row in rows:
        group = groups[row]
        for channel in range(values.shape[1]):
            weight = np.float64(weights[row, channel])
            value = np.float64(values[row, channel])
            out[0, group, channel] += weight
            out[1, group, channel] += weight * value
            out[2, group, channel] += weight * value * value
            out[3, group, channel] += weight * weight
