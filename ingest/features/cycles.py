"""Compares stretches of sound by cross-correlation, to find how periodic it is and where its glottal cycles lie.

Both follow Praat: `Sound: To Harmonicity (cc)`, and `Sound & Pitch: To PointProcess (cc)`.
"""

from functools import cache
from typing import NamedTuple

import numpy as np

from coartic.ingest.ranges import true_runs
from coartic.ingest.simd import LANES, every, inner, kernel, load, store

_DEPTH = 16  # lags either side from which a peak's height is interpolated
_PHASES = 32  # places between two lags at which it can be
_STRIDE = 4 * LANES  # lags that are correlated together
_LEAST_CORRELATION = (0.3, 0.7)  # of a cycle with the last: inside a voiced stretch, and just past its end
_LEAST_PEAK = (0.01, 0.023333)  # likewise, as a share of the loudest sample


class PaddedSound(NamedTuple):
    """Samples with enough silence at each end for these kernels, which check no bounds, and where they start."""

    samples: np.ndarray
    first: int


def padded(samples: np.ndarray, centres: np.ndarray, longest_period: float) -> PaddedSound:
    """Return the sound around some frames, with room for several of the longest periods on each side."""
    margin = int(4 * longest_period) + 2 * _STRIDE
    first, stop = int(centres[0]) - margin, int(centres[-1]) + margin
    return PaddedSound(np.pad(samples[max(first, 0) : stop], (max(-first, 0), max(stop - len(samples), 0))), first)


def periodicity(sound: PaddedSound, centres: np.ndarray, period: int, silence: float) -> tuple[np.ndarray, np.ndarray]:
    """Return each frame's highest correlation with the sound up to `period` samples later, and its peak amplitude.

    The correlation is 0 where the peak is not above `silence`.
    """
    heights, peaks = np.zeros((2, len(centres)))
    _periodicity(
        sound.samples,
        (centres - sound.first).astype(np.intp) - period,
        period,
        silence,
        _sincs(),
        frame=np.empty(2 * period + _DEPTH + 2 * _STRIDE, np.float32),
        curve=np.empty(period + _DEPTH + 2 * _STRIDE, np.float32),
        heights=heights,
        peaks=peaks,
    )
    return heights, peaks


@cache
def _sincs() -> np.ndarray:
    """Return, for each place between half a lag before and after a peak, the weights of the lags around it."""
    lags = np.arange(-_DEPTH, _DEPTH + 1) - np.linspace(-0.5, 0.5, _PHASES + 1)[:, None]
    sincs = np.sinc(lags) * np.cos(np.pi * lags / (2 * _DEPTH + 1)) ** 2
    return sincs / sincs.sum(axis=1, keepdims=True)


def glottal_pulses(
    sound: PaddedSound, centres: np.ndarray, hop: float, periods: np.ndarray, loudest: float
) -> np.ndarray:
    """Return the place in `sound` of each cycle's main peak, given each frame's period: NaN where it is unvoiced."""
    starts = centres - hop / 2 - sound.first - 0.5  # the kernel puts sample n at n, not in the middle of [n, n + 1)
    curve = np.empty(int(np.nanmax(periods, initial=0)) + 2 * _STRIDE, np.float32)
    found = np.empty(len(sound.samples) // 2)
    stretches = [np.empty(0)]
    last = -np.inf
    for start, stop in true_runs(np.isfinite(periods)):
        own = periods[start:stop].astype(np.float64)
        count = _follow_cycles(sound.samples, starts[start], hop, own, loudest, last, curve, found)
        stretches.append(np.sort(found[:count]))
        last = stretches[-1][-1]
    return np.unique(np.concatenate(stretches)) + 0.5


@inner
def _correlate(samples: np.ndarray, start: int, width: int, other: int, count: int, curve: np.ndarray) -> None:
    """Set `curve[n]` to the correlation of the `width` samples from `start` with those from `other + n`."""
    for first in range(0, count, _STRIDE):
        a = b = c = d = every(0.0)
        for n in range(width):
            value, place = samples[np.uintp(start + n)], other + first + n
            a += load(samples, place) * value
            b += load(samples, place + LANES) * value
            c += load(samples, place + 2 * LANES) * value
            d += load(samples, place + 3 * LANES) * value
        store(curve, first, a)
        store(curve, first + LANES, b)
        store(curve, first + 2 * LANES, c)
        store(curve, first + 3 * LANES, d)
    own = others = 0.0
    for n in range(width):
        own += np.float64(samples[np.uintp(start + n)]) ** 2
        others += np.float64(samples[np.uintp(other + n)]) ** 2
    for n in range(count):
        curve[n] /= np.sqrt(own * abs(others)) + 1e-6
        others += np.float64(samples[np.uintp(other + n + width)]) ** 2 - np.float64(samples[np.uintp(other + n)]) ** 2


@inner
def _vertex(before: float, top: float, after: float) -> float:
    """Return where a parabola through three values turns, from the middle one."""
    bend = 2 * top - before - after
    return 0.5 * (after - before) / bend if bend else 0.0


@inner
def _loudest(samples: np.ndarray, start: int, stop: int) -> int:
    place, peak = start, 0.0
    for n in range(start, stop):
        if abs(samples[np.uintp(n)]) > peak:
            place, peak = n, abs(samples[np.uintp(n)])
    return place


@kernel
def _periodicity(
    samples: np.ndarray,
    starts: np.ndarray,
    period: int,
    silence: float,
    sincs: np.ndarray,
    frame: np.ndarray,
    curve: np.ndarray,
    heights: np.ndarray,
    peaks: np.ndarray,
) -> None:
    zero = np.intp(0)
    for row, start in enumerate(starts):
        total = 0.0
        for n in range(2 * period):
            total += samples[np.uintp(start + n)]
        for n in range(len(frame)):
            frame[n] = samples[np.uintp(start + n)] - total / (2 * period)
        peaks[row] = abs(frame[_loudest(frame, zero, period)])
        if peaks[row] <= silence:
            continue
        _correlate(frame, zero, period, zero, period + _DEPTH, curve)
        best = 0.0
        for lag in range(2, period):
            before, top, after = curve[lag - 1], curve[lag], curve[lag + 1]
            if before < top >= after and 2 * top - min(before, after) > best:  # else it cannot rise to the best
                phase = int((_vertex(before, top, after) + 0.5) * _PHASES + 0.5)
                height = 0.0
                for n in range(2 * _DEPTH + 1):
                    height += sincs[phase, n] * curve[abs(lag + n - _DEPTH)]
                best = max(best, min(height, 1 / height))  # the interpolation may overshoot
        heights[row] = best


@kernel
def _follow_cycles(
    samples: np.ndarray,
    start: float,
    hop: float,
    periods: np.ndarray,
    loudest: float,
    last: float,
    curve: np.ndarray,
    found: np.ndarray,
) -> int:
    """Fill `found` with the pulses of one voiced stretch, and count them. `last` is the pulse before the stretch.

    The first is the peak at the stretch's middle. From there, each is where the sound best repeats the one before.
    """
    end = start + hop * len(periods)
    period = periods[len(periods) // 2]
    top = _loudest(samples, int((start + end - period) / 2), int((start + end + period) / 2) + 2)
    found[0] = top + max(-0.5, min(0.5, _vertex(samples[top - 1], samples[top], samples[top + 1])))
    count = 1
    for direction in range(-1, 2, 2):
        pulse = found[0]
        while start <= pulse <= end:
            between = max(0.0, min((pulse - start) / hop - 0.5, len(periods) - 1.0))
            frame = int(between)
            period = periods[frame] + (between - frame) * (periods[min(frame + 1, len(periods) - 1)] - periods[frame])
            own = int(pulse - period / 2 + 0.5)
            width = int(pulse + period / 2 + 0.5) - own + 1
            other = int(pulse - period / 2 + (0.8 if direction > 0 else -1.25) * period)
            n_lags = int(0.45 * period) + 2
            _correlate(samples, own, width, other, n_lags, curve)
            best, step, peak = -1.0, direction * period, 0.0
            for lag in range(1, n_lags - 1):
                if curve[lag] > best and curve[lag - 1] <= curve[lag] >= curve[lag + 1]:
                    best = curve[lag]
                    step = other + lag - own + _vertex(curve[lag - 1], curve[lag], curve[lag + 1])
                    peak = abs(samples[_loudest(samples, other + lag, other + lag + width)])
            pulse += step
            beyond = 0 if start <= pulse <= end else 1
            is_clear = best > _LEAST_CORRELATION[beyond] and peak > _LEAST_PEAK[beyond] * loudest
            if is_clear and pulse - last > 0.8 * period:
                found[count] = pulse
                count += 1
    return count
