"""Trains and scores the levels, fold by fold. Knows no database."""

import numpy as np

from coartic.warehouse.analyses.heldout.transitions import Fits, Transitions, prediction_targets
from coartic.warehouse.models.predictor.kernels import add_errors, add_timed_errors
from coartic.warehouse.models.predictor.model import Fitted, Predictor
from coartic.warehouse.models.predictor.references import grouped_references, moments_of

FOLDS = 5
SHARES = (0.125, 0.25, 0.5, 1.0)
LEVELS = ("monophone", "broad_class", "biphone", "triphone", "backoff", "tree", "predicted", "predicted_timing")
# Steps that the prior variances take at each share. The shares are nested, so each goes on from the one before.
UPDATES = (1, 1, 0, 1)
FINAL_UPDATES = 3


class Study:
    """Adds up each transition's held-out squared error, a block of channels at a time. Folds may run in parallel."""

    def __init__(
        self,
        transitions: Transitions,
        predictors: list[Predictor],
        classes: np.ndarray,
        clusters: dict[tuple[int, float], list[np.ndarray]],
    ) -> None:
        self.transitions, self.predictors, self.classes, self.clusters = transitions, predictors, classes, clusters
        self.triphone = np.stack([side.triphone for side in transitions.sides])
        self.timing = np.stack([transitions.boundary, transitions.first_half, transitions.second_half], 1)
        shape = (len(SHARES), len(transitions.fold))
        self.errors = {level: np.zeros(shape, np.float32) for level in LEVELS}
        self.training_tokens = np.zeros(shape, np.int32)
        self.n_values = np.zeros(shape[1], np.float32)
        self.predictions: dict[tuple[int, float], list[np.ndarray]] = {}

    def use(self, fits: Fits) -> None:
        """Move on to a block of channels."""
        self.fits = fits
        self.targets = [prediction_targets(self.transitions, fits, side) for side in range(2)]
        self.n_values += self.transitions.n_frames * (fits.stable_frames[0] > 0).sum(1)

    def score_fold(self, fold: int) -> None:
        transitions, fits = self.transitions, self.fits
        tested = np.flatnonzero(transitions.fold == fold)
        variances: list[np.ndarray | None] = [None, None]
        for number, share in enumerate(SHARES):
            rows = transitions.training_rows(fold, share)
            references, tokens = [], []
            for i, side in enumerate(transitions.sides):
                fitted = self._fit(i, rows, variances[i], UPDATES[number])
                variances[i] = fitted.variances
                grouped = grouped_references(
                    side, rows, fits.levels[i], fits.stable_frames[i], self.classes, self.clusters[fold, share][i]
                )
                references.append(grouped | {"predicted": fitted.values})
                tokens.append(np.bincount(side.triphone[rows], minlength=len(side.triphones))[side.triphone[tested]])
            self.training_tokens[number, tested] = np.minimum(*tokens)
            self.predictions[fold, share] = [side["predicted"] for side in references]
            for level, starts in references[0].items():
                out = self.errors[level][number]
                add_errors(tested, self.triphone, starts, references[1][level], transitions.n_frames, *fits, out)

    def score_timing(
        self, rows: np.ndarray, first_rows: np.ndarray, frames: np.ndarray, scales: np.ndarray, fold: int
    ) -> None:
        """Score the fold's transitions among `rows`, whose frames start at `first_rows`, once `score_fold` has run."""
        transitions, tested = self.transitions, self.transitions.fold[rows] == fold
        place = (rows[tested], first_rows[tested], frames, self.triphone)
        facts = (transitions.n_frames, self.timing, self.fits.stable_frames[0], transitions.speaker_code, scales)
        for out, share in zip(self.errors["predicted_timing"], SHARES, strict=True):
            add_timed_errors(*place, *self.predictions[fold, share], *facts, out)

    def fit_all(self, side: int) -> Fitted:
        return self._fit(side, np.arange(len(self.n_values)), None, FINAL_UPDATES)

    def _fit(self, side: int, rows: np.ndarray, variances: np.ndarray | None, updates: int) -> Fitted:
        triphones, triphone = self.transitions.sides[side]
        moments = moments_of(triphone, rows, *self.targets[side], len(triphones))
        return self.predictors[side].fit(moments, variances, updates)
