"""Lists the rows of many spans at once."""

import numpy as np


def joined_ranges(starts: np.ndarray, lengths: np.ndarray, dtype: type = np.int64) -> np.ndarray:
    """Return `range(start, start + length)` for each span, end to end."""
    first_places = np.cumsum(lengths) - lengths
    shifts = (starts - first_places).astype(dtype)
    return np.arange(lengths.sum(), dtype=dtype) + np.repeat(shifts, lengths)
