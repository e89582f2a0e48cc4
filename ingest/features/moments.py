"""The moments and the peak of a multitaper spectrum, within a band of frequencies.

The tapers are Riedel and Sidorenko's sines, with parabolic weights.
"""

from functools import cache

import numpy as np

from coartic.ingest.features.framing import frames_at, in_batches
from coartic.ingest.features.piece import Piece
from coartic.ingest.features.sets import widest_band
from coartic.ingest.features.spectrum import fft_size, power_spectra
from coartic.ingest.features.windows import emphasis_from

_TAPERS = 8
_CHANNELS = 5
_EMPHASIS_FROM_HZ = 100  # weakens the voicing before it can leak, and is undone in the spectrum


def measure_moments(piece: Piece) -> np.ndarray:
    """Return the centre of gravity, standard deviation, skewness, excess kurtosis and peak.

    They are NaN in digital silence, and where the audio's rate is too low for the band.
    """
    low, high = piece.band or widest_band(piece.rate / 2)
    if high > piece.rate / 2:
        return np.full((len(piece.centres), _CHANNELS), np.nan)
    width = len(piece.window)
    bin_hz = piece.rate / fft_size(width)
    bins = range(round(low / bin_hz), round(high / bin_hz) + 1)
    hz = np.array(bins) * bin_hz
    # A bin at the band's edge counts by the part of it that lies inside, so that every rate has the same band.
    inside = np.minimum(hz + bin_hz / 2, high) - np.maximum(hz - bin_hz / 2, low)
    emphasis = emphasis_from(_EMPHASIS_FROM_HZ, piece.rate)
    gains = np.abs(1 - emphasis * np.exp(-2j * np.pi * hz / piece.rate)) ** 2

    def measure(centres: np.ndarray) -> np.ndarray:
        frames = frames_at(piece.samples, centres, width)
        power = sum(power_spectra(frames, taper, emphasis, bins) for taper in _sine_tapers(width)) / gains[:, None]
        peaks = np.where(power.any(axis=0), hz[power.argmax(axis=0)], np.nan)
        return np.stack([*_moments(power, hz, inside), peaks.clip(low, high)], axis=1)

    return in_batches(measure, piece.centres)


def _moments(power: np.ndarray, hz: np.ndarray, widths: np.ndarray) -> tuple[np.ndarray, ...]:
    sums = np.einsum("nk,kf->nf", hz ** np.arange(5)[:, None] * widths, power)
    mean, second, third, fourth = sums[1:] / np.where(sums[0] > 0, sums[0], np.nan)
    squared = mean**2
    variance = np.where(second > squared, second - squared, np.nan)
    spread = np.sqrt(variance)
    skewness = (third - 3 * mean * second + 2 * mean * squared) / (variance * spread)
    kurtosis = (fourth - 4 * mean * third + 6 * squared * second - 3 * squared**2) / variance**2 - 3
    return mean, spread, skewness, kurtosis


@cache
def _sine_tapers(width: int) -> np.ndarray:
    orders = np.arange(1, _TAPERS + 1)[:, None]
    weights = 1 - ((orders - 1) / _TAPERS) ** 2
    return (np.sqrt(weights) * np.sin(np.pi * orders * np.arange(1, width + 1) / (width + 1))).astype(np.float32)
