"""Moves columns between Python, NumPy and DuckDB through Arrow.

Arrays are made from buffers because `pyarrow.array` imports pandas, which takes longer than a small build. An array's
first buffer has a bit for each value, set where it is not NULL, and may be None where all are set.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeAlias

import duckdb
import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from coartic.warehouse.store.quoting import identifier

Column: TypeAlias = np.ndarray | Sequence[Any] | pa.Array


def arrow_array(values: Column) -> pa.Array:
    """Convert numbers, booleans or text. NaN and None become NULL, and each row of a matrix becomes a list."""
    if isinstance(values, pa.Array):
        return values
    if not isinstance(values, np.ndarray):
        return _from_sequence(values)
    if values.ndim == 2:
        return equal_lists(arrow_array(values.reshape(-1)), *values.shape)
    if values.dtype.kind in "UO":
        return _from_sequence(values.tolist())
    return _from_numbers(values)


def coded_array(codes: np.ndarray, values: Sequence[Any]) -> pa.Array:
    """Return `values[code]` for each code, without converting any value twice."""
    # NULLs are marked on the codes, so any value may take their place in the dictionary.
    stand_in = next((value for value in values if value is not None), "")
    dictionary = arrow_array([stand_in if value is None else value for value in values])
    missing = np.array([value is None for value in values], bool)[codes]
    return pa.DictionaryArray.from_arrays(_from_numbers(codes.astype(np.int32), missing), dictionary)


def struct_array(fields: Mapping[str, np.ndarray], missing: np.ndarray) -> pa.Array:
    arrays = [arrow_array(values) for values in fields.values()]
    kind = pa.struct([(name, array.type) for name, array in zip(fields, arrays, strict=True)])
    return pa.Array.from_buffers(kind, len(missing), [_validity(missing)], children=arrays)


def blob_array(matrix: np.ndarray) -> pa.Array:
    """Return the bytes of each row."""
    offsets = np.arange(len(matrix) + 1) * matrix.itemsize * matrix.shape[1]
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(np.ascontiguousarray(matrix))]
    return pa.Array.from_buffers(pa.large_binary(), len(matrix), buffers)


def blob_values(blobs: pa.Array, dtype: str) -> np.ndarray:
    """Return the numbers in all the blobs, end to end."""
    _, offset_buffer, data = blobs.buffers()
    offsets = np.frombuffer(offset_buffer, np.int64 if blobs.type == pa.large_binary() else np.int32)
    start = int(offsets[blobs.offset])
    end = int(offsets[blobs.offset + len(blobs)])
    return np.frombuffer(data[start:end], dtype)


def list_array(offsets: np.ndarray, items: pa.Array) -> pa.Array:
    """Return the lists `items[offsets[i]:offsets[i + 1]]`."""
    buffers = [None, pa.py_buffer(offsets.astype(np.int32))]
    return pa.Array.from_buffers(pa.list_(items.type), len(offsets) - 1, buffers, children=[items])


def equal_lists(items: pa.Array, n_lists: int, length: int) -> pa.Array:
    return list_array(np.arange(n_lists + 1) * length, items)


def text_lists(lists: Sequence[Sequence[str]]) -> pa.Array:
    return list_array(np.cumsum([0, *map(len, lists)]), arrow_array([text for texts in lists for text in texts]))


def arrow_table(**columns: Column) -> pa.Table:
    return pa.Table.from_arrays([arrow_array(values) for values in columns.values()], names=list(columns))


def rows_table(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> pa.Table:
    columns = zip(*rows, strict=True) if rows else [()] * len(names)
    return arrow_table(**dict(zip(names, columns, strict=True)))


def to_numpy(array: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Return a column of numbers or booleans. A NULL becomes NaN, and so makes floats of any other type."""
    if isinstance(array, pa.ChunkedArray):
        array = copied(array)
    validity, data = array.buffers()
    if array.type == pa.bool_():
        values = _flags(data, array)
    else:
        values = np.frombuffer(data or b"", array.type.to_pandas_dtype(), array.offset + len(array))[array.offset :]
    return np.where(_flags(validity, array), values, np.nan) if array.null_count else values


def copied(column: pa.ChunkedArray) -> pa.Array:
    """Return the chunks, of which there may be none, as one array in new memory."""
    return pa.concat_arrays([pa.nulls(0, column.type), *column.chunks])


def list_parts(lists: pa.Array | pa.ChunkedArray) -> tuple[np.ndarray, pa.Array]:
    """Return where each list starts, with a last entry for the end, and all their items in order."""
    if isinstance(lists, pa.ChunkedArray):
        lists = lists.chunk(0) if lists.num_chunks == 1 else copied(lists)
    offsets = to_numpy(lists.offsets).astype(np.int64)
    return offsets - offsets[0], lists.values.slice(offsets[0], offsets[-1] - offsets[0])


def to_matrix(lists: pa.Array | pa.ChunkedArray, width: int) -> np.ndarray:
    """Return a column of lists that all have `width` numbers as a matrix."""
    _, items = list_parts(lists)
    return to_numpy(items).reshape(len(lists), width)


def insert(con: DuckDBPyConnection, table: str, rows: pa.Table | Mapping[str, Column], **constants: object) -> None:
    """Append rows to a table, matching columns by name. Each keyword fills one more column with one value."""
    # DuckDB finds this variable by its name. A registered table would stay in memory until the transaction ends.
    stored_next = rows if isinstance(rows, pa.Table) else arrow_table(**rows)
    if stored_next.num_rows:
        extras = "".join(f", ? as {identifier(name)}" for name in constants)
        con.execute(f"insert into {identifier(table)} by name select *{extras} from stored_next", [*constants.values()])


@contextmanager
def lent(con: DuckDBPyConnection, name: str, rows: pa.Table) -> Iterator[None]:
    """Let SQL read a table under a name, during the block."""
    con.register(name, rows)
    try:
        yield
    finally:
        with suppress(duckdb.Error):  # after an error, the transaction takes no more statements
            con.unregister(name)


def _from_sequence(values: Sequence[Any]) -> pa.Array:
    sample = next((value for value in values if value is not None), None)
    if sample is None:
        return pa.nulls(len(values))
    if isinstance(sample, list | tuple):
        return arrow_array(np.array(values))
    missing = None
    if None in values:
        missing = np.array([value is None for value in values])
        blank = type(sample)()
        values = [blank if value is None else value for value in values]
    if isinstance(sample, str):
        return _from_texts(values, missing)
    return _from_numbers(np.array(values), missing)


def _from_texts(texts: Sequence[str], missing: np.ndarray | None) -> pa.Array:
    encoded = list(map(str.encode, texts))
    offsets = np.zeros(len(encoded) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)), out=offsets[1:])
    buffers = [_validity(missing), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
    return pa.Array.from_buffers(pa.large_string(), len(encoded), buffers)


def _from_numbers(values: np.ndarray, missing: np.ndarray | None = None) -> pa.Array:
    if values.ndim != 1 or values.dtype.kind not in "biuf":
        raise TypeError(f"a column must hold numbers, booleans or text, not {values.dtype} shaped {values.shape}")
    values = np.ascontiguousarray(values, values.dtype.newbyteorder("="))
    if values.dtype.kind == "f":
        missing = np.isnan(values) if missing is None else missing | np.isnan(values)
    data = _bits(values) if values.dtype == bool else pa.py_buffer(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [_validity(missing), data])


def _validity(missing: np.ndarray | None) -> pa.Buffer | None:
    return _bits(~missing) if missing is not None and missing.any() else None


def _bits(flags: np.ndarray) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))


def _flags(bits: pa.Buffer | None, array: pa.Array) -> np.ndarray:
    """Unpack the part of a buffer of bits that belongs to an array, which may be a slice."""
    flags = np.unpackbits(np.frombuffer(bits or b"", np.uint8), count=array.offset + len(array), bitorder="little")
    return flags[array.offset :].view(bool)
