"""Turns the frames of a batch of audio streams into rows: frames, moments and fits."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass

import duckdb
import numpy as np
import pyarrow as pa

from coartic.ingest.timing import FrameGrid
from coartic.warehouse.columns import arrow_array, arrow_table, blob_array, list_array, to_numpy
from coartic.warehouse.definitions import script
from coartic.warehouse.udfs import piecewise

_FITS_A_QUERY = 100_000
_thread = threading.local()


@dataclass(frozen=True)
class JoinedFrames:
    """One feature set's frames for several streams, end to end. Stream `s` has rows `offsets[s]:offsets[s + 1]`."""

    frames: np.ndarray
    offsets: np.ndarray
    grid: FrameGrid
    recording_ids: np.ndarray
    audio_channels: np.ndarray

    def row_from(self, stream: np.ndarray, ticks: np.ndarray) -> np.ndarray:
        """Return the row of each stream's first frame at or after a time."""
        first = self.offsets[stream]
        return np.clip(first + self.grid.frame_from(ticks), first, self.offsets[stream + 1])

    def sums(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Return the counts, sums and sums of squares over spans of rows, shaped (3, spans, channels)."""
        from coartic.warehouse.fitting.kernels import span_sums

        sums = np.zeros((3, len(starts), self.frames.shape[1]))
        span_sums(self.frames, starts, ends, sums)
        return sums


def frame_rows(joined: JoinedFrames) -> pa.Table:
    counts = np.diff(joined.offsets)
    return arrow_table(
        recording_id=np.repeat(joined.recording_ids, counts),
        audio_channel=np.repeat(joined.audio_channels, counts),
        frame=_counting(np.zeros_like(counts), counts),
        channels=joined.frames,
    )


def moment_rows(joined: JoinedFrames, phones: pa.Table) -> tuple[pa.Table, pa.Table]:
    """Return the rows of `stored_state_moments` and `stored_speaker_sums`."""
    stream, width = to_numpy(phones["stream"]), joined.frames.shape[1]
    cuts = ("start_tick", "middle_state_tick", "last_state_tick", "end_tick")
    edges = np.stack([joined.row_from(stream, to_numpy(phones[cut])) for cut in cuts], axis=1)
    sums = joined.sums(edges[:, :3].reshape(-1), edges[:, 1:].reshape(-1))
    counts = np.maximum(sums[0], 1)
    means = sums[1] / counts
    moments = np.stack([sums[0], means, np.maximum(sums[2] / counts - means * means, 0)], axis=1, dtype="<f4")
    states = arrow_table(
        recording_id=joined.recording_ids[stream],
        phone_id=to_numpy(phones["phone_id"]),
        moments=blob_array(moments.reshape(len(stream), -1)),
    )
    firsts = np.flatnonzero(np.diff(to_numpy(phones["part"]), prepend=-1))
    totals = np.add.reduceat(sums, 3 * firsts, axis=1).reshape(3, -1)
    speakers = [phones["speaker"][first].as_py() for first in firsts.tolist()]
    speaker_sums = arrow_table(
        recording_id=np.repeat(joined.recording_ids[stream[firsts]], width),
        speaker=[speaker for speaker in speakers for _ in range(width)],
        is_pooled=np.repeat(to_numpy(phones["is_pooled"])[firsts] != 0, width),
        channel_number=np.tile(np.arange(1, width + 1), len(firsts)),
        n_values=totals[0],
        total=totals[1],
        total_squares=totals[2],
    )
    return states, speaker_sums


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
