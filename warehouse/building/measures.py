"""Turns the frames of a batch of audio streams into rows of frames and of fits."""

import threading
from collections.abc import Iterator

import duckdb
import numpy as np
import pyarrow as pa

from coartic.warehouse.models.fits.joined import JoinedFrames
from coartic.warehouse.models.ranges import joined_ranges
from coartic.warehouse.store.arrow import arrow_array, arrow_table, lent, list_array, to_numpy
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
    """Yield the rows of `stored_fits`: group the frames by transition and fit them in SQL, a batch at a time."""
    con = _scratch_connection()
    batch_size = 1 + _FITS_PER_QUERY // joined.frames.shape[1]
    for first in range(0, transitions.num_rows, batch_size):
        batch = transitions.slice(first, batch_size)
        with lent(con, "transition_frames", _transition_frames(joined, batch, min_stable)):
            fits = con.sql(script("build/fits")).to_arrow_table()
        yield fits


def _transition_frames(joined: JoinedFrames, transitions: pa.Table, min_stable: int) -> pa.Table:
    """Return each transition's frames, from the middle of one phone to that of the next, and both phones' means."""
    stream = to_numpy(transitions["stream"])
    start = to_numpy(transitions["first_start_tick"])
    boundary = to_numpy(transitions["boundary_tick"])
    end = to_numpy(transitions["second_end_tick"])

    # Rounding a middle up to a whole tick keeps the rule start + end <= 2t exact.
    first_rows = joined.row_from(stream, (start + boundary + 1) // 2)
    lengths = joined.row_from(stream, (boundary + end + 1) // 2) - first_rows
    rows = joined_ranges(first_rows, lengths, np.int32)
    offsets = np.append(0, np.cumsum(lengths))

    boundary_rows = joined.row_from(stream, boundary)
    first_counts, first_means = _counts_and_means(joined, joined.row_from(stream, start), boundary_rows)
    second_counts, second_means = _counts_and_means(joined, boundary_rows, joined.row_from(stream, end))
    channel_numbers = np.arange(1, joined.frames.shape[1] + 1, dtype=np.int16)
    return arrow_table(
        recording_id=joined.recording_ids[stream],
        transition_id=to_numpy(transitions["transition_id"]),
        first_frame=(first_rows - joined.offsets[stream]).astype(np.int32),
        frames=list_array(offsets, arrow_array(joined.frames.take(rows, axis=0))),
        frame_numbers=list_array(offsets, arrow_array(rows)),
        channel_numbers=np.tile(channel_numbers, (len(stream), 1)),
        min_stable=np.full(len(stream), min_stable, np.int32),
        first_counts=first_counts,
        first_means=first_means,
        second_counts=second_counts,
        second_means=second_means,
    )


def _counts_and_means(joined: JoinedFrames, starts: np.ndarray, ends: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    counts, totals, _ = joined.sums(starts, ends)
    means = totals / np.where(counts > 0, counts, np.nan)
    return counts.astype(np.int32), means.astype(np.float32)


def _scratch_connection() -> duckdb.DuckDBPyConnection:
    """Each worker thread fits in a database of its own, which holds nothing: it may be on another machine."""
    if not hasattr(_thread, "con"):
        _thread.con = duckdb.connect(config={"threads": "1"})
        _thread.con.execute("set enable_progress_bar = false")
        piecewise.register(_thread.con)
    return _thread.con
