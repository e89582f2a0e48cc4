"""State moments of a feature set with its deltas, computed from the stored frames."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from coartic.ingest.features.temporal import deltas
from coartic.ingest.timing import HTK_STEP_TICKS
from coartic.warehouse.models.fits.joined import JoinedFrames
from coartic.warehouse.store.definitions import script
from coartic.warehouse.store.frames import BATCH_VALUES, StoredFrames, grid_of, wanted_streams
from coartic.warehouse.store.moments import moment_rows


def delta_moments(con: DuckDBPyConnection, feature_set: str) -> Iterator[pa.RecordBatch]:
    """Yield rows like those of `stored_state_moments`. Deltas are taken between frames 10 ms apart, as HTK's are."""
    grid = grid_of(con, feature_set)
    stride = max(1, round(HTK_STEP_TICKS / grid.step))
    stored = StoredFrames(con, feature_set)
    for streams in stored.batches(BATCH_VALUES):
        with wanted_streams(con, streams):
            phones = con.sql(script("build/phone_spans")).to_arrow_table()
        if not phones.num_rows:
            continue
        frames = [_with_deltas(matrix, stride) for matrix in stored.load(streams)]
        recording_ids, audio_channels = np.array(streams).T
        joined = JoinedFrames(
            frames=np.concatenate(frames),
            offsets=np.cumsum([0, *map(len, frames)]),
            grid=grid,
            recording_ids=recording_ids,
            audio_channels=audio_channels,
        )
        states, _ = moment_rows(joined, phones)
        yield from states.to_batches()


def _with_deltas(frames: np.ndarray, stride: int) -> np.ndarray:
    extended = np.empty((len(frames), 3 * frames.shape[1]), np.float32)
    for phase in range(stride):
        extended[phase::stride] = deltas(frames[phase::stride])
    return extended
