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
_TEXT_CELL_BYTES = 16  # about the most that a number takes as text
_ROW_SLACK = 3  # Kaldi lets a range made from segment times pass the last row by this much

Range = tuple[int, int] | None  # includes its end


class _Header(NamedTuple):
    kind: str  # a key of _CELL_TYPES, or "text", whose size is not stated
    rows: int
    columns: int
    start: int  # of the cells, in bytes
    end: int
    low: float = 0  # compressed values run from low to low + span
    span: float = 0


def parse_location(text: str) -> tuple[str, int, Range, Range]:
    """Split an scp's `x.ark:6[3:5,0:12]` into file, offset, rows and columns."""
    match = _LOCATION.fullmatch(text)
    file, offset, first_row, last_row, first_column, last_column = match.groups()  # type: ignore[union-attr]
    rows = (int(first_row), int(last_row)) if first_row else None
    columns = (int(first_column), int(last_column)) if first_column else None
    return file, int(offset or 0), rows, columns


def list_archive(path: str) -> Iterator[tuple[str, int]]:
    """Yield each matrix's key and offset, reading only headers."""
    with _mapped(path) as data:
        position = 0
        while not _BLANK.match(data, position):
            key = _KEY.match(data, position)
            if key is None:
                raise InputError(path, f"is no Kaldi archive, or is damaged at byte {position}; copy it again")
            position = _header(data, key.end(), path).end
            yield key[1].decode(errors="replace"), key.end()


def read_kaldi(path: str, offset: int, rows: Range = None, columns: Range = None) -> Matrix:
    with _mapped(path) as data:
        header = _header(data, offset, path)
        if header.kind == "text":
            check_shape((header.end - header.start) // _TEXT_CELL_BYTES, 1, path)
        else:
            check_shape(header.rows, header.columns, path)
        body = data[header.start : header.end]
    values = _from_text(body, offset, path) if header.kind == "text" else _from_binary(body, header)
    n_rows, n_columns = values.shape

    def within(bounds: Range, limit: int) -> slice:
        if bounds is None:
            return slice(None)
        first, last = bounds
        if not first <= last < limit:
            message = f"has no range {first}:{last} in a matrix of {n_rows} by {n_columns}; correct the scp"
            raise InputError(path, message)
        return slice(first, last + 1)

    return Matrix(values[within(rows, n_rows + _ROW_SLACK), within(columns, n_columns)])


@contextmanager
def _mapped(path: str) -> Iterator[mmap.mmap]:
    if Path(path).stat().st_size == 0:
        raise InputError(path, "is empty; copy it again")
    with Path(path).open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
        yield data


def _header(data: mmap.mmap, offset: int, path: str) -> _Header:
    cut_off = InputError(path, f"is cut off or damaged in the matrix at byte {offset}; copy it again")
    opening = _OPENING.match(data, offset)
    if opening is None:
        raise InputError(path, f"has no matrix of floats at byte {offset}; give features, with an scp that matches")
    position = opening.end()
    if opening[1] is None:
        closing = data.find(b"]", position)
        if closing < 0:
            raise cut_off
        return _Header("text", rows=0, columns=0, start=position, end=closing + 1)
    kind = opening[1].decode()
    is_compressed = kind.startswith("C")
    is_vector = kind.endswith("V")
    size_layout = "<xi" if is_vector else "<xixi"
    layout = "<ffii" if is_compressed else size_layout
    start = position + struct.calcsize(layout)
    if start > len(data):
        raise cut_off
    fields = struct.unpack(layout, data[position:start])
    low, span = fields[:2] if is_compressed else (0.0, 0.0)
    rows, columns = (fields[0], 1) if is_vector else fields[-2:]
    quartile_bytes = 8 * columns if kind == "CM" else 0
    end = start + quartile_bytes + rows * columns * np.dtype(_CELL_TYPES[kind]).itemsize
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
    if not kind.startswith("C"):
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
