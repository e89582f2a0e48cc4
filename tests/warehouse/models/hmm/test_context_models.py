import pickle
from itertools import product

import numpy as np
import pytest

from coartic.warehouse.models.hmm.context_models import ContextModels
from coartic.warehouse.models.hmm.model import Units
from coartic.warehouse.models.hmm.smoothing import MEAN_FRAMES
from coartic.warehouse.models.hmm.state_spans import StateSpans
from coartic.warehouse.models.hmm.training import Example, Trainer, TrainingRecipe
from coartic.warehouse.models.search.graph import compile_graph
from coartic.warehouse.models.search.network import Spelling, loop_network, transcript_network
from coartic.warehouse.models.search.scores import matrix_scores
from coartic.warehouse.models.search.viterbi import viterbi
from coartic.warehouse.models.tree.model import LEFT, RIGHT
from tests.warehouse.models.hmm.scoring import log_likelihoods

UNITS = Units(("sil", "a", "b", "m", "n", "unsaid"), (3,) * 6)
A, B, M, N = 1, 2, 3, 4
N_DIMS = 5
MEANS = 4 * np.random.default_rng(0).normal(size=(5, 3, N_DIMS))
SHIFT = np.array([3.0, -3, 0, 0, 0])  # of the first state of `a` after a nasal, and of the last of `b` before `a`
RECIPE = TrainingRecipe(gaussians=2, min_gain=30, min_occupancy=15)


@pytest.fixture(scope="module")
def models():
    """One long utterance with its true alignment. `n` is like `m`, and is never heard before `a`."""
    random = np.random.default_rng(1)
    said = [0]
    for _ in range(600):
        said.append(int(random.choice([0, B, M, N] if said[-1] == N else [0, A, B, M, N])))
    rows, means = [], []
    for left, unit, right in zip([0, *said], said, [*said[1:], 0], strict=False):
        for position in range(3):
            rows.append((left if unit else 0, unit, right if unit else 0, position, len(means), 4))
            is_moved = (left, unit, position) == (M, A, 0) or (unit, right, position) == (B, A, 2)
            means += [MEANS[unit, position] + is_moved * SHIFT] * 4
    frames = np.array(means) + random.normal(size=(len(means), N_DIMS))
    network = transcript_network([[Spelling((unit,), unit)] for unit in (A, B, M, N)], 0)
    correlation = np.eye(len(UNITS.names))
    correlation[M, N] = correlation[N, M] = 0.9
    return ContextModels(Trainer([Example(frames, network)], UNITS), StateSpans(*np.array(rows).T), correlation)


def test_shifts_are_found_and_an_unseen_pair_borrows_from_a_like_one(models):
    shifts = models.predicted(RECIPE).shifts
    assert shifts[LEFT, A, M] - shifts[LEFT, A, B] == pytest.approx(SHIFT, abs=0.5)
    assert shifts[RIGHT, B, A] - shifts[RIGHT, B, M] == pytest.approx(SHIFT, abs=0.5)
    assert shifts[LEFT, A, N] - shifts[LEFT, A, B] == pytest.approx(0.9 * SHIFT, abs=1)
    assert not shifts[:, [0, 5]].any()


def test_the_search_scores_each_triphone_on_the_frames_less_its_shift(models):
    model = pickle.loads(pickle.dumps(models.predicted(RECIPE)))
    frames = models.trainer.frames[:150]
    columns = []
    for left, unit, right, position in product(range(5), range(5), range(5), range(3)):
        shift = (model.shifts[LEFT, unit, left], 0, model.shifts[RIGHT, unit, right])[position]
        cluster = model.tree.lookup(left, unit, right, position)
        columns.append((log_likelihoods(model.mixtures, frames - shift)[:, cluster], model.stay[cluster]))
    scores, stay = map(np.array, zip(*columns, strict=True))
    numbers = np.arange(len(columns)).reshape(5, 5, 5, 3)
    loop = loop_network([Spelling((unit,), unit) for unit in (A, B, M, N)], 0)
    graph = compile_graph(loop, lambda *triphone: numbers[triphone].tolist(), 0)
    expected = viterbi(graph, matrix_scores(scores.T, stay))
    found = viterbi(model.graph(loop), model.scores(frames))
    assert found.score == pytest.approx(expected.score, abs=0.01)
    assert found.segments() == expected.segments()


def test_a_smoothed_leaf_lies_between_its_frames_and_its_monophone(models):
    recipe = TrainingRecipe(gaussians=1, min_gain=30, semi_tied=False)
    model, monophone, spans = models.smoothed(recipe), models.monophone(recipe), models.spans
    leaf = model.pdfs_of(M, A, B)[0]
    own = models.trainer.frames[np.repeat(model.tree.lookup(*spans.contexts()) == leaf, spans.length)]
    prior = monophone.mixtures.means[monophone.pdfs_of(M, A, B)[0]]
    assert own.mean(axis=0) == pytest.approx(MEANS[A, 0] + SHIFT, abs=0.4)
    expected = (own.sum(axis=0) + MEAN_FRAMES * prior) / (len(own) + MEAN_FRAMES)
    assert model.mixtures.means[leaf] == pytest.approx(expected, abs=1e-4)


def test_a_biphone_state_knows_only_the_neighbour_that_it_touches(models):
    model = models.biphone(RECIPE)
    pdfs = np.array([[model.pdfs_of(left, B, right) for right in range(5)] for left in range(5)])
    assert [len(np.unique(pdfs[..., position])) for position in range(3)] == [5, 1, 5]
    assert (pdfs[:, :1, 0] == pdfs[..., 0]).all()
    assert (pdfs[:1, :, 2] == pdfs[..., 2]).all()
