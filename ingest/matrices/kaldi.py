"""Kaldi's archives: text, float, double and compressed matrices."""

import mmap
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import numpy as np

from coartic.ingest.errors import InputError
from coartic.ingest.matrices.matrix import Matrix, check_shape

_KEY = re.compile(rb"\s*+([^\x00-\x20]{1,1000}+) ")
_BLANK = re.compile(rb"\s*+\Z")
_OPENING = re.compile(rb"\0B(FM|DM|FV|DV|CM|CM2|CM3) |\s*+\[")
_LOCATION = re.compile(r"(.*?)(?::(\d{1,18}))?(?:\[(?:(\d{1,9}):(\d{1,9})|:)?(?:,(?:(\d{1,9}):(\d{1,9})|:))?\])?")
_CELL_TYPES = {"FM": "<f4", "FV": "<f4", "DM": "<f8", "DV": "<f8", "CM": "u1", "CM2": "<u2", "CM3": "u1"}
_ROW_SLACK = 3  # Kaldi lets a range made from segment times pass the last row by this much

Range = tuple[int, int] | None  # includes its end


class _Header(NamedTuple):
    kind: str
    rows: int
    columns: int
    start: int
    end: int
    low: float = 0
    span: float = 0


def parse_location(text: str) -> tuple[str, int, Range, Range]:
    """Split an scp's `x.ark:6[3:5,0:12]` into file, offset, rows and columns."""
    file, offset, *bounds = _LOCATION.fullmatch(text).groups()  # type: ignore[union-attr]
    rows, columns = ((int(first), int(last)) if first else None for first, last in (bounds[:2], bounds[2:]))
    return file, int(offset or 0), rows, columns


def list_archive(path: str) -> Iterator[tuple[str, int]]:
    """Yield each matrix's key and offset, reading only headers."""
    with _mapped(path) as data:
        position = 0
        while not _BLANK.match(data, position):
            if (key := _KEY.match(data, position)) is None:
                raise InputError(path, f"is no Kaldi archive, or is damaged at byte {position}; copy it again")
            position = _header(data, key.end(), path).end
            yield key[1].decode(errors="replace"), key.end()


def read_kaldi(path: str, offset: int, rows: Range = None, columns: Range = None) -> Matrix:
    with _mapped(path) as data:
        header = _header(data, offset, path)
        check_shape(*((header.end - header.start) // 16, 1) if header.kind == "text" else header[1:3], path)
        body = data[header.start : header.end]
    values = _from_text(body, offset, path) if header.kind == "text" else _from_binary(body, header)
    for axis, bounds in enumerate((rows, columns)):
        if bounds and not bounds[0] <= bounds[1] < values.shape[axis] + (0 if axis else _ROW_SLACK):
            size = " by ".join(map(str, values.shape))
            raise InputError(path, f"has no range {bounds[0]}:{bounds[1]} in a matrix of {size}; correct the scp")
    return Matrix(
        values[tuple(slice(bounds[0], bounds[1] + 1) if bounds else slice(None) for bounds in (rows, columns))]
    )


@contextmanager
def _mapped(path: str) -> Iterator[mmap.mmap]:
    if Path(path).stat().st_size == 0:
        raise InputError(path, "is empty; copy it again")
    with Path(path).open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        yield data


def _header(data: mmap.mmap, offset: int, path: str) -> _Header:
    cut_off = InputError(path, f"is cut off or damaged in the matrix at byte {offset}; copy it again")
    if (opening := _OPENING.match(data, offset)) is None:
        raise InputError(path, f"has no matrix of floats at byte {offset}; give features, with an scp that matches")
    position, low, span = opening.end(), 0.0, 0.0
    if opening[1] is None:
        if (closing := data.find(b"]", position)) < 0:
            raise cut_off
        return _Header("text", 0, 0, position, closing + 1)
    kind = opening[1].decode()
    layout = "<ffii" if kind[0] == "C" else "<xixi" if kind[1] == "M" else "<xi"
    start = position + struct.calcsize(layout)
    if start > len(data):
        raise cut_off
    fields = struct.unpack(layout, data[position:start])
    if kind[0] == "C":
        low, span = fields[:2]
    rows, columns = fields[-2:] if len(fields) > 1 else (fields[0], 1)
    end = start + rows * columns * np.dtype(_CELL_TYPES[kind]).itemsize + (8 * columns if kind == "CM" else 0)
    if rows < 0 or columns < 0 or end > len(data):
        raise cut_off
    return _Header(kind, rows, columns, start, end, low, span)


def _from_text(body: bytes, offset: int, path: str) -> np.ndarray:
    lines = body[:-1].strip().splitlines()
    try:
        values = np.loadtxt(lines, ndmin=2, comments=None) if lines else np.empty((0, 0))
    except ValueError:
        raise InputError(path, f"has uneven rows or a stray word in the matrix at byte {offset}; correct it") from None
    return values if body.lstrip(b" \t").startswith((b"\n", b"\r")) else values.T  # a vector stays on its key's line


def _from_binary(body: bytes, header: _Header) -> np.ndarray:
    kind, rows, columns, _, _, low, span = header
    if kind[0] != "C":
        return np.frombuffer(body, _CELL_TYPES[kind]).reshape(rows, columns)
    with np.errstate(all="ignore"):
        if kind != "CM":
            codes = np.frombuffer(body, _CELL_TYPES[kind]).reshape(rows, columns)
            return low + codes * np.float32(span / np.iinfo(codes.dtype).max)
        # Each column has its own quartiles, and a byte is a position on the line through them.
        quartiles = low + span / 65535 * np.frombuffer(body, "<u2", 4 * columns).reshape(columns, 4)
        tables = [np.interp(np.arange(256), (0, 64, 192, 255), column) for column in quartiles]
        codes = np.frombuffer(body, "u1", offset=8 * columns).reshape(columns, rows)
        return np.take_along_axis(np.array(tables, np.float32).reshape(columns, 256), codes, 1).T
