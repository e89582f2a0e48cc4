"""Linear prediction from autocorrelations: the all-pole model's cepstrum, or its lowest resonances."""

from typing import Any

import numpy as np

from coartic.ingest.simd import LANES, anywhere, every, inner, kernel, larger, load, new_rows, rows_of, store, where

_MOST_ITERATIONS = 40
_SETTLED = 1e-8  # a root's last step, squared


def all_pole_cepstra(lags: np.ndarray) -> np.ndarray:
    """Return the cepstrum of the model of each column of autocorrelations. Row 0 is the log prediction error."""
    cepstra = np.empty_like(lags)
    _cepstra(lags, new_rows(len(lags)), cepstra)
    np.log(cepstra[0], out=cepstra[0])
    return cepstra


def lowest_poles(lags: np.ndarray, count: int, margin: float) -> tuple[np.ndarray, np.ndarray]:
    """Return the angles and radii of each column's lowest poles, as (count, frames); NaN where it has fewer.

    Poles within `margin` radians of the real axis shape the spectrum's slope, and are left out.
    """
    order = len(lags) - 1
    # A start that is not symmetric about the real axis lets a pair of roots part into two real ones.
    guesses = 0.9 * np.exp(2j * np.pi * (np.arange(order) + 0.42) / order)
    real, imaginary = np.empty((2, count, lags.shape[1]), np.float32)
    _poles(
        lags,
        guesses.astype(np.complex64),
        least_sine_squared=np.sin(margin) ** 2,
        filter_scratch=new_rows(order + 1),
        root_scratch=new_rows(2 * order),
        kept_scratch=new_rows(3 * count),
        real=real,
        imaginary=imaginary,
    )
    return np.arctan2(imaginary, real), np.sqrt(real**2 + imaginary**2)


@inner
def _levinson(lags: np.ndarray, first: int, a: Any) -> Any:
    """Set `a` to the inverse filter 1 + a[1]/z + ..., by Durbin's recursion, and return the prediction error."""
    count = lags.shape[1]
    a[0] = every(1.0)
    error = load(lags, first)
    for order in range(1, len(lags)):
        residue = every(0.0)
        for j in range(order):
            residue -= a[j] * load(lags, (order - j) * count + first)
        # Silence, and rounding in a spectrum of pure tones, would make the filter unstable.
        reflection = where(error * error > residue * residue, residue / error, 0.0)
        a[order] = every(0.0)
        for j in range(order // 2 + 1):
            low, high = a[j], a[order - j]
            a[j], a[order - j] = low + reflection * high, high + reflection * low
        error *= larger(1.0 - reflection * reflection, 1e-5)
    return error


@kernel
def _cepstra(lags: np.ndarray, filter_scratch: np.ndarray, cepstra: np.ndarray) -> None:
    """With `a` the inverse filter, n c[n] = -n a[n] - Σ k c[k] a[n - k], for k from 1 below n."""
    a = rows_of(filter_scratch)
    count = lags.shape[1]
    for first in range(0, count, LANES):
        store(cepstra, first, _levinson(lags, first, a))
        for n in range(1, len(lags)):
            total = a[n] * -n
            for k in range(1, n):
                total -= load(cepstra, k * count + first) * a[n - k] * k
            store(cepstra, n * count + first, total / n)


@inner
def _refine_roots(a: Any, order: int, roots: Any) -> bool:
    """Take one Aberth step, z -= p / (p' - p Σ 1 / (z - other)), and say whether any root still moves.

    Each complex value is a pair: the root z is (x, y), p is (pr, pi), p' is (dr, di), and the sum is (sr, si).
    """
    moved = every(0.0)
    for i in range(order):
        x, y = roots[2 * i], roots[2 * i + 1]
        pr = every(1.0)
        pi = dr = di = sr = si = every(0.0)
        for j in range(order):
            dr, di = pr + dr * x - di * y, pi + dr * y + di * x
            pr, pi = a[j + 1] + pr * x - pi * y, pr * y + pi * x
            ur, ui = x - roots[2 * j], y - roots[2 * j + 1]
            scale = 1.0 / (ur * ur + ui * ui + 1e-20)
            sr, si = sr + ur * scale, si - ui * scale
        dr, di = dr - pr * sr + pi * si, di - pr * si - pi * sr
        scale = 1.0 / (dr * dr + di * di + 1e-30)
        step_x, step_y = (pr * dr + pi * di) * scale, (pi * dr - pr * di) * scale
        roots[2 * i], roots[2 * i + 1] = x - step_x, y - step_y
        moved = larger(step_x * step_x + step_y * step_y, moved)
    return anywhere(moved > _SETTLED)


@kernel
def _poles(
    lags: np.ndarray,
    guesses: np.ndarray,
    least_sine_squared: float,
    filter_scratch: np.ndarray,
    root_scratch: np.ndarray,
    kept_scratch: np.ndarray,
    real: np.ndarray,
    imaginary: np.ndarray,
) -> None:
    """Find the roots of each frame's inverse filter, and keep those with the lowest angles above the real axis."""
    a = rows_of(filter_scratch)
    roots = rows_of(root_scratch)  # each root's x, then its y
    kept = rows_of(kept_scratch)  # each kept root's key, x and y
    order = len(guesses)
    wanted, count = real.shape
    for first in range(0, count, LANES):
        audible = _levinson(lags, first, a) > 0.0
        a[order] = where(audible, a[order], 0.5)  # silence has one repeated root, on which the search would crawl
        for i in range(order):
            roots[2 * i], roots[2 * i + 1] = every(guesses[i].real), every(guesses[i].imag)
        for _ in range(_MOST_ITERATIONS):
            if not _refine_roots(a, order, roots):
                break
        for slot in range(0, 3 * wanted, 3):
            kept[slot], kept[slot + 1], kept[slot + 2] = every(-np.inf), every(np.nan), every(np.nan)
        for i in range(order):
            x, y = roots[2 * i], roots[2 * i + 1]
            resonant = audible * (y > 0.0) * (y * y > (x * x + y * y) * least_sine_squared)
            key = where(resonant, x / y, -np.inf)  # the cotangent falls as the angle rises
            # Insert it in order: each slot keeps the lower, and passes the other on.
            for slot in range(0, 3 * wanted, 3):
                held_key, held_x, held_y = kept[slot], kept[slot + 1], kept[slot + 2]
                lower = key > held_key
                kept[slot], key = where(lower, key, held_key), where(lower, held_key, key)
                kept[slot + 1], x = where(lower, x, held_x), where(lower, held_x, x)
                kept[slot + 2], y = where(lower, y, held_y), where(lower, held_y, y)
        for n in range(wanted):
            store(real, n * count + first, kept[3 * n + 1])
            store(imaginary, n * count + first, kept[3 * n + 2])
