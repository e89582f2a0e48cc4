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
