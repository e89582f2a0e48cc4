"""The references of the grouped levels: for each triphone of a side, the mean level of its group in training."""

from typing import NamedTuple

import numpy as np

from coartic.warehouse.models.sums import add_weighted

MIN_SEEN = 3  # a context with fewer training tokens is rare


class Side(NamedTuple):
    """The start or the end of all transitions.

    `triphones` holds its distinct (phone, near context, far context), and `triphone_of` each transition's row there.
    """

    triphones: np.ndarray
    triphone_of: np.ndarray

    def token_counts(self, rows: np.ndarray) -> np.ndarray:
        """Count the transitions among `rows` that have each triphone."""
        return np.bincount(self.triphone_of[rows], minlength=len(self.triphones))


class _Means(NamedTuple):
    """For each triphone: a mean of each channel, and the weight and the tokens that stand behind it."""

    values: np.ndarray
    weights: np.ndarray
    tokens: np.ndarray

    def pooled_by(self, keys: np.ndarray) -> "_Means":
        """Pool the triphones that share a key, and give each its group's figures."""
        groups = np.unique(keys, return_inverse=True)[1]
        values, weights = _weighted_means(groups, np.arange(len(groups)), self.values, self.weights, groups.max() + 1)
        return _Means(values[groups], weights[groups], np.bincount(groups, self.tokens)[groups])

    def or_else(self, fallback: np.ndarray, min_tokens: int = 1) -> np.ndarray:
        is_usable = (self.weights > 0) & (self.tokens >= min_tokens)[:, None]
        return np.where(is_usable, self.values, fallback)


def moments_of(
    groups: np.ndarray, rows: np.ndarray, values: np.ndarray, weights: np.ndarray, n_groups: int
) -> np.ndarray:
    """Return the sums of w, wx, wx² and w² over the chosen rows of each group, shaped (4, groups, channels)."""
    moments = np.zeros((4, n_groups, values.shape[1]))
    add_weighted(groups, rows, values, weights, moments)
    return moments


def grouped_references(
    side: Side,
    rows: np.ndarray,
    *,
    levels: np.ndarray,
    stable_frames: np.ndarray,
    classes: np.ndarray,
    clusters: np.ndarray,
) -> dict[str, np.ndarray]:
    """Return each level's dynamic references from the training `rows`. The last resort is 0, the speaker's mean.

    `classes` numbers each symbol's broad class, and `clusters` each triphone's cluster in a tree, or is -1.
    """
    triphones = _triphone_means(side, rows, levels, stable_frames)
    phone, near, _ = side.triphones.T
    n_symbols = len(classes)
    biphones = triphones.pooled_by(phone * n_symbols + near)
    class_pairs = triphones.pooled_by(classes[phone] * n_symbols + classes[near])
    monophone = triphones.pooled_by(phone).values
    biphone = biphones.or_else(monophone)
    return {
        "monophone": monophone,
        "broad_class": class_pairs.or_else(monophone),
        "biphone": biphone,
        "triphone": triphones.or_else(biphone),
        "backoff": triphones.or_else(biphones.or_else(monophone, MIN_SEEN), MIN_SEEN),
        "tree": _tied(triphones, phone, clusters).or_else(monophone),
    }


def tree_references(
    side: Side, rows: np.ndarray, *, targets: np.ndarray, weights: np.ndarray, clusters: np.ndarray
) -> np.ndarray:
    """Return the tree's references as `grouped_references` does, but as means of any targets."""
    triphones = _triphone_means(side, rows, targets, weights)
    phone = side.triphones[:, 0]
    return _tied(triphones, phone, clusters).or_else(triphones.pooled_by(phone).values)


def _triphone_means(side: Side, rows: np.ndarray, values: np.ndarray, weights: np.ndarray) -> _Means:
    means, totals = _weighted_means(side.triphone_of, rows, values, weights, len(side.triphones))
    return _Means(means, totals, side.token_counts(rows))


def _tied(triphones: _Means, phone: np.ndarray, clusters: np.ndarray) -> _Means:
    """The triphones of a phone that has no tree share a negative key."""
    return triphones.pooled_by(np.where(clusters < 0, -1 - phone, clusters))


def _weighted_means(
    groups: np.ndarray, rows: np.ndarray, values: np.ndarray, weights: np.ndarray, n_groups: int
) -> tuple[np.ndarray, np.ndarray]:
    weight, total = moments_of(groups, rows, values, weights, n_groups)[:2]
    return (total / np.maximum(weight, 1e-30)).astype(np.float32), weight.astype(np.float32)
