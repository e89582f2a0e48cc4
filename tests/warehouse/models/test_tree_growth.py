import io
from itertools import combinations, product

import numpy as np
import pytest

from coartic.warehouse.models.tree.growth import StateStatistics, grow_tree
from coartic.warehouse.models.tree.model import Tree

SYMBOLS = list("abcdefg")
QUESTIONS = {"early": "abc", "odd": "aceg", "late": "fg"}


def statistics_of(frames):
    """`frames` maps (left, unit, right, state) to an array of frames, with NaN for undefined."""
    keys = np.array(list(frames)).T
    parts = [[(~np.isnan(x)).sum(0), np.nansum(x, 0), np.nansum(x * x, 0)] for x in frames.values()]
    return StateStatistics(*keys, *np.array(parts, float).transpose(1, 0, 2))


def brute_force(frames, min_gain, min_occupancy):
    """Return the partition of one state's contexts, computed from the frames."""
    floor = 0.01 * np.nanvar(np.concatenate(list(frames.values())), axis=0)

    def likelihood(keys):
        x = np.concatenate([frames[key] for key in keys])
        variance = np.maximum(np.nanvar(x, 0), floor)
        return -0.5 * np.nansum(np.log(variance) + (x - np.nanmean(x, 0)) ** 2 / variance)

    def split(keys):
        options = []
        for place, asked in product((0, 2), [*QUESTIONS.values(), *SYMBOLS]):
            halves = [[key for key in keys if (SYMBOLS[key[place]] in asked) == answer] for answer in (True, False)]
            if all(half and sum(len(frames[key]) for key in half) >= min_occupancy for half in halves):
                options.append((sum(map(likelihood, halves)) - likelihood(keys), halves))
        gain, halves = max(options, default=(0, []))
        return split(halves[0]) + split(halves[1]) if gain > min_gain else [keys]

    leaves = split(list(frames))
    while len(leaves) > 1:
        loss, a, b = min((likelihood(a) + likelihood(b) - likelihood(a + b), a, b) for a, b in combinations(leaves, 2))
        if loss >= min_gain:
            break
        leaves = [leaf for leaf in leaves if leaf not in (a, b)] + [a + b]
    return {frozenset(leaf) for leaf in leaves}


@pytest.mark.parametrize(("seed", "gaps"), list(product(range(4), (False, True))))
def test_clusters_match_brute_force(seed, gaps):
    random = np.random.default_rng(seed)
    effects = random.normal(0, 0.7, (2, 7, 3))
    frames = {
        (left, 0, right, 0): random.normal(effects[0, left] + effects[1, right], 1, (random.integers(3, 15), 3))
        for left, right in product(range(7), repeat=2)
        if random.random() < 0.6
    }
    for x in frames.values():
        x[2::2, 1] = np.nan if gaps else x[2::2, 1]
    statistics = statistics_of(frames)
    tree = grow_tree(SYMBOLS, statistics, QUESTIONS, min_gain=7, min_occupancy=10)
    clusters = tree.lookup(*statistics[:4])
    found = {frozenset(key for key, c in zip(frames, clusters, strict=True) if c == cluster) for cluster in clusters}
    assert len(found) == tree.n_clusters > 2
    assert found == brute_force(frames, 7, 10)


@pytest.fixture(scope="module")
def planted():
    """State 0 of `d` depends on an early left context and state 1 on a late right one; `c` is never a context."""
    random = np.random.default_rng(0)
    frames = {
        (left, 3, right, state): random.normal(3 * (left < 3, right > 4)[state], 1, (30, 2))
        for left, right, state in product((0, 1, 3, 4, 5, 6), (0, 1, 3, 4, 5, 6), (0, 1))
    }
    return grow_tree(SYMBOLS, statistics_of(frames), QUESTIONS, threads=2)


def test_an_unseen_context_follows_its_class(planted):
    assert planted.question_names[planted.question[planted.roots[3]]].tolist() == ["early", "late"]
    assert planted.side[planted.roots[3]].tolist() == [0, 1]
    a, c, e, stranger = planted.lookup(planted.encode("ace?"), 3, 0, 0)
    assert a == c != e == stranger
    assert planted.lookup(0, [0, -1, 3], 0, [0, 0, 7]).tolist() == [-1, -1, -1]


def test_a_tree_is_saved_without_pickling(planted):
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **planted.to_arrays())
    file.seek(0)
    contexts = np.ix_(range(7), range(7), range(7), range(2))
    assert (Tree.from_arrays(np.load(file)).lookup(*contexts) == planted.lookup(*contexts)).all()


def test_no_frames_give_an_empty_tree():
    nothing = np.empty(0, int)
    tree = grow_tree(SYMBOLS, StateStatistics(*[nothing] * 5, np.empty((0, 2)), np.empty((0, 2))), QUESTIONS)
    assert tree.n_clusters == 0
    assert tree.lookup(0, 1, 2, 0) == -1


def test_a_constant_channel_splits_nothing():
    frames = {(left, 0, 0, 0): np.full((500 + left, 1), 0.1) for left in range(7)}
    assert grow_tree(SYMBOLS, statistics_of(frames), QUESTIONS).n_clusters == 1
