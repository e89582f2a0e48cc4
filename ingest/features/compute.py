"""Compute the frames of feature sets from audio."""

from collections.abc import Sequence

import numpy as np

from coartic.ingest.features import cepstra, spectrum
from coartic.ingest.features.framing import frames_at
from coartic.ingest.features.sets import FeatureSet, SpeakerSettings
from coartic.ingest.features.temporal import deltas


def compute_frames(
    feature_sets: Sequence[FeatureSet], samples: np.ndarray, speaker: SpeakerSettings | None = None
) -> list[np.ndarray]:
    """Return float32 (frames, channels) for each set, from samples on the 16-bit scale. NaN is undefined."""
    samples = np.ascontiguousarray(samples, np.float32)
    results = []
    for features in feature_sets:
        count, width = features.frame_count(len(samples)), features.width
        if count == 0:
            results.append(np.empty((0, len(features.channels)), np.float32))
            continue
        frames = frames_at(samples, np.arange(count) * features.hop + width / 2, width)
        bank = cepstra.mel_bank(features.rate, spectrum.fft_size(width))
        values = cepstra.mfcc(spectrum.band_energies(frames, np.hamming(width).astype(np.float32), 0.97, bank))[:count]
        results.append(deltas(values) if "deltas" in features.modifiers else values)
    return results
