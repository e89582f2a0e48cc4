"""Turns stored frames back into matrices. A *stream* is one audio channel of one recording."""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.ingest.timing import FrameGrid
from coartic.warehouse.models.fits.joined import JoinedFrames
from coartic.warehouse.runtime.parallel import batches
from coartic.warehouse.store.arrow import arrow_table, lent, to_matrix, to_numpy
from coartic.warehouse.store.connections import sparing
from coartic.warehouse.store.definitions import script

StreamKey = tuple[int, int]  # a recording's id and an audio channel
BATCH_VALUES = 8_000_000
_VALUES_IN_CACHE = 500_000
_BYTES_TO_STREAM = 200_000_000  # enough for the phones of the longest recording
_BYTES_PER_CHANNEL = 3_000_000  # for a few of DuckDB's groups of rows
_NEAR_ROWS = 100_000  # reading past this many rows costs about as much as another query


class Extent(NamedTuple):
    """The row ids between which a stream's frames lie. Other rows may lie among them."""

    first_row: int
    last_row: int
    n_frames: int


class StoredFrames:
    """One feature set's streams, or one recording's. It holds only until the transaction ends, as row ids do.

    Recording ids are hashes, so a filter on them reads every frame. A filter on row ids reads only those between.
    """

    def __init__(self, con: DuckDBPyConnection, feature_set: str, recording_id: int | None = None) -> None:
        self.con = con
        self.feature_set = feature_set
        self.channels = channels_of(con, feature_set)
        self.extents: dict[StreamKey, Extent] = {}
        rows = con.execute(script("store/frame_extents"), {"feature_set": feature_set, "recording_id": recording_id})
        for stream_id, audio_channel, first_row, last_row, n_frames, is_whole in rows.fetchall():
            if not is_whole:
                raise CoarticError(f"some frames of {feature_set} are missing or repeated; `coartic check` says where")
            self.extents[stream_id, audio_channel] = Extent(first_row, last_row, n_frames)

    def batches(self, values: int, streams: Sequence[StreamKey] | None = None) -> Iterator[list[StreamKey]]:
        """Yield the streams, by default all in the order of their rows, about so many values at a time."""
        chosen = self.extents if streams is None else streams
        return batches(chosen, lambda stream: len(self.channels) * self.extents[stream].n_frames, values)

    def row_ranges(self, streams: Sequence[StreamKey]) -> list[tuple[int, int]]:
        """Return a few ranges of row ids, ends included, that do not overlap and that hold the streams' frames."""
        ranges: list[tuple[int, int]] = []
        for first_row, last_row, _ in sorted(self.extents[stream] for stream in streams if stream in self.extents):
            if ranges and first_row - ranges[-1][1] <= _NEAR_ROWS:
                ranges[-1] = ranges[-1][0], max(ranges[-1][1], last_row)
            else:
                ranges.append((first_row, last_row))
        return ranges

    def load(self, streams: Sequence[StreamKey]) -> list[np.ndarray]:
        """Return the raw float32 frames of each stream, with NaN where undefined. One that is not stored has none."""
        joined = self.load_joined(streams)
        return [joined.frames[start:end] for start, end in pairwise(joined.offsets)]

    def load_joined(self, streams: Sequence[StreamKey]) -> JoinedFrames:
        lengths = [self.extents[stream].n_frames if stream in self.extents else 0 for stream in streams]
        offsets = np.cumsum([0, *lengths])
        frames = np.empty((offsets[-1], len(self.channels)), np.float32)
        width = len(self.channels)
        with wanted_streams(self.con, streams):
            for first_row, last_row in self.row_ranges(streams):
                parameters = {"feature_set": self.feature_set, "first_row": first_row, "last_row": last_row}
                found = self.con.sql(script("store/frames"), params=parameters)
                for rows in found.to_arrow_reader(1 + _VALUES_IN_CACHE // width):
                    places = offsets[to_numpy(rows["stream"])] + to_numpy(rows["frame"])
                    frames[places] = to_matrix(rows["channels"], width)
        return JoinedFrames(frames, offsets, grid_of(self.con, self.feature_set), *_columns_of(streams))


def wanted_streams(con: DuckDBPyConnection, streams: Sequence[StreamKey]) -> AbstractContextManager[None]:
    """Let SQL join the relation `wanted_streams`, whose column `stream` is each one's place in the list."""
    recording_ids, audio_channels = _columns_of(streams)
    places = np.arange(len(streams))
    table = arrow_table(recording_id=recording_ids, audio_channel=audio_channels.astype(np.uint8), stream=places)
    return lent(con, "wanted_streams", table)


def _columns_of(streams: Sequence[StreamKey]) -> np.ndarray:
    """Return the recordings' ids, and the audio channels."""
    return np.array(streams, np.int64).reshape(-1, 2).T


def streaming(con: DuckDBPyConnection, n_channels: int) -> AbstractContextManager[None]:
    """Keep DuckDB from holding all the frames that are written or read during the block."""
    return sparing(con, _BYTES_TO_STREAM + _BYTES_PER_CHANNEL * n_channels)


def channels_of(con: DuckDBPyConnection, feature_set: str) -> list[str]:
    query = "select channel from stored_channels where feature_set = ? order by channel_number"
    return [channel for (channel,) in con.execute(query, [feature_set]).fetchall()]


def grid_of(con: DuckDBPyConnection, feature_set: str) -> FrameGrid:
    query = "select first_tick, step_ticks from stored_feature_sets where feature_set = ?"
    [row] = con.execute(query, [feature_set]).fetchall()
    return FrameGrid(*row)
