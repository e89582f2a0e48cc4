import pickle

import numpy as np
import pytest

from coartic.ingest.errors import CoarticError, InputError
from coartic.warehouse.models.files import open_arrays, save_arrays
from coartic.warehouse.models.hmm.arrays import model_from_arrays, model_to_arrays
from coartic.warehouse.models.hmm.model import Units
from coartic.warehouse.models.hmm.training import Example, TrainingRecipe, train
from coartic.warehouse.models.search.network import Spelling, loop_network, transcript_network
from coartic.warehouse.models.search.viterbi import viterbi
from tests.warehouse.models.hmm.scoring import log_likelihoods

UNITS = Units(("sil", "a", "b", "c", "unsaid"), (1, 2, 2, 4, 2))
MEANS = 4 * np.random.default_rng(0).normal(size=(4, 4, 5))
RECIPE = TrainingRecipe(gaussians=3, min_gain=100)


def utterance(random):
    """Return an example, its words and its frames' units. The first state of `a` moves after `b`."""
    words = random.integers(1, 4, size=5).tolist()
    means, units = [], []
    for before, unit in zip([0, 0, *words], [0, *words, 0], strict=True):
        for state in range(UNITS.n_states[unit]):
            length = int(random.integers(3, 7))
            means += [MEANS[unit, state] + 2 * ((before, unit, state) == (2, 1, 0))] * length
            units += [unit] * length
    frames = (np.array(means) + random.normal(size=(len(means), 5))).astype(np.float32)
    network = transcript_network([[Spelling((word,), word)] for word in words], 0)
    return Example(frames, network, np.array(units) > 0), words, units


@pytest.fixture(scope="module")
def examples():
    random = np.random.default_rng(1)
    return [utterance(random)[0] for _ in range(60)]


@pytest.fixture(scope="module")
def model(examples):
    return train(examples, UNITS, RECIPE).triphone


def test_a_flat_start_finds_the_planted_units(model):
    graph = model.graph(loop_network([Spelling((unit,), unit) for unit in (1, 2, 3)], 0, penalty=5))
    random = np.random.default_rng(2)
    for example, words, units in (utterance(random) for _ in range(10)):
        trellis = viterbi(graph, model.scores(example.frames))
        assert [token.label for token in trellis.tokens()] == words
        assert [graph.node_unit[node] for node, start, end in trellis.segments() for _ in range(start, end)] == units


def test_the_tree_finds_the_planted_context_and_no_other(model):
    assert model.tree.n_clusters == 1 + 2 + 2 + 4 + 1
    assert model.pdfs_of(2, 1, 0)[0] != model.pdfs_of(3, 1, 0)[0]
    for context in np.ndindex(5, 4, 5):
        assert model.pdfs_of(*context) == model.tree.lookup(*context, np.arange(UNITS.n_states[context[1]])).tolist()


def test_a_unit_never_said_is_scored_as_any_speech(model):
    assert not model.is_trained(4)
    assert model.pdfs_of(0, 4, 0) == [model.tree.n_clusters] * 2


def test_short_data_gets_fewer_gaussians(examples, model):
    assert np.diff(model.mixtures.first).max() == 3
    assert np.diff(train(examples[:2], UNITS, RECIPE).triphone.mixtures.first).max() == 1


def test_threads_change_no_byte_of_the_file(examples, model, tmp_path):
    save_arrays(tmp_path / "one", "test", model_to_arrays(model))
    save_arrays(tmp_path / "three", "test", model_to_arrays(train(examples, UNITS, RECIPE, threads=3).triphone))
    assert (tmp_path / "one").read_bytes() == (tmp_path / "three").read_bytes()


def test_transcripts_longer_than_their_audio_are_refused(examples):
    with pytest.raises(CoarticError, match="too long for its audio"):
        train([Example(examples[0].frames[:4], examples[0].network)], UNITS, TrainingRecipe())


def test_a_saved_or_sent_model_scores_the_same(examples, model, tmp_path):
    save_arrays(tmp_path / "model.npz", "test", model_to_arrays(model))
    with open_arrays(tmp_path / "model.npz", "test") as arrays:
        loaded = model_from_arrays(arrays)
    frames = examples[0].frames
    for copy in (loaded, pickle.loads(pickle.dumps(model))):
        assert copy.units == UNITS
        assert np.array_equal(log_likelihoods(copy.mixtures, frames), log_likelihoods(model.mixtures, frames))


@pytest.mark.parametrize(
    ("name", "spoil", "message"),
    [
        ("first", lambda array: array * 1000, "damaged"),
        ("tree_yes", np.zeros_like, "damaged"),
        ("variances", np.negative, "damaged"),
        ("means", lambda array: array[:, :2], "damaged"),
        ("stay", lambda array: array.astype(object), "damaged"),
        ("format", lambda array: array + 100, "upgrade coartic"),
        ("kind", lambda array: np.array("digits"), "a model for digits"),
    ],
)
def test_an_unsound_file_is_refused(model, tmp_path, name, spoil, message):
    arrays = {"kind": np.array("test"), "format": np.array(1), **model_to_arrays(model)}
    np.savez(tmp_path / "model.npz", **arrays | {name: spoil(arrays[name])})
    with pytest.raises(InputError, match=message), open_arrays(tmp_path / "model.npz", "test") as arrays:
        model_from_arrays(arrays)
