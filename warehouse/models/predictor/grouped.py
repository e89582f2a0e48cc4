"""The predictor for many symbols, at a cost that follows the triphones seen and not the pairs of symbols.

Like symbols form groups, which take the symbols' place in the full model. A symbol has three *keys*: itself, its
group g, and any symbol (*). The effect of a pair is a sum of *parts*, each for a pair of keys:

    effect[a, b] = [g(a), g(b)] + [a, b] + [a, g(b)] + [g(a), b] + [a, *] + [*, b]

The first part has the full model's prior. The others are independent, so they are zero unless a triphone has them.
"""

from typing import NamedTuple

import numpy as np

from coartic.warehouse.models.predictor.kernels import gather_parts, scatter_parts
from coartic.warehouse.models.predictor.model import (
    N_TABLES,
    NEAR,
    PHONE,
    RESIDUAL,
    TABLE_ROLES,
    Predictor,
    conjugate_gradients,
)
from coartic.warehouse.models.ward import ward_clusters

MAX_GROUPS = 40
OWN, GROUP, ANY = range(3)  # the kinds of key
_PHONE_TABLE, _NEAR_TABLE, _FAR_TABLE, _ACROSS_TABLE = range(N_TABLES)
_PAIR_KINDS = ((OWN, OWN), (OWN, GROUP), (GROUP, OWN), (OWN, ANY), (ANY, OWN))
_LEAST_SHARE = 1e-6


class Parts(NamedTuple):
    """One table's parts of one kind: their rows of the effects, their keys, and each triphone's row."""

    rows: np.ndarray
    keys: np.ndarray
    row_of: np.ndarray


def group_symbols(features: np.ndarray, is_known: np.ndarray) -> np.ndarray:
    """Number each symbol's group, by Ward's clustering of the features. Symbols that have none form one group."""
    groups = np.full(len(features), -1)
    groups[is_known] = ward_clusters(features[is_known].astype(float), MAX_GROUPS - 1)
    return np.unique(groups, return_inverse=True)[1]


class GroupedPredictor(Predictor):
    """A `Predictor` of the groups, whose effects go on with the independent parts.

    `keys[kind, symbol]` numbers the keys, and `parts[table, kinds]` locates the parts.
    """

    def __init__(self, triphones: np.ndarray, correlation: np.ndarray, groups: np.ndarray) -> None:
        members = np.equal.outer(np.arange(groups.max() + 1), groups)
        averaging = members / members.sum(axis=1, keepdims=True)
        of_groups = averaging @ correlation @ averaging.T
        super().__init__(groups[triphones], of_groups)
        n_groups = len(of_groups)
        self.triphones = triphones
        self.keys = np.stack([n_groups + np.arange(len(groups)), groups, np.full_like(groups, -1)])
        self.parts: dict[tuple[int, tuple[int, ...]], Parts] = {}
        self._n_group_rows = self.table_edges[-1]
        for table, roles in enumerate(TABLE_ROLES):
            rows = np.arange(self.table_edges[table], self.table_edges[table + 1])
            keys = np.indices((n_groups,) * len(roles)).reshape(len(roles), -1).T
            self.parts[table, (GROUP,) * len(roles)] = Parts(rows, keys, self.effect_rows[:, table])

        # For each row of the effects, the share of its table's variance. The groups' rows have a prior of their own.
        self._shares = np.ones(self._n_group_rows, np.float32)
        random = np.random.default_rng(1)
        for table, roles in enumerate(TABLE_ROLES):
            for kinds in _PAIR_KINDS if len(roles) == 2 else [(OWN,)]:
                self._add_parts(table, kinds, _variance_shares(kinds, triphones[:, roles], groups, of_groups), random)
        self._part_rows = np.stack([parts.row_of for parts in self.parts.values()], axis=1)

    def table_effects(self, table: int, effects: np.ndarray) -> np.ndarray:
        """Return each triphone's effect in one table: the sum of its parts."""
        rows = [parts.row_of for (of_table, _), parts in self.parts.items() if of_table == table]
        return _sum_by_triphone(np.stack(rows, axis=1), effects)

    def centred(self, effects: np.ndarray, tokens: np.ndarray) -> np.ndarray:
        effects = effects.copy()
        of_phones = self.parts[_PHONE_TABLE, (OWN,)]
        for table, role, receiver in (
            (_ACROSS_TABLE, NEAR, self.parts[_NEAR_TABLE, (ANY, OWN)]),
            (_NEAR_TABLE, PHONE, of_phones),
            (_FAR_TABLE, PHONE, of_phones),
        ):
            symbols, symbol_of = np.unique(self.triphones[:, role], return_inverse=True)
            shares = tokens / np.bincount(symbol_of, tokens).clip(1)[symbol_of]
            weighted = shares[:, None].astype(np.float32) * self.table_effects(table, effects)
            means = _sum_by_part(symbol_of[:, None], weighted, len(symbols))
            effects[self.parts[table, (OWN, ANY)].rows] -= means
            effects[receiver.rows] += means
        return effects

    def _add_parts(self, table: int, kinds: tuple[int, ...], shares: np.ndarray, random: np.random.Generator) -> None:
        """Give rows to the parts of one kind that occur, given their share of the variance in each triphone."""
        if GROUP in kinds and shares.max() <= _LEAST_SHARE:  # as when all the symbols are in one group
            return
        keys = self.keys[kinds, self.triphones[:, TABLE_ROLES[table]]]
        codes = np.ravel_multi_index(tuple(keys.T + 1), (self.keys.max() + 2,) * len(kinds))
        _, examples, numbers = np.unique(codes, return_index=True, return_inverse=True)
        rows = len(self._shares) + np.arange(len(examples))
        self.parts[table, kinds] = Parts(rows, keys[examples], rows[numbers])
        self._shares = np.append(self._shares, shares[examples].clip(_LEAST_SHARE).astype(np.float32))
        self._table_of = np.append(self._table_of, np.full(len(rows), table))
        self._draws[:, table] += (random.standard_normal(len(rows)) * np.sqrt(self._shares[rows]))[numbers]

    def _predict(self, effects: np.ndarray, residuals: np.ndarray) -> np.ndarray:
        return _sum_by_triphone(self._part_rows, effects) + residuals

    def _table_sizes(self, effects: np.ndarray) -> np.ndarray:
        first = self._n_group_rows
        sizes = effects[first:] ** 2
        sizes /= self._shares[first:, None]
        return super()._table_sizes(effects[:first]) + _sum_by_part(self._table_of[first:, None], sizes, N_TABLES)

    def _solve(
        self, seen: np.ndarray, targets: np.ndarray, tokens: np.ndarray, variances: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Most parts have one triphone alone. They are integrated out with its residual, and found from it after."""
        part_rows = self._part_rows[seen]
        uses = np.bincount(part_rows.ravel(), minlength=len(self._shares))
        is_of_groups = np.arange(len(uses)) < self._n_group_rows
        lone, lone_rows = _renumber(part_rows, ~is_of_groups & (uses == 1))
        shared, shared_rows = _renumber(part_rows, is_of_groups | (uses > 1))
        lone_variances = self._prior_variances(lone, variances)
        weights = tokens / (1 + tokens * (variances[RESIDUAL] + _sum_by_triphone(lone_rows, lone_variances)))

        solution = self._solve_shared(shared_rows, targets, weights, self._prior_variances(shared, variances))
        scaled_residuals = weights * (targets - _sum_by_triphone(shared_rows, solution))
        effects = np.zeros((len(uses), targets.shape[1]), np.float32)
        effects[shared] = solution
        effects[lone] = lone_variances * _sum_by_part(lone_rows, scaled_residuals, len(lone))
        return effects, scaled_residuals

    def _solve_shared(
        self, part_rows: np.ndarray, targets: np.ndarray, weights: np.ndarray, prior_variances: np.ndarray
    ) -> np.ndarray:
        of_groups = slice(self._n_group_rows)
        prior_weights = 1 / prior_variances

        def times_matrix(direction: np.ndarray) -> np.ndarray:
            fitted = _sum_by_triphone(part_rows, direction)
            fitted *= weights
            product = direction * prior_weights
            product[of_groups] = self._multiply(self._precision, product[of_groups])
            scatter_parts(part_rows, fitted, product)
            return product

        diagonal = prior_weights.copy()
        diagonal[of_groups] *= self._precision_diagonal
        scatter_parts(part_rows, weights, diagonal)
        return conjugate_gradients(times_matrix, diagonal, _sum_by_part(part_rows, weights * targets, len(diagonal)))

    def _prior_variances(self, rows: np.ndarray, variances: np.ndarray) -> np.ndarray:
        return variances[self._table_of[rows]] * self._shares[rows, None]


def _variance_shares(
    kinds: tuple[int, ...], symbols: np.ndarray, groups: np.ndarray, of_groups: np.ndarray
) -> np.ndarray:
    """Return the share of an effect's variance that lies in the part of these kinds, for each row of `symbols`."""
    of_group = np.diag(of_groups)[groups]
    of_any = np.full_like(of_group, min(of_groups.mean(), of_group.min()))
    by_kind = np.stack([1 - of_group, of_group - of_any, of_any])
    return by_kind[kinds, symbols].prod(axis=1)


def _renumber(part_rows: np.ndarray, is_kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the kept rows, and each triphone's places among them, filled up with -1."""
    places = np.where(is_kept, np.cumsum(is_kept) - 1, -1).astype(np.int32)
    return np.flatnonzero(is_kept), np.sort(places[part_rows], axis=1)  # sorted, the kernels' test is predictable


def _sum_by_triphone(part_rows: np.ndarray, parts: np.ndarray) -> np.ndarray:
    sums = np.zeros((len(part_rows), parts.shape[1]), np.float32)
    gather_parts(part_rows, parts, sums)
    return sums


def _sum_by_part(part_rows: np.ndarray, values: np.ndarray, n_parts: int) -> np.ndarray:
    sums = np.zeros((n_parts, values.shape[1]), np.float32)
    scatter_parts(part_rows, values, sums)
    return sums
