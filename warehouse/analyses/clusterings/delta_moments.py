"""State moments of a feature set with its deltas, computed from the stored frames."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from coartic.ingest.features.temporal import deltas
from coartic.ingest.timing import TICKS_PER_MS, FrameGrid
from coartic.warehouse.models.fits.joined import JoinedFrames
from coartic.warehouse.store.arrow import arrow_table
from coartic.warehouse.store.definitions import script
from coartic.warehouse.store.frames import BATCH_VALUES, StoredFrames
from coartic.warehouse.store.moments import moment_rows


def delta_moments(con: DuckDBPyConnection, feature_set: str) -> Iterator[pa.RecordBatch]:
    """Yield rows like those of `stored_state_moments`. Deltas are taken between frames 10 ms apart, as HTK's are."""
    query = "select first_tick, step_ticks from stored_feature_sets where feature_set = ?"
    grid = FrameGrid(*con.execute(query, [feature_set]).fetchall()[0])
    stride = max(1, round(10 * TICKS_PER_MS / grid.step))
    stored = StoredFrames(con, feature_set)
    for streams in stored.batches(BATCH_VALUES):
        ids, audio_channels = np.array(streams).T
        wanted = arrow_table(recording_id=ids, audio_channel=audio_channels, stream=np.arange(len(ids)))
        con.register("wanted_streams", wanted)
        phones = con.sql(script("build/phone_spans")).to_arrow_table()
        con.unregister("wanted_streams")
        if phones.num_rows:
            frames = [_with_deltas(matrix, stride) for matrix in stored.load(streams)]
            offsets = np.cumsum([0, *map(len, frames)])
            joined = JoinedFrames(np.concatenate(frames), offsets, grid, ids, audio_channels)
            yield from moment_rows(joined, phones)[0].to_batches()


def _with_deltas(frames: np.ndarray, stride: int) -> np.ndarray:
    extended = np.empty((len(frames), 3 * frames.shape[1]), np.float32)
    for phase in range(stride):
        extended[phase::stride] = deltas(frames[phase::stride])
    return extended
