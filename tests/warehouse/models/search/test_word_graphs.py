import numpy as np
import pytest

from coartic.ingest.timing import FrameGrid
from coartic.warehouse.models.search.astar import best_strings
from coartic.warehouse.models.search.graph import GraphCompiler, compile_graph
from coartic.warehouse.models.search.hubs import with_hubs
from coartic.warehouse.models.search.network import Spelling, loop_network, transcript_network
from coartic.warehouse.models.search.scores import matrix_scores
from coartic.warehouse.models.search.viterbi import viterbi
from coartic.warehouse.models.search.word_ends import WordGraphBuilder
from tests.warehouse.models.search.random_graphs import all_paths, enumerate_strings, random_graph

WORDS = ("a", "b", "c")
PAUSE = 3


@pytest.mark.parametrize("seed", range(30))
def test_n_best_is_that_of_full_enumeration(seed):
    graph = random_graph(seed)
    scores = graph.acoustic + graph.language
    expected = enumerate_strings(graph, scores)
    for n_best in (1, 5, len(expected) + 1):
        found = best_strings(graph, scores, n_best)
        assert [(h.words, pytest.approx(h.score)) for h in found] == expected[:n_best]
        assert all(scores[list(h.arcs)].sum() == pytest.approx(h.score) for h in found)


@pytest.mark.parametrize("seed", range(10))
def test_pruning_matches_enumeration(seed):
    graph = random_graph(seed)
    scores = graph.acoustic + graph.language
    paths = {path: scores[list(path)].sum() for path in all_paths(graph)}
    near = {arc for path, score in paths.items() if score >= max(paths.values()) - 3 for arc in path}
    assert sorted(graph.pruned(3, 1000).acoustic) == sorted(graph.acoustic[list(near)])
    assert best_strings(small := graph.pruned(np.inf, 1), small.acoustic + small.language)[0].score == pytest.approx(
        max(paths.values())
    )


def in_context(left, unit, right):
    return (12,) if unit == PAUSE else (4 * unit + left % 2, 4 * unit + 2 + right % 2)


def out_of_context(left, unit, right):
    return in_context(0, unit, 0)


@pytest.mark.parametrize("pdfs_of", [out_of_context, in_context])
@pytest.mark.parametrize("seed", range(5))
def test_a_search_writes_a_graph_of_true_paths(pdfs_of, seed):
    frames = matrix_scores(np.random.default_rng(seed).normal(0, 2, (25, 13)).astype(np.float32))
    spellings = [Spelling((unit,), unit) for unit in range(3)]
    states = compile_graph(loop_network(spellings, PAUSE, 1.5, 0.0, PAUSE), pdfs_of, PAUSE)
    trellis = viterbi(states, frames, token_ends=True)
    graph = WordGraphBuilder(states, WORDS)(trellis, 8, FrameGrid(5, 10))
    best, *others = best_strings(graph, graph.acoustic + graph.language, 10)

    assert best.score == pytest.approx(trellis.score)
    assert best.words == tuple(WORDS[token.label] for token in trellis.tokens() if token.label != PAUSE)
    assert (graph.node_ticks[0], graph.node_ticks[-1]) == (0, 250)
    assert np.all(graph.language == np.where(graph.labels >= 0, -1.5, 0))
    forced = []
    for other in others:
        words = [[Spelling((WORDS.index(word),), 0, -1.5)] for word in other.words]
        forced.append(viterbi(compile_graph(transcript_network(words, PAUSE, 0.0), pdfs_of, PAUSE), frames).score)
    # A word keeps one start for each end, so a rival may miss its own best boundaries, but can never beat them.
    gaps = np.array(forced) - [other.score for other in others]
    assert len(gaps) == 9 and gaps.min() > -1e-4 and np.sum(gaps < 1e-4) >= 3


@pytest.mark.parametrize("seed", range(5))
def test_hubs_and_kinds_of_left_context_change_no_path(seed):
    def pdfs_of(left, unit, right):
        return 4 * unit + (left % 2 if unit < 5 else 0), 4 * unit + 2 + (right % 2 if unit % 7 == 0 else 0)

    random, words = np.random.default_rng(seed), tuple("abcdefghijklmnopqrst")
    network = loop_network([Spelling((unit,), unit, -random.random()) for unit in range(20)], 20, 1.0, 0.0, 20)
    plain = compile_graph(network, pdfs_of, 20)
    small = with_hubs(GraphCompiler(pdfs_of, 20, [[left % 2 for left in range(21)]] * 21)(network))
    assert len(small.target) < len(plain.target) / 2
    frames, found = matrix_scores(random.normal(0, 2, (20, 84)).astype(np.float32)), []
    for states in (plain, small):
        graph = WordGraphBuilder(states, words)(viterbi(states, frames, token_ends=True), 5, FrameGrid(5, 10))
        found.append({one.words: one.score for one in best_strings(graph, graph.acoustic + graph.language, 10)})
    assert len(found[0]) == 10 and found[1] == pytest.approx(found[0])
