"""The count, mean and variance of each state of each phone, from which trees grow.

They follow from the frames, so the file does not hold them. A build notes those of the frames that pass through it in
the temporary table `passing_moments`, which spares it reading them back.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, pairwise

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from coartic.ingest.features.registry import FLAG
from coartic.ingest.timing import HTK_STEP_TICKS
from coartic.warehouse.models.fits.joined import JoinedFrames
from coartic.warehouse.store.arrow import arrow_table, blob_array, blob_values, to_numpy
from coartic.warehouse.store.definitions import script
from coartic.warehouse.store.frames import BATCH_VALUES, StoredFrames, channels_of, streaming, wanted_streams
from coartic.warehouse.store.quoting import literal

_STATE_EDGES = ("start_tick", "middle_state_tick", "last_state_tick", "end_tick")
_MOMENTS_PER_BATCH = 70_000  # phones times channels


def expect_moments(con: DuckDBPyConnection) -> None:
    con.execute(
        """create temp table if not exists passing_moments
        (feature_set varchar, recording_id bigint, phone_id bigint, moments blob)"""
    )


def moment_rows(joined: JoinedFrames, phones: pa.Table) -> pa.Table:
    """Return a row for each of `build/phone_spans.sql`. Its blob holds floats, shaped (states, 3, channels)."""
    from coartic.warehouse.models.sums import span_moments  # loads Numba, which an unchanged build does without

    stream = to_numpy(phones["stream"])
    edges = np.stack([joined.row_from(stream, to_numpy(phones[edge])) for edge in _STATE_EDGES], axis=1)
    moments = span_moments(joined.frames, edges[:, :-1].reshape(-1), edges[:, 1:].reshape(-1))
    return arrow_table(
        recording_id=joined.recording_ids[stream],
        phone_id=to_numpy(phones["phone_id"]),
        moments=blob_array(moments.reshape(phones.num_rows, -1)),
    )


def state_moments(
    con: DuckDBPyConnection, feature_set: str, with_deltas: bool
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield some phones' ids and all their moments, end to end."""
    expect_moments(con)
    width = len(channels_of(con, feature_set))
    # With no join, the rows come in their order, and so every build adds them up alike.
    passing = f"passing_moments where feature_set = {literal(feature_set)} and {not with_deltas}"
    noted = {recording_id for (recording_id,) in con.execute(f"select distinct recording_id from {passing}").fetchall()}
    with streaming(con, width):
        batches = con.sql(f"select phone_id, moments from {passing}").to_arrow_reader(1 + _MOMENTS_PER_BATCH // width)
        for batch in chain(batches, _from_frames(con, feature_set, noted, with_deltas)):
            moments = np.require(blob_values(batch["moments"], "f4"), np.float32, ["ALIGNED", "WRITEABLE"])
            yield to_numpy(batch["phone_id"]), moments


def _from_frames(
    con: DuckDBPyConnection, feature_set: str, left_out: set[int], with_deltas: bool
) -> Iterator[pa.RecordBatch]:
    query = "select recording_id from stored_frame_stamps where feature_set = ?"
    if left_out.issuperset(recording_id for (recording_id,) in con.execute(query, [feature_set]).fetchall()):
        return
    query = "select channel_number - 1 from stored_channels where feature_set = ? and unit = ?"
    flags = [column for (column,) in con.execute(query, [feature_set, FLAG]).fetchall()]
    stored = StoredFrames(con, feature_set)
    for streams in stored.batches(BATCH_VALUES, [stream for stream in stored.extents if stream[0] not in left_out]):
        with wanted_streams(con, streams):
            phones = con.sql(script("build/phone_spans")).to_arrow_table()
        if phones.num_rows:
            joined = stored.load_joined(streams)
            joined.frames[:, flags] = np.nan  # a flag has no level to cluster
            yield from moment_rows(_with_deltas(joined) if with_deltas else joined, phones).to_batches()


def _with_deltas(joined: JoinedFrames) -> JoinedFrames:
    """Deltas are taken between frames 10 ms apart, as HTK's are."""
    from coartic.ingest.features.temporal import deltas  # loads the feature kernels

    stride = max(1, round(HTK_STEP_TICKS / joined.grid.step))
    extended = np.empty((len(joined.frames), 3 * joined.frames.shape[1]), np.float32)
    for start, end in pairwise(joined.offsets):
        for first in range(start, start + stride):
            extended[first:end:stride] = deltas(joined.frames[first:end:stride])
    return replace(joined, frames=extended)
