"""Predicted triphones: a phone's first state is moved by its left neighbour, and its last state by its right one.

The shifts come from the predictor, so a pair of phones with few tokens, or none, borrows from similar pairs.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coartic.warehouse.models.hmm.mixtures import ShiftedPdfs
from coartic.warehouse.models.hmm.model import Model, Units
from coartic.warehouse.models.hmm.state_spans import StateSpans
from coartic.warehouse.models.predictor.model import Predictor
from coartic.warehouse.models.predictor.references import moments_of
from coartic.warehouse.models.search.graph import GraphCompiler
from coartic.warehouse.models.search.scores import FrameScores
from coartic.warehouse.models.tree.model import LEFT, RIGHT


@dataclass(frozen=True)
class ShiftedModel(Model):
    """A model whose mixtures describe the frames less `shifts[side, unit, neighbour]`. Units have 2 states or more.

    In a search, each cluster has a pdf for every neighbour.
    """

    shifts: np.ndarray

    def __reduce__(self) -> tuple[type, tuple]:
        return ShiftedModel, (self.units, self.tree, self.mixtures, self.stay, self.shifts)

    def pdfs_of(self, left: int, unit: int, right: int) -> list[int]:
        n_units = len(self.units.names)
        pdfs = [cluster * n_units for cluster in super().pdfs_of(left, unit, right)]
        if unit != self.units.pause:
            pdfs[0] += left
            pdfs[-1] += right
        return pdfs

    def scores(self, frames: np.ndarray) -> FrameScores:
        return self.mixtures.shifted_scores(frames, self._stay_of_pdfs, self._pdfs)

    @cached_property
    def _compiler(self) -> GraphCompiler:
        return GraphCompiler(self.pdfs_of, self.units.pause)

    @cached_property
    def _stay_of_pdfs(self) -> np.ndarray:
        return np.repeat(self.stay, len(self.units.names))

    @cached_property
    def _pdfs(self) -> ShiftedPdfs:
        _, n_units, _, n_dims = self.shifts.shape
        # The shifts are laid in rows, with one more of zeros for the middle states and the background.
        shifts = np.vstack([self.shifts.reshape(-1, n_dims), np.zeros(n_dims)])
        rows = np.full((self.mixtures.n_pdfs, n_units), len(shifts) - 1)
        numbers = np.arange(len(shifts) - 1).reshape(self.shifts.shape[:-1])
        unit, position, _, _ = self.tree.ancestry()
        for side in (LEFT, RIGHT):
            leaves = (self.tree.question < 0) & _is_outer(self.units, unit, position, side)
            rows[self.tree.cluster[leaves]] = numbers[side, unit[leaves]]
        clusters = np.repeat(np.arange(self.mixtures.n_pdfs), n_units)
        return self.mixtures.shifted_pdfs(clusters, rows.ravel(), shifts)


def predict_shifts(frames: np.ndarray, spans: StateSpans, units: Units, correlation: np.ndarray) -> np.ndarray:
    """Return how far each neighbour moves each unit's outer state from its mean, as `ShiftedModel` takes it.

    `correlation` says how alike the units are.
    """
    n_units, n_dims = len(units.names), frames.shape[1]
    # The far context is the same in every pair. The table of near and far is then a neighbour's effect on all phones.
    pairs = np.indices((n_units, n_units, 1)).reshape(3, -1).T
    predictor = Predictor(pairs, correlation)
    totals = np.add.reduceat(frames[spans.frames()], np.cumsum(spans.length) - spans.length)
    lengths = np.repeat(spans.length[:, None], n_dims, axis=1).astype(np.float32)
    shifts = np.zeros((2, n_units, n_units, n_dims), np.float32)
    for side, neighbour in ((LEFT, spans.left), (RIGHT, spans.right)):
        tokens = np.flatnonzero(_is_outer(units, spans.unit, spans.position, side))
        moments = moments_of(spans.unit * n_units + neighbour, tokens, totals / lengths, lengths, len(pairs))
        values = predictor.fit(moments).values.reshape(shifts.shape[1:])
        weights = moments[0].reshape(values.shape)
        centres = (weights * values).sum(axis=1) / weights.sum(axis=1).clip(1)
        is_heard = weights.any(axis=(1, 2))
        shifts[side, is_heard] = (values - centres[:, None])[is_heard]
    return shifts


def shifts_of_spans(shifts: np.ndarray, spans: StateSpans, units: Units) -> np.ndarray:
    """Return the shift of each visit to a state."""
    of_spans = np.zeros((len(spans.unit), shifts.shape[-1]), np.float32)
    for side, neighbour in ((LEFT, spans.left), (RIGHT, spans.right)):
        outer = _is_outer(units, spans.unit, spans.position, side)
        of_spans[outer] = shifts[side, spans.unit[outer], neighbour[outer]]
    return of_spans


def _is_outer(units: Units, unit: np.ndarray, position: np.ndarray, side: int) -> np.ndarray:
    """Mark the states that touch the neighbour on one side. The pause ignores its neighbours."""
    outermost = 0 if side == LEFT else np.array(units.n_states)[unit] - 1
    return (position == outermost) & (unit != units.pause)
