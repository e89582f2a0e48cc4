import numpy as np
import pytest
from scipy import optimize, stats

from coartic.warehouse.models.trajectory import polynomials
from coartic.warehouse.models.trajectory.classifier import Design, LabelledSegments, train_classifier
from coartic.warehouse.models.trajectory.durations import train_durations
from coartic.warehouse.models.trajectory.segments import Segments
from coartic.warehouse.models.trajectory.speakers import train_normaliser
from coartic.warehouse.models.trajectory.weighting import fit_weights, log_softmax

SYMBOLS = ("a", "b", "c", "silence")


def powers(n_frames):
    return np.vander(np.linspace(0, 1, n_frames), 3, increasing=True)


def planted(curves, random, noise=0.3, lengths=None):
    lengths = random.integers(10, 30, len(curves)) if lengths is None else lengths
    return [
        powers(n) @ curve + random.normal(0, noise, (n, curve.shape[1]))
        for n, curve in zip(lengths, curves, strict=True)
    ]


def tokens(pieces, units, left=None, speakers=None):
    silence = np.full(len(units), 3)
    speakers = np.arange(len(units)) % 10 if speakers is None else speakers
    return LabelledSegments(Segments.of(pieces), units, silence if left is None else left, silence, speakers)


def accuracy(design, training, test):
    return np.mean(train_classifier(training, design, SYMBOLS, {}).classify(test.segments, test.speakers) == test.units)


@pytest.mark.parametrize("n_parts", [1, 3])
def test_likelihoods_match_pooled_least_squares_and_gaussian_residuals(monkeypatch, n_parts):
    monkeypatch.setattr(polynomials, "PRIOR_FRAMES", 0)
    monkeypatch.setattr(polynomials, "RIDGE", 0)
    random, units = np.random.default_rng(0), np.arange(40) % 2
    pieces = planted(random.normal(size=(2, 3, 4))[units], random)
    segments = Segments.of(pieces)
    found = polynomials.estimate(segments.statistics(2, n_parts), 2, units, units).log_likelihoods(segments)

    design = np.concatenate([powers(len(piece)) for piece in pieces])
    parts = np.concatenate(
        [np.repeat(range(n_parts), np.diff(np.arange(n_parts + 1) * len(p) // n_parts)) for p in pieces]
    )
    for unit in range(2):
        own = np.repeat(units, segments.lengths) == unit
        residuals = segments.frames - design @ np.linalg.lstsq(design[own], segments.frames[own])[0]
        densities = np.zeros(len(residuals))
        for part in range(n_parts):
            sample = residuals[own & (parts == part)]
            densities[parts == part] = stats.multivariate_normal(cov=sample.T @ sample / len(sample)).logpdf(
                residuals[parts == part]
            )
        assert found[:, unit] == pytest.approx(np.add.reduceat(densities, segments.starts), rel=1e-3, abs=0.02)


def test_a_duration_mixture_grows_only_where_the_data_has_two_modes():
    random = np.random.default_rng(0)
    lengths = np.exp(random.normal(np.log(np.repeat([30, 30, 15, 60], 200)), 0.1)).round().astype(int)
    model = train_durations(lengths, np.repeat([0, 1], 400), 2)
    assert np.count_nonzero(model.weights, axis=1).tolist() == [1, 2]
    assert sorted(np.exp(model.means[1, :2])) == pytest.approx([15, 60], rel=0.03)
    assert model.log_likelihoods(np.array([30, 15, 60])).argmax(axis=1).tolist() == [0, 1, 1]


def test_contexts_and_mixtures_separate_what_one_trajectory_cannot():
    random, curve = np.random.default_rng(0), np.array([[0.0], [2.0], [-2.0]])

    def sample():
        # `a` arches up after `b` and down after `c`, so on average it is the flat `b`.
        units, left = np.arange(400) % 2, random.integers(1, 3, 400)
        curves = curve * np.where(units, 0, 3 - 2 * left)[:, None, None]
        return tokens(planted(curves, random, lengths=[12] * 400), units, left, np.arange(400) // 20)

    training, test = sample(), sample()
    assert accuracy(Design(1), training, test) < 0.92
    assert accuracy(Design(1, contexts=True), training, test) > 0.95
    assert accuracy(Design(1, components=2), training, test) > 0.95


def test_duration_decides_between_equal_trajectories_and_an_unseen_unit_is_never_chosen():
    random, units = np.random.default_rng(0), np.arange(200) // 100 * 2
    training, test = (
        tokens(planted(np.zeros((200, 3, 2)), random, lengths=random.integers(10, 15, 200) + 5 * units), units)
        for _ in range(2)
    )
    assert accuracy(Design(2), training, test) < 0.7
    assert accuracy(Design(2, durations=True), training, test) == 1


def test_normalisation_undoes_a_planted_speaker():
    random, units = np.random.default_rng(0), np.arange(600) % 3
    curves = random.normal(size=(3, 3, 4))
    normaliser = train_normaliser(Segments.of(planted(curves[units], random)), units)
    clean, warp = Segments.of(planted(curves[units], random)), np.eye(4) + random.normal(0, 0.1, (4, 4))
    warped = Segments((clean.frames @ warp + 0.5).astype(np.float32), clean.starts, clean.ends)
    restored = normaliser.normalise(warped, units, np.zeros(600))
    assert np.abs(restored.frames - clean.frames).mean() < 0.05 * np.abs(warped.frames - clean.frames).mean()
    matrix, shift = normaliser.map_for(clean[:0], units[:0])
    assert matrix == pytest.approx(np.eye(4), abs=0.02) and shift == pytest.approx(0, abs=0.02)


def test_weights_are_those_of_a_general_optimiser():
    random = np.random.default_rng(0)
    terms = random.normal(size=(2000, 4, 3)) * [1, 100, 0]
    is_rival = np.c_[np.ones((2000, 3), bool), random.random(2000) < 0.5]
    drawn = np.where(is_rival, terms @ [1.5, -0.01, 0] + random.gumbel(size=(2000, 4)), -np.inf)
    is_right = drawn == drawn.max(axis=1, keepdims=True)

    def loss(weights):
        return -log_softmax(np.where(is_rival, terms[..., :2] @ weights, -np.inf))[is_right].sum()

    expected = optimize.minimize(loss, [1, 0], method="Nelder-Mead").x
    assert fit_weights(terms, is_rival, is_right, np.array([1, 0, 7.0])) == pytest.approx([*expected, 7], rel=0.01)
