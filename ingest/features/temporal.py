"""Filters along time, on (frames, channels)."""

import numpy as np

_SLOPE = np.array([-2, -1, 0, 1, 2], np.float32) / 10
_CURVATURE = np.convolve(_SLOPE, _SLOPE)


def deltas(frames: np.ndarray) -> np.ndarray:
    """Append first and second differences as Kaldi's `add-deltas` does, repeating the frames at each end."""
    count, reach = len(frames), len(_CURVATURE) // 2
    if count == 0:
        return np.empty((0, 3 * frames.shape[1]), np.float32)
    padded = frames[np.clip(np.arange(-reach, count + reach), 0, count - 1)]
    parts = [frames]
    for taps in (_SLOPE, _CURVATURE):
        first = reach - len(taps) // 2
        parts.append(sum(tap * padded[first + i : first + i + count] for i, tap in enumerate(taps)))
    return np.hstack(parts)
