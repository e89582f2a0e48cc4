"""Filters on mel energies, (bands, frames): Wiener for added noise, and RASTA for the channel."""

import numpy as np

from coartic.ingest.features.cepstra import ENERGY_FLOOR, log_energies
from coartic.ingest.features.temporal import slope
from coartic.ingest.simd import kernel

_NOISE_SHARE = 0.1
_LEAST_GAIN = 0.1
_WIENER_MEMORY = 0.9  # in 10 ms
_RASTA_POLE = 0.98  # in 10 ms
_RASTA_REACH_MS = 20
_RASTA_LEVEL = 20  # the log energy of ordinary speech, which keeps PLP's c0 off its floor


def wiener(energies: np.ndarray, step_ms: float) -> np.ndarray:
    """Suppress steady noise, whose spectrum is the mean of the quietest tenth of the frames that are not silent."""
    levels = log_energies(energies).mean(axis=0)
    audible = energies.max(axis=0) > ENERGY_FLOOR
    if not audible.any():
        return energies
    quiet = audible & (levels <= np.quantile(levels[audible], _NOISE_SHARE))
    noise = np.maximum(energies[:, quiet].mean(axis=1), ENERGY_FLOOR)
    cleaned = np.empty_like(energies)
    _wiener(energies, noise, _WIENER_MEMORY ** (step_ms / 10), np.zeros(len(noise)), cleaned)
    return cleaned


def rasta(energies: np.ndarray, step_ms: float) -> np.ndarray:
    """Band-pass each log energy in time: a slope over 40 ms, then a leaky sum. It starts from the band's mean."""
    reach = max(1, round(_RASTA_REACH_MS / step_ms))
    logs = log_energies(energies)
    logs -= logs.mean(axis=1, keepdims=True)
    padded = np.pad(logs, ((0, 0), (reach, reach)), mode="edge")
    slopes = np.ascontiguousarray(slope(padded.T, reach).T)
    slopes[:, 0] += logs[:, 0]
    _leaky_sums(slopes, np.float32(_RASTA_POLE ** (step_ms / 10)))
    return np.exp(slopes + _RASTA_LEVEL)


@kernel
def _wiener(energies: np.ndarray, noise: np.ndarray, memory: float, last: np.ndarray, cleaned: np.ndarray) -> None:
    """The decision-directed rule: the prior SNR mixes the last frame's cleaned SNR with this frame's excess."""
    for frame in range(energies.shape[1]):
        for band in range(len(noise)):
            ratio = energies[band, frame] / noise[band]
            excess = max(ratio - 1.0, 0.0)
            prior = memory * last[band] + (1 - memory) * excess if frame else excess
            gain = max(prior / (1 + prior), _LEAST_GAIN)
            last[band] = gain * gain * ratio
            cleaned[band, frame] = last[band] * noise[band]


@kernel
def _leaky_sums(values: np.ndarray, pole: float) -> None:
    for frame in range(1, values.shape[1]):
        for band in range(len(values)):
            values[band, frame] += pole * values[band, frame - 1]
