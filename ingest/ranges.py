"""Goes between spans of rows and the rows themselves."""

import numpy as np


def joined_ranges(starts: np.ndarray, lengths: np.ndarray, dtype: type = np.int64) -> np.ndarray:
    """Return `range(start, start + length)` for each span, end to end."""
    first_places = np.cumsum(lengths) - lengths
    shifts = (starts - first_places).astype(dtype)
    return np.arange(lengths.sum(), dtype=dtype) + np.repeat(shifts, lengths)


def range_owners(lengths: np.ndarray) -> np.ndarray:
    """Return which span each row of `joined_ranges` belongs to."""
    return np.repeat(np.arange(len(lengths)), lengths)


def true_runs(flags: np.ndarray) -> np.ndarray:
    """Return the start and end of each run of true flags, shaped (runs, 2)."""
    return np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2)
