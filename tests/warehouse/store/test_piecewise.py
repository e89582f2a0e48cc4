from fractions import Fraction

import duckdb
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coartic.warehouse.store.udfs import piecewise


@pytest.fixture(scope="module")
def sql():
    with duckdb.connect() as con:
        piecewise.register(con)
        yield lambda query, *parameters: con.execute(query, parameters).fetchall()


def brute_force(track, min_stable=1):
    """Try every pair in exact arithmetic; the earliest wins a tie."""
    track, fits = [Fraction(value) for value in track], []
    for a in range(min_stable - 1, len(track)):
        for b in range(a + 1, len(track) - min_stable + 1):
            start, end = sum(track[: a + 1]) / (a + 1), sum(track[b:]) / (len(track) - b)
            ramp = [min(max(Fraction(f - a, b - a), 0), 1) for f in range(len(track))]
            residuals = [y - start * (1 - w) - end * w for y, w in zip(track, ramp, strict=True)]
            weighted = sum(r * w for r, w in zip(residuals, ramp, strict=True))
            fits.append((sum(r * r for r in residuals), a, b, start, end, sum(residuals) - weighted, weighted))
    if not fits:
        return None
    names = ["sse", "start_break", "end_break", "start_level", "end_level", "start_residual", "end_residual"]
    return pytest.approx(dict(zip(names, map(float, min(fits)), strict=True)), abs=1e-7)


@given(st.lists(st.integers(-3, 3), max_size=12), st.integers(1, 3), st.sampled_from([0, 1000.25]))
def test_fit_matches_brute_force_ties_included(sql, track, min_stable, offset):
    track = [value + offset for value in track]
    assert sql("select fit_track(?::double[], min_stable := ?)", track, min_stable) == [
        (brute_force(track, min_stable),)
    ]


@pytest.mark.parametrize("width", [1, 13, 16, 35])
def test_grouped_frames_in_any_order_match_brute_force(sql, width):
    random = np.random.default_rng(width)
    frames, order = random.normal(size=(9, width)).astype("f4"), random.permutation(9)
    [(fits,)] = sql("select fit_transition(?::float[][], ?::integer[], 1)", frames[order].tolist(), order.tolist())
    assert fits == [brute_force(channel) for channel in frames.T.tolist()]


def test_a_channel_with_an_undefined_frame_is_not_fitted(sql):
    [(fits,)] = sql("select fit_transition([[1, 1], [2, null], [3, 3]], [0, 1, 2], 1)")
    assert fits == [brute_force([1, 2, 3]), None]


@pytest.mark.parametrize("track", ["null", "[]", "[1]", "[1, null, 2]", "[1, 'nan'::double, 2]", "[1, 'inf'::double]"])
def test_no_fit_is_null(sql, track):
    assert sql(f"select fit_track({track})") == [(None,)]


def test_null_and_empty_rows_leave_their_neighbours_alone(sql):
    fits = sql("select fit_track(track) from (values ([1, 2]), (null), ([]), ([5, 5, 7])) as given (track)")
    assert fits == [(brute_force([1, 2]),), (None,), (None,), (brute_force([5, 5, 7]),)]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        ("fit_track(range(20001))", "at most 20,000"),
        ("fit_track([1, 2], min_stable := 0)", "1 or more"),
        ("fit_transition([[1], [1, 2]], [0, 1], 1)", "one feature set"),
        ("fit_transition([[1], [2]], [0], 1)", "a number for each frame"),
    ],
)
def test_bad_arguments_are_named(sql, call, cause):
    with pytest.raises(duckdb.Error, match=cause):
        sql(f"select {call}")
