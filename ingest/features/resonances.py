"""Resonances by selective linear prediction: five are fitted to the spectrum below a ceiling.

Praat resamples to twice the ceiling and uses Burg's method. Under a Gaussian window the two give the same model.
"""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from coartic.ingest.features.framing import frames_at
from coartic.ingest.features.prediction import lowest_poles
from coartic.ingest.features.spectrum import band_energies, fft_size
from coartic.ingest.features.windows import emphasis_from, gaussian

WINDOW_SECONDS = 0.05  # its effective length is half that
RESONANCES = 5

_EMPHASIS_FROM_HZ = 50
_MARGIN_HZ = 50


class Resonances(NamedTuple):
    """In Hz, as (ceilings, resonances, frames). They run from the lowest, and end in NaN where a model has fewer."""

    frequencies: np.ndarray
    bandwidths: np.ndarray
    powers: np.ndarray  # of each frame, pre-emphasised, below the first ceiling


def resonances(samples: np.ndarray, centres: np.ndarray, rate: int, ceilings: Sequence[float]) -> Resonances:
    """Fit a model for each ceiling to one spectrum of each frame."""
    window = gaussian(int(WINDOW_SECONDS * rate))
    models = tuple(model_for(ceiling, rate) for ceiling in ceilings)
    tops, orders = np.array(models, np.float32).T
    bank = _lag_banks(rate, fft_size(len(window)), models)
    emphasis = emphasis_from(_EMPHASIS_FROM_HZ, rate)
    lags = band_energies(frames_at(samples, centres, len(window)), window, emphasis, bank)
    lags = lags.reshape(-1, len(models), lags.shape[1])  # (lags, models, frames)
    powers = lags[0, 0, : len(centres)].copy()
    lags /= np.maximum(lags[0], np.finfo(np.float32).tiny)
    angles, radii = np.empty((2, RESONANCES, *lags.shape[1:]), np.float32)
    margin = np.pi * _MARGIN_HZ / float(tops[0])  # near enough for the others
    for order in np.unique(orders).astype(int):
        alike = orders == order
        side_by_side = lags[: order + 1].compress(alike, axis=1).reshape(order + 1, -1)
        poles = lowest_poles(side_by_side, RESONANCES, margin)
        angles[:, alike], radii[:, alike] = (part.reshape(RESONANCES, -1, lags.shape[2]) for part in poles)
    bandwidths = 2 * np.abs(np.log(radii))  # in radians, like the angles
    hz_per_radian = (tops / np.pi)[:, None, None]
    angles, bandwidths = (part.swapaxes(0, 1)[..., : len(centres)] for part in (angles, bandwidths))
    return Resonances(angles * hz_per_radian, bandwidths * hz_per_radian, powers)


def model_for(ceiling: float, rate: int) -> tuple[float, int]:
    """Return the top of the band and the order. Audio that stops short of the ceiling has room for fewer poles."""
    top = min(float(ceiling), rate / 2)
    return top, max(4, math.ceil(2 * RESONANCES * top / ceiling))


@lru_cache(32)
def _lag_banks(rate: int, size: int, models: tuple[tuple[float, int], ...]) -> np.ndarray:
    """Return a row for each lag and model, so that the models' autocorrelations come out side by side."""
    order = max(order for _, order in models)
    return np.stack([_lag_bank(rate, size, top, order) for top, _ in models], axis=1).reshape(-1, size // 2 + 1)


def _lag_bank(rate: int, size: int, top: float, order: int) -> np.ndarray:
    """Return weights that turn a power spectrum into the autocorrelation of its pre-emphasised part below `top`."""
    hz = np.fft.rfftfreq(size, 1 / rate)
    shares = np.clip((top - hz) / hz[1] + 0.5, 0, 1)
    shares[0] = 0.5
    angles = np.pi * hz / top
    # The frame was pre-emphasised before its window, since doing so afterwards raises F1. That was at the audio's
    # rate, and this turns it into the pre-emphasis of audio resampled to twice `top`.
    wanted = 1 - emphasis_from(_EMPHASIS_FROM_HZ, 2 * top) * np.exp(-1j * angles)
    applied = 1 - emphasis_from(_EMPHASIS_FROM_HZ, rate) * np.exp(-2j * np.pi * hz / rate)
    emphasis = np.abs(wanted / applied) ** 2
    return (np.cos(np.outer(np.arange(order + 1), angles)) * emphasis * shares).astype(np.float32)
