"""The set `voice`: spectral tilt, nasality, periodicity, perturbation and creak."""

import numpy as np

from coartic.ingest.features.creak import creak
from coartic.ingest.features.cycles import PaddedSound, glottal_pulses, padded, periodicity
from coartic.ingest.features.formants import tracked_formants
from coartic.ingest.features.harmonics import harmonic_differences
from coartic.ingest.features.perturbation import perturbations
from coartic.ingest.features.piece import Piece
from coartic.ingest.features.pitch import PERIODS_IN_WINDOW, pitch, tracked_pitch
from coartic.ingest.features.prominence import peak_prominence
from coartic.ingest.features.sets import SpeakerSettings
from coartic.ingest.timing import TICKS_PER_SECOND

_STANDARD = SpeakerSettings()
_DEEP_FLOOR = 60  # a speaker whose floor is lower often goes below the standard one
_HIGHEST_CEPSTRAL_F0 = 1000 / 3
_PULSE_STEP_MS = 10
_SILENT = 0.01  # shares of the loudest sample
_FAINT = 0.03


def measure_voice(piece: Piece) -> np.ndarray:
    count = len(piece.centres)
    f0, voicing = piece.shared(tracked_pitch)[:count].T
    loudest = piece.loudest
    sound = padded(piece.samples, piece.centres, piece.rate / min(piece.speaker.pitch_floor, _DEEP_FLOOR))
    floor, ceiling = _cycle_range(piece.speaker)
    correlations, peaks = periodicity(sound, piece.centres, int(piece.rate / floor), _SILENT * loudest)
    pulses = _pulses(piece, sound, floor, ceiling)
    boundaries = None if piece.phones is None else piece.phones.ravel() * (piece.rate / TICKS_PER_SECOND)
    return np.column_stack(
        [
            harmonic_differences(sound, piece.centres, piece.rate, f0, piece.shared(tracked_formants)[:count]),
            _cpp(piece, peaks > _SILENT * loudest),
            _hnr(correlations, peaks / loudest),
            *perturbations(sound, pulses, piece.centres, piece.rate, boundaries),
            creak(piece, f0, voicing),
        ]
    )


def _cycle_range(speaker: SpeakerSettings) -> tuple[float, float]:
    """HNR, jitter and shimmer depend on the pitch range, so all voices that fit Praat's standard one share it."""
    floor = speaker.pitch_floor if speaker.pitch_floor < _DEEP_FLOOR else _STANDARD.pitch_floor
    return floor, max(speaker.pitch_ceiling, _STANDARD.pitch_ceiling)


def _pulses(piece: Piece, sound: PaddedSound, floor: float, ceiling: float) -> np.ndarray:
    """Find the cycles from Praat's own pitch frames, which lie evenly about the recording's middle."""
    hop = piece.rate * _PULSE_STEP_MS / 1000
    n_frames = int((len(piece.samples) - PERIODS_IN_WINDOW * piece.rate / floor) // hop) + 1
    centres = len(piece.samples) / 2 + (np.arange(n_frames) - (n_frames - 1) / 2) * hop
    centres = centres[(centres >= piece.centres[0]) & (centres <= piece.centres[-1])]
    if not len(centres):
        return np.empty(0)
    f0 = pitch(piece.samples, centres, piece.rate, _PULSE_STEP_MS, floor, ceiling, piece.loudest)[:, 0]
    return glottal_pulses(sound, centres, hop, piece.rate / f0, piece.loudest)


def _cpp(piece: Piece, is_audible: np.ndarray) -> np.ndarray:
    values = np.full(len(piece.centres), np.nan)
    if is_audible.any():
        highest_f0 = max(piece.speaker.pitch_ceiling, _HIGHEST_CEPSTRAL_F0)
        values[is_audible] = peak_prominence(piece.samples, piece.centres[is_audible], piece.rate, highest_f0)
    return values


def _hnr(correlations: np.ndarray, loudness: np.ndarray) -> np.ndarray:
    """As in Praat, the fainter a frame, the more periodic it must be to count as sound."""
    is_sound = correlations > np.maximum(2 - loudness / _FAINT, 0)
    shares = np.where(is_sound, np.minimum(correlations, 1 - 1e-6), np.nan)  # rounding hides any purer tone
    return 10 * np.log10(shares / (1 - shares))
