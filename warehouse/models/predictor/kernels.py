"""Passes over tokens and triphones. Channels are the innermost axis, and an undefined value has no weight."""

import numpy as np
from numba import njit

FAST = {"reassoc", "contract", "arcp", "nsz"}


@njit(cache=True, nogil=True, fastmath=FAST)
def add_moments(groups: np.ndarray, rows: np.ndarray, values: np.ndarray, weights: np.ndarray, out: np.ndarray) -> None:
    """Add w, wx, wx² and w² of the chosen rows to `out[:, group]`."""
    for row in rows:
        group = groups[row]
        for d in range(values.shape[1]):
            weight, value = np.float64(weights[row, d]), np.float64(values[row, d])
            out[0, group, d] += weight
            out[1, group, d] += weight * value
            out[2, group, d] += weight * value * value
            out[3, group, d] += weight * weight


@njit(cache=True, nogil=True, fastmath=FAST)
def add_residuals(
    keys: np.ndarray, weights: np.ndarray, targets: np.ndarray, effects: np.ndarray, out: np.ndarray
) -> None:
    """Add each triphone's weighted residual, its target less its four effects, to those effects' rows of `out`."""
    residual = np.empty(weights.shape[1], np.float32)
    for row in range(len(keys)):
        own, near, far, across = keys[row, 0], keys[row, 1], keys[row, 2], keys[row, 3]
        for d in range(len(residual)):
            fitted = effects[own, d] + effects[near, d] + effects[far, d] + effects[across, d]
            residual[d] = weights[row, d] * (targets[row, d] - fitted)
        for k in range(4):
            key = keys[row, k]
            for d in range(len(residual)):
                out[key, d] += residual[d]


@njit(cache=True, nogil=True, fastmath=FAST, error_model="numpy")
def add_errors(
    rows: np.ndarray,
    triphone: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    n_frames: np.ndarray,
    stable_frames: np.ndarray,
    levels: np.ndarray,
    residuals: np.ndarray,
    sse: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add each transition's squared error about its triphones' references, as the macro `squared_error` gives it."""
    for row in rows:
        start, end, length, total = triphone[0, row], triphone[1, row], n_frames[row], 0.0
        for d in range(sse.shape[1]):
            before, after = stable_frames[0, row, d], stable_frames[1, row, d]
            if before > 0:
                s, e = starts[start, d] - levels[0, row, d], ends[end, d] - levels[1, row, d]
                ramp = length - before - after + 1
                total += sse[row, d] - (s - e) * (s - e) * (ramp - 1 / ramp) / 6
                total += s * (s * (length + before - after) / 2 - 2 * residuals[0, row, d])
                total += e * (e * (length - before + after) / 2 - 2 * residuals[1, row, d])
        out[row] += total


@njit(cache=True, nogil=True, fastmath=FAST, error_model="numpy")
def add_timed_errors(
    rows: np.ndarray,
    first_rows: np.ndarray,
    frames: np.ndarray,
    triphone: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    n_frames: np.ndarray,
    timing: np.ndarray,
    stable_frames: np.ndarray,
    speakers: np.ndarray,
    scales: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add each transition's squared error about a wholly predicted trajectory, from its raw frames.

    `starts` and `ends` hold levels and then breaks; a row of `timing` is (boundary, first half, second half).
    """
    channels = stable_frames.shape[1]
    for i in range(len(rows)):
        row = rows[i]
        start, end, speaker, total = triphone[0, row], triphone[1, row], speakers[row], 0.0
        for d in range(channels):
            if stable_frames[row, d] > 0:
                a, b = starts[start, channels + d], ends[end, channels + d]
                a, b = a * timing[row, 1 if a < 0 else 2], b * timing[row, 1 if b < 0 else 2]
                middle, slope = timing[row, 0] + (a + b) / 2, 1 / max(b - a, 1.0)
                low, size = starts[start, d], ends[end, d] - starts[start, d]
                mean, scale = scales[0, speaker, d], scales[1, speaker, d]
                for f in range(n_frames[row]):
                    along = min(max(0.5 + (f - middle) * slope, 0.0), 1.0)
                    total += ((frames[first_rows[i] + f, d] - mean) * scale - low - size * along) ** 2
        out[row] += total
