"""Parquet tables with a row a frame. Channels are numeric columns, or the items of list columns."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from coartic.ingest.corpus.layouts.columns import RECORDING, SPEAKER
from coartic.ingest.errors import InputError
from coartic.ingest.matrices.matrix import Matrix, check_shape
from coartic.ingest.records import LATEST_TICK
from coartic.ingest.tables import column_name
from coartic.ingest.text import quoted
from coartic.ingest.timing import TICKS_PER_MS, TICKS_PER_SECOND

_TIMES = dict.fromkeys(("time", "time_s", "t", "seconds", "timestamp"), TICKS_PER_SECOND) | {"time_ms": TICKS_PER_MS}
_FRAME_NUMBERS = ("frame", "frame_index", "frame_number")
_NO_CHANNELS = {*RECORDING, *SPEAKER, *_TIMES, *_FRAME_NUMBERS, "index_level_0", "index", "audio_channel"}

Rows = range | np.ndarray


@contextmanager
def _opened(path: str) -> Iterator[pq.ParquetFile]:
    try:
        with Path(path).open("rb") as file:
            yield pq.ParquetFile(file)
    except (pa.ArrowException, OSError, ValueError, pl.exceptions.PolarsError) as error:
        raise InputError(
            path, f"cannot be read as Parquet frames ({quoted(str(error), 100)}); write it again"
        ) from None


def _column(names: Sequence[str], wanted: Sequence[str]) -> str | None:
    found = {column_name(name): name for name in names}
    return next((found[name] for name in wanted if name in found), None)


def list_recordings(path: str) -> dict[str, Rows] | None:
    """Return each recording's rows, or None for a table that does not name its recording."""
    with _opened(path) as file:
        column = _column(file.schema_arrow.names, RECORDING)
        if column is None:
            return None
        runs: dict[str, list[range]] = {}
        position = 0
        for batch in file.iter_batches(1 << 18, columns=[column]):
            keys = pl.Series(batch[0]).cast(pl.String).fill_null("")
            for length, key in keys.rle().struct.unnest().iter_rows():
                spans = runs.setdefault(key, [])
                goes_on = spans and spans[-1].stop == position  # from the batch before
                first = spans.pop().start if goes_on else position
                position += length
                spans.append(range(first, position))
    return {key: spans[0] if len(spans) == 1 else np.concatenate(spans) for key, spans in runs.items()}


def read_parquet(path: str, stamp: str, rows: Rows | None = None) -> Matrix:
    with _opened(path) as file:
        edges = np.cumsum([0, *(file.metadata.row_group(group).num_rows for group in range(file.num_row_groups))])
        check_shape(int(edges[-1]) if rows is None else len(rows), len(file.schema_arrow), path)
        if rows is None:
            return _matrix(pl.DataFrame(file.read()), path)
        numbers = np.arange(rows.start, rows.stop) if isinstance(rows, range) else rows
        groups = np.searchsorted(edges, numbers, "right") - 1
        parts = [_row_group(path, stamp, group)[numbers[groups == group] - edges[group]] for group in np.unique(groups)]
        return _matrix(pl.concat(parts), path)


@lru_cache(maxsize=2)
def _row_group(path: str, stamp: str, group: int) -> pl.DataFrame:
    """Read a row group. It is cached, under the file's stamp, since consecutive recordings share one."""
    with _opened(path) as file:
        return pl.DataFrame(file.read_row_group(group))


def _matrix(table: pl.DataFrame, path: str) -> Matrix:
    time = _column(table.columns, list(_TIMES))
    number = _column(table.columns, _FRAME_NUMBERS)
    if time or number:
        table = table.sort(str(time or number))
    if number and not time and (table[number].diff().drop_nulls() != 1).any():
        raise InputError(path, f"skips or repeats a number in column {number}; give a row for each frame, or times")
    names: list[str] = []
    blocks = []
    for column in table.select(name for name in table.columns if column_name(name) not in _NO_CHANNELS):
        if column.dtype.is_numeric():
            names.append(column.name)
            blocks.append(column.cast(pl.Float32).to_numpy()[:, None])
        elif isinstance(column.dtype, pl.List | pl.Array) and column.dtype.inner.is_numeric():
            lists = column.cast(pl.List(pl.Float32))
            width = int(lists.list.len().max() or 1)  # type: ignore[arg-type]
            check_shape(len(lists), len(names) + width, path)
            names += (f"{column.name}{item}" for item in range(width))
            blocks.append(lists.list.to_array(width).to_numpy().reshape(-1, width))
    if not blocks:
        raise InputError(path, "has no column of numbers, or of lists of numbers, to take as channels; add one")
    if time is None:
        return Matrix(np.hstack(blocks), channels=tuple(names))
    ticks = table[time].cast(pl.Float64).to_numpy() * _TIMES[column_name(time)]
    if not ((ticks >= 0) & (ticks <= LATEST_TICK)).all():
        raise InputError(path, f"has a missing or impossible value in column {time}; give seconds from the start")
    return Matrix(np.hstack(blocks), _step(ticks), tuple(names), ticks)


def _step(ticks: np.ndarray) -> int | None:
    """Return the step of rounded times, in which frames may be missing."""
    gaps = np.diff(ticks)
    usual = np.quantile(gaps, 0.5, method="lower") if len(gaps) else 0
    if usual < 1:
        return None
    return round(gaps.sum() / np.round(gaps / usual).sum())
