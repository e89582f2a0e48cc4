"""Filters along time, on (frames, channels)."""

import numpy as np


def deltas(frames: np.ndarray) -> np.ndarray:
    """Append first and second differences as Kaldi's `add-deltas` does, repeating the frames at each end."""
    if len(frames) == 0:
        return np.empty((0, 3 * frames.shape[1]), np.float32)
    padded = frames[np.arange(-4, len(frames) + 4).clip(0, len(frames) - 1)]
    slopes = slope(padded, 2)
    return np.hstack([frames, slopes[2:-2], slope(slopes, 2)])


def slope(frames: np.ndarray, reach: int) -> np.ndarray:
    """Return the least-squares slope over `reach` frames either side, where there are that many."""
    count = len(frames) - 2 * reach
    scale = 2 * sum(n * n for n in range(reach + 1))
    slopes = frames[reach:][:count] * 0  # an undefined frame has no slope
    for n in range(1, reach + 1):
        slopes += (frames[reach + n :][:count] - frames[reach - n :][:count]) * (n / scale)
    return slopes


def smooth(frames: np.ndarray) -> np.ndarray:
    """Take a running median of 5 frames, to drop stray values, then a mean weighted 1-2-1.

    Undefined frames stay so. Near one, or near an end, the window narrows on both sides and so adds no delay.
    """
    count = len(frames)
    padded = np.pad(frames, ((2, 2), (0, 0)), constant_values=np.nan)
    far_left, left, centre, right, far_right = (padded[shift : shift + count] for shift in range(5))
    # The median of five is that of the centre and the two middle values of the other four.
    low = np.maximum(np.minimum(far_left, left), np.minimum(right, far_right))
    high = np.minimum(np.maximum(far_left, left), np.maximum(right, far_right))
    narrower = _defined_or(_median(left, centre, right), centre)
    padded[2:-2] = _defined_or(_median(low, centre, high), narrower)  # the five views now show the medians
    return _defined_or((left + 2 * centre + right) / 4, centre)


def _median(a: np.ndarray, b: np.ndarray, c: np.ndarray) -> np.ndarray:
    return np.maximum(np.minimum(a, b), np.minimum(np.maximum(a, b), c))


def _defined_or(values: np.ndarray, fallback: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(values), fallback, values)
