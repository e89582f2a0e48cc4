"""Polynomial trajectories as SQL functions over a group of frames, given in any order.

`fit_polynomial(list(channels), list(frame), degree)` gives a fit for each channel, and
`segment_statistics(list(channels), list(frame), degree)` the matrix `[Z O]'[Z O]`. `O` holds the frames, and `Z`
rising powers of time, which runs from 0 at the group's first frame to 1 at its last.
"""

import duckdb
import numpy as np
import pyarrow as pa

from coartic.ingest.errors import CoarticError
from coartic.warehouse.store.arrow import arrow_array, equal_lists, struct_array, to_numpy
from coartic.warehouse.store.udfs.plumbing import add_function, grouped_frames

MAX_DEGREE = 15  # beyond it, coefficients of powers cancel away most of a double's digits


def register(con: duckdb.DuckDBPyConnection) -> None:
    parameters = ["float[][]", "integer[]", "integer"]
    fit = "struct(coefficients double[], sse double, n_values integer)"
    add_function(con, "fit_polynomial", _fit_polynomial, parameters, f"{fit}[]")
    add_function(con, "segment_statistics", _segment_statistics, parameters, "double[][]")


def check_degree(degrees: np.ndarray) -> int:
    if not (0 <= degrees[0] <= MAX_DEGREE and np.all(degrees == degrees[0])):
        raise CoarticError(f"the degree must be one whole number from 0 to {MAX_DEGREE}")
    return int(degrees[0])


def _fit_polynomial(groups: pa.ChunkedArray, frame_numbers: pa.ChunkedArray, degrees: pa.ChunkedArray) -> pa.Array:
    from coartic.warehouse.models.fits.polynomial import fit_polynomials  # loads Numba, which most queries do without

    degree = check_degree(to_numpy(degrees))
    frames, order, offsets = grouped_frames(groups, frame_numbers)
    coefficients, errors, counts = fit_polynomials(frames[order], offsets[:-1], offsets[1:], degree)
    fields = {"coefficients": coefficients.reshape(-1, degree + 1), "sse": errors.ravel(), "n_values": counts.ravel()}
    fits = struct_array(fields, missing=counts.ravel() == 0)
    return equal_lists(fits, len(groups), frames.shape[1])


def _segment_statistics(groups: pa.ChunkedArray, frame_numbers: pa.ChunkedArray, degrees: pa.ChunkedArray) -> pa.Array:
    from coartic.warehouse.models.trajectory.segments import Segments  # loads Numba

    degree = check_degree(to_numpy(degrees))
    frames, order, offsets = grouped_frames(groups, frame_numbers)
    matrices = Segments(frames[order], offsets[:-1], offsets[1:]).power_statistics(degree)
    size = matrices.shape[1]
    return equal_lists(arrow_array(matrices.reshape(-1, size)), len(groups), size)
