"""Turns the frames of a batch of audio streams into rows of frames and of fits."""

import threading
from collections.abc import Iterator

import duckdb
import numpy as np
import pyarrow as pa

from coartic.ingest.ranges import joined_ranges
from coartic.warehouse.models.fits.joined import JoinedFrames
from coartic.warehouse.store.arrow import arrow_array, arrow_table, lent, list_array, list_parts, to_numpy
from coartic.warehouse.store.definitions import script
from coartic.warehouse.store.udfs import piecewise

_FITS_PER_QUERY = 100_000
_thread = threading.local()


def frame_rows(joined: JoinedFrames) -> pa.Table:
    """Return the rows of `stored_frames`."""
    lengths = np.diff(joined.offsets)
    return arrow_table(
        recording_id=np.repeat(joined.recording_ids, lengths),
        audio_channel=np.repeat(joined.audio_channels, lengths),
        frame=joined_ranges(np.zeros_like(lengths), lengths, np.int32),
        channels=joined.frames,
    )


def fit_rows(joined: JoinedFrames, transitions: pa.Table, min_stable: int) -> Iterator[pa.Table]:
    """Yield the rows of `stored_fits`, a batch of transitions at a time."""
    batch_size = 1 + _FITS_PER_QUERY // joined.frames.shape[1]
    for first in range(0, transitions.num_rows, batch_size):
        if fits := _fit_batch(joined, transitions.slice(first, batch_size), min_stable):
            yield fits


def _fit_batch(joined: JoinedFrames, transitions: pa.Table, min_stable: int) -> pa.Table | None:
    """A transition has the frames from the middle of one phone to that of the next. All may have none."""
    stream = to_numpy(transitions["stream"])
    start = to_numpy(transitions["first_start_tick"])
    boundary = to_numpy(transitions["boundary_tick"])
    end = to_numpy(transitions["second_end_tick"])

    # Rounding a middle up to a whole tick keeps the rule start + end <= 2t exact.
    first_rows = joined.row_from(stream, (start + boundary + 1) // 2)
    lengths = joined.row_from(stream, (boundary + end + 1) // 2) - first_rows
    if not lengths.any():
        return None
    fits = _fit_groups(joined.frames, first_rows, lengths, min_stable)
    fit = {field.name: to_numpy(values) for field, values in zip(fits.type, fits.flatten(), strict=True)}
    boundary_rows = joined.row_from(stream, boundary)
    first_counts, first_means = _counts_and_means(joined, joined.row_from(stream, start), boundary_rows)
    second_counts, second_means = _counts_and_means(joined, boundary_rows, joined.row_from(stream, end))

    n_channels = joined.frames.shape[1]
    columns = {
        "recording_id": np.repeat(joined.recording_ids[stream], n_channels),
        "transition_id": np.repeat(to_numpy(transitions["transition_id"]), n_channels),
        "channel_number": np.tile(np.arange(1, n_channels + 1, dtype=np.int16), len(stream)),
        "first_frame": np.repeat((first_rows - joined.offsets[stream]).astype(np.int32), n_channels),
        "n_frames": np.repeat(lengths.astype(np.int16), n_channels),
        "first_phone_frames": first_counts,
        "first_phone_mean": np.where(first_counts > 0, first_means, fit["start_level"]),
        "second_phone_frames": second_counts,
        "second_phone_mean": np.where(second_counts > 0, second_means, fit["end_level"]),
        **fit,
    }
    fitted = ~np.isnan(fit["sse"]) if fits.null_count else slice(None)
    return arrow_table(**{name: _as_stored(name, values[fitted]) for name, values in columns.items()})


def _as_stored(name: str, values: np.ndarray) -> np.ndarray:
    if name.endswith("_break"):
        return values.astype(np.int16)
    return values.astype(np.float32) if values.dtype == np.float64 else values


def _fit_groups(frames: np.ndarray, first_rows: np.ndarray, lengths: np.ndarray, min_stable: int) -> pa.Array:
    """Group the frames and fit them in SQL. Return a struct for each group and channel, NULL where there is no fit."""
    rows = joined_ranges(first_rows, lengths, np.int32)
    offsets = np.append(0, np.cumsum(lengths))
    groups = arrow_table(
        frames=list_array(offsets, arrow_array(frames.take(rows, axis=0))),
        frame_numbers=list_array(offsets, arrow_array(rows)),
        min_stable=np.full(len(lengths), min_stable, np.int32),
    )
    con = _scratch_connection()
    with lent(con, "transition_frames", groups):
        _, fits = list_parts(con.sql(script("build/fits")).to_arrow_table()["fits"])
    return fits


def _counts_and_means(joined: JoinedFrames, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    counts, totals, _ = joined.sums(starts, ends)
    return counts.astype(np.int32).reshape(-1), (totals / np.maximum(counts, 1)).reshape(-1)


def _scratch_connection() -> duckdb.DuckDBPyConnection:
    """Each worker thread fits in a database of its own, which holds nothing: it may be on another machine."""
    if not hasattr(_thread, "con"):
        _thread.con = duckdb.connect(config={"threads": "1"})
        _thread.con.execute("set enable_progress_bar = false")
        piecewise.register(_thread.con)
    return _thread.con
