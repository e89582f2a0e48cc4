"""The frames of word models: energy, 12 MFCCs and log F0 every 10 ms, and their normalisation."""

from collections.abc import Sequence

import numpy as np

from coartic.ingest.features.compute import compute_frames
from coartic.ingest.features.sets import SpeakerSettings, feature_set
from coartic.ingest.features.temporal import deltas
from coartic.warehouse.alignment.front_end import front_end

N_CEPSTRA = 13
N_STATIC = N_CEPSTRA + 1
N_CHANNELS = 3 * N_STATIC
# One range for all voices, so that a saved model needs no sample of a new speaker.
_PITCH_RANGE = SpeakerSettings(pitch_floor=50, pitch_ceiling=500)
_PITCH_SCALE = 12 / np.log(2)  # semitones, which vary about as much as cepstra do
_MAX_SEMITONES = 11  # from the median; further off, the tracker has jumped an octave or found a formant
_STEADY_RANGE = 8  # in c0; that of white noise is about 5
_WITHOUT_PITCH = np.flatnonzero(np.arange(N_CHANNELS) % N_STATIC < N_CEPSTRA)


def measure(samples: np.ndarray, rate: int) -> np.ndarray:
    """Return c0 less its peak, c1 to c12, and log F0, which is NaN where unvoiced."""
    cepstra, pitch = compute_frames([front_end(rate), feature_set("f0", rate, step_ms=10)], samples, _PITCH_RANGE)
    cepstra[:, 0] -= cepstra[:, 0].max(initial=-np.inf)
    return np.column_stack([cepstra, _PITCH_SCALE * np.log(pitch[:, 0])]).astype(np.float32)


def may_be_speech(measured: np.ndarray) -> bool:
    """Energy is relative to its peak, so silence or steady noise would otherwise count as loud."""
    return bool(np.ptp(measured[:, 0]) > _STEADY_RANGE or not np.isnan(measured[:, -1]).all())


def centre_of(measured: Sequence[np.ndarray]) -> np.ndarray:
    """Return the mean cepstra and median pitch of a speaker or an utterance. Energy is relative already."""
    frames = np.concatenate(measured)
    voiced = frames[~np.isnan(frames[:, -1]), -1]
    return np.r_[0, frames[:, 1:-1].mean(axis=0), np.median(voiced) if len(voiced) else 0].astype(np.float32)


def normalised(measured: np.ndarray, centre: np.ndarray | None = None) -> np.ndarray:
    """Subtract a centre, by default the utterance's own, join pitch across unvoiced frames, and append the deltas."""
    frames = measured - (centre_of([measured]) if centre is None else centre)
    voiced = np.flatnonzero(np.abs(frames[:, -1]) < _MAX_SEMITONES)
    frames[:, -1] = np.interp(np.arange(len(frames)), voiced, frames[voiced, -1]) if len(voiced) else 0
    return deltas(frames)


def without_pitch(frames: np.ndarray) -> np.ndarray:
    """Return the 39 channels that the HMMs see."""
    return np.ascontiguousarray(frames[:, _WITHOUT_PITCH])
