"""Stores the predictor that was fitted to all the data, so that SQL can predict any triphone."""

import numpy as np
from duckdb import DuckDBPyConnection

from coartic.warehouse.analyses.heldout.folds import Study
from coartic.warehouse.analyses.heldout.transitions import SIDES
from coartic.warehouse.models.predictor.model import Fitted, Predictor
from coartic.warehouse.models.predictor.references import moments_of
from coartic.warehouse.store.arrow import insert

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
    symbols: list[str],
    study: Study,
    blocks: list[list[Fitted]],
    seconds_a_frame: float,
) -> None:
    """`blocks` has each block of channels' fit for each side."""
    names, halves = np.array(symbols), (study.transitions.first_half, study.transitions.second_half)
    for i, (triphones, triphone) in enumerate(study.transitions.sides):
        predictor, tokens = study.predictors[i], np.bincount(triphone)
        log_durations = np.log(2 * seconds_a_frame * halves[i], dtype=np.float32)[:, None]
        moments = moments_of(
            triphone, np.arange(len(triphone)), log_durations, np.ones_like(log_durations), len(tokens)
        )
        durations = _centred(predictor, predictor.fit(moments), tokens)
        parts = [np.hsplit(_centred(predictor, block[i], tokens), 2) for block in blocks]
        levels, breaks = (np.hstack(columns) for columns in zip(*parts, strict=True))
        variances = np.hstack([np.hsplit(block[i].variances, 2)[0] for block in blocks])
        counts = np.append(np.bincount(predictor.keys.ravel(), np.repeat(tokens, 4), predictor.edges[-1]), tokens)
        edges = [*predictor.edges, len(counts)]
        for number, (effect, roles) in enumerate(EFFECTS.items()):
            rows = slice(edges[number], edges[number + 1])
            codes = triphones.T if len(roles) == 3 else np.indices((len(names),) * len(roles)).reshape(len(roles), -1)
            keys = {role: names[code].tolist() for role, code in zip(roles, codes, strict=True)}
            values = {"n_tokens": counts, "levels": levels, "breaks": breaks, "log_duration": durations[:, 0]}
            constants = {"feature_set": feature_set, "side": SIDES[i], "effect": effect}
            insert(con, "stored_effects", keys | {name: column[rows] for name, column in values.items()}, **constants)
            shrinkage = {"channel_number": np.arange(levels.shape[1]) + 1, "prior_variance": variances[number]}
            insert(con, "stored_shrinkage", shrinkage, **constants)


def _centred(predictor: Predictor, fitted: Fitted, tokens: np.ndarray) -> np.ndarray:
    """Return the effects and then the residuals, shifted so that leaving a context out gives the average context.

    Sums over a whole triphone do not change.
    """
    size, effects = predictor.size, fitted.effects.copy()
    counts = np.bincount(predictor.keys.ravel(), np.repeat(tokens, 4), len(effects))[size:].reshape(3, size, size, 1)
    shares = (counts / np.maximum(counts.sum(2, keepdims=True), 1)).astype(np.float32)
    phone, (near, far, across) = effects[:size], effects[size:].reshape(3, size, size, -1)
    average = (across * shares[2]).sum(1)
    across -= average[:, None]
    near += average
    for table, share in ((near, shares[0]), (far, shares[1])):
        average = (table * share).sum(1)
        table -= average[:, None]
        phone += average
    return np.vstack([effects, fitted.residuals])
