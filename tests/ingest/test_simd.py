"""Each operation on lanes against NumPy's. The kernels here are never cached, so they show the present code."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numba import njit

from coartic.ingest.simd import LANES, anywhere, cut_frames, every, lane, larger, load, new_rows, rows_of, store, where

FLOATS = st.floats(width=32) | st.sampled_from([0.0, 1.0, np.nan])
VECTORS = arrays(np.float32, LANES, elements=FLOATS)


@njit
def combine(left_values, right_values, number, results):
    left = load(left_values, 0)
    right = load(right_values, 0)
    running = left
    running += right
    running -= number
    running *= right
    outcomes = (
        left + right,
        left - right,
        left * right,
        left / right,
        number - left,
        left / number,
        left * 3,
        running,
        left > right,
        left >= right,
        number > left,
        larger(left, right),
        larger(left, number),
        where(left, right, number),
        every(number),
    )
    for row in range(len(outcomes)):
        store(results, row * LANES, outcomes[row])


@given(VECTORS, VECTORS, FLOATS)
def test_arithmetic_comparisons_and_choices(left, right, number):
    single = np.float32(number)
    with np.errstate(all="ignore"):
        expected = [
            left + right,
            left - right,
            left * right,
            left / right,
            single - left,
            left / single,
            left * 3,
            (left + right - single) * right,
            left > right,
            left >= right,
            single > left,
            np.where(left > right, left, right),
            np.where(left > single, left, single),
            np.where(left, right, single),
            np.full(LANES, single),
        ]
    results = np.empty((len(expected), LANES), np.float32)
    combine(left, right, number, results)
    np.testing.assert_array_equal(results, expected)


@njit
def inspect(values, index):
    vector = load(values, 0)
    return anywhere(vector), lane(vector, index)


@pytest.mark.parametrize("index", range(LANES))
def test_each_lane_is_seen_alone(index):
    values = np.zeros(LANES, np.float32)
    assert inspect(values, index) == (False, 0)
    values[index] = -2.5
    assert inspect(values, index) == (True, -2.5)
    assert inspect(values, index - 1 if index else 1) == (True, 0)


@njit
def move(source, source_offset, target, target_offset):
    store(target, target_offset, load(source, source_offset))


@given(st.integers(0, 24), st.integers(0, 24))
def test_loads_and_stores_touch_sixteen_values_at_any_flat_offset(source_offset, target_offset):
    source = np.arange(1, 41, dtype=np.float32).reshape(2, 20)
    target = np.zeros(40, np.float32)
    move(source, source_offset, target, target_offset)
    moved = source.ravel()[source_offset : source_offset + LANES]
    np.testing.assert_array_equal(target, np.pad(moved, (target_offset, 24 - target_offset)))


@given(st.integers(1, 300))
def test_new_rows_are_zeroed_and_aligned(count):
    scratch = new_rows(count)
    assert scratch.tolist() == [0] * (count * LANES)
    assert scratch.ctypes.data % (LANES * scratch.itemsize) == 0


@njit
def cut(samples, starts, first, width, scratch):
    cut_frames(samples, starts, first, width, rows_of(scratch))


@given(arrays(np.int64, 2 * LANES, elements=st.integers(0, 400)), st.sampled_from([0, LANES]), st.integers(1, 70))
def test_frames_are_cut_one_to_a_lane_in_whole_tiles(starts, first, width):
    samples = np.arange(1, 501, dtype=np.float32)
    n_rows = -(-width // LANES) * LANES
    scratch = new_rows(n_rows + 1)
    cut(samples, starts, first, width, scratch)
    *rows, beyond = scratch.reshape(-1, LANES)
    np.testing.assert_array_equal(rows, samples[np.arange(n_rows)[:, None] + starts[first : first + LANES]])
    assert not beyond.any()
