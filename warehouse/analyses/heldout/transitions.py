"""A feature set's transitions and fits, as arrays."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from duckdb import DuckDBPyConnection

from coartic.warehouse.analyses.clusterings.statistics import distinct_triples
from coartic.warehouse.models.predictor.references import Side
from coartic.warehouse.store.arrow import to_numpy
from coartic.warehouse.store.definitions import script

SIDES = ("start", "end")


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

    def training_rows(self, fold: int, share: float) -> np.ndarray:
        return np.flatnonzero((self.fold != fold) & (self.smallest_share <= share))


class Fits(NamedTuple):
    """Arrays shaped (sides, transitions, channels), and `sse` without sides. A missing fit has no stable frames."""

    stable_frames: np.ndarray
    levels: np.ndarray
    residuals: np.ndarray
    sse: np.ndarray


def load_transitions(con: DuckDBPyConnection, feature_set: str, n_symbols: int) -> Transitions:
    rows = con.sql(script("analyses/transitions"), params={"feature_set": feature_set}).to_arrow_table()
    columns = {name: to_numpy(rows[name]).copy() for name in rows.column_names}
    before, first, second, after = (columns.pop(name) for name in ("before", "first", "second", "after"))
    start, end = (
        Side(*distinct_triples(codes, n_symbols)) for codes in ([first, second, before], [second, first, after])
    )
    return Transitions(**columns, sides=(start, end))


def load_fits(con: DuckDBPyConnection, feature_set: str, transitions: Transitions, channels: slice) -> Fits:
    values = np.zeros((7, len(transitions.fold), channels.stop - channels.start), np.float32)
    parameters = {"feature_set": feature_set, "first": channels.start, "last": channels.stop}
    for batch in con.sql(script("analyses/fits"), params=parameters).to_arrow_reader(100_000):
        ids, channel, *columns = map(to_numpy, batch.columns)
        places = np.searchsorted(transitions.transition_id, ids) * values.shape[2] + channel
        for array, column in zip(values, columns, strict=True):
            array.reshape(-1)[places] = column
    return Fits(values[0:2], values[2:4], values[4:6], values[6])


def prediction_targets(transitions: Transitions, fits: Fits, side: int) -> tuple[np.ndarray, np.ndarray]:
    """Return what the predictor learns on one side, and its weights: each channel's level, then each one's break.

    A level is the one that best fits all of the transition's frames, the other side's held; its weight is what
    a unit of error in it costs. A break is measured from the boundary, in halves of the phone that it lies in.
    """
    own, other = fits.stable_frames[side], fits.stable_frames[1 - side]
    length, boundary, first_half, second_half = (
        column.astype(np.float32)[:, None]
        for column in (transitions.n_frames, transitions.boundary, transitions.first_half, transitions.second_half)
    )
    ramp = length - own - other + 1
    cost = (length + own - other) / 2 - (ramp - 1 / ramp) / 6
    offset = (length - own if side else own - 1) - boundary
    targets = [fits.levels[side] + fits.residuals[side] / cost, offset / np.where(offset < 0, first_half, second_half)]
    # The break points of a flat track say little.
    weights = [cost / length * (own > 0), np.abs(fits.levels[1] - fits.levels[0])]
    return np.hstack(targets), np.hstack(weights)
