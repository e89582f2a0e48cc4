import math
from itertools import combinations, pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coartic.warehouse.models.search.graph import TOKEN_END, compile_graph
from coartic.warehouse.models.search.network import Network, Spelling, loop_network, transcript_network
from coartic.warehouse.models.search.scores import matrix_scores
from coartic.warehouse.models.search.viterbi import viterbi

PAUSE = 0


def one_state(left, unit, right):
    return (unit,)


def frame_pdfs(trellis):
    path = trellis.path()
    return np.repeat(trellis.graph.pdf[path.state], path.end - path.start).tolist()


def planted(units, n_units=4):
    matrix = np.full((len(units), n_units), -20.0)
    matrix[np.arange(len(units)), units] = 0
    return matrix_scores(matrix)


def node_paths(network, longest):
    paths = [([node], weight) for node, weight in network.starts]
    while paths:
        nodes, weight = paths.pop()
        yield from ((nodes, weight + extra) for node, extra in network.finishes if node == nodes[-1])
        if len(nodes) < longest:
            paths += [([*nodes, to], weight + extra) for source, to, extra in network.links if source == nodes[-1]]


def enumerate_best(network, pdfs_of, matrix, stay):
    best = (-math.inf, None)
    for nodes, weight in node_paths(network, len(matrix)):
        units = [PAUSE, *(network.units[node] for node in nodes), PAUSE]
        pdfs = [pdf for index in range(len(nodes)) for pdf in pdfs_of(*units[index : index + 3])]
        for cuts in combinations(range(1, len(matrix)), len(pdfs) - 1):
            frames = np.repeat(pdfs, [end - start for start, end in pairwise([0, *cuts, len(matrix)])])
            moves = np.log(stay[frames]).sum() + np.log((1 - stay[pdfs]) / stay[pdfs]).sum()
            best = max(best, (weight + moves + matrix[np.arange(len(matrix)), frames].sum(), frames.tolist()))
    return best


@given(st.integers(0, 10_000))
def test_the_best_path_through_any_network_in_context_matches_enumeration(seed):
    random = np.random.default_rng(seed)
    network = Network()
    for _ in range(4):
        network.add(int(random.integers(3)), int(random.integers(-1, 1)))
    for source, target in random.integers(4, size=(7, 2)).tolist():
        network.link(source, target, random.normal())
    for node in range(2):
        network.start(node, random.normal())
        network.finish(node + 2, random.normal())
    tying = random.integers(3, size=(3, 3, 3, 2))

    def pdfs_of(left, unit, right):
        return tying[left, unit, right, : 1 + (unit > 0)].tolist()

    matrix, stay = random.normal(size=(6, 3)).astype(np.float32), random.uniform(0.2, 0.8, 3)
    score, frames = enumerate_best(network, pdfs_of, matrix, stay)
    trellis = viterbi(compile_graph(network, pdfs_of, PAUSE), matrix_scores(matrix, stay))
    if frames is None:
        assert trellis is None
    else:
        assert trellis.score == pytest.approx(score, abs=1e-4)
        assert frame_pdfs(trellis) == frames


def test_a_transcript_takes_the_pauses_and_spellings_that_were_said():
    words = [[Spelling((1, 2), 0), Spelling((1, 3), 1)], [Spelling((2,), 2)], [Spelling((1,), 3)]]
    graph = compile_graph(transcript_network(words, PAUSE), one_state, PAUSE)
    trellis = viterbi(graph, planted([0, 0, 1, 3, 3, 2, 0, 0, 1]))
    assert [token[:3] for token in trellis.tokens(skip=PAUSE)] == [(1, 2, 5), (2, 5, 6), (3, 8, 9)]
    assert [graph.node_unit[segment.node] for segment in trellis.segments()] == [0, 1, 3, 2, 0, 1]


@pytest.mark.parametrize(("said", "labels"), [([3, 2], [1, 2]), ([3, 0, 2], [0, 2])])
def test_a_spelling_can_depend_on_its_neighbour(said, labels):
    def allowed(before, after, paused):
        return not (before and before.label == 1 and paused)

    words = [[Spelling((1,), 0), Spelling((3,), 1, weight=-25.0 if 0 in said else 0.0)], [Spelling((2,), 2)]]
    graph = compile_graph(transcript_network(words, PAUSE, allowed=allowed), one_state, PAUSE)
    assert [token.label for token in viterbi(graph, planted(said)).tokens()] == labels


def test_too_few_frames_give_no_path():
    graph = compile_graph(transcript_network([[Spelling((1, 2, 3), 0)]], PAUSE), one_state, PAUSE)
    assert viterbi(graph, planted([1, 2])) is None
    assert viterbi(graph, matrix_scores(np.zeros((0, 4)))) is None


@pytest.mark.parametrize("options", [{}, {"beam": 30.0}, {"max_active": 2}, {"token_ends": True}])
def test_a_long_search_keeps_its_path_while_records_are_dropped(options):
    said = np.repeat(np.tile([1, 2, 3], 4000), 3)
    network = loop_network([Spelling((unit,), unit) for unit in (1, 2, 3)], PAUSE, penalty=1.0)
    trellis = viterbi(compile_graph(network, one_state, PAUSE), planted(said), **options)
    assert frame_pdfs(trellis) == said.tolist()
    n_ends = np.count_nonzero(trellis.graph.pdf[trellis.state] == TOKEN_END)
    assert (n_ends == 3 * len(said)) == ("token_ends" in options)


def test_the_best_path_matches_hmmlearn():
    from hmmlearn.hmm import GaussianHMM

    random = np.random.default_rng(0)
    peer = GaussianHMM(5)
    peer.startprob_, peer.transmat_ = random.dirichlet(np.ones(5)), random.dirichlet(np.ones(5), 5)
    peer.means_, peer.covars_ = random.normal(size=(5, 2)), np.ones((5, 2))
    frames, _ = peer.sample(200, random_state=0)
    stay = np.diag(peer.transmat_)
    network = Network()
    for state in range(5):
        network.start(network.add(state), math.log(peer.startprob_[state]))
        network.finish(state, -math.log(1 - stay[state]))
        for other in set(range(5)) - {state}:
            network.link(state, other, math.log(peer.transmat_[state, other] / (1 - stay[state])))
    matrix = -0.5 * ((frames[:, None] - peer.means_) ** 2).sum(axis=2) - math.log(2 * math.pi)
    trellis = viterbi(compile_graph(network, one_state, 0), matrix_scores(matrix, stay))
    score, states = peer.decode(frames)
    assert trellis.score == pytest.approx(score, rel=1e-6)
    assert frame_pdfs(trellis) == states.tolist()
