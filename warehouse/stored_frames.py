"""Turns stored frames back into matrices."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.warehouse.columns import arrow_table, list_parts, to_matrix, to_numpy


def load_frames(con: DuckDBPyConnection, feature_set: str, streams: Sequence[tuple[int, int]]) -> list[np.ndarray]:
    """Return the raw float32 frames of each (recording id, audio channel), with NaN where undefined."""
    if not streams:
        return []
    [(width,)] = con.execute("select count(*) from stored_channels where feature_set = ?", [feature_set]).fetchall()
    ids, audio_channels = np.array(streams).T
    con.register(
        "asked_streams", arrow_table(recording_id=ids, audio_channel=audio_channels, stream=np.arange(len(ids)))
    )
    rows = con.sql(
        """select stream, frame, channels from stored_frames
        inner join asked_streams using (recording_id, audio_channel) where feature_set = ?""",
        params=[feature_set],
    ).to_arrow_table()
    con.unregister("asked_streams")
    stream = to_numpy(rows["stream"])
    offsets = np.cumsum([0, *np.bincount(stream, minlength=len(streams))])
    frames = np.empty((rows.num_rows, width), np.float32)
    frames[offsets[stream] + to_numpy(rows["frame"])] = to_matrix(rows["channels"], width)
    return np.split(frames, offsets[1:-1])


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
