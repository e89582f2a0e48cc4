"""Intensity: the mean power under the window."""

from functools import cache

import numpy as np

from coartic.ingest.audio import FULL_SCALE
from coartic.ingest.features.piece import Piece
from coartic.ingest.features.spectrum import fft_size

_HEARING_THRESHOLD = 2e-5  # full scale is taken as 1 Pa, as Praat does
_SILENCE_DB = -10  # below the rounding noise of 16-bit audio


def measure_intensity(piece: Piece) -> np.ndarray:
    [energy] = piece.band_energies(_energy_bank(fft_size(len(piece.window))))
    ratio = energy / (np.sum(piece.window**2) * (FULL_SCALE * _HEARING_THRESHOLD) ** 2)
    return 10 * np.log10(np.maximum(ratio, 10 ** (_SILENCE_DB / 10)))[:, None]


@cache
def _energy_bank(size: int) -> np.ndarray:
    """Return one band, which sums a frame's energy. Each bin but the first and last stands for two."""
    bank = np.full((1, size // 2 + 1), 2 / size, np.float32)
    bank[:, [0, -1]] /= 2
    return bank
