"""HTK parameter files, in either byte order, plain or compressed."""

import struct
from pathlib import Path

import numpy as np

from coartic.ingest.errors import InputError
from coartic.ingest.matrices.matrix import Matrix, check_shape

_HEADER_BYTES = 12
_WAVEFORM, _LPCEPSTRA, _IREFC, _MFCC, _FBANK, _MELSPEC, _DISCRETE, _PLP = 0, 3, 5, 6, 7, 8, 10, 11
_ENERGY, _NO_ABSOLUTE, _DELTA, _ACCELERATION, _COMPRESSED = 0o100, 0o200, 0o400, 0o1000, 0o2000
_CHECKSUM, _ZEROTH, _THIRD = 0o10000, 0o20000, 0o100000
_CHECKSUM_MODULUS = 36897
_SCALE_ROWS = 4  # a compressed file starts with two rows of floats, which count as four of shorts


def read_htk(path: str) -> Matrix:
    with Path(path).open("rb") as file:
        order, rows, step, row_bytes, kind = _header(file.read(_HEADER_BYTES), Path(path).stat().st_size, path)
        is_compressed = bool(kind & _COMPRESSED)
        columns = row_bytes // (2 if is_compressed else 4)
        check_shape(rows - _SCALE_ROWS * is_compressed, columns, path)
        body, checksum = file.read(rows * row_bytes), file.read(2)
    if checksum:
        words = np.frombuffer(body, order + "u2").astype(">u2").tobytes()
        if int.from_bytes(words) % _CHECKSUM_MODULUS != struct.unpack(order + "H", checksum)[0]:
            raise InputError(path, "does not match its checksum; copy it again")
    if is_compressed:
        scale, bias = np.frombuffer(body, order + "f4", 2 * columns).reshape(2, columns)
        shorts = np.frombuffer(body, order + "i2", offset=8 * columns).reshape(-1, columns)
        with np.errstate(all="ignore"):
            values = (shorts + bias) / scale
    else:
        values = np.frombuffer(body, order + "f4").reshape(rows, columns)
    return Matrix(values, step, _channel_names(kind, columns))


def _header(head: bytes, file_size: int, path: str) -> tuple[str, int, int, int, int]:
    """Return the byte order in which the header accounts for the file's size, and the header."""
    for order in "><" if len(head) == _HEADER_BYTES else "":
        rows, step, row_bytes, kind = struct.unpack(order + "iiHH", head)
        spare = file_size - _HEADER_BYTES - rows * row_bytes
        if spare != (2 if kind & _CHECKSUM else 0) or step <= 0 or row_bytes == 0 or kind & 0o77 > _PLP:
            continue
        if kind & 0o77 in (_WAVEFORM, _IREFC, _DISCRETE) or row_bytes % (2 if kind & _COMPRESSED else 4):
            raise InputError(path, "is an HTK file of samples or codes; give one of features, such as MFCC")
        return order, rows, step, row_bytes, kind
    raise InputError(path, "is cut off, or no HTK file: its header does not match its size; copy it again")


def _channel_names(kind: int, columns: int) -> tuple[str, ...] | None:
    """Name the channels in HTK's order, which puts c0 and energy last."""
    stem = {_MFCC: "c", _PLP: "c", _LPCEPSTRA: "c", _FBANK: "mel", _MELSPEC: "mel"}.get(kind & 0o77)
    prefixes = [
        "",
        *(prefix for flag, prefix in ((_DELTA, "d_"), (_ACCELERATION, "dd_"), (_THIRD, "ddd_")) if kind & flag),
    ]
    extras = [name for flag, name in ((_ZEROTH, "c0"), (_ENERGY, "energy")) if kind & flag]
    dropped = bool(kind & _NO_ABSOLUTE)
    width, remainder = divmod(columns + dropped, len(prefixes))
    if stem is None or remainder or width < len(extras):
        return None
    statics = [f"{stem}{number + 1}" for number in range(width - len(extras))] + extras
    return (*statics[: width - dropped], *(prefix + name for prefix in prefixes[1:] for name in statics))
