"""Trains and scores the levels, fold by fold. Knows no database.

A *share* is the part of the training folds that is used, so that errors can be plotted against the amount of data.
"""

import numpy as np

from coartic.warehouse.analyses.heldout.transitions import END, START, Fits, Transitions, prediction_targets
from coartic.warehouse.models.predictor.kernels import add_errors, add_timed_errors
from coartic.warehouse.models.predictor.model import Fitted, Predictor
from coartic.warehouse.models.predictor.references import grouped_references, moments_of, tree_references

FOLDS = 5
SHARES = (0.125, 0.25, 0.5, 1.0)
LEVELS = (
    *("monophone", "broad_class", "biphone", "triphone", "backoff", "tree"),
    *("refitted_tree", "predicted", "predicted_timing"),
)
# Steps that the prior variances take at each share. The shares are nested, so each goes on from the one before.
UPDATES = (1, 1, 0, 1)
FINAL_UPDATES = 3

# For each fold and share, an array over the triphones of the start, and one over those of the end.
ByTrainingSet = dict[tuple[int, float], tuple[np.ndarray, np.ndarray]]


class CrossValidation:
    """Adds up each transition's held-out squared error, a block of channels at a time. Folds may run in parallel.

    `errors[level]` and `training_tokens` are (shares, transitions). `n_values` counts the values in each error.
    """

    def __init__(
        self, transitions: Transitions, predictors: list[Predictor], classes: np.ndarray, clusters: ByTrainingSet
    ) -> None:
        self.transitions = transitions
        self.predictors = predictors
        shape = (len(SHARES), len(transitions))
        self.errors = {level: np.zeros(shape, np.float32) for level in LEVELS}
        self.training_tokens = np.zeros(shape, np.int32)
        self.n_values = np.zeros(len(transitions), np.float32)
        self._classes = classes
        self._clusters = clusters
        self._triphone_of = np.stack([side.triphone_of for side in transitions.sides])
        self._timing = np.stack([transitions.boundary, transitions.first_half, transitions.second_half], axis=1)
        self._predictions: ByTrainingSet = {}

    def start_block(self, fits: Fits, is_studied: np.ndarray) -> None:
        """Move on to the fits of the next block of channels. All are predicted, and the studied ones are scored."""
        self._fits = fits
        self._scored = fits._replace(stable_frames=fits.stable_frames * is_studied)
        self._targets = [prediction_targets(self.transitions, fits, side) for side in (START, END)]
        fitted_channels = np.count_nonzero(self._scored.stable_frames[START], axis=1)
        self.n_values += self.transitions.n_frames * fitted_channels

    def score_fold(self, fold: int) -> None:
        """Score a fold's transitions at every level but `predicted_timing`."""
        tested = np.flatnonzero(self.transitions.fold == fold)
        start_variances = end_variances = None
        for number, share in enumerate(SHARES):
            training = self.transitions.training_rows(fold, share)
            start_fit = self._fit(START, training, start_variances, UPDATES[number])
            end_fit = self._fit(END, training, end_variances, UPDATES[number])
            start_variances, end_variances = start_fit.variances, end_fit.variances
            self._predictions[fold, share] = start_fit.values, end_fit.values

            start_clusters, end_clusters = self._clusters[fold, share]
            starts = self._grouped_references(START, training, start_clusters) | {"predicted": start_fit.values}
            ends = self._grouped_references(END, training, end_clusters) | {"predicted": end_fit.values}
            for level in starts:
                self._add_errors(tested, starts[level], ends[level], self.errors[level][number])
            seen = [side.token_counts(training)[side.triphone_of[tested]] for side in self.transitions.sides]
            self.training_tokens[number, tested] = np.minimum(*seen)

    def score_timing(
        self, fold: int, *, rows: np.ndarray, first_frames: np.ndarray, frames: np.ndarray, scales: np.ndarray
    ) -> None:
        """Score the fold's transitions among `rows` at the level `predicted_timing`, once `score_fold` has run.

        `first_frames` gives the row of `frames` at which each of them starts.
        """
        is_tested = self.transitions.fold[rows] == fold
        for share, errors in zip(SHARES, self.errors["predicted_timing"], strict=True):
            starts, ends = self._predictions[fold, share]
            add_timed_errors(
                rows=rows[is_tested],
                first_frames=first_frames[is_tested],
                frames=frames,
                triphone_of=self._triphone_of,
                start_references=starts,
                end_references=ends,
                n_frames=self.transitions.n_frames,
                timing=self._timing,
                stable_frames=self._scored.stable_frames[START],
                speakers=self.transitions.speaker_code,
                scales=scales,
                out=errors,
            )

    def fit_all(self, side: int) -> Fitted:
        """Fit one side's predictor to every fold."""
        return self._fit(side, np.arange(len(self.transitions)), None, FINAL_UPDATES)

    def _fit(self, side: int, rows: np.ndarray, variances: np.ndarray | None, updates: int) -> Fitted:
        triphones, triphone_of = self.transitions.sides[side]
        targets, weights = self._targets[side]
        moments = moments_of(triphone_of, rows, targets, weights, len(triphones))
        return self.predictors[side].fit(moments, variances, updates)

    def _grouped_references(self, side: int, rows: np.ndarray, clusters: np.ndarray) -> dict[str, np.ndarray]:
        references = grouped_references(
            self.transitions.sides[side],
            rows,
            levels=self._fits.levels[side],
            stable_frames=self._fits.stable_frames[side],
            classes=self._classes,
            clusters=clusters,
        )
        # The tree is also given the predictor's target, so that the two compare like with like.
        targets, weights = (np.ascontiguousarray(both[:, : self._fits.sse.shape[1]]) for both in self._targets[side])
        refitted = tree_references(
            self.transitions.sides[side], rows, targets=targets, weights=weights, clusters=clusters
        )
        return references | {"refitted_tree": refitted}

    def _add_errors(self, rows: np.ndarray, starts: np.ndarray, ends: np.ndarray, errors: np.ndarray) -> None:
        add_errors(
            rows=rows,
            triphone_of=self._triphone_of,
            start_references=starts,
            end_references=ends,
            n_frames=self.transitions.n_frames,
            **self._scored._asdict(),
            out=errors,
        )
