"""HTK parameter files, in either byte order, plain or compressed."""

import struct
from pathlib import Path

import numpy as np

from coartic.ingest.errors import InputError
from coartic.ingest.matrices.matrix import Matrix, check_shape

_HEADER_BYTES = 12
# A header's `kind` is a basic kind in its low six bits, and a flag for each qualifier above them.
_BASIC_KIND = 0o77
_LAST_BASIC_KIND = 11
_NOT_FEATURES = (0, 5, 10)  # WAVEFORM, IREFC and DISCRETE
_CHANNEL_STEMS = {3: "c", 6: "c", 11: "c", 7: "mel", 8: "mel"}  # LPCEPSTRA, MFCC, PLP, FBANK and MELSPEC
_NO_ABSOLUTE = 0o200  # the last static channel is left out, but its deltas are kept
_COMPRESSED = 0o2000
_CHECKSUM = 0o10000
_EXTRA_CHANNELS = {0o20000: "c0", 0o100: "energy"}
_DELTA_PREFIXES = {0o400: "d_", 0o1000: "dd_", 0o100000: "ddd_"}
_CHECKSUM_MODULUS = 36897
_SCALE_ROWS = 4  # a compressed file starts with two rows of floats, which count as four of shorts


def read_htk(path: str) -> Matrix:
    with Path(path).open("rb") as file:
        order, rows, step, row_bytes, kind = _header(file.read(_HEADER_BYTES), Path(path).stat().st_size, path)
        is_compressed = bool(kind & _COMPRESSED)
        columns = row_bytes // (2 if is_compressed else 4)
        check_shape(rows - _SCALE_ROWS if is_compressed else rows, columns, path)
        body = file.read(rows * row_bytes)
        checksum = file.read(2)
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
    orders = (">", "<") if len(head) == _HEADER_BYTES else ()
    for order in orders:
        rows, step, row_bytes, kind = struct.unpack(order + "iiHH", head)
        basic_kind = kind & _BASIC_KIND
        spare = file_size - _HEADER_BYTES - rows * row_bytes
        if spare != (2 if kind & _CHECKSUM else 0) or step <= 0 or row_bytes == 0 or basic_kind > _LAST_BASIC_KIND:
            continue
        if basic_kind in _NOT_FEATURES or row_bytes % (2 if kind & _COMPRESSED else 4):
            raise InputError(path, "is an HTK file of samples or codes; give one of features, such as MFCC")
        return order, rows, step, row_bytes, kind
    raise InputError(path, "is cut off, or no HTK file: its header does not match its size; copy it again")


def _channel_names(kind: int, columns: int) -> tuple[str, ...] | None:
    """Name the channels in HTK's order, which puts c0 and energy last."""
    stem = _CHANNEL_STEMS.get(kind & _BASIC_KIND)
    prefixes = [prefix for flag, prefix in _DELTA_PREFIXES.items() if kind & flag]
    extras = [name for flag, name in _EXTRA_CHANNELS.items() if kind & flag]
    dropped = 1 if kind & _NO_ABSOLUTE else 0
    width, remainder = divmod(columns + dropped, 1 + len(prefixes))
    if stem is None or remainder or width < len(extras):
        return None
    statics = [f"{stem}{number + 1}" for number in range(width - len(extras))] + extras
    deltas = [prefix + name for prefix in prefixes for name in statics]
    return (*statics[: width - dropped], *deltas)
