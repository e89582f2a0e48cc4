"""The sets that are made from mel energies: `fbank`, `mfcc` and `plp`."""

import numpy as np

from coartic.ingest.features.cepstra import log_energies, mel_bank, mfcc
from coartic.ingest.features.denoising import rasta, wiener
from coartic.ingest.features.piece import Piece
from coartic.ingest.features.plp import plp
from coartic.ingest.features.spectrum import fft_size

_EMPHASIS = 0.97


def measure_fbank(piece: Piece) -> np.ndarray:
    return log_energies(_filtered_energies(piece)).T


def measure_mfcc(piece: Piece) -> np.ndarray:
    return mfcc(_filtered_energies(piece))


def measure_plp(piece: Piece) -> np.ndarray:
    return plp(_filtered_energies(piece), piece.rate)


def _filtered_energies(piece: Piece) -> np.ndarray:
    energies = piece.shared(_mel_energies)
    if "wiener" in piece.modifiers:
        energies = wiener(energies, piece.step_ms)
    if "rasta" in piece.modifiers:
        energies = rasta(energies, piece.step_ms)
    return energies


def _mel_energies(piece: Piece) -> np.ndarray:
    return piece.band_energies(mel_bank(piece.rate, fft_size(len(piece.window))), _EMPHASIS)
