"""Choose the insertion penalty and each search's weights, on speakers that their models never heard."""

from collections.abc import Callable, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from coartic.warehouse.experiments.word_models.costs import SEARCH_TERMS, TERMS, CostedGraph
from coartic.warehouse.models.search.errors import count_errors
from coartic.warehouse.models.trajectory.weighting import fit_weights

PENALTIES = (0.0, 20.0, 50.0, 80.0, 110.0, 140.0, 170.0, 200.0)
N_RIVALS = 30
_FIRST_SCALE = 0.03  # about what turns HMM log likelihoods into log posteriors


class Tuned(NamedTuple):
    """The insertion penalty of the first pass, and for each search its weights on the terms.

    A search's scores, times its scale, are log posteriors.
    """

    penalty: float
    weights: dict[str, dict[str, float]]
    scales: dict[str, float]


def best_penalty(errors_with: Callable[[float], Sequence[int]]) -> float:
    """Walk from the middle of `PENALTIES` while that leaves fewer wrong strings, or as many with fewer wrong words."""

    @cache
    def badness(place: int) -> tuple[int, int]:
        errors = errors_with(PENALTIES[place])
        wrong_strings = sum(count > 0 for count in errors)
        return wrong_strings, sum(errors)

    place = (len(PENALTIES) - 1) // 2
    while True:
        neighbours = [other for other in (place - 1, place + 1) if 0 <= other < len(PENALTIES)]
        best = min(place, *neighbours, key=badness)
        if best == place:
            return PENALTIES[place]
        place = best


def tune(references: Sequence[tuple[str, ...]], graphs: Sequence[CostedGraph], penalty: float) -> Tuned:
    """Fit each search's weights to favour the rivals with fewest errors, in graphs from a first pass with `penalty`."""
    tuned = Tuned(penalty, {}, {})
    # For each rival string: its first-pass score, then its total of each term.
    totals = np.zeros((len(graphs), N_RIVALS, 1 + len(TERMS)))
    errors = np.full((len(graphs), N_RIVALS), np.inf)
    for row, (reference, graph) in enumerate(zip(references, graphs, strict=True)):
        terms = np.column_stack([graph.terms[name] for name in TERMS])
        for place, rival in enumerate(graph.best({}, N_RIVALS)):
            totals[row, place] = rival.score, *terms[list(rival.arcs)].sum(axis=0, dtype=np.float64)
            errors[row, place] = count_errors(reference, rival.words).total

    is_best = errors == errors.min(axis=1, keepdims=True)
    for search, own in SEARCH_TERMS.items():
        columns = [0, *(1 + TERMS.index(name) for name in own)]
        start = np.array([_FIRST_SCALE] + [0.0] * len(own))
        scale, *weights = fit_weights(totals[..., columns], np.isfinite(errors), is_best, start).tolist()
        # Where the other terms would do without the HMM, it keeps a small weight for theirs to be relative to.
        scale = max(scale, _FIRST_SCALE / 100)
        tuned.scales[search] = scale
        tuned.weights[search] = {name: weight / scale for name, weight in zip(own, weights, strict=True)}
    return tuned
