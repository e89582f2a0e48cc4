"""Five ways to model a phone's context, all trained on the same alignment of the same frames."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from coartic.warehouse.models.hmm.model import Model
from coartic.warehouse.models.hmm.shifted import ShiftedModel, predict_shifts, shifts_of_spans
from coartic.warehouse.models.hmm.smoothing import smoothed_leaves
from coartic.warehouse.models.hmm.state_spans import StateSpans
from coartic.warehouse.models.hmm.training import Trainer, TrainingRecipe


class ContextModels:
    """Trains each kind of model by any recipe, and keeps the work that recipes share.

    `correlation` says how alike the units are, for the predictor.
    """

    def __init__(self, trainer: Trainer, spans: StateSpans, correlation: np.ndarray) -> None:
        self.trainer = trainer
        self.spans = spans
        self.correlation = correlation
        self._monophones: dict[tuple, Model] = {}

    def monophone(self, recipe: TrainingRecipe) -> Model:
        key = (recipe.gaussians, recipe.frames_per_gaussian, recipe.semi_tied)
        if key not in self._monophones:
            self._monophones[key] = self.trainer.fit(self.trainer.context_free_tree(), self.spans, recipe)
        return self._monophones[key]

    def biphone(self, recipe: TrainingRecipe) -> Model:
        """An outer state has a mixture for each neighbour with `min_occupancy` frames, and one for all the rest."""
        spans, units = self.spans, self.trainer.units
        is_last = spans.position == np.array(units.n_states)[spans.unit] - 1
        near_contexts = spans._replace(
            left=np.where(spans.position == 0, spans.left, units.pause),
            right=np.where(is_last, spans.right, units.pause),
        )
        tree = self.trainer.grow_tree(near_contexts, replace(recipe, questions={}, min_gain=0))
        return self.trainer.fit(tree, spans, recipe)

    def tree(self, recipe: TrainingRecipe) -> Model:
        """Each cluster of the tree has a mixture of its own frames."""
        return self.trainer.fit(self.trainer.grow_tree(self.spans, recipe), self.spans, recipe)

    def smoothed(self, recipe: TrainingRecipe) -> Model:
        """Each cluster of the tree adapts its monophone's mixture."""
        tree = self.trainer.grow_tree(self.spans, recipe)
        return smoothed_leaves(self.monophone(recipe), tree, self.trainer.frames, self.spans, self.trainer.threads)

    def predicted(self, recipe: TrainingRecipe) -> Model:
        """The predictor moves the outer states, and a smoothed tree models what it leaves."""
        rest = self._less_shifts.smoothed(recipe)
        return ShiftedModel(rest.units, rest.tree, rest.mixtures, rest.stay, self._shifts)

    @cached_property
    def _shifts(self) -> np.ndarray:
        return predict_shifts(self.trainer.frames, self.spans, self.trainer.units, self.correlation)

    @cached_property
    def _less_shifts(self) -> "ContextModels":
        shifts = shifts_of_spans(self._shifts, self.spans, self.trainer.units)
        return ContextModels(self.trainer.less(self.spans, shifts), self.spans, self.correlation)
