"""The piecewise-linear fit as SQL functions.

`fit_transition(list(channels), list(frame), min_stable)` fits every channel of a group of frames, in any order.
`fit_track([1, 1, 2, 3, 3], min_stable := 1)` fits one list of numbers.
"""

import duckdb
import numpy as np
import pyarrow as pa

from coartic.ingest.errors import CoarticError
from coartic.warehouse.store.arrow import equal_lists, list_parts, struct_array, to_numpy
from coartic.warehouse.store.udfs.plumbing import add_function, grouped_frames

MAX_FRAMES = 20_000  # the search is quadratic in a transition's length
_BREAKS = ["start_break", "end_break"]
_RESULTS = ["start_level", "end_level", "sse", "start_residual", "end_residual"]
_FIELDS = [f"{name} integer" for name in _BREAKS] + [f"{name} double" for name in _RESULTS]
_FIT = f"struct({', '.join(_FIELDS)})"


def register(con: duckdb.DuckDBPyConnection) -> None:
    add_function(con, "fit_transition", _fit_transition, ["float[][]", "integer[]", "integer"], f"{_FIT}[]")
    add_function(con, "fit_numbers", _fit_numbers, ["double[]", "integer"], _FIT)
    con.execute("create temp macro fit_track(track, min_stable := 1) as fit_numbers(track::double[], min_stable)")


def _fit_transition(groups: pa.ChunkedArray, frame_numbers: pa.ChunkedArray, min_stable: pa.ChunkedArray) -> pa.Array:
    frames, order, offsets = grouped_frames(groups, frame_numbers)
    return equal_lists(_fit(frames, order, offsets, min_stable), len(groups), frames.shape[1])


def _fit_numbers(tracks: pa.ChunkedArray, min_stable: pa.ChunkedArray) -> pa.Array:
    offsets, values = list_parts(tracks)
    return _fit(to_numpy(values).reshape(-1, 1), np.arange(len(values)), offsets, min_stable)


def _fit(frames: np.ndarray, order: np.ndarray, offsets: np.ndarray, min_stable: pa.ChunkedArray) -> pa.Array:
    """Return a struct for each group and channel, NULL where there is no fit."""
    from coartic.warehouse.models.fits.piecewise import fit_transitions  # loads Numba, which most queries do without

    stable = to_numpy(min_stable)
    if not (stable[0] >= 1 and np.all(stable == stable[0])):
        raise CoarticError("min_stable must be one whole number, 1 or more")
    if np.diff(offsets).max() > MAX_FRAMES:
        raise CoarticError(f"a track to fit may have at most {MAX_FRAMES:,} frames")
    shape = (len(offsets) - 1, frames.shape[1])
    breaks = np.full((len(_BREAKS), *shape), -1, np.int32)
    results = np.zeros((len(_RESULTS), *shape))
    frames.setflags(write=False)  # one signature to compile, whether or not the values were copied
    fit_transitions(frames, order, offsets, int(stable[0]), breaks, results)
    fields = {name: field.ravel() for name, field in zip(_BREAKS + _RESULTS, (*breaks, *results), strict=True)}
    return struct_array(fields, missing=fields["start_break"] < 0)
