"""Perceptual linear prediction, as Kaldi defines it."""

from functools import cache

import numpy as np

from coartic.ingest.features.cepstra import ENERGY_FLOOR, LIFTER, band_centres, project
from coartic.ingest.features.prediction import all_pole_cepstra
from coartic.ingest.features.registry import CEPSTRA, MEL_BANDS

_COMPRESSION = np.float32(0.33333)


def plp(energies: np.ndarray, rate: int) -> np.ndarray:
    """Return (frames, 13) from mel energies. `c0` is the log prediction error, and no less than 0."""
    loudness = np.exp(np.log(np.maximum(energies, ENERGY_FLOOR)) * _COMPRESSION)
    cepstra = all_pole_cepstra(np.ascontiguousarray(project(loudness, _lag_matrix(rate)).T))
    np.maximum(cepstra[0], 0, out=cepstra[0])
    return cepstra.T * LIFTER


@cache
def _lag_matrix(rate: int) -> np.ndarray:
    """Weight the bands for equal loudness, repeat the outer two, and take the inverse Fourier transform."""
    squared = band_centres(rate) ** 2
    hearing = (squared / (squared + 1.6e5)) ** 2 * (squared + 1.44e6) / (squared + 9.61e6)
    cosines = np.cos(np.pi * np.outer(np.arange(CEPSTRA), np.arange(MEL_BANDS + 2)) / (MEL_BANDS + 1))
    cosines[:, [1, -2]] += cosines[:, [0, -1]] / 2
    return np.ascontiguousarray(cosines[:, 1:-1] / (MEL_BANDS + 1) * hearing**_COMPRESSION, np.float32)
