import numpy as np
import pytest

from coartic.warehouse.models import token_matching
from coartic.warehouse.models.token_matching import TokenRun, count_steady, match_tokens

MS = 10_000


def run_of(labels, edges_ms):
    edges = (np.array(edges_ms) * MS).astype(np.int64)
    return TokenRun(edges[:-1], edges[1:], np.array([ord(label) for label in labels]))


def pairs_of(old, new, same_sound=True, **options):
    return dict(zip(*(side.tolist() for side in match_tokens(old, new, same_sound=same_sound, **options)), strict=True))


OLD = run_of("atata", [0, 100, 200, 300, 400, 500])


@pytest.mark.parametrize(
    ("labels", "edges", "expected"),
    [
        ("atata", [0, 130, 190, 310, 460, 500], {0: 0, 1: 1, 2: 2, 3: 3, 4: 4}),
        ("atata", [900, 950, 990, 1100, 1200, 1300], {0: 0, 1: 1, 2: 2, 3: 3, 4: 4}),
        ("ata", [200, 300, 400, 500], {2: 0, 3: 1, 4: 2}),
        ("matata", [0, 40, 100, 200, 300, 400, 500], {0: 1, 1: 2, 2: 3, 3: 4, 4: 5}),
        ("aata", [0, 100, 300, 400, 500], {0: 0, 2: 1, 3: 2, 4: 3}),
        ("adata", [0, 110, 205, 300, 400, 500], {0: 0, 1: 1, 2: 2, 3: 3, 4: 4}),
        ("usiko", [0, 120, 230, 310, 420, 500], {}),
    ],
    ids=["moved", "moved far", "start cut", "one added", "one taken", "one relabelled", "another reading"],
)
def test_edits_of_a_short_tier(labels, edges, expected):
    assert pairs_of(OLD, run_of(labels, edges)) == expected


def test_on_a_sparse_tier_one_mark_taken_and_one_added_are_two_tokens():
    def marks(*starts):
        return TokenRun(np.array(starts) * MS, (np.array(starts) + 50) * MS, np.zeros(len(starts), np.int64))

    assert pairs_of(marks(0, 1000, 3000), marks(10, 2000, 3000), may_move=False) == {0: 0, 2: 2}


@pytest.mark.parametrize("same_sound", [True, False])
@pytest.mark.parametrize("seed", range(3))
def test_planted_edits_of_a_long_tier_are_found_through_its_splits(seed, same_sound, monkeypatch):
    monkeypatch.setattr(token_matching, "_MOST_CELLS", 40_000)
    random = np.random.default_rng(seed)
    edges = np.cumsum(random.integers(40, 150, 3001)) * MS
    whole = TokenRun(edges[:-1], edges[1:], random.integers(0, 40, 3000))
    moved = edges + random.integers(-15, 15, 3001) * MS + (0 if same_sound else 90_000 * MS)
    in_old, in_new = (np.flatnonzero(random.random(3000) > 0.02) for _ in range(2))
    new = TokenRun(moved[:-1], moved[1:], whole.labels).take(in_new)
    pairs = match_tokens(whole.take(in_old), new, same_sound=same_sound)
    n_wrong = np.count_nonzero(in_old[pairs.old] != in_new[pairs.new])
    assert n_wrong <= (2 if same_sound else 6)  # a doubled label with one half missing from each side is a toss-up
    assert len(pairs.old) >= 0.99 * len(np.intersect1d(in_old, in_new))


def test_a_trimmed_take_is_steady_and_the_same_words_said_again_are_not():
    random = np.random.default_rng(0)
    labels = "thesamewordsonceagainandagain"
    lengths = random.uniform(50, 130, len(labels) + 1)
    old = run_of(labels, np.cumsum(lengths))
    for edges, share in [(np.cumsum(lengths) + 700, 1), (np.cumsum(lengths * random.uniform(0.7, 1.4, 30)), 0.2)]:
        new = run_of(labels, edges)
        steady = count_steady(old, new, match_tokens(old, new, same_sound=False))
        assert steady / len(labels) == pytest.approx(share, abs=0.25)
