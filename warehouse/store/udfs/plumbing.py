"""Registers a Python function with DuckDB, and unpacks the groups of frames that it is given."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa
from duckdb.func import FunctionNullHandling, PythonUDFType

from coartic.ingest.errors import CoarticError
from coartic.warehouse.store.arrow import list_parts, to_numpy


def add_function(
    con: duckdb.DuckDBPyConnection, name: str, function: Callable, parameters: list[str], result: str
) -> None:
    """Register a function of Arrow columns, which sees NULLs itself. Call it outside any transaction.

    A function belongs to all of the process's connections to a file, and outlives the one that registered it. It must
    therefore be defined at the top of a module, where it is never freed.
    """
    types: list[Any] = [con.sqltype(parameter) for parameter in parameters]
    with suppress(duckdb.CatalogException):  # another connection has registered it
        con.create_function(
            name,
            function,
            types,
            con.sqltype(result),
            type=PythonUDFType.ARROW,
            null_handling=FunctionNullHandling.SPECIAL,
        )


def grouped_frames(
    groups: pa.ChunkedArray, frame_numbers: pa.ChunkedArray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return all the groups' frames, the order that sorts each group in time, and where each group starts."""
    group_offsets, frames = list_parts(groups)
    number_offsets, numbers = list_parts(frame_numbers)
    frame_offsets, values = list_parts(frames)
    width = int(frame_offsets[1]) if len(frames) else 0
    is_numbered = np.array_equal(group_offsets, number_offsets) and not numbers.null_count
    if not is_numbered or np.any(np.diff(frame_offsets) != width):
        raise CoarticError("a fit needs a number for each frame, and frames of one feature set")
    # One key sorts by group, in its upper half, and then by time.
    keys = np.repeat(np.arange(len(groups)) << 32, np.diff(group_offsets)) + to_numpy(numbers)
    return to_numpy(values).reshape(len(frames), width), np.argsort(keys, kind="stable"), group_offsets
