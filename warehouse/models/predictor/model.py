"""Predicts a value for any triphone from those that were seen.

A side of a transition has a phone, a near context (the transition's other phone) and a far context. Its value is

    phone[p] + near[p, n] + far[p, f] + across[n, f] + residual[p, n, f]

Each table has a Gaussian prior in which phones with like features have like effects, so an effect with few
tokens shrinks towards those of similar phones. Each channel is a problem of its own.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from coartic.warehouse.models.predictor.kernels import add_residuals

PHONE, NEAR, FAR = range(3)  # the columns of a triphone
TABLE_ROLES = ((PHONE,), (PHONE, NEAR), (PHONE, FAR), (NEAR, FAR))  # of the phone, near, far and across tables
N_TABLES = len(TABLE_ROLES)
RESIDUAL = N_TABLES  # the row of `variances` after the tables'
# Prior variances of the phone, near, far, across and residual effects, as multiples of a token's variance.
FIRST_VARIANCES = np.array([2, 0.5, 0.25, 0.125, 0.125], np.float32)
VARIANCE_LIMITS = (1e-4, 1e3)
FEATURE_DECAY = 2.0
OWN_SHARE = 0.05  # of an effect's variance, which no other phone has a part in
ITERATIONS = 20


def similarity(features: np.ndarray, is_known: np.ndarray) -> np.ndarray:
    """Return the prior correlation of symbols' effects, which decays with the number of features that differ.

    `features` is a (symbols, features) table of flags. Only the rows that `is_known` marks are read.
    """
    has = features[is_known].astype(float)
    differing = has @ (1 - has).T + (1 - has) @ has.T
    typical = np.median(differing[differing > 0]) if differing.any() else 1
    common = np.exp(-2 * FEATURE_DECAY)  # all that a pause or an unknown phone shares with the rest
    identity = np.eye(len(features))
    related = np.maximum(identity, common)
    related[np.ix_(is_known, is_known)] = common + (1 - common) * np.exp(-FEATURE_DECAY * differing / typical)
    return (1 - OWN_SHARE) * related + OWN_SHARE * identity


class Fitted(NamedTuple):
    """A fit, with a column for each channel.

    `effects` stacks the four tables, flattened. `residuals` and the predicted `values` have a row for each triphone,
    and the prior `variances` a row for each table and one for the residuals.
    """

    effects: np.ndarray
    residuals: np.ndarray
    values: np.ndarray
    variances: np.ndarray


class Predictor:
    """The model over a fixed list of (phone, near, far) triphones, of which any may lack tokens.

    Table `t` is rows `table_edges[t]:table_edges[t + 1]` of the effects. `effect_rows` gives each triphone's four.
    """

    def __init__(self, triphones: np.ndarray, correlation: np.ndarray) -> None:
        n_symbols = len(correlation)
        self.n_symbols = n_symbols
        self.table_edges = np.cumsum([0, n_symbols, n_symbols**2, n_symbols**2, n_symbols**2])
        phone, near, far = triphones.T
        within_tables = [phone, phone * n_symbols + near, phone * n_symbols + far, near * n_symbols + far]
        self.effect_rows = np.stack(within_tables, axis=1) + self.table_edges[:-1]

        self._table_of = np.repeat(np.arange(N_TABLES), np.diff(self.table_edges))
        self._precision = np.linalg.inv(correlation).astype(np.float32)
        of_phones = np.diag(self._precision)
        of_pairs = np.kron(of_phones, of_phones)
        self._precision_diagonal = np.concatenate([of_phones, of_pairs, of_pairs, of_pairs])[:, None]
        self._draws = self._draw_from_prior(correlation)

    def fit(self, moments: np.ndarray, variances: np.ndarray | None = None, updates: int = 4) -> Fitted:
        """Fit the sums w, wx, wx² and w² of each triphone's tokens, shaped (4, triphones, channels).

        The prior variances start from `variances` and take `updates` steps towards the most likely ones.
        """
        seen = np.flatnonzero(moments[0].any(axis=1))
        mean, deviation, targets, tokens = _standardise(moments[:, seen])
        if variances is None:
            variances = np.tile(FIRST_VARIANCES[:, None], len(mean))
        for _ in range(updates):
            variances = self._update(seen, targets, tokens, variances)
        effects, scaled_residuals = self._solve(seen, targets, tokens, variances)
        effects *= deviation
        effects[: self.n_symbols] += mean
        residuals = np.zeros(moments.shape[1:], np.float32)
        residuals[seen] = scaled_residuals * variances[RESIDUAL] * deviation
        return Fitted(effects, residuals, self._predict(effects, residuals), variances)

    def effect_counts(self, tokens: np.ndarray) -> np.ndarray:
        """Return the tokens behind each effect, given those of each triphone."""
        return np.bincount(self.effect_rows.ravel(), np.repeat(tokens, N_TABLES), minlength=self.table_edges[-1])

    def centred(self, effects: np.ndarray, tokens: np.ndarray) -> np.ndarray:
        """Shift the effects so that leaving a context out gives the average context. No triphone's sum changes."""
        effects = effects.copy()
        phone = effects[: self.n_symbols]
        near, far, across = self._pair_tables(effects)
        counts = self._pair_tables(self.effect_counts(tokens))
        shares = counts / np.maximum(counts.sum(axis=2, keepdims=True), 1)
        near_shares, far_shares, across_shares = shares.astype(np.float32)
        near += _take_row_means(across, across_shares)
        phone += _take_row_means(near, near_shares)
        phone += _take_row_means(far, far_shares)
        return effects

    def _predict(self, effects: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        return sum((effects[rows] for rows in self.effect_rows.T), start=residuals)

    def _table_sizes(self, effects: np.ndarray) -> np.ndarray:
        """Return each table's squared length under its prior, for each channel."""
        return np.add.reduceat(effects * self._multiply(self._precision, effects), self.table_edges[:-1])

    def _draw_from_prior(self, correlation: np.ndarray) -> np.ndarray:
        """Return for each triphone a draw of its four effects, its residual and its noise, all of variance 1."""
        random = np.random.default_rng(0)
        independent = random.standard_normal((self.table_edges[-1], 1))
        effects = self._multiply(np.linalg.cholesky(correlation), independent)
        residual_and_noise = random.standard_normal((len(self.effect_rows), 2))
        return np.column_stack([effects[self.effect_rows, 0], residual_and_noise]).astype(np.float32)

    def _update(self, seen: np.ndarray, targets: np.ndarray, tokens: np.ndarray, variances: np.ndarray) -> np.ndarray:
        """Move the variances a step up the marginal likelihood.

        At its maximum, effects fitted to the data are as large as those fitted to data simulated from the prior.
        """
        draws = self._draws[seen]
        noise = draws[:, -1:] / np.sqrt(np.maximum(tokens, 1))
        simulated = draws[:, :-1] @ np.sqrt(variances) + noise
        # The simulated data ride along as more channels, so that one solution serves both.
        effects, scaled_residuals = self._solve(
            seen, np.hstack([targets, simulated]), np.tile(tokens, 2), np.tile(variances, 2)
        )
        sizes = np.vstack([self._table_sizes(effects), (scaled_residuals**2).sum(axis=0)]) + 1e-12
        real, expected = np.hsplit(sizes, 2)
        return np.clip(variances * np.clip(real / expected, 0.25, 4) ** 1.5, *VARIANCE_LIMITS)

    def _solve(
        self, seen: np.ndarray, targets: np.ndarray, tokens: np.ndarray, variances: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the most probable effects, and each seen triphone's residual over its prior variance."""
        effect_rows = self.effect_rows[seen]
        weights = tokens / (1 + tokens * variances[RESIDUAL])  # the residual is integrated out
        prior_weights = (1 / variances)[self._table_of]
        no_effects, right_side, data_diagonal = np.zeros((3, *prior_weights.shape), np.float32)
        add_residuals(effect_rows, weights, np.ones_like(targets), no_effects, data_diagonal)
        add_residuals(effect_rows, weights, targets, no_effects, right_side)
        # With these, `add_residuals` multiplies by the data's part of the matrix.
        no_targets = np.zeros_like(targets)
        negated_weights = -weights

        def times_matrix(direction: np.ndarray) -> np.ndarray:
            product = self._multiply(self._precision, direction)
            product *= prior_weights
            add_residuals(effect_rows, negated_weights, no_targets, direction, product)
            return product

        diagonal = data_diagonal + prior_weights * self._precision_diagonal
        effects = conjugate_gradients(times_matrix, diagonal, right_side)
        return effects, weights * (targets - sum(effects[rows] for rows in effect_rows.T))

    def _multiply(self, matrix: np.ndarray, effects: np.ndarray) -> np.ndarray:
        """Multiply each table by `matrix` along each of its phone axes."""
        product = np.empty_like(effects)
        product[: self.n_symbols] = matrix @ effects[: self.n_symbols]
        along_second = matrix @ self._pair_tables(effects)
        np.matmul(matrix, along_second.swapaxes(1, 2), out=self._pair_tables(product).swapaxes(1, 2))
        return product

    def _pair_tables(self, effects: np.ndarray) -> np.ndarray:
        """View the near, far and across tables as (3, symbols, symbols, channels)."""
        return effects[self.n_symbols :].reshape(3, self.n_symbols, self.n_symbols, -1)


def conjugate_gradients(
    times_matrix: Callable[[np.ndarray], np.ndarray], diagonal: np.ndarray, right_side: np.ndarray
) -> np.ndarray:
    """Solve each channel's normal equations, preconditioned with their diagonal. `right_side` is overwritten."""
    preconditioner = 1 / diagonal
    solution = np.zeros_like(right_side)
    remainder = right_side
    direction = remainder * preconditioner
    norm = _dot(remainder, direction)
    for _ in range(ITERATIONS):
        product = times_matrix(direction)
        step = norm / _dot(direction, product)
        remainder -= np.multiply(step, product, out=product)
        solution += np.multiply(step, direction, out=product)
        preconditioned = np.multiply(remainder, preconditioner, out=product)
        new_norm = _dot(remainder, preconditioned)
        direction *= new_norm / norm
        direction += preconditioned
        norm = new_norm
    return solution


def _take_row_means(table: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Subtract from each row of a table its weighted mean, and return the means."""
    means = (table * shares).sum(axis=1)
    table -= means[:, None]
    return means


def _dot(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return each channel's dot product, kept off zero so that it may divide."""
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
