"""Choose the insertion penalty and each system's weights, on word graphs of speakers that their models never heard."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coartic.warehouse.digits.costs import SYSTEM_TERMS, TERMS, CostedGraph
from coartic.warehouse.search.errors import count_errors
from coartic.warehouse.trajectories.weighting import fit_weights

FIRST_PENALTY = 80.0
PENALTIES = np.arange(0.0, 201.0, 10.0)
N_RIVALS = 30
_FIRST_SCALE = 0.03  # about what turns HMM log likelihoods into log posteriors


class Tuned(NamedTuple):
    """`weights` add to a first pass with `penalty`. A system's scores times its scale are log posteriors."""

    penalty: float
    weights: dict[str, dict[str, float]]
    scales: dict[str, float]


def tune(references: Sequence[tuple[str, ...]], graphs: Sequence[CostedGraph]) -> Tuned:
    """The graphs come from a first pass with `FIRST_PENALTY`."""
    tuned = Tuned(_best_penalty(references, graphs), {}, {})
    totals = np.zeros((len(graphs), N_RIVALS, 1 + len(TERMS)))
    errors = np.full((len(graphs), N_RIVALS), np.inf)
    for row, (reference, graph) in enumerate(zip(references, graphs, strict=True)):
        terms = np.column_stack([graph.terms[name] for name in TERMS])
        for place, rival in enumerate(graph.best({"word": FIRST_PENALTY - tuned.penalty}, N_RIVALS)):
            totals[row, place] = rival.score, *terms[list(rival.arcs)].sum(axis=0, dtype=np.float64)
            errors[row, place] = count_errors(reference, rival.words).total

    is_best = errors == errors.min(axis=1, keepdims=True)
    for system, own in SYSTEM_TERMS.items():
        columns = [0, *(1 + TERMS.index(name) for name in own)]
        start = np.array([_FIRST_SCALE] + [0.0] * len(own))
        scale, *weights = fit_weights(totals[..., columns], np.isfinite(errors), is_best, start).tolist()
        # Where the other terms would do without the HMM, it keeps a small weight for theirs to be relative to.
        tuned.scales[system] = scale = max(scale, _FIRST_SCALE / 100)
        tuned.weights[system] = {name: weight / scale for name, weight in zip(own, weights, strict=True)}
    return tuned


def _best_penalty(references: Sequence[tuple[str, ...]], graphs: Sequence[CostedGraph]) -> float:
    wrong = np.zeros(len(PENALTIES), int)
    for reference, graph in zip(references, graphs, strict=True):
        wrong += [graph.best({"word": FIRST_PENALTY - penalty})[0].words != reference for penalty in PENALTIES]
    # The count is jagged, so each penalty is judged with its two neighbours.
    smoothed = np.convolve(np.pad(wrong, 1, "edge"), [1, 2, 1], "valid")
    return float(PENALTIES[np.lexsort((abs(PENALTIES - FIRST_PENALTY), smoothed))[0]])
