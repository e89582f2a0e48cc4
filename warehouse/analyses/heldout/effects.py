"""Stores the predictor that was fitted to all the data, so that SQL can predict any triphone."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from duckdb import DuckDBPyConnection

from coartic.ingest.timing import to_seconds
from coartic.warehouse.analyses.heldout.transitions import SIDES, START, Transitions
from coartic.warehouse.models.predictor.model import Fitted, Predictor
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

    def every_effect(fitted: Fitted) -> np.ndarray:
        return np.vstack([predictor.centred(fitted.effects, tokens), fitted.residuals])

    half_phones = transitions.first_half if side == START else transitions.second_half
    durations = 2 * to_seconds(grid_of(con, feature_set).step) * half_phones
    levels, breaks = _levels_and_breaks([every_effect(block) for block in blocks])
    level_variances, _ = _levels_and_breaks([block.variances for block in blocks])
    columns = {
        "n_tokens": np.append(predictor.effect_counts(tokens), tokens),
        "levels": levels,
        "breaks": breaks,
        "log_duration": every_effect(_fit_log_durations(predictor, triphone_of, durations))[:, 0],
    }
    names = np.array(symbols)
    spans = pairwise([*predictor.table_edges, len(levels)])
    for (effect, roles), (first, end), variances in zip(EFFECTS.items(), spans, level_variances, strict=True):
        contexts = triphones.T if effect == "residual" else _every_combination(len(symbols), len(roles))
        keys = {role: names[codes].tolist() for role, codes in zip(roles, contexts, strict=True)}
        values = {name: column[first:end] for name, column in columns.items()}
        constants = {"feature_set": feature_set, "side": SIDES[side], "effect": effect}
        insert(con, "stored_effects", keys | values, **constants)
        shrinkage = {"channel_number": np.arange(len(variances)) + 1, "prior_variance": variances}
        insert(con, "stored_shrinkage", shrinkage, **constants)


def _fit_log_durations(predictor: Predictor, triphone_of: np.ndarray, durations: np.ndarray) -> Fitted:
    values = np.log(durations, dtype=np.float32)[:, None]
    moments = moments_of(triphone_of, np.arange(len(values)), values, np.ones_like(values), triphone_of.max() + 1)
    return predictor.fit(moments)


def _levels_and_breaks(blocks: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Join the blocks of channels, each of which has its levels' columns and then its breaks'."""
    levels, breaks = zip(*(np.hsplit(block, 2) for block in blocks), strict=True)
    return np.hstack(levels), np.hstack(breaks)


def _every_combination(n_symbols: int, n_roles: int) -> np.ndarray:
    """Return the codes of each role, in the order of a flattened table."""
    return np.indices((n_symbols,) * n_roles).reshape(n_roles, -1)
