"""Moves columns between Python, NumPy and DuckDB through Arrow.

Arrays are made from buffers because `pyarrow.array` imports pandas, which takes longer than a small build.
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
        return list_array(np.arange(len(values) + 1) * values.shape[1], arrow_array(values.reshape(-1)))
    values = np.ascontiguousarray(values)
    missing = np.isnan(values) if values.dtype.kind == "f" else None
    data = _bits(values) if values.dtype == bool else pa.py_buffer(values)
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [_validity(missing), data])


def coded_array(codes: np.ndarray, values: Sequence[Any]) -> pa.Array:
    """Return `values[code]` for each code, without converting any value twice."""
    present = next((value for value in values if value is not None), "")
    missing = np.array([value is None for value in values])[codes]
    dictionary = arrow_array([present if value is None else value for value in values])
    indices = pa.Array.from_buffers(pa.int32(), len(codes), [_validity(missing), pa.py_buffer(codes.astype(np.int32))])
    return pa.DictionaryArray.from_arrays(indices, dictionary)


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
    _, offsets, data = blobs.buffers()
    edges = np.frombuffer(offsets, np.int64 if blobs.type == pa.large_binary() else np.int32)[blobs.offset :]
    return np.frombuffer(data[int(edges[0]) : int(edges[len(blobs)])], dtype)


def list_array(offsets: np.ndarray, items: pa.Array) -> pa.Array:
    buffers = [None, pa.py_buffer(offsets.astype(np.int32))]
    return pa.Array.from_buffers(pa.list_(items.type), len(offsets) - 1, buffers, children=[items])


def arrow_table(**columns: Column) -> pa.Table:
    return pa.Table.from_arrays([arrow_array(values) for values in columns.values()], names=list(columns))


def rows_table(names: Sequence[str], rows: Sequence[Sequence[Any]]) -> pa.Table:
    columns = zip(*rows, strict=True) if rows else [()] * len(names)
    return arrow_table(**dict(zip(names, columns, strict=True)))


def to_numpy(array: pa.Array | pa.ChunkedArray) -> np.ndarray:
    """Return a numeric column's values, with NaN for a float that is NULL. Integers must have no NULLs."""
    if isinstance(array, pa.ChunkedArray):
        array = copied(array)
    validity, data = array.buffers()
    span = slice(array.offset, array.offset + len(array))
    values = np.frombuffer(data or b"", array.type.to_pandas_dtype(), span.stop)[span]
    if array.null_count:
        defined = np.unpackbits(np.frombuffer(validity, np.uint8), count=span.stop, bitorder="little")[span]
        return np.where(defined, values, np.nan)
    return values


def _one_array(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    if not isinstance(column, pa.ChunkedArray):
        return column
    return column.chunk(0) if column.num_chunks == 1 else copied(column)


def copied(column: pa.ChunkedArray) -> pa.Array:
    return pa.concat_arrays([pa.nulls(0, column.type), *column.chunks])


def list_parts(lists: pa.Array | pa.ChunkedArray) -> tuple[np.ndarray, pa.Array]:
    """Return where each list starts, with a last entry for the end, and all their items in order."""
    lists = _one_array(lists)
    offsets = to_numpy(lists.offsets).astype(np.int64)
    return offsets - offsets[0], lists.values.slice(offsets[0], offsets[-1] - offsets[0])


def to_matrix(lists: pa.Array | pa.ChunkedArray, width: int) -> np.ndarray:
    """Return a column of lists that all have `width` numbers as a matrix."""
    return to_numpy(list_parts(lists)[1]).reshape(len(lists), width)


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
    missing = np.array([value is None for value in values]) if None in values else None
    if missing is not None:
        values = [type(sample)() if value is None else value for value in values]
    if isinstance(sample, str):
        encoded = list(map(str.encode, values))
        offsets = np.zeros(len(encoded) + 1, np.int64)
        np.cumsum(np.fromiter(map(len, encoded), np.int64, len(encoded)), out=offsets[1:])
        buffers = [_validity(missing), pa.py_buffer(offsets), pa.py_buffer(b"".join(encoded))]
        return pa.Array.from_buffers(pa.large_string(), len(encoded), buffers)
    array = arrow_array(np.array(values))
    if missing is None:
        return array
    return pa.Array.from_buffers(array.type, len(array), [_validity(missing), array.buffers()[1]])


def _validity(missing: np.ndarray | None) -> pa.Buffer | None:
    return _bits(~missing) if missing is not None and missing.any() else None


def _bits(flags: np.ndarray) -> pa.Buffer:
    return pa.py_buffer(np.packbits(flags, bitorder="little"))
