import duckdb
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coartic.warehouse.store.udfs import polynomial


@pytest.fixture(scope="module")
def con():
    with duckdb.connect() as con:
        polynomial.register(con)
        yield con


def call(con, function, frames, degree):
    order = np.random.default_rng(0).permutation(len(frames))
    rows = [[None if np.isnan(value) else value for value in row] for row in frames[order].tolist()]
    return con.execute(f"select {function}(?::float[][], ?, ?)", [rows, (order + 7).tolist(), degree]).fetchone()[0]


def design(n_frames, degree):
    return np.vander(np.linspace(0, 1, n_frames) if n_frames > 1 else [0.5], degree + 1, increasing=True)


@given(st.integers(1, 40), st.integers(0, 6), st.sampled_from([0, 0.3]), st.integers(0, 99))
def test_fits_match_lstsq_over_the_defined_frames(con, n_frames, degree, undefined, seed):
    random = np.random.default_rng(seed)
    frames = random.normal(100, 20, (n_frames, 3)).astype(np.float32)
    frames[random.random(frames.shape) < undefined] = np.nan
    for values, fit in zip(frames.T, call(con, "fit_polynomial", frames, degree), strict=True):
        defined = ~np.isnan(values)
        if not defined.any():
            assert fit is None
            continue
        powers = design(n_frames, degree)[defined, : defined.sum()]
        expected = np.linalg.lstsq(powers, values[defined].astype(float))[0]
        assert fit["coefficients"] == pytest.approx(np.pad(expected, (0, degree + 1 - len(expected))), 1e-6, 1e-6)
        assert fit["sse"] == pytest.approx(((powers @ expected - values[defined]) ** 2).sum(), abs=1e-6)
        assert fit["n_values"] == defined.sum()


@given(st.integers(1, 30), st.integers(0, 5))
def test_statistics_are_the_products_of_powers_and_frames(con, n_frames, degree):
    frames = np.random.default_rng(n_frames).normal(size=(n_frames, 4)).astype(np.float32)
    frames[0, 2] = np.nan
    joined = np.hstack([design(n_frames, degree), frames])
    found = np.array(call(con, "segment_statistics", frames, degree), float)
    np.testing.assert_allclose(found, joined.T @ joined, atol=1e-9)


def test_an_empty_group_has_no_fit(con):
    query = "select fit_polynomial(frames, numbers, 1) from (values ([], []), ([[1], [3]], [0, 1])) t(frames, numbers)"
    assert con.execute(query).fetchall() == [([None],), ([{"coefficients": [1, 2], "sse": 0, "n_values": 2}],)]


@pytest.mark.parametrize("degree", [-1, 16])
def test_a_degree_out_of_range_is_refused(con, degree):
    with pytest.raises(duckdb.Error, match="from 0 to 15"):
        call(con, "fit_polynomial", np.ones((3, 1)), degree)
