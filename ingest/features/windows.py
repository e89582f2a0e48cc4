"""How a frame is shaped before its spectrum is taken."""

from functools import cache

import numpy as np


@cache
def hamming(width: int) -> np.ndarray:
    return np.hamming(width).astype(np.float32)


@cache
def gaussian(width: int) -> np.ndarray:
    """Return Praat's window, whose effective length is half its width."""
    bell = np.exp(-12 * np.linspace(-1, 1, width + 2) ** 2)
    return (bell[1:-1] - bell[0]).astype(np.float32)


def emphasis_from(hz: float, rate: float) -> float:
    """Return the coefficient of the pre-emphasis that rises by 6 dB an octave above a frequency."""
    return float(np.exp(-2 * np.pi * hz / rate))
