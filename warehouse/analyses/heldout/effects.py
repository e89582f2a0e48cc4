"""Stores the predictor that was fitted to all the data, so that SQL can predict any triphone."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from duckdb import DuckDBPyConnection

from coartic.ingest.timing import to_seconds
from coartic.warehouse.analyses.heldout.transitions import SIDES, START, Transitions
from coartic.warehouse.models.predictor.grouped import OWN, GroupedPredictor
from coartic.warehouse.models.predictor.model import N_TABLES, TABLE_ROLES, Fitted, Predictor
from coartic.warehouse.models.predictor.references import moments_of
from coartic.warehouse.store.arrow import insert
from coartic.warehouse.store.frames import grid_of

# Each effect, and the parts of a triphone that it depends on.
EFFECTS = {
    "phone": ("phone",),
    "near": ("phone", "near"),
    "far": ("phone", "far"),
    "across": ("near", "far"),
    "residual": ("phone", "near", "far"),
}


class _Table(NamedTuple):
    """The effects of one kind: the codes of each role, and each effect's tokens and joined values."""

    contexts: np.ndarray
    tokens: np.ndarray
    values: np.ndarray


def store_effects(
    con: DuckDBPyConnection,
    feature_set: str,
    *,
    symbols: list[str],
    transitions: Transitions,
    side: int,
    predictor: Predictor,
    blocks: Sequence[Fitted],
) -> None:
    """Store one side's effects, given the fit of each block of channels."""
    triphones, triphone_of = transitions.sides[side]
    tokens = np.bincount(triphone_of)
    half_phones = transitions.first_half if side == START else transitions.second_half
    durations = 2 * to_seconds(grid_of(con, feature_set).step) * half_phones
    fits = [*blocks, _fit_log_durations(predictor, triphone_of, durations)]
    effects = _join([predictor.centred(fit.effects, tokens) for fit in fits])
    residuals = _join([fit.residuals for fit in fits])
    constants = {"feature_set": feature_set, "side": SIDES[side]}
    if isinstance(predictor, GroupedPredictor):
        tables = [_seen_effects(predictor, table, effects, tokens) for table in range(N_TABLES)]
        _store_parts(con, predictor, effects, symbols, constants)
    else:
        tables = [_every_effect(predictor, table, effects, tokens) for table in range(N_TABLES)]
    tables.append(_Table(triphones.T, tokens, residuals))

    names = np.array(symbols)
    level_variances = np.hstack([np.hsplit(block.variances, 2)[0] for block in blocks])
    for (effect, roles), table, variances in zip(EFFECTS.items(), tables, level_variances, strict=True):
        keys = {role: names[codes].tolist() for role, codes in zip(roles, table.contexts, strict=True)}
        columns = {"n_tokens": table.tokens, **_value_columns(table.values)}
        insert(con, "stored_effects", keys | columns, effect=effect, **constants)
        shrinkage = {"channel_number": np.arange(len(variances)) + 1, "prior_variance": variances}
        insert(con, "stored_shrinkage", shrinkage, effect=effect, **constants)


def _every_effect(predictor: Predictor, table: int, effects: np.ndarray, tokens: np.ndarray) -> _Table:
    n_roles = len(TABLE_ROLES[table])
    contexts = np.indices((predictor.n_symbols,) * n_roles).reshape(n_roles, -1)
    rows = slice(*predictor.table_edges[table : table + 2])
    return _Table(contexts, predictor.effect_counts(tokens)[rows], effects[rows])


def _seen_effects(predictor: GroupedPredictor, table: int, effects: np.ndarray, tokens: np.ndarray) -> _Table:
    roles = TABLE_ROLES[table]
    rows = predictor.parts[table, (OWN,) * len(roles)].row_of
    _, examples, numbers = np.unique(rows, return_index=True, return_inverse=True)
    contexts = predictor.triphones[examples][:, roles].T
    return _Table(contexts, np.bincount(numbers, tokens), predictor.table_effects(table, effects)[examples])


def _store_parts(
    con: DuckDBPyConnection,
    predictor: GroupedPredictor,
    effects: np.ndarray,
    symbols: list[str],
    constants: dict[str, str],
) -> None:
    """Store the parts that add up to the effect of an unseen pair."""
    for keys in predictor.keys:
        insert(con, "stored_symbol_keys", {"symbol": symbols, "symbol_key": keys}, **constants)
    for (table, kinds), parts in predictor.parts.items():
        if len(kinds) == 2 and kinds != (OWN, OWN):
            keys = dict(zip(("first_key", "second_key"), parts.keys.T.copy(), strict=True))
            columns = keys | _value_columns(effects[parts.rows])
            insert(con, "stored_effect_parts", columns, effect=list(EFFECTS)[table], **constants)


def _fit_log_durations(predictor: Predictor, triphone_of: np.ndarray, durations: np.ndarray) -> Fitted:
    values = np.log(durations, dtype=np.float32)[:, None]
    moments = moments_of(triphone_of, np.arange(len(values)), values, np.ones_like(values), triphone_of.max() + 1)
    return predictor.fit(moments)


def _join(fits: Sequence[np.ndarray]) -> np.ndarray:
    """Join the blocks of channels and then the log durations, as all levels, all breaks, and the log duration."""
    *blocks, log_durations = fits
    levels, breaks = zip(*(np.hsplit(block, 2) for block in blocks), strict=True)
    return np.hstack([*levels, *breaks, log_durations])


def _value_columns(joined: np.ndarray) -> dict[str, np.ndarray]:
    levels, breaks = np.hsplit(joined[:, :-1], 2)
    return {"levels": levels.copy(), "breaks": breaks.copy(), "log_duration": joined[:, -1].copy()}
