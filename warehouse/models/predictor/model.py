"""Predicts a value for any triphone from those that were seen.

A side of a transition has a phone, a near context (the transition's other phone) and a far context. Its value is

    phone[p] + near[p, n] + far[p, f] + across[n, f] + residual[p, n, f]

Each table has a Gaussian prior in which phones with like features have like effects, so an effect with few
tokens shrinks towards those of similar phones. Each channel is a problem of its own.
"""

from typing import NamedTuple

import numpy as np

from coartic.ingest.phonology.phonesets import PhoneSet
from coartic.warehouse.models.predictor.kernels import add_residuals

# Prior variances of the phone, near, far, across and residual effects, as multiples of a token's variance.
FIRST_VARIANCES = np.array([2, 0.5, 0.25, 0.125, 0.125], np.float32)
VARIANCE_LIMITS = (1e-4, 1e3)
FEATURE_DECAY = 2.0
OWN_SHARE = 0.05
ITERATIONS = 20


def similarity(symbols: list[str], phone_set: PhoneSet) -> np.ndarray:
    """Return the prior correlation of phones' effects, which decays with the number of features that differ."""
    names = phone_set.features()
    known = np.array([symbol in phone_set.phones for symbol in symbols], bool)
    has = [[name in phone_set.phones[symbol].features for name in names] for symbol in np.array(symbols)[known]]
    features = np.array(has, float).reshape(known.sum(), len(names))
    differing = features @ (1 - features).T + (1 - features) @ features.T
    typical = np.median(differing[differing > 0]) if differing.any() else 1
    common = np.exp(-2 * FEATURE_DECAY)  # all that a pause or an unknown phone shares with the rest
    related = np.maximum(np.eye(len(symbols)), common)
    related[np.ix_(known, known)] = common + (1 - common) * np.exp(-FEATURE_DECAY * differing / typical)
    return (1 - OWN_SHARE) * related + OWN_SHARE * np.eye(len(symbols))


class Fitted(NamedTuple):
    """`effects` stacks the four tables, flattened; `residuals` and `values` have a row for each triphone."""

    effects: np.ndarray
    residuals: np.ndarray
    values: np.ndarray
    variances: np.ndarray


class Predictor:
    """The model over a fixed list of (phone, near, far) triphones, of which any may lack tokens."""

    def __init__(self, triphones: np.ndarray, correlation: np.ndarray) -> None:
        self.size = size = len(correlation)
        self.edges = np.cumsum([0, size, size**2, size**2, size**2])
        self.table_of = np.repeat(np.arange(4), np.diff(self.edges))
        phone, near, far = triphones.T
        self.keys = np.stack([phone, phone * size + near, phone * size + far, near * size + far], 1) + self.edges[:4]
        self.precision = np.linalg.inv(correlation).astype(np.float32)
        diagonal = np.diag(self.precision)
        self.diagonal = np.concatenate([diagonal, *[np.kron(diagonal, diagonal)] * 3])[:, None]
        random = np.random.default_rng(0)
        draw = random.standard_normal((self.edges[-1], 1))
        simulated = self._through(np.linalg.cholesky(correlation), draw)[self.keys, 0]
        self.draws = np.column_stack([simulated, random.standard_normal((len(triphones), 2))]).astype(np.float32)

    def fit(self, moments: np.ndarray, variances: np.ndarray | None = None, updates: int = 4) -> Fitted:
        """Fit the sums w, wx, wx² and w² of each triphone's tokens, shaped (4, triphones, channels).

        The prior variances start from `variances` and take `updates` steps towards the most likely ones.
        """
        seen = np.flatnonzero(moments[0].any(1))
        mean, deviation, targets, tokens = _standardise(moments[:, seen])
        if variances is None:
            variances = np.tile(FIRST_VARIANCES[:, None], len(mean))
        keys, draws = self.keys[seen], self.draws[seen]
        for _ in range(updates):
            variances = self._update(keys, draws, targets, tokens, variances)
        effects, surprise = self._solve(keys, targets, tokens, variances)
        effects *= deviation
        effects[: self.size] += mean
        residuals = np.zeros(moments.shape[1:], np.float32)
        residuals[seen] = surprise * variances[4] * deviation
        return Fitted(effects, residuals, sum((effects[key] for key in self.keys.T), residuals), variances)

    def _update(
        self, keys: np.ndarray, draws: np.ndarray, targets: np.ndarray, tokens: np.ndarray, variances: np.ndarray
    ) -> np.ndarray:
        """Take a step of marginal likelihood, whose maximum is where effects fitted to the data are as large
        as those fitted to data simulated from the prior."""
        simulated = draws[:, :5] @ np.sqrt(variances) + draws[:, 5:] / np.sqrt(np.maximum(tokens, 1))
        effects, surprise = self._solve(
            keys, np.hstack([targets, simulated]), np.tile(tokens, 2), np.tile(variances, 2)
        )
        sizes = np.add.reduceat(effects * self._through(self.precision, effects), self.edges[:4])
        real, expected = np.hsplit(np.vstack([sizes, (surprise**2).sum(0)]) + 1e-12, 2)
        return np.clip(variances * np.clip(real / expected, 0.25, 4) ** 1.5, *VARIANCE_LIMITS)

    def _solve(
        self, keys: np.ndarray, targets: np.ndarray, tokens: np.ndarray, variances: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the most probable effects, by conjugate gradients, and each residual over its prior variance."""
        weights = tokens / (1 + tokens * variances[4])  # the residual is integrated out
        stiffness = (1 / variances)[self.table_of]
        effects, remainder, scale = np.zeros((3, *stiffness.shape), np.float32)
        add_residuals(keys, weights, np.ones_like(targets), effects, scale)
        add_residuals(keys, weights, targets, effects, remainder)
        scale = 1 / (scale + stiffness * self.diagonal)
        direction = remainder * scale
        progress = _dot(remainder, direction)
        no_targets, negated = np.zeros_like(targets), -weights
        for _ in range(ITERATIONS):
            change = self._through(self.precision, direction)
            change *= stiffness
            add_residuals(keys, negated, no_targets, direction, change)
            step = progress / _dot(direction, change)
            effects += step * direction
            remainder -= step * change
            np.multiply(remainder, scale, out=change)
            before, progress = progress, _dot(remainder, change)
            direction *= progress / before
            direction += change
        return effects, weights * (targets - sum(effects[key] for key in keys.T))

    def _through(self, matrix: np.ndarray, effects: np.ndarray) -> np.ndarray:
        """Multiply each table by `matrix` along each of its phone axes."""
        size, out = self.size, np.empty_like(effects)
        out[:size] = matrix @ effects[:size]
        pairs, product = (array[size:].reshape(3, size, size, -1) for array in (effects, out))
        np.matmul(matrix, (matrix @ pairs).swapaxes(1, 2), out=product.swapaxes(1, 2))
        return out


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.einsum("ij,ij->j", first, second) + np.float32(1e-20)


def _standardise(moments: np.ndarray) -> tuple[np.ndarray, ...]:
    """Return each channel's mean and a token's deviation, then each triphone's scaled mean and effective tokens."""
    weight, total, squares, weight_squares = moments
    means = total / np.maximum(weight, 1e-30)
    tokens = weight**2 / np.maximum(weight_squares, 1e-30)
    all_weight = np.maximum(weight.sum(0), 1e-30)
    mean = total.sum(0) / all_weight
    overall = squares.sum(0) / all_weight - mean**2
    # One token's worth of half the overall variance stands in where no triphone was seen twice.
    one_token = weight_squares.sum(0) / all_weight + 1e-30
    freedom = (weight - weight / np.maximum(tokens, 1)).sum(0)
    within = ((squares - total * means).sum(0) + one_token * overall / 2) / (freedom + one_token)
    deviation = np.sqrt(np.maximum(within, 1e-4 * overall).clip(1e-12))
    targets = np.where(weight > 0, (means - mean) / deviation, 0)
    return tuple(np.ascontiguousarray(part, np.float32) for part in (mean, deviation, targets, tokens))
