import numpy as np
import pytest

from coartic.warehouse.experiments.word_models.costs import TERMS, CostedGraph
from coartic.warehouse.experiments.word_models.tuning import PENALTIES, best_penalty, tune
from tests.warehouse.models.search.random_graphs import random_graph


@pytest.mark.parametrize("planted", PENALTIES)
def test_the_penalty_with_fewest_errors_is_found(planted):
    assert best_penalty(lambda penalty: [0, int(abs(penalty - planted))]) == planted


def test_tuning_finds_the_weight_that_chose_the_references():
    random, graphs = np.random.default_rng(0), []
    for seed in range(200):
        graph = random_graph(seed)
        graphs.append(CostedGraph(graph, {term: random.normal(size=len(graph.labels)) for term in TERMS}))
    weights = tune([graph.best({"rank": 1.5})[0].words for graph in graphs], graphs, 0).weights
    # A rival has the path that the first pass prefers, which weakens the estimate a little.
    assert weights["confidence"] == pytest.approx({"rank": 1.5, "word": 0}, rel=0.25, abs=0.2)
    assert weights["linear"]["trajectory"] == pytest.approx(0, abs=0.3)
