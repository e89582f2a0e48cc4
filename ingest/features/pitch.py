"""Pitch by Boersma's autocorrelation method, with Praat's standard thresholds and costs."""

from functools import lru_cache

import numpy as np

from coartic.ingest.features.framing import frames_at
from coartic.ingest.features.spectrum import autocorrelations
from coartic.ingest.simd import LANES, anywhere, every, kernel, lane, larger, load, new_rows, rows_of, where

PERIODS_IN_WINDOW = 3

_CANDIDATES = 10
_SILENCE_THRESHOLD = 0.03
_VOICING_THRESHOLD = 0.45
_OCTAVE_COST = 0.01
_JUMP_COST = 0.35  # an octave, between frames 10 ms apart
_SWITCH_COST = 0.14  # between voiced and unvoiced, likewise
_BATCH = 512  # frames whose autocorrelations fit the processor's cache

# One side of a windowed sinc, which finds the autocorrelation midway between two lags.
_MIDWAY = (np.sinc(np.arange(8) + 0.5) * np.cos(np.pi * (np.arange(8) + 0.5) / 17) ** 2).astype(np.float32)


def loudest_sample(samples: np.ndarray) -> float:
    """Return the peak against which a frame counts as silent."""
    mean = float(samples.mean())
    return max(float(samples.max()) - mean, mean - float(samples.min()), 1e-12)


def pitch(
    samples: np.ndarray, centres: np.ndarray, rate: int, step_ms: float, floor: float, ceiling: float, loudest: float
) -> np.ndarray:
    """Return (frames, 2): F0 in Hz, NaN where unvoiced; and its autocorrelation, 0 where unvoiced."""
    window, corrections, costs = _lag_tables(rate, floor, ceiling)
    shortest, count = max(2, int(2 * rate / ceiling)), len(centres)
    periods, strengths = np.empty((2, count + LANES, _CANDIDATES), np.float32)
    peaks = np.empty(count + LANES, np.float32)
    rooms = new_rows(2 * len(corrections)), new_rows(2 * _CANDIDATES)
    for first in range(0, count, _BATCH):
        frames = frames_at(samples, centres[first : first + _BATCH], len(window))
        products, peaks[first : first + len(frames.starts)] = autocorrelations(frames, window, len(corrections))
        limits = shortest, rate / ceiling, rate / floor
        _candidates(products, corrections, costs, *limits, *rooms, periods[first:], strengths[first:])
    quietness = 2 - peaks[:count] / loudest * (1 + _VOICING_THRESHOLD) / _SILENCE_THRESHOLD
    unvoiced = _VOICING_THRESHOLD + np.maximum(quietness, 0)
    octaves = np.log2(periods[:count] * np.float32(ceiling / rate))
    path = np.empty(count, np.intp)
    totals, origins = np.zeros((2, _CANDIDATES + 1)), np.zeros((count, _CANDIDATES + 1), np.int8)
    _best_path(octaves, strengths, unvoiced, 10 / step_ms, totals, origins, path)
    voiced, chosen = path < _CANDIDATES, (np.arange(count), path % _CANDIDATES)
    heights = np.minimum(strengths[chosen] + _OCTAVE_COST * octaves[chosen], 1)
    return np.stack([np.where(voiced, rate / periods[chosen], np.nan), np.where(voiced, heights, 0)], axis=1)


@lru_cache(64)
def _lag_tables(rate: int, floor: float, ceiling: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the window, the inverse of its own autocorrelation, and the octave cost of each half lag."""
    width, longest = int(PERIODS_IN_WINDOW * rate / floor), int(rate / floor) + 2
    window = np.hanning(width + 2)[1:-1]
    own = np.correlate(window, window, "full")[width - 1 :][: longest + len(_MIDWAY) + 1]
    costs = _OCTAVE_COST * np.log2(np.maximum(np.arange(2 * longest), 1) / 2 * ceiling / rate)
    return window.astype(np.float32), (own[0] / own).astype(np.float32), costs.astype(np.float32)


@kernel
def _candidates(
    products: np.ndarray,
    corrections: np.ndarray,
    costs: np.ndarray,
    first_half_lag: int,
    shortest: float,
    longest: float,
    curve_room: np.ndarray,
    kept_room: np.ndarray,
    periods: np.ndarray,
    strengths: np.ndarray,
) -> None:
    """Find each frame's best autocorrelation peaks, best first, on a grid of half lags refined by parabolas.

    A strength is a peak's height less its octave cost, and is -inf for a missing candidate.
    """
    curve, kept, lags = rows_of(curve_room), rows_of(kept_room), len(corrections)
    for block in range(len(products)):
        scale = 1.0 / load(products, block * lags * LANES)
        for lag in range(lags):
            curve[2 * lag] = load(products, (block * lags + lag) * LANES) * scale * corrections[lag]
        for lag in range(first_half_lag // 2 - 1, len(costs) // 2):
            total = every(0.0)
            for k in range(len(_MIDWAY)):
                total += (curve[2 * abs(lag - k)] + curve[2 * (lag + 1 + k)]) * _MIDWAY[k]
            curve[2 * lag + 1] = total
        for slot in range(0, 2 * _CANDIDATES, 2):
            kept[slot], kept[slot + 1] = every(-np.inf), every(1.0)
        for n in range(first_half_lag, len(costs)):
            before, top, after = curve[n - 1], curve[n], curve[n + 1]
            is_peak = (top > larger(before, _VOICING_THRESHOLD / 2)) * (top >= after)
            if not anywhere(is_peak):
                continue
            shift = (after - before) / (4.0 * top - 2.0 * (before + after))
            height, period = top + 0.25 * (after - before) * shift, (shift + n) * 0.5
            height = where(height > 1.0, 1.0 / height, height)  # a swelling sound overshoots
            strength = where(is_peak * (period >= shortest) * (longest >= period), height - costs[n], -np.inf)
            for slot in range(0, 2 * _CANDIDATES, 2):
                held_strength, held_period = kept[slot], kept[slot + 1]
                better = strength > held_strength
                kept[slot], strength = where(better, strength, held_strength), where(better, held_strength, strength)
                kept[slot + 1], period = where(better, period, held_period), where(better, held_period, period)
        for i in range(LANES):
            for candidate in range(_CANDIDATES):
                strengths[block * LANES + i, candidate] = lane(kept[2 * candidate], i)
                periods[block * LANES + i, candidate] = lane(kept[2 * candidate + 1], i)


@kernel
def _best_path(
    octaves: np.ndarray,
    strengths: np.ndarray,
    unvoiced: np.ndarray,
    stiffness: float,
    totals: np.ndarray,
    origins: np.ndarray,
    path: np.ndarray,
) -> None:
    """Choose a candidate for each frame by the Viterbi algorithm. The state after the candidates is "unvoiced"."""
    jump, switch, earlier = _JUMP_COST * stiffness, _SWITCH_COST * stiffness, 0
    for frame in range(len(path)):
        old, new = frame & 1, ~frame & 1
        best, origin = totals[old, _CANDIDATES], _CANDIDATES
        for j in range(earlier):
            if totals[old, j] - switch > best:
                best, origin = totals[old, j] - switch, j
        totals[new, _CANDIDATES], origins[frame, _CANDIDATES] = best + unvoiced[frame], origin
        i = 0
        while i < _CANDIDATES and strengths[frame, i] > -np.inf:
            best, origin = totals[old, _CANDIDATES] - (switch if frame else 0.0), _CANDIDATES
            for j in range(earlier):
                total = totals[old, j] - jump * abs(octaves[frame, i] - octaves[frame - 1, j])
                if total > best:
                    best, origin = total, j
            totals[new, i], origins[frame, i] = best + strengths[frame, i], origin
            i += 1
        earlier = i
    state = _CANDIDATES
    for j in range(earlier):
        if totals[len(path) & 1, j] > totals[len(path) & 1, state]:
            state = j
    for frame in range(len(path) - 1, -1, -1):
        path[frame] = state
        state = origins[frame, state]
