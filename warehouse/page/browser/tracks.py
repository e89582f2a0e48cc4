"""The F0 and formant tracks of one recording, and their fitted transitions, read by row range and remembered."""

from typing import Any, NamedTuple

import polars as pl
from duckdb import DuckDBPyConnection

from coartic.ingest.timing import TICKS_PER_SECOND, FrameGrid
from coartic.warehouse.page.browser.gate import Gate
from coartic.warehouse.page.browser.overlay import MIDPOINT_MEASURES
from coartic.warehouse.page.browser.recent import Recent
from coartic.warehouse.store.definitions import script
from coartic.warehouse.store.frames import Extent

_RECORDINGS_KEPT = 16  # an hour of tracks takes about 50 MB
_EXTENTS = """
    select recording_id, min(rowid), max(rowid), count(*) from {table} where feature_set = ? group by recording_id
"""
_FRAMES = """
    select audio_channel, frame, channels from stored_frames
    where feature_set = $feature_set and recording_id = $recording_id and rowid between $first_row and $last_row
    order by audio_channel, frame
"""


class DrawnFeatures(NamedTuple):
    """A feature set with drawn channels, each with its number, and where each recording's rows lie."""

    grid: FrameGrid
    channels: dict[str, int]
    frame_extents: dict[int, Extent]
    fit_extents: dict[int, Extent]


class ChannelTrack(NamedTuple):
    frames: pl.DataFrame  # audio_channel, time, value
    fits: pl.DataFrame  # sql/browser/fits.sql


class TrackStore:
    def __init__(self, con: DuckDBPyConnection) -> None:
        self._sets: dict[str, DrawnFeatures] = {}
        self._recent: Recent[int, dict[str, ChannelTrack]] = Recent(_RECORDINGS_KEPT)
        for channel in MIDPOINT_MEASURES:
            query = "select feature_set, first_tick, step_ticks, place from channel_grid(?, null)"
            for name, first_tick, step_ticks, number in con.execute(query, [channel]).fetchall():
                if name not in self._sets:
                    frames, fits = (_extents(con, table, name) for table in ("stored_frames", "stored_fits"))
                    self._sets[name] = DrawnFeatures(FrameGrid(first_tick, step_ticks), {}, frames, fits)
                self._sets[name].channels[channel] = number

    @property
    def channels(self) -> list[str]:
        return [channel for features in self._sets.values() for channel in features.channels]

    def of(self, gate: Gate, recording_id: int) -> dict[str, ChannelTrack]:
        tracks = self._recent.get(recording_id) if self._sets else {}
        if tracks is None:
            tracks = {}
            with gate.reading() as con:
                for name, features in self._sets.items():
                    tracks |= _read_tracks(con, name, features, recording_id)
            self._recent.put(recording_id, tracks)
        return tracks


def _extents(con: DuckDBPyConnection, table: str, feature_set: str) -> dict[int, Extent]:
    rows = con.execute(_EXTENTS.format(table=table), [feature_set]).fetchall()
    return {recording_id: Extent(*extent) for recording_id, *extent in rows}


def _read_tracks(
    con: DuckDBPyConnection, feature_set: str, features: DrawnFeatures, recording_id: int
) -> dict[str, ChannelTrack]:
    wanted = {"feature_set": feature_set, "recording_id": recording_id}
    grid = {"first_tick": features.grid.first, "step_ticks": features.grid.step}
    frames = _rows_in(con, _FRAMES, wanted, features.frame_extents.get(recording_id))
    fits = _rows_in(con, script("browser/fits"), wanted | grid, features.fit_extents.get(recording_id))
    time = (features.grid.first + pl.col("frame").cast(pl.Int64) * features.grid.step) / TICKS_PER_SECOND
    return {
        channel: ChannelTrack(
            frames.select("audio_channel", time=time, value=pl.col("channels").list.get(number - 1)).drop_nulls(),
            fits.filter(channel_number=number),
        )
        for channel, number in features.channels.items()
    }


def _rows_in(con: DuckDBPyConnection, query: str, parameters: dict[str, Any], extent: Extent | None) -> pl.DataFrame:
    first_row, last_row, n_rows = extent or Extent(0, -1, 0)
    rows = con.sql(query, params=parameters | {"first_row": first_row, "last_row": last_row}).pl()
    if rows.height == n_rows:
        return rows
    # Any write, even of a correction, lets DuckDB close the gaps that a rebuild left, which moves the rows.
    return con.sql(query, params=parameters | {"first_row": 0, "last_row": 1 << 62}).pl()
