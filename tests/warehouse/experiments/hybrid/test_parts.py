import subprocess
import sys

import numpy as np
import pytest

from coartic.ingest.phonology.phonesets import load_phone_set
from coartic.ingest.phonology.phonesets.alphabets import FESTVOX_RU
from coartic.warehouse.experiments.hybrid.scorings import PhoneScorer
from coartic.warehouse.experiments.hybrid.testing import score_tokens
from coartic.warehouse.experiments.hybrid.units import (
    KEYS_PER_PHONE,
    N_CLASSES,
    UNKNOWN,
    NetOutputs,
    acoustic_classes,
    context_classes,
    frame_keys,
)
from coartic.warehouse.models.windows import PaddedFrames


@pytest.mark.parametrize("width", [1, 7, 31])
def test_windows_repeat_their_own_utterances_edges(width):
    utterances = [100 * n + np.arange(2 * length).reshape(length, 2) for n, length in enumerate([3, 40, 1])]
    frames = PaddedFrames.join(utterances, 31)
    for number, values in enumerate(utterances):
        places = (np.arange(len(values))[:, None] + np.arange(width) - width // 2).clip(0, len(values) - 1)
        assert np.array_equal(frames.windows(frames.rows(number), width), values[places])
        stretched = frames.windows(frames.rows(number), width, np.random.default_rng(0))
        assert np.array_equal(stretched[:, width // 2], values)
        assert np.all(stretched // 100 == number)


def test_each_half_is_keyed_by_its_own_neighbours_class():
    classes, phones = np.array([0, 4, 7]), np.array([0, 1, 2, UNKNOWN])
    keys = frame_keys(phones, np.array([[1, 1], [2, 1], [1, 1], [1, 1]]), classes)
    parts = [(key // KEYS_PER_PHONE, key // N_CLASSES % 2, key % N_CLASSES) for key in keys[:-2]]
    assert parts == [(0, 0, 0), (0, 0, 0), (1, 0, 0), (1, 0, 0), (1, 1, 7), (2, 0, 4), (2, 1, 0)]
    assert keys[-2:].tolist() == [-1, -1]


def test_units_sum_to_phones_and_back_off_from_unseen_contexts():
    classes = np.array([0, 4, 7])
    keys = frame_keys(np.array([0, 1, 2, 1, 0]), np.full((5, 2), 50), classes)
    units = NetOutputs(np.bincount(keys, minlength=3 * KEYS_PER_PHONE), classes)
    posteriors = np.random.default_rng(0).dirichlet(np.ones(len(units.keys)), 5).astype(np.float32)
    owners = units.keys // KEYS_PER_PHONE
    expected = np.stack([posteriors[:, owners == phone].sum(1) for phone in range(3)], 1)
    assert units.phone_posteriors(posteriors) == pytest.approx(expected, abs=1e-6)
    unseen, _, seen = units.pdfs_of(1, 1, 2)
    assert units.keys[seen] == KEYS_PER_PHONE + N_CLASSES + 7
    assert unseen == units.pdfs_of(UNKNOWN, 1, 2)[0]
    left_half = posteriors[:, units.keys // N_CLASSES == 2].sum(1)
    assert units.log_likelihoods(posteriors)[:, unseen] == pytest.approx(np.log(left_half / 0.2), abs=1e-5)


def test_scorings_follow_bayes_rule_for_nets_that_hear_nothing():
    """Such nets give their priors. Phone 1 is two thirds of the speech, but between pauses only phone 2 stands."""
    classes = np.array([0, 4, 7])
    trained_on = np.array([0, 2, 0, 2, 1, 1, 1, 1, 1, 1, 2, 0])
    halves = np.full((len(trained_on), 2), 5000)
    ci, cd = (NetOutputs.counting(frame_keys(trained_on, halves, one), 3, one) for one in (None, classes))
    for units in (ci, cd):
        priors = (units.counts[units.keys] / units.counts.sum()).astype(np.float32)
        scored = PhoneScorer(units, cd)(priors[None], np.array([1]), np.array([1]))
        assert scored["summed"][0] == pytest.approx([3 / 12, 6 / 12, 3 / 12])
        assert scored["own_context"] == pytest.approx(scored["summed"])
        expected = np.array([3 / N_CLASSES, 0, 2])  # two of the three tokens of phone 2 have a pause on each side
        assert scored["with_prior"][0] == pytest.approx(expected / expected.sum(), abs=1e-3)


def test_own_context_reads_only_the_outputs_of_the_true_neighbours():
    """The sound is phone 1 beside pauses, or phone 2 beside phone 1. Only its neighbours can say which."""
    classes = np.array([0, 4, 7])
    trained_on = np.array([0, 1, 0, 2, 0, 1, 1, 1, 2, 1, 0])
    units = NetOutputs.counting(frame_keys(trained_on, np.full((len(trained_on), 2), 50), classes), 3, classes)
    posteriors = np.zeros((3, len(units.keys)), np.float32)
    posteriors[:, units.outputs_of(np.array([KEYS_PER_PHONE, 2 * KEYS_PER_PHONE + 4]))] = 0.5
    for neighbour, winner in ((0, 1), (1, 2)):
        scored = PhoneScorer(units, units)(posteriors, np.array([neighbour, 2, neighbour]), np.ones(3, int))
        assert scored["summed"][1].tolist() == [0, 0.5, 0.5]
        assert scored["own_context"][1, winner] == scored["with_prior"][1, winner] == 1


def test_a_known_alphabet_fills_eleven_classes_and_an_unknown_one_is_clustered():
    assert set(context_classes(["sil", *FESTVOX_RU], load_phone_set(FESTVOX_RU))) == set(range(11))
    planted = np.append(0, np.tile(np.arange(1, 11), 3))
    classes = acoustic_classes(np.eye(11)[planted] + 0.01 * np.random.default_rng(0).standard_normal((31, 11)))
    assert np.array_equal(classes, planted)


@pytest.mark.parametrize(("width", "outputs"), [(7, 35), (31, 35), (7, 748), (31, 1100)])
def test_nets_are_of_one_size(width, outputs):
    pytest.importorskip("torch")
    from coartic.warehouse.models.net import Net

    assert Net(width, 13, outputs, 1_000_000).n_weights == pytest.approx(1_000_000, rel=0.002)


def test_only_a_wide_net_learns_a_target_that_lies_frames_away():
    pytest.importorskip("torch")
    from coartic.warehouse.models.net import Net, use_threads

    use_threads(1)
    frames = PaddedFrames.join([np.random.default_rng(0).choice([-1, 1], (3000, 2))], 7)
    rows = frames.rows(0)
    truth = frames.values[rows + 1, 0] > 0
    targets = np.full(len(frames.values), -1, np.int16)
    targets[rows[:2000]] = truth[:2000]
    accuracies = []
    for width in (1, 7):
        net = Net(width, 2, 2, 2000)
        net.train(frames, targets, 2)
        accuracies.append(np.mean(net.posteriors(frames, rows[2000:]).argmax(1) == truth[2000:]))
    assert accuracies[0] < 0.6 and accuracies[1] > 0.98


def test_tokens_are_ranked_by_their_mean_posterior():
    posteriors = np.array([[1, 0, 0], [0.1, 0.2, 0.7], [0.1, 0.8, 0.1], [0.5, 0.3, 0.2], [1, 0, 0]])
    scores = score_tokens(posteriors, np.array([0, 1, 2, 1]), np.array([0, 1, 3, 4, 5]))
    assert scores.posterior == pytest.approx([0.5, 0.2, 0])
    assert (scores.rank.tolist(), scores.best.tolist()) == ([1, 3, 3], [1, 0, 0])


def without_pytorch(*arguments):
    program = "import sys; sys.modules['torch'] = None; from coartic.warehouse.cli import main; main()"
    return subprocess.run([sys.executable, "-c", program, "experiment", *arguments], capture_output=True, text=True)


def test_without_pytorch_the_command_says_how_to_install_it(tmp_path):
    done = without_pytorch("context", tmp_path)
    assert done.returncode == 1
    assert done.stderr.startswith("error: ") and "pip install '.[hybrid]'" in done.stderr


@pytest.mark.parametrize("name", ["context", "words"])
def test_help_needs_no_pytorch(name):
    done = without_pytorch(name, "--help")
    assert done.returncode == 0
    assert "--folds, --test-every" in done.stdout
