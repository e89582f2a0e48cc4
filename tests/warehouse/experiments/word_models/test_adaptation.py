import numpy as np

from coartic.warehouse.experiments.word_models.adaptation import fit_to_mixtures
from coartic.warehouse.experiments.word_models.word_hmms import states_by_duration
from coartic.warehouse.models.hmm.mixtures import Mixtures


def test_a_planted_voice_is_taken_out_under_a_semi_tied_transform():
    random = np.random.default_rng(0)
    transform = np.eye(39) + random.normal(0, 0.1, (39, 39))
    means = random.normal(0, 2, (80, 39))
    mixtures = Mixtures(np.arange(0, 81, 2), np.full(80, 0.5), means, np.ones((80, 39)), transform)
    gaussians = random.integers(80, size=4000)
    rotated = random.normal(means[gaussians])
    voice = np.kron(np.eye(3), np.eye(13) + random.normal(0, 0.08, (13, 13)))
    average, heard = (frames @ np.linalg.inv(transform).T for frames in (rotated, rotated @ voice + 0.7))

    adapted = fit_to_mixtures(mixtures, np.split(heard.astype(np.float32), [900]), np.split(gaussians // 2, [900]))
    assert [len(frames) for frames in adapted] == [900, 3100]
    assert np.abs(np.concatenate(adapted) - average).mean() < 0.15 * np.abs(heard - average).mean()


def test_a_word_gets_states_by_its_median_length_within_limits():
    units, lengths = np.array([0, 0, 0, 1, 3]), np.array([29, 30, 500, 1, 400])
    assert states_by_duration(units, lengths, n_words=4) == [10, 1, 1, 30]
