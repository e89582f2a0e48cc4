"""The polynomial trajectory model: `O = Z B + E`, with independent Gaussian rows of `E`.

`O` is a segment's frames, `Z` the polynomial terms of their times, and `B` the trajectory's coefficients.
With `G = [Z O]'[Z O]` and `C = [-B; I]`, the residuals' scatter is `C'GC`. A log likelihood is therefore linear in
`G`, and both training and scoring are matrix products with the segments' statistics.
"""

from typing import NamedTuple

import numpy as np

from coartic.warehouse.models.trajectory.segments import Segments, square_matrices

# A covariance is smoothed towards a broader one, as if by this many frames for each channel.
PRIOR_FRAMES = 30.0
RIDGE = 1e-3


class Polynomials(NamedTuple):
    """Trajectories, each with a covariance for each equal part of time, as weights on a segment's statistics.

    `weights` is (trajectories, parts, cells). Trajectories are sorted by `units`, and a unit's are its mixture.
    """

    degree: int
    weights: np.ndarray
    log_priors: np.ndarray
    units: np.ndarray

    def trajectory_scores(self, statistics: np.ndarray) -> np.ndarray:
        flat = self.weights.reshape(len(self.weights), -1)
        return statistics.reshape(len(statistics), -1) @ flat.T + self.log_priors

    def log_likelihoods(self, segments: Segments) -> np.ndarray:
        """Return (segments, units): the log likelihood under each unit's best trajectory."""
        firsts = np.flatnonzero(np.diff(self.units, prepend=-1))
        scores = (
            self.trajectory_scores(batch.statistics(self.degree, self.weights.shape[1])) for batch in segments.batches()
        )
        return np.concatenate([np.maximum.reduceat(batch, firsts, axis=1) for batch in scores])


def sum_by_group(rows: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return np.array([rows[groups == group].sum(axis=0, dtype=np.float64) for group in range(groups.max() + 1)])


def fit_groups(totals: np.ndarray, degree: int) -> tuple[np.ndarray, np.ndarray]:
    """Return `B` and `C` by pooled least squares, given the summed `G` of each group and part."""
    n_terms = degree + 1
    n_channels = totals.shape[-1] - n_terms
    whole = totals.sum(axis=1)
    coefficients = np.linalg.solve(whole[:, :n_terms, :n_terms] + RIDGE * np.eye(n_terms), whole[:, :n_terms, n_terms:])
    identity = np.broadcast_to(np.eye(n_channels), (len(totals), n_channels, n_channels))
    return coefficients, np.concatenate([-coefficients, identity], axis=1)[:, None]


def estimate(statistics: np.ndarray, degree: int, units: np.ndarray, groups: np.ndarray) -> Polynomials:
    """Fit one trajectory to each group of segments. Groups count from 0 in the order of their units."""
    totals = square_matrices(sum_by_group(statistics, groups))
    owners = np.zeros(len(totals), int)
    owners[groups] = units
    n_channels = totals.shape[-1] - degree - 1
    _, to_residuals = fit_groups(totals, degree)
    scatters = to_residuals.mT @ totals @ to_residuals
    counts = totals[..., :1, :1]  # the first term is 1, so this cell counts the frames

    # Each covariance leans on its unit's, and that on the one within all units.
    prior = PRIOR_FRAMES * n_channels
    pooled = scatters.sum(axis=(0, 1)) / counts.sum() + RIDGE * np.eye(n_channels)
    of_units = (sum_by_group(scatters, owners) + prior * pooled) / (sum_by_group(counts, owners) + prior)
    covariances = (scatters + prior * of_units[owners]) / (counts + prior)

    forms = -0.5 * to_residuals @ np.linalg.inv(covariances) @ to_residuals.mT
    forms[..., 0, 0] -= 0.5 * np.linalg.slogdet(2 * np.pi * covariances)[1]  # paid once for each frame
    rows, columns = np.triu_indices(forms.shape[-1])
    weights = forms[..., rows, columns] * np.where(rows == columns, 1, 2)
    log_priors = np.log(np.bincount(groups) / np.bincount(units)[owners])
    return Polynomials(degree, weights.astype(np.float32), log_priors.astype(np.float32), owners)


def train_mixtures(
    statistics: np.ndarray, degree: int, units: np.ndarray, groups: np.ndarray, passes: int
) -> Polynomials:
    """Estimate, and with each pass move every segment to the best trajectory of its own unit and estimate again."""
    model = estimate(statistics, degree, units, groups)
    for _ in range(passes):
        scores = np.where(units[:, None] == model.units, model.trajectory_scores(statistics), -np.inf)
        groups = np.unique(scores.argmax(axis=1), return_inverse=True)[1]
        model = estimate(statistics, degree, units, groups)
    return model
