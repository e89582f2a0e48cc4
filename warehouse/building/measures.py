"""Turns the frames of a batch of audio streams into rows: frames, moments and fits."""

import threading
from collections.abc import Iterator

import duckdb
import numpy as np
import pyarrow as pa

from coartic.warehouse.models.fits.joined import JoinedFrames
from coartic.warehouse.store.arrow import arrow_array, arrow_table, list_array, to_numpy
from coartic.warehouse.store.definitions import script
from coartic.warehouse.store.udfs import piecewise

_FITS_A_QUERY = 100_000
_thread = threading.local()


def frame_rows(joined: JoinedFrames) -> pa.Table:
    counts = np.diff(joined.offsets)
    return arrow_table(
        recording_id=np.repeat(joined.recording_ids, counts),
        audio_channel=np.repeat(joined.audio_channels, counts),
        frame=_counting(np.zeros_like(counts), counts),
        channels=joined.frames,
    )


def fit_rows(joined: JoinedFrames, transitions: pa.Table, min_stable: int) -> Iterator[pa.Table]:
    """Group the frames by transition and fit them in SQL, a bounded number at a time."""
    size = 1 + _FITS_A_QUERY // joined.frames.shape[1]
    for first in range(0, transitions.num_rows, size):
        yield _fit(joined, transitions.slice(first, size), min_stable)


def _fit(joined: JoinedFrames, transitions: pa.Table, min_stable: int) -> pa.Table:
    stream, width = to_numpy(transitions["stream"]), joined.frames.shape[1]
    start, boundary, end = (to_numpy(transitions[f"{name}_tick"]) for name in ("first_start", "boundary", "second_end"))
    # Rounding a middle up to a whole tick keeps the rule start + end <= 2t exact.
    first, last = (joined.row_from(stream, (boundary + outer + 1) // 2) for outer in (start, end))
    offsets = np.concatenate([[0], np.cumsum(last - first)])
    rows = _counting(first, last - first)
    edges = [joined.row_from(stream, ticks) for ticks in (start, boundary, end)]
    sides = {}
    for side, sums in (("first", joined.sums(*edges[:2])), ("second", joined.sums(*edges[1:]))):
        sides[f"{side}_counts"] = sums[0].astype(np.int32)
        sides[f"{side}_means"] = (sums[1] / np.where(sums[0] > 0, sums[0], np.nan)).astype(np.float32)
    grouped = arrow_table(
        recording_id=joined.recording_ids[stream],
        transition_id=to_numpy(transitions["transition_id"]),
        first_frame=(first - joined.offsets[stream]).astype(np.int32),
        frames=list_array(offsets, arrow_array(joined.frames.take(rows, axis=0))),
        frame_numbers=list_array(offsets, arrow_array(rows)),
        channel_numbers=np.tile(np.arange(1, width + 1, dtype=np.int16), (len(stream), 1)),
        min_stable=np.full(len(stream), min_stable, np.int32),
        **sides,
    )
    con = _scratch_connection()
    con.register("transition_frames", grouped)
    fits = con.sql(script("build/fits")).to_arrow_table()
    con.unregister("transition_frames")
    return fits


def _counting(starts: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Join the ranges that count up from each start."""
    return np.arange(counts.sum(), dtype=np.int32) + np.repeat(
        (starts - np.cumsum(counts) + counts).astype("i4"), counts
    )


def _scratch_connection() -> duckdb.DuckDBPyConnection:
    """Each worker thread fits in a database of its own, which holds nothing: it may be on another machine."""
    if not hasattr(_thread, "con"):
        _thread.con = duckdb.connect(config={"threads": "1"})
        _thread.con.execute("set enable_progress_bar = false")
        piecewise.register(_thread.con)
    return _thread.con
