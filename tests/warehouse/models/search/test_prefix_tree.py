import numpy as np
import pytest

from coartic.warehouse.models.search.graph import compile_graph
from coartic.warehouse.models.search.network import Network, Spelling
from coartic.warehouse.models.search.prefix_tree import prefix_tree
from coartic.warehouse.models.search.scores import matrix_scores
from coartic.warehouse.models.search.viterbi import viterbi

EDGE = 3


def pdfs_of(left, unit, right):
    return [8 * unit + left, 8 * unit + 4 + right]


def score_alone(spelling, scores):
    network = Network()
    first, last = network.add_spelling(spelling)
    network.start(first, spelling.weight)
    network.finish(last)
    trellis = viterbi(compile_graph(network, pdfs_of, EDGE), scores)
    return trellis.score if trellis else -np.inf


@pytest.mark.parametrize("seed", range(8))
def test_the_tree_finds_the_word_that_scores_best_alone(seed):
    random = np.random.default_rng(seed)
    spellings = [
        Spelling(tuple(random.integers(3, size=random.integers(1, 5)).tolist()), label, -random.random())
        for label in range(40)
    ]
    scores = matrix_scores(3 * random.standard_normal((random.integers(4, 12), 24)))
    tree = prefix_tree(spellings)
    trellis = viterbi(compile_graph(tree.network, pdfs_of, EDGE), scores)
    alone = [score_alone(spelling, scores) for spelling in spellings]
    assert tree.recognised(trellis) == spellings[np.argmax(alone)]
    assert trellis.score == pytest.approx(max(alone), abs=1e-4)
    assert len(tree.network.units) == len({one.units[: n + 1] for one in spellings for n in range(len(one.units))})


def test_a_graph_of_millions_of_states_is_searched():
    """Work arrays this large go back to the system when freed, so a read after that would crash."""
    tree = prefix_tree([Spelling((0, 1), 7)])
    graph, spare = compile_graph(tree.network, pdfs_of, EDGE), (0, 3_000_000)
    padded = graph._replace(pdf=np.pad(graph.pdf, spare), first_arc=np.pad(graph.first_arc, spare, "edge"))
    assert tree.recognised(viterbi(padded, matrix_scores(np.zeros((5, 24))))).label == 7
