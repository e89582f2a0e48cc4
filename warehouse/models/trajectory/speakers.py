"""Speaker normalisation: an affine map for each speaker that brings the frames closest to their units' trajectories.

This is constrained maximum-likelihood linear regression with one covariance, which has a closed form. For a new
speaker the units are a first guess of the classifier, so no label is needed.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from coartic.ingest.ranges import joined_ranges
from coartic.warehouse.models.trajectory.polynomials import RIDGE, fit_groups, sum_by_group
from coartic.warehouse.models.trajectory.segments import BATCH_SEGMENTS, Segments, square_matrices

DEGREE = 5
# For each channel, this many frames of an average speaker are added to a speaker's own: little speech, little change.
PRIOR_FRAMES = 15.0


class Normaliser(NamedTuple):
    """Each unit's trajectory, and the summed products of `[1, trajectory, frame]` for one frame of average speech."""

    coefficients: np.ndarray
    average: np.ndarray

    def map_for(self, segments: Segments, units: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Return the map `frames @ matrix + shift` for the speaker of some segments, or of none."""
        n_channels = self.coefficients.shape[2]
        difference = np.hstack([np.zeros((n_channels, 1)), -np.eye(n_channels), np.eye(n_channels)])
        spread = np.linalg.cholesky(difference @ self.average @ difference.T + RIDGE * np.eye(n_channels))
        products = PRIOR_FRAMES * n_channels * self.average
        for first in range(0, len(units), BATCH_SEGMENTS):
            batch = slice(first, first + BATCH_SEGMENTS)
            products += _products(self.coefficients, segments[batch], units[batch])
        matrix, shift = _best_map(products, spread)
        return matrix.T.astype(np.float32), shift.astype(np.float32)

    def normalise(self, segments: Segments, units: np.ndarray, speakers: np.ndarray) -> Segments:
        """Map each speaker's segments, which must not overlap."""
        frames = np.zeros_like(segments.frames)
        for speaker in np.unique(speakers):
            own = segments[speakers == speaker]
            matrix, shift = self.map_for(own, units[speakers == speaker])
            rows = joined_ranges(own.starts, own.lengths)
            frames[rows] = segments.frames[rows] @ matrix + shift
        return replace(segments, frames=frames)


def train_normaliser(segments: Segments, units: np.ndarray) -> Normaliser:
    totals = square_matrices(sum_by_group(segments.statistics(DEGREE), units))
    coefficients, _ = fit_groups(totals, DEGREE)
    products = _products(coefficients, segments, units)
    return Normaliser(coefficients, products / products[0, 0])


def _products(coefficients: np.ndarray, segments: Segments, units: np.ndarray) -> np.ndarray:
    # [1, ZB, O] = [Z O] T, so its products are T'GT.
    present, groups = np.unique(units, return_inverse=True)
    totals = square_matrices(sum_by_group(segments.statistics(DEGREE)[:, 0], groups))
    n_terms, n_channels = coefficients.shape[1:]
    maps = np.zeros((len(present), n_terms + n_channels, 1 + 2 * n_channels))
    maps[:, 0, 0] = 1
    maps[:, :n_terms, 1 : 1 + n_channels] = coefficients[present]
    maps[:, n_terms:, 1 + n_channels :] = np.eye(n_channels)
    return (maps.mT @ totals @ maps).sum(axis=0)


def _best_map(products: np.ndarray, spread: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    # With frames and residuals both whitened, and the trajectories' covariance with the frames U S V', the map that
    # maximises log|A| - E|Ax - m|^2 / 2 is U L V', where L = (S + sqrt(S^2 + 4)) / 2.
    n_channels = len(spread)
    means = products[0, 1:] / products[0, 0]
    covariance = products[1:, 1:] / products[0, 0] - np.outer(means, means)
    whiten = np.linalg.inv(np.linalg.cholesky(covariance[n_channels:, n_channels:] + RIDGE * np.eye(n_channels)))
    left, singular, right = np.linalg.svd(np.linalg.solve(spread, covariance[:n_channels, n_channels:]) @ whiten.T)
    matrix = spread @ (left * (singular + np.sqrt(singular**2 + 4)) / 2) @ right @ whiten
    return matrix, means[:n_channels] - matrix @ means[n_channels:]
