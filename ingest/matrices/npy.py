"""NumPy's `.npy` files. One that holds Python objects is refused, never unpickled."""

import warnings
from tokenize import TokenError

import numpy as np

from coartic.ingest.errors import InputError
from coartic.ingest.matrices.matrix import Matrix, check_shape


def read_npy(path: str, transposed: bool = False) -> Matrix:
    try:
        with warnings.catch_warnings(action="ignore"):
            array = np.lib.format.open_memmap(path, mode="r")  # checks the size, and allocates nothing
    except (ValueError, SyntaxError, TypeError, OverflowError, TokenError):
        raise InputError(path, "is cut off, or no array of numbers; write it again with numpy.save") from None
    if array.ndim == 3 and len(array) == 1:  # a batch of one, as neural encoders return
        array = array[0]
    if array.ndim not in (1, 2) or array.dtype.kind not in "fiub":
        raise InputError(path, f"holds {array.dtype} of shape {array.shape}; save real numbers, frames by channels")
    values: np.ndarray = array.T if transposed else array
    if values.ndim == 1:
        values = values[:, None]
    check_shape(len(values), values.shape[1], path)
    return Matrix(values)
