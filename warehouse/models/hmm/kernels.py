"""Gaussian scores and statistics, computed for a block of frames at a time with the frames across the lanes.

A block holds a row of BLOCK values for each dimension, and the dimensions are padded to an even number. A packed
Gaussian is its log constant, then a scale and a shift for each dimension: `constant - Σ (x * scale + shift)²`.
"""

import math
from typing import Any

import numpy as np
from numba import carray

from coartic.ingest.compiling import compiled, compiled_callback
from coartic.ingest.simd import LANES, every, load, store, where
from coartic.warehouse.models.fastmath import exp_of_lanes
from coartic.warehouse.models.search.scores import BLOCK, FILL

_MIN_POSTERIOR = 1e-3
_UNBOUNDED = 1 << 40  # the length given to an array that arrives as a bare pointer


@compiled(nogil=True)
def _gaussian(blocks: np.ndarray, at: int, packed: np.ndarray, row: int, n_dims: int) -> tuple[Any, Any]:
    """Return one Gaussian's scores for the two halves of a block. Four sums keep the multipliers busy."""
    low = high = odd_low = odd_high = every(0.0)
    constant = packed[row]
    index = np.uint64(row + 1)  # an unsigned index needs no test for wrapping round
    for _ in range(n_dims // 2):
        scale, shift = packed[index], packed[index + np.uint64(1)]
        first, second = load(blocks, at) * scale + shift, load(blocks, at + LANES) * scale + shift
        low, high = low + first * first, high + second * second
        scale, shift = packed[index + np.uint64(2)], packed[index + np.uint64(3)]
        first, second = load(blocks, at + BLOCK) * scale + shift, load(blocks, at + BLOCK + LANES) * scale + shift
        odd_low, odd_high = odd_low + first * first, odd_high + second * second
        at += 2 * BLOCK
        index += np.uint64(4)
    return constant - (low + odd_low), constant - (high + odd_high)


@compiled(nogil=True)
def _log(value: Any) -> Any:
    """Return the log of values from 1 to 65,536: divide them into [1, 2], then sum the series of 2 atanh."""
    whole = every(0.0)
    for divisor in (256.0, 16.0, 4.0, 2.0):
        is_over = value > divisor
        value = where(is_over, value * (1 / divisor), value)
        whole = whole + is_over * math.log(divisor)
    z = (value - 1.0) / (value + 1.0)
    square = z * z
    return whole + z * (2.0 + square * (2 / 3 + square * (2 / 5 + square * (2 / 7 + square * (2 / 9)))))


@compiled(nogil=True)
def _add_log(top: Any, total: Any, score: Any) -> tuple[Any, Any]:
    """Add exp(score) to a sum that is kept as `exp(top) * total`."""
    is_top = score > top
    ratio = exp_of_lanes(where(is_top, top - score, score - top))
    return where(is_top, score, top), where(is_top, total * ratio + 1.0, total + ratio)


@compiled(nogil=True)
def _mixture(blocks: np.ndarray, at: int, packed: np.ndarray, first: int, end: int, n_dims: int, out: Any) -> None:
    """Write the log of the summed densities of Gaussians `first:end`, for the block that starts at `at`."""
    width = 2 * n_dims + 1
    low_top, high_top = _gaussian(blocks, at, packed, first * width, n_dims)
    low_total = high_total = every(1.0)
    for gaussian in range(first + 1, end):
        low, high = _gaussian(blocks, at, packed, gaussian * width, n_dims)
        low_top, low_total = _add_log(low_top, low_total, low)
        high_top, high_total = _add_log(high_top, high_total, high)
    store(out, 0, low_top + _log(low_total))
    store(out, LANES, high_top + _log(high_total))


@compiled_callback(FILL)
def fill_scores(pdf: int, block: int, blocks: Any, packed: Any, layout: Any, out: Any) -> None:
    """Score for the search. `layout` is the number of dimensions, then each pdf's first Gaussian."""
    n_dims = np.int64(layout[0])
    first, end = np.int64(layout[pdf + 1]), np.int64(layout[pdf + 2])
    at = block * n_dims * BLOCK
    _mixture(carray(blocks, _UNBOUNDED), at, carray(packed, _UNBOUNDED), first, end, n_dims, carray(out, BLOCK))


@compiled_callback(FILL)
def fill_shifted_scores(pdf: int, block: int, blocks: Any, packed: Any, layout: Any, out: Any) -> None:
    """Score for the search with a mixture that is moved, by moving the frames the other way.

    `layout` is the number of dimensions, then each pdf's first Gaussian, its end, and the place of its shift in
    `packed`. The first of the `blocks` is working space.
    """
    n_dims = np.int64(layout[0])
    first, end, shift = np.int64(layout[3 * pdf + 1]), np.int64(layout[3 * pdf + 2]), np.int64(layout[3 * pdf + 3])
    frames = carray(blocks, _UNBOUNDED)
    at = (block + 1) * n_dims * BLOCK
    for dim in range(n_dims):
        for column in (dim * BLOCK, dim * BLOCK + LANES):
            store(frames, column, load(frames, at + column) - packed[shift + dim])
    _mixture(frames, 0, carray(packed, _UNBOUNDED), first, end, n_dims, carray(out, BLOCK))


@compiled(nogil=True)
def gather_blocks(frames: np.ndarray, chosen: np.ndarray, transform: np.ndarray, blocks: np.ndarray) -> None:
    """Fill blocks with the chosen frames, times a transform that has a row for each padded dimension."""
    n_dims, n_inputs = transform.shape
    raw = np.zeros(n_inputs * BLOCK, np.float32)
    for start in range(0, len(chosen), BLOCK):
        for lane in range(min(BLOCK, len(chosen) - start)):
            frame = chosen[start + lane]
            for column in range(n_inputs):
                raw[np.uint64(column * BLOCK + lane)] = frames[frame, column]
        for dim in range(0, n_dims, 2):
            low = high = odd_low = odd_high = every(0.0)
            for column in range(n_inputs):
                first, second = load(raw, column * BLOCK), load(raw, column * BLOCK + LANES)
                low, high = low + first * transform[dim, column], high + second * transform[dim, column]
                odd = transform[dim + 1, column]
                odd_low, odd_high = odd_low + first * odd, odd_high + second * odd
            at = start * n_dims + dim * BLOCK
            store(blocks, at, low)
            store(blocks, at + LANES, high)
            store(blocks, at + BLOCK, odd_low)
            store(blocks, at + BLOCK + LANES, odd_high)


@compiled(nogil=True)
def accumulate(
    frames: np.ndarray,
    order: np.ndarray,
    bounds: np.ndarray,
    pdfs: np.ndarray,
    transform: np.ndarray,
    packed: np.ndarray,
    first_gaussian: np.ndarray,
    counts: np.ndarray,
    sums: np.ndarray,
    squares: np.ndarray,
    nearest: np.ndarray,
) -> None:
    """Share the frames `order[bounds[pdf]:bounds[pdf + 1]]` among each pdf's Gaussians, and note each frame's best."""
    n_dims = len(transform)
    n_real = sums.shape[1]  # the dimensions without their padding
    block = np.empty(n_dims * BLOCK, np.float32)
    values = np.empty(n_real, np.float64)
    for pdf in pdfs:
        first = first_gaussian[pdf]
        size = first_gaussian[pdf + 1] - first
        shares = np.empty((size + 1, BLOCK), np.float32)  # the last row holds the whole mixture's scores
        for start in range(bounds[pdf], bounds[pdf + 1], BLOCK):
            chosen = order[start : min(start + BLOCK, bounds[pdf + 1])]
            gather_blocks(frames, chosen, transform, block)
            _mixture(block, 0, packed, np.int64(first), np.int64(first + size), n_dims, shares[size])
            for gaussian in range(size):
                low, high = _gaussian(block, 0, packed, (first + gaussian) * (2 * n_dims + 1), n_dims)
                store(shares, gaussian * BLOCK, exp_of_lanes(low - load(shares, size * BLOCK)))
                store(shares, gaussian * BLOCK + LANES, exp_of_lanes(high - load(shares, size * BLOCK + LANES)))
            for lane in range(len(chosen)):
                for dim in range(n_real):
                    values[dim] = block[np.uint64(dim * BLOCK + lane)]
                largest = 0.0
                for gaussian in range(first, first + size):
                    share = np.float64(shares[gaussian - first, lane])
                    if share < _MIN_POSTERIOR:
                        continue
                    if share > largest:
                        largest = share
                        nearest[start + lane] = gaussian
                    counts[gaussian] += share
                    for dim in range(n_real):
                        sums[gaussian, dim] += share * values[dim]
                        squares[gaussian, dim] += share * values[dim] * values[dim]


@compiled(nogil=True, fastmath=True)
def weighted_scatter(
    frames: np.ndarray, order: np.ndarray, bounds: np.ndarray, means: np.ndarray, precisions: np.ndarray
) -> np.ndarray:
    """Return for each dimension the sum of every Gaussian's scatter about its mean, times its precision there."""
    n_dims = frames.shape[1]
    width = (n_dims + LANES - 1) // LANES * LANES
    totals = np.zeros((n_dims, n_dims * width))
    scatter = np.empty(n_dims * width, np.float32)
    residual = np.zeros(width, np.float32)
    for gaussian in range(len(means)):
        scatter[:] = 0
        for frame in order[bounds[gaussian] : bounds[gaussian + 1]]:
            for dim in range(n_dims):
                residual[dim] = frames[frame, dim] - means[gaussian, dim]
            for column in range(0, width, LANES):
                across = load(residual, column)
                for dim in range(n_dims):
                    at = dim * width + column
                    store(scatter, at, load(scatter, at) + across * residual[dim])
        for dim in range(n_dims):
            precision = precisions[gaussian, dim]
            for index in range(len(scatter)):
                totals[dim, index] += precision * scatter[index]
    return totals
