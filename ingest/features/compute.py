"""Compute the frames of feature sets from audio."""

from collections.abc import Sequence
from functools import cache
from itertools import pairwise

import numpy as np

from coartic.ingest.features import cepstra, denoising, formants, moments, pitch, plp, temporal
from coartic.ingest.features.framing import frames_at
from coartic.ingest.features.sets import FeatureSet, SpeakerSettings, check_settings
from coartic.ingest.features.spectrum import band_energies, fft_size

# A long recording is analysed in equal pieces, with margins in which the filters and the pitch path settle.
PIECE_SECONDS = 150
MARGIN_SECONDS = 5

_EMPHASIS = 0.97


def compute_frames(
    feature_sets: Sequence[FeatureSet], samples: np.ndarray, speaker: SpeakerSettings | None = None
) -> list[np.ndarray]:
    """Return float32 (frames, channels) for each set, from samples on the 16-bit scale. NaN is undefined.

    Sets with the same frame times share their spectra. Working memory does not grow with the recording.
    """
    samples, speaker = np.ascontiguousarray(samples, np.float32), speaker or SpeakerSettings()
    check_settings(*speaker)
    results = {s: np.empty((s.frame_count(len(samples)), len(s.channels)), np.float32) for s in feature_sets}
    has_pitch = any(s.base == "f0" and len(frames) for s, frames in results.items())
    loudest = pitch.loudest_sample(samples) if has_pitch else 0
    for timing in {(s.rate, s.step_ms) for s, frames in results.items() if len(frames)}:
        group = [s for s in results if (s.rate, s.step_ms) == timing]
        count, per_second = len(results[group[0]]), 1000 / group[0].step_ms
        pieces, margin = int(count / per_second / PIECE_SECONDS) + 1, int(MARGIN_SECONDS * per_second)
        for start, stop in pairwise(count * n // pieces for n in range(pieces + 1)):
            frames = range(max(start - margin, 0), min(stop + margin, count))
            piece = _Piece(samples, frames, group[0], speaker, loudest)
            for s in group:
                results[s][start:stop] = piece.frames_of(s)[start - frames.start : stop - frames.start]
    return [results[s] for s in feature_sets]


class _Piece:
    """A run of frames, with the steps of its analysis that several sets need."""

    def __init__(
        self, samples: np.ndarray, frames: range, timing: FeatureSet, speaker: SpeakerSettings, loudest: float
    ) -> None:
        self.samples, self.speaker, self.loudest = samples, speaker, loudest
        self.rate, self.step_ms, self.window = timing.rate, timing.step_ms, _hamming(timing.width)
        self.centres = np.arange(frames.start, frames.stop) * timing.hop + timing.width / 2
        self.spectra: dict[str, np.ndarray] = {}
        self.bases: dict[tuple[str, bool, bool], np.ndarray] = {}

    def frames_of(self, features: FeatureSet) -> np.ndarray:
        key = features.base, "wiener" in features.modifiers, "rasta" in features.modifiers
        if key not in self.bases:
            self.bases[key] = self._base(*key)[: len(self.centres)]
        frames = temporal.smooth(self.bases[key]) if "smooth" in features.modifiers else self.bases[key]
        return temporal.deltas(frames) if "deltas" in features.modifiers else frames

    def _base(self, name: str, wiener: bool, rasta: bool) -> np.ndarray:
        floor, ceiling, formant_ceiling = self.speaker
        size = fft_size(len(self.window))
        if name == "f0":
            return pitch.pitch(self.samples, self.centres, self.rate, self.step_ms, floor, ceiling, self.loudest)
        if name == "formants":
            return formants.formants(self.samples, self.centres, self.rate, formant_ceiling)
        if name in ("intensity", "moments"):
            sums = self._spectrum("moments", 0, moments.moment_bank(size))
            return moments.moments(sums, self.rate) if name == "moments" else moments.intensity(sums, self.window)
        energies = self._spectrum("mel", _EMPHASIS, cepstra.mel_bank(self.rate, size))
        energies = denoising.wiener(energies, self.step_ms) if wiener else energies
        energies = denoising.rasta(energies, self.step_ms) if rasta else energies
        if name == "plp":
            return plp.plp(energies, self.rate)
        return cepstra.mfcc(energies) if name == "mfcc" else cepstra.log_energies(energies).T

    def _spectrum(self, name: str, emphasis: float, bank: np.ndarray) -> np.ndarray:
        if name not in self.spectra:
            frames = frames_at(self.samples, self.centres, len(self.window))
            self.spectra[name] = band_energies(frames, self.window, emphasis, bank)
        return self.spectra[name]


@cache
def _hamming(width: int) -> np.ndarray:
    return np.hamming(width).astype(np.float32)
