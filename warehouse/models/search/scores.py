"""What the search needs from an acoustic model: log scores of frames, computed only where it looks."""

from typing import Any, NamedTuple

import numpy as np
from numba import types

from coartic.ingest.compiling import compiled_callback

BLOCK = 32

_FLOATS = types.CPointer(types.float32)
# fill(pdf, block, frames, parameters, layout, out) writes one pdf's scores for a block of frames.
FILL = types.void(types.int64, types.int64, _FLOATS, _FLOATS, types.CPointer(types.int32), _FLOATS)


class FrameScores(NamedTuple):
    """A compiled FILL function with the arrays that it reads, and each pdf's probability of looping."""

    n_frames: int
    stay: np.ndarray
    fill: Any
    frames: np.ndarray
    parameters: np.ndarray
    layout: np.ndarray


@compiled_callback(FILL)
def _copy_column(pdf: int, block: int, frames: Any, parameters: Any, layout: Any, out: Any) -> None:
    n_frames, n_pdfs = layout[0], layout[1]
    for lane in range(min(BLOCK, n_frames - block * BLOCK)):
        out[lane] = frames[(block * BLOCK + lane) * n_pdfs + pdf]


def matrix_scores(matrix: np.ndarray, stay: float | np.ndarray = 0.5) -> FrameScores:
    """Return the scores in a (frames, pdfs) matrix of log likelihoods."""
    values = np.ascontiguousarray(matrix, np.float32).reshape(-1)
    loops = np.full(matrix.shape[1], stay, np.float64)
    return FrameScores(len(matrix), loops, _copy_column.ctypes, values, values[:0], np.array(matrix.shape, np.int32))
