"""Intensity and spectral moments, from sums of the power spectrum weighted by powers of frequency."""

from functools import cache

import numpy as np

from coartic.ingest.features.piece import Piece
from coartic.ingest.features.spectrum import fft_size

_FULL_SCALE = 32768  # taken as 1 Pa, as Praat does
_HEARING_THRESHOLD = 2e-5
_SILENCE_DB = -10  # below the rounding noise of 16-bit audio


def measure_intensity(piece: Piece) -> np.ndarray:
    energy = piece.shared(_weighted_sums)[0]
    ratio = energy / (np.sum(piece.window**2) * (_FULL_SCALE * _HEARING_THRESHOLD) ** 2)
    return 10 * np.log10(np.maximum(ratio, 10 ** (_SILENCE_DB / 10)))[:, None]


def measure_moments(piece: Piece) -> np.ndarray:
    """Return the centre of gravity, standard deviation, skewness and excess kurtosis; NaN in digital silence."""
    sums = piece.shared(_weighted_sums)
    mean, second, third, fourth = sums[1:] / np.where(sums[0] > 0, sums[0], np.nan).astype(np.float64)
    squared = mean**2
    variance = np.where(second > squared, second - squared, np.nan)
    spread = np.sqrt(variance)
    skewness = (third - 3 * mean * second + 2 * mean * squared) / (variance * spread)
    kurtosis = (fourth - 4 * mean * third + 6 * squared * second - 3 * squared**2) / variance**2 - 3
    return np.stack([mean * piece.rate / 2, spread * piece.rate / 2, skewness, kurtosis], axis=1)


def _weighted_sums(piece: Piece) -> np.ndarray:
    return piece.band_energies(_moment_bank(fft_size(len(piece.window))))


@cache
def _moment_bank(size: int) -> np.ndarray:
    """Return the powers 0 to 4 of each bin's share of the Nyquist frequency, scaled so that row 0 sums energy."""
    bank = np.linspace(0, 1, size // 2 + 1) ** np.arange(5)[:, None] * 2 / size
    bank[:, [0, -1]] /= 2
    return bank.astype(np.float32)
