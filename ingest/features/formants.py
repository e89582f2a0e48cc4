"""Formants by selective linear prediction: five resonances are fitted to the spectrum below a ceiling.

Praat resamples to twice the ceiling and uses Burg's method. Under a Gaussian window the two give the same model.
"""

from functools import cache, lru_cache

import numpy as np

from coartic.ingest.features.framing import frames_at
from coartic.ingest.features.prediction import lowest_poles
from coartic.ingest.features.sets import FORMANTS
from coartic.ingest.features.spectrum import band_energies, fft_size

WINDOW_SECONDS = 0.05  # its effective length is half that

_RESONANCES = 5
_EMPHASIS_FROM_HZ = 50
_MARGIN_HZ = 50


def formants(samples: np.ndarray, centres: np.ndarray, rate: int, ceiling: float) -> np.ndarray:
    """Return F1-F4 and their bandwidths in Hz, as (frames, 8).

    Audio that stops short of the ceiling is fitted with as many resonances as its band holds.
    """
    window, top = _gaussian(int(WINDOW_SECONDS * rate)), min(ceiling, rate / 2)
    bank = _lag_bank(rate, fft_size(len(window)), top, 2 * max(2, round(_RESONANCES * top / ceiling)))
    lags = band_energies(frames_at(samples, centres, len(window)), window, _emphasis(rate), bank)
    lags /= np.maximum(lags[0], np.finfo(np.float32).tiny)
    angles, radii = lowest_poles(lags, FORMANTS, np.pi * _MARGIN_HZ / top)
    return np.vstack([angles, 2 * np.abs(np.log(radii))]).T[: len(centres)] * np.float32(top / np.pi)


def _emphasis(rate: float) -> float:
    return float(np.exp(-2 * np.pi * _EMPHASIS_FROM_HZ / rate))


@cache
def _gaussian(width: int) -> np.ndarray:
    bell = np.exp(-12 * np.linspace(-1, 1, width + 2) ** 2)
    return (bell[1:-1] - bell[0]).astype(np.float32)


@lru_cache(64)
def _lag_bank(rate: int, size: int, top: float, order: int) -> np.ndarray:
    """Return weights that turn a power spectrum into the autocorrelation of its pre-emphasised part below `top`."""
    hz = np.fft.rfftfreq(size, 1 / rate)
    shares = np.clip((top - hz) / hz[1] + 0.5, 0, 1)
    shares[0] = 0.5
    angles = np.pi * hz / top
    # The frame is pre-emphasised before its window, which would else raise F1; this makes it that of the lower rate.
    wanted = 1 - _emphasis(2 * top) * np.exp(-1j * angles)
    emphasis = np.abs(wanted / (1 - _emphasis(rate) * np.exp(-2j * np.pi * hz / rate))) ** 2
    return (np.cos(np.outer(np.arange(order + 1), angles)) * emphasis * shares).astype(np.float32)
