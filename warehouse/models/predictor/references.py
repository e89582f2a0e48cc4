"""The references that the grouped levels take from training data. All are given for every triphone of a side."""

from typing import NamedTuple

import numpy as np

from coartic.warehouse.models.predictor.kernels import add_moments

MIN_SEEN = 3  # a context with fewer training tokens is rare


class Side(NamedTuple):
    """The distinct (phone, near context, far context) of one side, and each transition's row among them."""

    triphones: np.ndarray
    triphone: np.ndarray


class _Means(NamedTuple):
    values: np.ndarray
    weights: np.ndarray
    tokens: np.ndarray

    def over(self, keys: np.ndarray) -> "_Means":
        """Pool the triphones that share a key, and give each its group's figures."""
        groups = np.unique(keys, return_inverse=True)[1]
        values, weights = _weighted_means(groups, np.arange(len(groups)), self.values, self.weights, groups.max() + 1)
        return _Means(values[groups], weights[groups], np.bincount(groups, self.tokens)[groups])

    def or_else(self, fallback: np.ndarray, min_tokens: int = 1) -> np.ndarray:
        return np.where((self.weights > 0) & (self.tokens >= min_tokens)[:, None], self.values, fallback)


def moments_of(groups: np.ndarray, rows: np.ndarray, values: np.ndarray, weights: np.ndarray, size: int) -> np.ndarray:
    moments = np.zeros((4, size, values.shape[1]))
    add_moments(groups, rows, values, weights, moments)
    return moments


def grouped_references(
    side: Side,
    rows: np.ndarray,
    levels: np.ndarray,
    stable_frames: np.ndarray,
    classes: np.ndarray,
    clusters: np.ndarray,
) -> dict[str, np.ndarray]:
    """Return each level's dynamic references from the training `rows`. The last resort is 0, the speaker's mean."""
    size = len(side.triphones)
    tokens = np.bincount(side.triphone[rows], minlength=size)
    triphones = _Means(*_weighted_means(side.triphone, rows, levels, stable_frames, size), tokens)
    phone, near, _ = side.triphones.T
    biphones = triphones.over(phone * len(classes) + near)
    monophone = triphones.over(phone).values
    biphone = biphones.or_else(monophone)
    return {
        "monophone": monophone,
        "broad_class": triphones.over(classes[phone] * len(classes) + classes[near]).or_else(monophone),
        "biphone": biphone,
        "triphone": triphones.or_else(biphone),
        "backoff": triphones.or_else(biphones.or_else(monophone, MIN_SEEN), MIN_SEEN),
        "tree": triphones.over(np.where(clusters < 0, -1 - phone, clusters)).or_else(monophone),
    }


def _weighted_means(
    groups: np.ndarray, rows: np.ndarray, values: np.ndarray, weights: np.ndarray, size: int
) -> tuple[np.ndarray, np.ndarray]:
    weight, total = moments_of(groups, rows, values, weights, size)[:2]
    return (total / np.maximum(weight, 1)).astype(np.float32), weight.astype(np.float32)
