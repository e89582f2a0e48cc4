"""The exact piecewise-linear fit.

A track holds a start level up to frame a, and an end level from frame b. Between them the end level's weight w rises
evenly from 0 to 1.
"""

import numpy as np
from numba import njit

from coartic.ingest.compiling import compiled
from coartic.warehouse.models.fastmath import FAST_MATH

_LANES = 16  # channels fitted side by side; a fixed count lets the compiler use whole vectors
_TIE = 1e-11  # errors closer than this share of a track's variation are equal


@njit(fastmath=FAST_MATH, error_model="numpy", inline="always")
def _ramp_sums(a: int, b: int, count: int) -> tuple[float, float, float, float]:
    """Return the ramp's step, and the sums of (1-w)², w(1-w) and w²."""
    step = 1.0 / (b - a)
    cross = ((b - a) - step) * (1 / 6)
    ramp = 0.5 * (b - a - 1) - cross
    return step, a + 1 + ramp, cross, count - b + ramp


@compiled(nogil=True, fastmath=FAST_MATH, error_model="numpy")
def fit_transitions(
    frames: np.ndarray, order: np.ndarray, offsets: np.ndarray, min_stable: int, breaks: np.ndarray, results: np.ndarray
) -> None:
    """Fit each channel of each group, whose frames are `frames[order[offsets[g]:offsets[g + 1]]]`.

    Fills `breaks[2, group, channel]` with a and b, and `results[5, group, channel]` with the two levels, the squared
    error and the two weighted residuals. A short group, or a channel with an undefined value, is left as it was.

    On a track centred to sum to zero, a pair with levels S and E has the error
    `sum(y²) - 2(E - S) sum(wy) + S² sum((1-w)²) + 2SE sum(w(1-w)) + E² sum(w²)`, and `sum(wy)` is minus the mean of
    the prefix sums from a to b - 1, so sums of prefix sums give each pair in constant time.
    """
    longest = 1
    for group in range(len(offsets) - 1):
        longest = max(longest, offsets[group + 1] - offsets[group])
    track = np.empty((longest, _LANES))
    head_mean = np.empty((longest, _LANES))
    tail_mean = np.empty((longest, _LANES))
    prefix_total = np.empty((longest, _LANES))
    # Arrays of their own, so that the compiler knows that they do not overlap.
    centre, running, total = np.empty(_LANES), np.empty(_LANES), np.empty(_LANES)
    variation, best, best_pair = np.empty(_LANES), np.empty(_LANES), np.empty(_LANES)
    for group in range(len(offsets) - 1):
        rows = order[offsets[group] : offsets[group + 1]]
        count = len(rows)
        if count < 2 * min_stable:
            continue
        for base in range(0, frames.shape[1], _LANES):
            width = min(_LANES, frames.shape[1] - base)
            for lane in range(_LANES):
                centre[lane] = running[lane] = total[lane] = variation[lane] = 0.0
                best[lane] = np.inf
            # Subtracting the first frame before the mean makes a constant track exactly zero.
            for f in range(count):
                for lane in range(_LANES):
                    channel = base + min(lane, width - 1)
                    track[f, lane] = np.float64(frames[rows[f], channel]) - np.float64(frames[rows[0], channel])
                    centre[lane] += track[f, lane]
            for lane in range(_LANES):
                centre[lane] /= count
            for f in range(count):
                head = 1.0 / (f + 1)
                tail = -1.0 / (count - f)
                for lane in range(_LANES):
                    value = track[f, lane] - centre[lane]
                    track[f, lane] = value
                    variation[lane] += value * value
                    tail_mean[f, lane] = running[lane] * tail
                    prefix_total[f, lane] = total[lane]
                    running[lane] += value
                    total[lane] += running[lane]
                    head_mean[f, lane] = running[lane] * head
            for a in range(min_stable - 1, count - min_stable):
                for b in range(a + 1, count - min_stable + 1):
                    step, start_weight, cross, end_weight = _ramp_sums(a, b, count)
                    pair = np.float64(a * count + b)
                    for lane in range(_LANES):
                        start, end = head_mean[a, lane], tail_mean[b, lane]
                        error = (
                            2 * step * (end - start) * (prefix_total[b, lane] - prefix_total[a, lane])
                            + start * (start * start_weight + 2 * cross * end)
                            + end * end * end_weight
                        )
                        better = error < best[lane] - _TIE * variation[lane]
                        best[lane] = error if better else best[lane]
                        best_pair[lane] = pair if better else best_pair[lane]
            for lane in range(width):
                if not np.isfinite(centre[lane]) or not np.isfinite(best[lane]):
                    continue
                a, b = divmod(int(best_pair[lane]), count)
                start, end = head_mean[a, lane], tail_mean[b, lane]
                step, start_weight, cross, end_weight = _ramp_sums(a, b, count)
                weighted = step * (prefix_total[a, lane] - prefix_total[b, lane])
                channel = base + lane
                shift = centre[lane] + frames[rows[0], channel]
                breaks[0, group, channel] = a
                breaks[1, group, channel] = b
                results[0, group, channel] = start + shift
                results[1, group, channel] = end + shift
                results[2, group, channel] = max(variation[lane] + best[lane], 0.0)
                results[3, group, channel] = -weighted - start * start_weight - end * cross
                results[4, group, channel] = weighted - start * cross - end * end_weight
