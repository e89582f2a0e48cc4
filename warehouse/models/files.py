"""Model files: NumPy archives of plain arrays, read without pickle."""

import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from coartic.ingest.errors import InputError
from coartic.ingest.files import replacing

FORMAT = 1
_MAX_BYTES = 1 << 30


def save_arrays(path: str | Path, kind: str, arrays: Mapping[str, np.ndarray]) -> None:
    """Write a model file. An earlier one is replaced only once the new one is whole."""
    with replacing(Path(path)) as partial, zipfile.ZipFile(partial, "w") as archive:
        for name, array in {"kind": np.array(kind), "format": np.array(FORMAT), **arrays}.items():
            # A ZipInfo carries no date, so that the same model makes the same file.
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
                np.save(member, array, allow_pickle=False)


@contextmanager
def open_arrays(path: str | Path, kind: str) -> Iterator[Mapping[str, np.ndarray]]:
    """Yield the arrays of a model file, and turn whatever is wrong with them into an InputError."""
    if not Path(path).is_file():
        raise InputError(path, "there is no model file here")
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > _MAX_BYTES:
                raise ValueError("it holds over 1 GB")
        with np.load(path, allow_pickle=False) as arrays:
            if str(arrays["kind"]) != kind:
                raise ValueError(f"it is a model for {arrays['kind']}")
            if arrays["format"] > FORMAT:
                raise InputError(
                    path, f"a newer release wrote this model, in format {arrays['format']}; upgrade coartic"
                )
            yield arrays
    except (zipfile.BadZipFile, zlib.error, EOFError, LookupError, MemoryError, TypeError, ValueError) as error:
        raise InputError(path, f"this is not a coartic model for {kind}, or it is damaged ({error})") from error
