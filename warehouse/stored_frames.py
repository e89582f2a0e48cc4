"""Reads stored frames back as matrices."""

from collections.abc import Sequence

import numpy as np
from duckdb import DuckDBPyConnection

from coartic.warehouse.columns import arrow_table, to_matrix, to_numpy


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
