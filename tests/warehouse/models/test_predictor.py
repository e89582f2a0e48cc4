from itertools import product

import numpy as np
import pytest

from coartic.ingest.phonology.phonesets import PhoneSet, load_phone_set
from coartic.warehouse.analyses.phone_set import feature_table
from coartic.warehouse.models.predictor import grouped
from coartic.warehouse.models.predictor import model as predictor
from coartic.warehouse.models.predictor.grouped import GroupedPredictor, group_symbols
from coartic.warehouse.models.predictor.model import Predictor, similarity
from coartic.warehouse.models.predictor.references import moments_of

SYMBOLS = ["a", "e", "i", "u", "p", "t", "k", "m", "n", "ŋ", "sil"]
PHONES = load_phone_set(SYMBOLS[:-1])
TRIPHONES = np.array(list(product(range(len(SYMBOLS)), repeat=3)))


def moments(triphone, values):
    values = values.astype(np.float32)
    return moments_of(triphone, np.arange(len(values)), values, np.ones_like(values), len(TRIPHONES))


def test_the_fit_is_the_gaussian_posterior_mean(monkeypatch):
    monkeypatch.setattr(predictor, "ITERATIONS", 150)
    random = np.random.default_rng(0)
    triphone, values = random.integers(0, len(TRIPHONES), 600), random.normal(3, 2, (600, 1))
    related = similarity(*feature_table(SYMBOLS, PHONES))
    sums = moments(triphone, values)
    fitted = Predictor(TRIPHONES, related).fit(sums, updates=0)

    phone, near, far = (related[np.ix_(codes, codes)] for codes in TRIPHONES.T)
    parts = [phone, phone * near, phone * far, near * far, np.eye(len(TRIPHONES))]
    prior = np.tensordot(predictor.FIRST_VARIANCES, parts, 1)
    solved = np.linalg.solve(prior[np.ix_(triphone, triphone)] + np.eye(600), values - values.mean())
    assert fitted.values == pytest.approx(values.mean() + prior[:, triphone] @ solved, abs=2e-3)


def test_the_shrinkage_finds_where_the_effects_are():
    random = np.random.default_rng(1)
    triphone = random.integers(0, len(TRIPHONES), 5000)
    phone, near, far = TRIPHONES[triphone].T
    table = random.normal(0, 1, (len(SYMBOLS),) * 2)
    values = np.stack([table[phone, near], table[phone, far]], 1) + random.normal(0, 1, (5000, 2))
    variances = Predictor(TRIPHONES, np.eye(len(SYMBOLS))).fit(moments(triphone, values), updates=6).variances
    assert variances[[1, 2], [0, 1]] == pytest.approx([1, 1], rel=0.4)
    assert variances[[2, 1, 4, 4], [0, 1, 0, 1]].max() < 0.1


def test_an_unseen_context_borrows_from_similar_phones():
    """A following nasal raises the value by 2, and ŋ never follows anything."""
    random = np.random.default_rng(2)
    triphone = random.choice(np.flatnonzero(TRIPHONES[:, 1] != SYMBOLS.index("ŋ")), 4000)
    values = 2 * np.isin(TRIPHONES[triphone, 1:2], [7, 8]) + random.normal(0, 0.5, (4000, 1))

    def predicted(phones):
        fitted = Predictor(TRIPHONES, similarity(*feature_table(SYMBOLS, phones))).fit(moments(triphone, values))
        return fitted.values[TRIPHONES[:, 1] == SYMBOLS.index("ŋ")].mean()

    assert predicted(PHONES) > predicted(PhoneSet("none", {}, ())) + 0.3


def test_undefined_and_constant_channels_stay_finite():
    sums = moments(np.arange(50), np.full((50, 2), 7.0))
    sums[:, :, 1] = 0
    values = Predictor(TRIPHONES, similarity(*feature_table(SYMBOLS, PHONES))).fit(sums).values
    assert values == pytest.approx(np.tile([7, 0], (len(TRIPHONES), 1)), abs=1e-4)


GROUPS = np.array([0, 0, 0, 0, 1, 1, 1, 2, 2, 2, 3])


@pytest.mark.parametrize("n_tokens", [40, 600])  # most parts have one triphone, or most are shared
def test_the_grouped_fit_is_the_posterior_mean_under_its_prior(monkeypatch, n_tokens):
    monkeypatch.setattr(predictor, "ITERATIONS", 150)
    random = np.random.default_rng(0)
    triphone, values = random.integers(0, len(TRIPHONES), n_tokens), random.normal(3, 2, (n_tokens, 1))
    related = similarity(*feature_table(SYMBOLS, PHONES))
    fitted = GroupedPredictor(TRIPHONES, related, GROUPS).fit(moments(triphone, values), updates=0)

    members = np.equal.outer(range(4), GROUPS)
    means = np.array([[related[np.ix_(one, other)].mean() for other in members] for one in members])
    between = means[np.ix_(GROUPS, GROUPS)]
    own = np.diag(1 - np.diag(between))
    within = np.where(GROUPS[:, None] == GROUPS, between, min(means.mean(), np.diag(means).min()))

    def over(matrix, role):
        return matrix[np.ix_(TRIPHONES[:, role], TRIPHONES[:, role])]

    def pair(a, b):
        terms = [(between, between), (own, own), (own, within), (within, own)]
        return sum(over(first, a) * over(second, b) for first, second in terms)

    parts = [over(between + own, 0), pair(0, 1), pair(0, 2), pair(1, 2), np.eye(len(TRIPHONES))]
    prior = np.tensordot(predictor.FIRST_VARIANCES, parts, 1)
    solved = np.linalg.solve(prior[np.ix_(triphone, triphone)] + np.eye(n_tokens), values - values.mean())
    assert fitted.values == pytest.approx(values.mean() + prior[:, triphone] @ solved, abs=2e-3)


def test_groups_of_one_symbol_give_the_full_model(monkeypatch):
    monkeypatch.setattr(predictor, "ITERATIONS", 150)
    random = np.random.default_rng(0)
    sums = moments(random.integers(0, len(TRIPHONES), 600), random.normal(3, 2, (600, 2)))
    related = similarity(*feature_table(SYMBOLS, PHONES))
    fitted = GroupedPredictor(TRIPHONES, related, np.arange(len(SYMBOLS))).fit(sums, updates=0)
    assert fitted.values == pytest.approx(Predictor(TRIPHONES, related).fit(sums, updates=0).values, abs=2e-3)


def test_the_grouped_shrinkage_finds_where_the_effects_are():
    random = np.random.default_rng(1)
    triphone = random.integers(0, len(TRIPHONES), 5000)
    phone, near, far = TRIPHONES[triphone].T
    table = random.normal(0, 1, (len(SYMBOLS),) * 2)
    values = np.stack([table[phone, near], table[phone, far]], 1) + random.normal(0, 1, (5000, 2))
    model = GroupedPredictor(TRIPHONES, np.eye(len(SYMBOLS)), np.zeros(len(SYMBOLS), int))
    variances = model.fit(moments(triphone, values), updates=6).variances
    assert variances[[1, 2], [0, 1]] == pytest.approx([1, 1], rel=0.4)
    assert variances[[2, 1, 4, 4], [0, 1, 0, 1]].max() < 0.1


def test_like_phones_are_grouped_and_featureless_ones_share_a_group(monkeypatch):
    monkeypatch.setattr(grouped, "MAX_GROUPS", 3)
    groups = group_symbols(*feature_table(SYMBOLS, PHONES))
    assert groups.tolist() == [1] * 4 + [2] * 6 + [0]  # vowels, consonants, the pause
    assert group_symbols(*feature_table(SYMBOLS, PhoneSet("none", {}, ()))).tolist() == [0] * len(SYMBOLS)
