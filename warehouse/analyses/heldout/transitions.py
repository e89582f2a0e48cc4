"""A feature set's transitions and fits, as arrays."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from duckdb import DuckDBPyConnection

from coartic.warehouse.analyses.clusterings.statistics import distinct_triples, symbol_codes
from coartic.warehouse.models.predictor.references import Side
from coartic.warehouse.store.arrow import to_numpy
from coartic.warehouse.store.definitions import script

SIDES = ("start", "end")
START, END = range(len(SIDES))
_FIT_COLUMNS = ("start_frames", "end_frames", "start_level", "end_level", "start_residual", "end_residual", "sse")
_FITS_PER_BATCH = 100_000


@dataclass(frozen=True)
class Transitions:
    """The columns of `sql/analyses/transitions.sql`, with the four phones arranged as two sides."""

    transition_id: np.ndarray
    recording_id: np.ndarray
    audio_channel: np.ndarray
    speaker_code: np.ndarray
    stretch_number: np.ndarray
    fold: np.ndarray
    smallest_share: np.ndarray
    first_frame: np.ndarray
    n_frames: np.ndarray
    boundary: np.ndarray
    first_half: np.ndarray
    second_half: np.ndarray
    sides: tuple[Side, Side]

    def __len__(self) -> int:
        return len(self.transition_id)

    def training_rows(self, fold: int, share: float) -> np.ndarray:
        return np.flatnonzero((self.fold != fold) & (self.smallest_share <= share))


class Fits(NamedTuple):
    """Arrays shaped (sides, transitions, channels), and `sse` without sides. A missing fit has no stable frames."""

    stable_frames: np.ndarray
    levels: np.ndarray
    residuals: np.ndarray
    sse: np.ndarray


def load_transitions(con: DuckDBPyConnection, feature_set: str, symbols: list[str]) -> Transitions:
    with symbol_codes(con, symbols):
        rows = con.sql(script("analyses/transitions"), params={"feature_set": feature_set}).to_arrow_table()
    columns = {name: to_numpy(rows[name]).copy() for name in rows.column_names}
    before, first, second, after = (columns.pop(name) for name in ("before", "first", "second", "after"))
    start = Side(*distinct_triples([first, second, before], len(symbols)))
    end = Side(*distinct_triples([second, first, after], len(symbols)))
    return Transitions(**columns, sides=(start, end))


def load_fits(con: DuckDBPyConnection, feature_set: str, transitions: Transitions, channels: slice) -> Fits:
    n_channels = channels.stop - channels.start
    values = np.zeros((len(_FIT_COLUMNS), len(transitions), n_channels), np.float32)
    parameters = {"feature_set": feature_set, "first": channels.start, "last": channels.stop}
    for batch in con.sql(script("analyses/fits"), params=parameters).to_arrow_reader(_FITS_PER_BATCH):
        rows = np.searchsorted(transitions.transition_id, to_numpy(batch["transition_id"]))
        cells = rows * n_channels + to_numpy(batch["channel"])
        for matrix, name in zip(values, _FIT_COLUMNS, strict=True):
            matrix.reshape(-1)[cells] = to_numpy(batch[name])
    return Fits(stable_frames=values[0:2], levels=values[2:4], residuals=values[4:6], sse=values[6])


def prediction_targets(transitions: Transitions, fits: Fits, side: int) -> tuple[np.ndarray, np.ndarray]:
    """Return what the predictor learns on one side, and its weights: each channel's level, then each one's break.

    The level is the one that best fits all of the transition's frames while the other side's stays as it is. Its
    weight is what a unit of error in it costs. The break is measured from the boundary, in halves of the phone that
    it lies in.
    """
    own_frames = fits.stable_frames[side]
    other_frames = fits.stable_frames[END if side == START else START]
    length = _as_column(transitions.n_frames)

    ramp = length - own_frames - other_frames + 1
    cost = (length + own_frames - other_frames) / 2 - (ramp - 1 / ramp) / 6
    levels = fits.levels[side] + fits.residuals[side] / cost
    level_weights = np.where(own_frames > 0, cost / length, 0)

    break_frame = own_frames - 1 if side == START else length - own_frames
    offset = break_frame - _as_column(transitions.boundary)
    breaks = offset / np.where(offset < 0, _as_column(transitions.first_half), _as_column(transitions.second_half))
    break_weights = np.abs(fits.levels[END] - fits.levels[START])  # the break points of a flat track say little
    return np.hstack([levels, breaks]), np.hstack([level_weights, break_weights])


def _as_column(values: np.ndarray) -> np.ndarray:
    return values.astype(np.float32)[:, None]
