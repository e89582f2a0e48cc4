"""The frames of word models: energy, 12 MFCCs and log F0 every 10 ms, and their normalisation."""

from collections.abc import Sequence

import numpy as np

from coartic.ingest.features.compute import compute_frames
from coartic.ingest.features.sets import SpeakerSettings, feature_set
from coartic.ingest.features.temporal import deltas
from coartic.warehouse.alignment.front_end import front_end

MAX_SECONDS = 60  # of one utterance
N_CEPSTRA = 13
N_STATIC = N_CEPSTRA + 1
N_CHANNELS = 3 * N_STATIC
# The columns of a measured frame.
ENERGY = 0
_SPECTRUM = slice(1, N_CEPSTRA)
_PITCH = N_CEPSTRA

# One range for all voices, so that a saved model needs no sample of a new speaker.
_PITCH_RANGE = SpeakerSettings(pitch_floor=50, pitch_ceiling=500)
_PITCH_SCALE = 12 / np.log(2)  # semitones, which vary about as much as cepstra do
_MAX_SEMITONES = 11  # from the median; further off, the tracker has jumped an octave or found a formant
_STEADY_RANGE = 8  # in c0; that of white noise is about 5
_WITHOUT_PITCH = np.flatnonzero(np.arange(N_CHANNELS) % N_STATIC != _PITCH)


def measure(samples: np.ndarray, rate: int) -> np.ndarray:
    """Return c0 less its peak, c1 to c12, and log F0, which is NaN where unvoiced."""
    cepstra, pitch = compute_frames([front_end(rate), feature_set("f0", rate, step_ms=10)], samples, _PITCH_RANGE)
    cepstra[:, ENERGY] -= cepstra[:, ENERGY].max(initial=-np.inf)
    return np.column_stack([cepstra, _PITCH_SCALE * np.log(pitch[:, 0])]).astype(np.float32)


def may_be_speech(measured: np.ndarray) -> bool:
    """Tell whether the energy varies or a frame is voiced. Relative to its own peak, even silence is loud."""
    return bool(np.ptp(measured[:, ENERGY]) > _STEADY_RANGE or not np.isnan(measured[:, _PITCH]).all())


def centre_of(measured: Sequence[np.ndarray]) -> np.ndarray:
    """Return the mean cepstra and median pitch of a speaker or an utterance. Energy is relative already."""
    frames = np.concatenate(measured)
    voiced = frames[~np.isnan(frames[:, _PITCH]), _PITCH]
    centre = np.zeros(N_STATIC, np.float32)
    centre[_SPECTRUM] = frames[:, _SPECTRUM].mean(axis=0)
    centre[_PITCH] = np.median(voiced) if len(voiced) else 0
    return centre


def normalised(measured: np.ndarray, centre: np.ndarray | None = None) -> np.ndarray:
    """Subtract a centre, by default the utterance's own, join pitch across unvoiced frames, and append the deltas."""
    frames = measured - (centre_of([measured]) if centre is None else centre)
    voiced = np.flatnonzero(np.abs(frames[:, _PITCH]) < _MAX_SEMITONES)
    frames[:, _PITCH] = np.interp(np.arange(len(frames)), voiced, frames[voiced, _PITCH]) if len(voiced) else 0
    return deltas(frames)


def without_pitch(frames: np.ndarray) -> np.ndarray:
    """Return the 39 channels that the HMMs see."""
    return np.ascontiguousarray(frames[:, _WITHOUT_PITCH])
