import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coartic.warehouse.models.hmm import estimation
from coartic.warehouse.models.hmm.estimation import Groups
from coartic.warehouse.models.hmm.mixtures import Mixtures
from coartic.warehouse.models.search.graph import compile_graph
from coartic.warehouse.models.search.network import Spelling, loop_network
from coartic.warehouse.models.search.scores import matrix_scores
from coartic.warehouse.models.search.viterbi import viterbi
from tests.warehouse.models.hmm.scoring import log_likelihoods


def random_mixtures(random, sizes, n_dims):
    shape = (sum(sizes), n_dims)
    weights = np.concatenate([random.dirichlet(np.ones(size)) for size in sizes])
    transform = np.eye(n_dims) + 0.1 * random.normal(size=(n_dims, n_dims))
    return Mixtures(
        np.cumsum([0, *sizes]), weights, random.normal(size=shape), random.uniform(0.5, 2, shape), transform
    )


def gaussian_scores(mixtures, frames):
    distances = ((frames @ mixtures.transform.T)[:, None] - mixtures.means) ** 2 / mixtures.variances
    densities = -0.5 * (distances + np.log(2 * np.pi * mixtures.variances)).sum(axis=2)
    return densities + np.log(mixtures.weights) + np.linalg.slogdet(mixtures.transform)[1]


cases = given(st.integers(0, 999), st.lists(st.integers(1, 20), min_size=2, max_size=4), st.integers(1, 40))


@cases
def test_likelihoods_match_the_formula_and_the_search_sees_the_same(seed, sizes, n_dims):
    random = np.random.default_rng(seed)
    mixtures = random_mixtures(random, sizes, n_dims)
    frames = random.normal(size=(random.integers(1, 100), n_dims)).astype(np.float32)
    matrix = log_likelihoods(mixtures, frames)
    expected = np.logaddexp.reduceat(gaussian_scores(mixtures, frames), mixtures.first[:-1], axis=1)
    np.testing.assert_allclose(matrix, expected, rtol=1e-5, atol=1e-4)
    network = loop_network([Spelling((pdf,), pdf) for pdf in range(1, len(sizes))], 0)
    graph = compile_graph(network, lambda left, unit, right: (unit,), 0)
    lazy = mixtures.scores(frames, np.full(len(sizes), 0.5))
    assert viterbi(graph, lazy).score == pytest.approx(viterbi(graph, matrix_scores(matrix)).score, rel=1e-6)


@cases
def test_statistics_match_the_posteriors(seed, sizes, n_dims):
    random = np.random.default_rng(seed)
    mixtures = random_mixtures(random, sizes, n_dims)
    frames, pdfs = random.normal(size=(150, n_dims)).astype(np.float32), random.integers(len(sizes), size=150)
    found = estimation.gather_statistics(mixtures, frames, Groups.of(np.arange(150), pdfs, len(sizes)))
    scores = np.where(pdfs[:, None] == mixtures.pdf_of_gaussian, gaussian_scores(mixtures, frames), -np.inf)
    shares, values = np.exp(scores - np.logaddexp.reduce(scores, axis=1, keepdims=True)), frames @ mixtures.transform.T
    np.testing.assert_allclose(found.counts, shares.sum(axis=0), atol=0.05)
    np.testing.assert_allclose(found.sums, shares.T @ values, atol=0.1)
    np.testing.assert_allclose(found.squares, shares.T @ values**2, atol=0.3)


def test_the_semi_tied_transform_reaches_the_likelihood_of_a_full_covariance():
    random = np.random.default_rng(0)
    frames = (random.normal(size=(5000, 4)) @ random.normal(size=(4, 4))).astype(np.float32)
    mixtures, groups = Mixtures.flat(1, np.zeros(4), np.ones(4)), Groups.of(np.arange(5000), np.zeros(5000, int), 1)
    for _ in range(4):
        statistics = estimation.gather_statistics(mixtures, frames, groups)
        mixtures = estimation.update_transform(estimation.update(mixtures, statistics), frames, groups, statistics)
    full = -0.5 * (np.linalg.slogdet(2 * np.pi * np.cov(frames.T, bias=True))[1] + 4)
    assert log_likelihoods(mixtures, frames).mean() == pytest.approx(full, abs=0.01)
