import numpy as np
import pytest

from coartic.ingest.timing import FrameGrid
from coartic.warehouse.experiments.word_models.costs import RANK_STEPS, SEARCH_TERMS, cost_graphs
from coartic.warehouse.models.trajectory.classifier import Design, LabelledSegments, train_classifier
from coartic.warehouse.models.trajectory.segments import Segments
from tests.warehouse.models.search.random_graphs import enumerate_strings, random_graph

WORDS = tuple("abcdefghijkl")
GRID = FrameGrid(50_000, 100_000)


@pytest.fixture(scope="module")
def classifier():
    """Word n is a flat trajectory at level n."""
    random, units = np.random.default_rng(0), np.arange(600) % 12
    pieces = [random.normal(unit, 1, (random.integers(5, 30), 2)) for unit in units]
    tokens = LabelledSegments(Segments.of(pieces), units, units, units, np.arange(600) // 100)
    return train_classifier(tokens, Design(2, normalises=True), (*WORDS, "silence"), {})


@pytest.mark.parametrize("system", SEARCH_TERMS)
def test_n_best_is_that_of_full_enumeration_under_each_cost(classifier, system):
    for seed in range(10):
        random, graph = np.random.default_rng(seed), random_graph(seed, WORDS)
        frames = random.normal(6, 3, (35, 2)).astype(np.float32)
        weights = {term: random.normal(1, 2) for term in SEARCH_TERMS[system]}
        [costed] = cost_graphs([graph], [frames], GRID, classifier, classifier, weights)
        found = [(one.words, pytest.approx(one.score)) for one in costed.best(weights, 15)]
        assert found == enumerate_strings(graph, costed.scores(weights))[:15]


def test_the_papers_two_costs(classifier):
    graph, frames = random_graph(0, WORDS, n_arcs=80), np.full((35, 2), -0.2, np.float32)
    [costed] = cost_graphs([graph], [frames], GRID, classifier, classifier)
    added = costed.scores({"rank": 3}) - costed.scores({})
    reliability = [1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05, 0.05, 1]  # the last is for silence
    assert added == pytest.approx(3 * np.log(reliability)[graph.labels])
    near = (graph.labels >= 0) & (graph.labels < 3)
    per_frame = -np.log(2 * np.pi) - (graph.labels[near] + 0.2) ** 2
    assert costed.terms["likelihood"][near] == pytest.approx(per_frame, rel=0.15)
    # The linear cost has no offset: it is the log of each word's share of the likelihood.
    likelihoods = np.exp(-((np.arange(12) + 0.2) ** 2))
    log_posteriors = np.log(likelihoods / likelihoods.sum())[graph.labels[near]]
    added = costed.scores({"trajectory": 10}) - costed.scores({})
    assert added[near] == pytest.approx(10 * log_posteriors, rel=0.15)


def test_the_steps_of_the_ranks_add_up(classifier):
    graph, frames = random_graph(0, WORDS, n_arcs=80), np.full((35, 2), -0.2, np.float32)
    [costed] = cost_graphs([graph], [frames], GRID, classifier, classifier, RANK_STEPS)
    n_steps = np.array([0, 1, 2, 3, 3, 4, 4, 4, 4, 4, 5, 5, 0])  # the last is for silence
    added = costed.scores(dict.fromkeys(RANK_STEPS, -2)) - costed.scores({})
    assert added == pytest.approx(-2 * n_steps[graph.labels])
