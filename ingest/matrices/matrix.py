"""What a matrix reader returns, and the checks that come before any allocation."""

from typing import NamedTuple

import numpy as np

from coartic.ingest import limits
from coartic.ingest.errors import InputError
from coartic.ingest.files import StrPath


class Matrix(NamedTuple):
    """Frames by channels, with whatever else the file states."""

    values: np.ndarray
    step: int | None = None  # ticks between frames
    channels: tuple[str, ...] | None = None
    ticks: np.ndarray | None = None  # each row's time


def check_shape(rows: int, columns: int, path: StrPath) -> None:
    if rows < 0 or columns < 0:
        raise InputError(path, f"states an impossible size of {rows} by {columns}; copy it again")
    if columns > limits.FRAME_CHANNELS:
        raise InputError(path, f"has {columns} channels, over the limit of {limits.FRAME_CHANNELS}; keep fewer")
    if rows * max(columns, 1) > limits.MATRIX_VALUES:
        message = f"has {rows} frames of {columns} channels, over the limit of {limits.MATRIX_VALUES:,} values"
        raise InputError(path, f"{message}; split the recording")
