"""A Gaussian mixture of log duration for each unit, its size chosen by penalised likelihood."""

from typing import NamedTuple

import numpy as np

from coartic.warehouse.models.trajectory.clustering import k_means

MAX_GAUSSIANS = 4
ITERATIONS = 20
# A variance counts as this many segments' worth of the variance within all units, so a rare unit gets a usable one.
PRIOR_SEGMENTS = 3.0
MIN_VARIANCE = 1e-3


class DurationModel(NamedTuple):
    """Arrays of (units, Gaussians); an unused Gaussian has no weight."""

    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray

    def log_likelihoods(self, lengths: np.ndarray) -> np.ndarray:
        """Return the log density of each length's logarithm under each unit: (segments, units)."""
        distinct, places = np.unique(lengths, return_inverse=True)
        densities = _densities(np.log(distinct)[:, None, None], *self).sum(axis=2)
        return np.log(densities + 1e-12)[places]


def train_durations(lengths: np.ndarray, units: np.ndarray, n_units: int) -> DurationModel:
    values = np.log(lengths)
    means = np.bincount(units, values, n_units) / np.bincount(units, minlength=n_units).clip(1)
    prior_variance = max(float(np.mean((values - means[units]) ** 2)), MIN_VARIANCE)
    shape = (n_units, MAX_GAUSSIANS)
    model = DurationModel(np.zeros(shape), np.zeros(shape), np.ones(shape))
    for unit in np.unique(units):
        own = values[units == unit]
        sizes = range(1, min(MAX_GAUSSIANS, 1 + len(own) // 10) + 1)
        _, mixture = min((_fit_mixture(own, size, prior_variance) for size in sizes), key=lambda fit: fit[0])
        for table, row in zip(model, mixture, strict=True):
            table[unit, : len(row)] = row
    return model


def _fit_mixture(values: np.ndarray, size: int, prior_variance: float) -> tuple[float, tuple[np.ndarray, ...]]:
    """Return the Bayesian information criterion of a mixture, and its weights, means and variances."""
    clusters = k_means(values[:, None], size)
    shares = np.eye(clusters.max() + 1)[clusters]
    for _ in range(ITERATIONS if size > 1 else 1):
        counts = shares.sum(axis=0) + 1e-9
        means = values @ shares / counts
        scatter = (shares * (values[:, None] - means) ** 2).sum(axis=0)
        variances = (scatter + PRIOR_SEGMENTS * prior_variance) / (counts + PRIOR_SEGMENTS)
        mixture = (counts / len(values), means, variances)
        densities = _densities(values[:, None], *mixture) + 1e-300
        shares = densities / densities.sum(axis=1, keepdims=True)
    n_parameters = 3 * len(means) - 1
    log_likelihood = np.log(densities.sum(axis=1)).sum()
    return n_parameters * np.log(len(values)) - 2 * log_likelihood, mixture


def _densities(values: np.ndarray, weights: np.ndarray, means: np.ndarray, variances: np.ndarray) -> np.ndarray:
    return weights * np.exp(-0.5 * (values - means) ** 2 / variances) / np.sqrt(2 * np.pi * variances)
