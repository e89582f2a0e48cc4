"""Turns stored frames back into matrices."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.warehouse.runtime.parallel import batches
from coartic.warehouse.store.arrow import list_parts, to_matrix, to_numpy

StreamKey = tuple[int, int]  # a recording's id and an audio channel
BATCH_VALUES = 8_000_000
_NEAR_ROWS = 100_000  # reading past this many rows costs about as much as another query


class StoredFrames:
    """One feature set's streams, found by their row ids: ids are hashes, so a filter on them would read every frame.

    Row ids hold only until the transaction ends.
    """

    def __init__(self, con: DuckDBPyConnection, feature_set: str) -> None:
        self.con, self.feature_set = con, feature_set
        query = "select count(*) from stored_channels where feature_set = ?"
        [(self.width,)] = con.execute(query, [feature_set]).fetchall()
        rows = con.execute(
            """select recording_id, audio_channel, min(rowid) as first_row, max(rowid) from stored_frames
            where feature_set = ? group by all order by first_row""",
            [feature_set],
        ).fetchall()
        self.rows: dict[StreamKey, tuple[int, int]] = {(key, side): (first, last) for key, side, first, last in rows}

    def batches(self, values: int) -> Iterator[list[StreamKey]]:
        """Yield all streams in the order of their rows, about so many values at a time."""
        return batches(self.rows, lambda stream: self.width * (self.rows[stream][1] - self.rows[stream][0] + 1), values)

    def load(self, streams: Sequence[StreamKey]) -> list[np.ndarray]:
        """Return the raw float32 frames of each stream, with NaN where undefined."""
        spans = np.array([self.rows.get(stream, (0, -1)) for stream in streams], np.int64).reshape(-1, 2)
        offsets = np.cumsum([0, *(spans[:, 1] - spans[:, 0] + 1)])
        frames = np.empty((offsets[-1], self.width), np.float32)
        order = np.flatnonzero(np.diff(offsets))
        order = order[np.argsort(spans[order, 0])]
        gaps = np.flatnonzero(spans[order[1:], 0] - spans[order[:-1], 1] > _NEAR_ROWS)
        for run in filter(len, np.split(order, gaps + 1)):
            rows = self.con.sql(
                "select rowid, frame, channels from stored_frames where rowid between ? and ? and feature_set = ?",
                params=[int(spans[run[0], 0]), int(spans[run[-1], 1]), self.feature_set],
            ).to_arrow_table()
            ids = to_numpy(rows["rowid"])
            stream = run[np.searchsorted(spans[run, 0], ids, "right") - 1]
            asked = slice(None) if (inside := ids <= spans[stream, 1]).all() else inside
            frames[(offsets[stream] + to_numpy(rows["frame"]))[asked]] = to_matrix(rows["channels"], self.width)[asked]
        return np.split(frames, offsets[1:-1])[: len(streams)]


def grouped_frames(
    groups: pa.ChunkedArray, frame_numbers: pa.ChunkedArray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return all the groups' frames, the order that sorts each group in time, and where each group starts."""
    offsets, frames = list_parts(groups)
    number_offsets, numbers = list_parts(frame_numbers)
    frame_offsets, values = list_parts(frames)
    width = int(frame_offsets[1]) if len(frames) else 0
    if not np.array_equal(offsets, number_offsets) or numbers.null_count or np.any(np.diff(frame_offsets) != width):
        raise CoarticError("a fit needs a number for each frame, and frames of one feature set")
    rank = np.repeat(np.arange(len(groups)) << 32, np.diff(offsets)) + to_numpy(numbers)
    return to_numpy(values).reshape(len(frames), width), np.argsort(rank, kind="stable"), offsets
