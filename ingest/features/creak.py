"""Creak: glottal pulses that die away before the next, and that come slowly or irregularly.

The pulses are peaks of the power in a very short window, after Ishi and others, so they need no pitch.
"""

from functools import cache

import numpy as np

from coartic.ingest.features.framing import frames_at
from coartic.ingest.features.piece import Piece
from coartic.ingest.features.spectrum import band_energies, fft_size
from coartic.ingest.features.windows import emphasis_from

_WINDOW_MS = 5
_VOICE_BAND = (200, 1500)
_HISS_BAND = (3000, 8000)
_EMPHASIS_FROM_HZ = 270

_PEAK_MS = 3  # a pulse is the highest point this far to either side
_RISE_MS = 8  # and within this, on each side, the level is lower by _RISE_DB
_RISE_DB = 8
_OVER_HISS_DB = -1
_UNDER_LOUDEST_DB = 50
_DAMPING_DB = 2  # from the weaker of two pulses to the mean level between them
_LONGEST_GAP_MS = 50
_SLOW_GAP_MS = 16  # for any voice
_SLOW_SHARE = 0.9  # of the period at the speaker's pitch floor
_REGULAR_VOICING = 0.65


def creak(piece: Piece, f0: np.ndarray, voicing: np.ndarray) -> np.ndarray:
    """Mark the frames that lie between two pulses of creak."""
    times = piece.centres * 1000 / piece.rate
    milliseconds = np.arange(int(times[0]) - _RISE_MS, int(times[-1]) + _RISE_MS + 1)
    levels, hiss = _levels(piece, milliseconds)
    pulses = _peaks(levels)
    pulses = pulses[levels[pulses] > -_UNDER_LOUDEST_DB]

    gaps = np.diff(pulses)
    between = np.diff(np.cumsum(levels, dtype=np.float64)[pulses]) / gaps
    is_damped = np.minimum(levels[pulses[:-1]], levels[pulses[1:]]) - between > _DAMPING_DB
    is_glottal = levels[pulses] - hiss[pulses] > _OVER_HISS_DB
    creaky_gaps = np.where(is_damped & is_glottal[:-1] & is_glottal[1:] & (gaps <= _LONGEST_GAP_MS), gaps, 0)

    frame_gaps = np.pad(creaky_gaps, 1)[np.searchsorted(milliseconds[pulses], times)]
    is_slow = frame_gaps > min(_SLOW_SHARE * 1000 / piece.speaker.pitch_floor, _SLOW_GAP_MS)
    skips_cycles = frame_gaps * f0 > 1500  # the gap holds cycles that were too shallow to count as pulses
    return (frame_gaps > 0) & ((voicing < _REGULAR_VOICING) | (is_slow & ~skips_cycles))


def _levels(piece: Piece, milliseconds: np.ndarray) -> np.ndarray:
    """Return the levels of the voice's band and of hiss, in dB from the power of the loudest sample."""
    window, bank = _window_and_bank(piece.rate)
    frames = frames_at(piece.samples, milliseconds * (piece.rate / 1000), len(window))
    emphasis = emphasis_from(_EMPHASIS_FROM_HZ, piece.rate)
    powers = band_energies(frames, window, emphasis, bank)[:, : len(milliseconds)]
    loudest = max(piece.loudest, 1)
    return 10 * np.log10(powers / np.float32(loudest**2) + np.float32(1e-12))


@cache
def _window_and_bank(rate: int) -> tuple[np.ndarray, np.ndarray]:
    window = np.hanning(rate * _WINDOW_MS // 1000 + 2)[1:-1]
    size = fft_size(len(window))
    hz = np.fft.rfftfreq(size, 1 / rate)
    bank = np.array([(low <= hz) & (hz <= high) for low, high in (_VOICE_BAND, _HISS_BAND)])
    scale = (rate / 16000) ** 2 * 2 / (size * np.sum(window**2))  # pre-emphasis takes more at a higher rate
    return window.astype(np.float32), (bank * scale).astype(np.float32)


def _peaks(levels: np.ndarray) -> np.ndarray:
    """Return the places, a millisecond apart, where the level rises and falls as at a pulse."""
    places = np.flatnonzero((levels[1:-1] > levels[:-2]) & (levels[1:-1] >= levels[2:])) + 1
    offsets = np.arange(-_RISE_MS, _RISE_MS + 1)
    around = levels.take(places + offsets[:, None], mode="clip")
    is_highest = levels[places] >= around[np.abs(offsets) <= _PEAK_MS].max(axis=0)
    higher_dip = np.maximum(around[offsets < 0].min(axis=0), around[offsets > 0].min(axis=0))
    return places[is_highest & (levels[places] - higher_dip >= _RISE_DB)]
