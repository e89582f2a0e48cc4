"""An audio channel as the pretrained model takes it: its own 13 cepstra every 10 ms, with slopes and curvatures.

Frame `n` stands for the ticks from `n * STEP` to `(n + 1) * STEP`.
"""

from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

import numpy as np

from coartic.ingest.features.cepstra import liftered_dct, project
from coartic.ingest.features.framing import frames_at
from coartic.ingest.features.spectrum import band_energies, fft_size
from coartic.ingest.features.windows import hamming
from coartic.ingest.timing import TICKS_PER_MS
from coartic.warehouse.alignment.front_end import fill_frames
from coartic.warehouse.models.pretrained.model import Pretrained
from coartic.warehouse.models.pretrained.sphinx import english_model

RATE = 16_000
STEP = 10 * TICKS_PER_MS
_HOP, _WIDTH = 160, 410
_BANDS, _LOWEST_HZ, _HIGHEST_HZ = 25, 130, 6800
_EMPHASIS = 0.97
_LEAST_ENERGY = 1e-4
_FLOOR = 1e-4  # of a band's loud frames; the model takes the faint tails of a studio recording for speech
_USABLE_BAND = 0.475  # of the sample rate
_QUIET_PERCENT, _LOUD_PERCENT = 10, 90  # the ends of the range of energy
_STRAY_FRAMES = 20
_BACKGROUND, _SPEECH = 0.15, 0.35  # of the way along that range
_LOUD_SHARE = 0.75  # of the speech that the model was trained on


class Level(NamedTuple):
    """Of some speech: its mean cepstrum, its number of loud frames, and the most energy that its background has."""

    mean: np.ndarray
    n_loud: int
    background: float


class ChannelSound:
    def __init__(self, samples: np.ndarray, source_rate: int = RATE) -> None:
        """`samples` are at `RATE`, and were resampled from `source_rate`."""
        self.samples = samples
        self.highest_hz = min(_USABLE_BAND * source_rate, RATE / 2)
        bank = triangular_bank(_BANDS, _LOWEST_HZ, _HIGHEST_HZ, _WIDTH)
        centres = bank.argmax(axis=1) * RATE / fft_size(_WIDTH)
        self.n_bands = max(int(np.sum(centres < self.highest_hz)), 1)
        self.n_frames = len(samples) // _HOP
        self.cepstra = np.zeros((0, 13), np.float32)
        self._is_sound = np.zeros(0, bool)
        if self.n_frames:
            energies = short_spectra(samples, range(self.n_frames), _HOP, _WIDTH, bank, _FLOOR)
            energies[self.n_bands :] = energies[self.n_bands - 1]  # see `model_for`
            self.cepstra = project(energies, liftered_dct(_BANDS))[: self.n_frames]
            steps = samples[: self.n_frames * _HOP].reshape(-1, _HOP)
            self._is_sound = fill_frames(self.cepstra, np.ptp(steps, axis=1) < 0.5)

    def span(self, start: int, end: int) -> slice:
        """Return the frames of a span of ticks."""
        return slice(min(frame_at(start), self.n_frames), min(frame_at(end), self.n_frames))

    def level(self, spans: Iterable[slice]) -> Level:
        """The mean is as it would be with the usual share of silence."""
        cepstra = np.concatenate([self.cepstra[span][self._is_sound[span]] for span in spans])
        if not len(cepstra):
            return Level(np.zeros(13), 0, np.inf)
        energy = cepstra[:, 0]
        lowest = np.percentile(energy, _QUIET_PERCENT)
        # Speech may be a small part of the time, and a cough louder than any of it.
        top = np.sort(energy)[-1 - min(len(energy) // 20, _STRAY_FRAMES)]
        highest = np.percentile(energy[energy >= lowest + _BACKGROUND * (top - lowest)], _LOUD_PERCENT)
        height = (energy - lowest) / (highest - lowest + 1e-6)
        loud, quiet = cepstra[height > _SPEECH], cepstra[height <= _SPEECH]
        mean = _LOUD_SHARE * (loud if len(loud) else quiet).mean(axis=0) + (1 - _LOUD_SHARE) * quiet.mean(axis=0)
        return Level(mean, len(loud), lowest + _BACKGROUND * (highest - lowest))

    def frames(self, span: slice, mean: np.ndarray) -> np.ndarray:
        rows = np.arange(span.start, span.stop)

        def shifted(by: int) -> np.ndarray:
            return self.cepstra.take(rows + by, axis=0, mode="clip")

        curvature = shifted(3) - shifted(-1) - shifted(1) + shifted(-3)
        return np.hstack([shifted(0) - mean, shifted(2) - shifted(-2), curvature], dtype=np.float32)


@cache
def model_for(n_bands: int) -> Pretrained:
    """Return the model for sound that has only the lowest bands. The others repeat the highest that it has."""
    if n_bands == _BANDS:
        return english_model()
    to_cepstra = liftered_dct(_BANDS)
    to_bands = np.linalg.pinv(to_cepstra)
    return english_model().mapped(to_cepstra @ to_bands[np.minimum(np.arange(_BANDS), n_bands - 1)])


def frame_at(tick: int) -> int:
    """Return the frame that starts nearest to a time."""
    return (tick + STEP // 2) // STEP


def short_spectra(
    samples: np.ndarray, frames: range, hop: int, width: int, bank: np.ndarray, floor: float
) -> np.ndarray:
    """Return (bands, frames) of log energies, padded to whole blocks. Each band gains `floor` of its loud frames."""
    centres = (np.arange(frames.start, frames.stop) + 0.5) * hop
    energies = band_energies(frames_at(samples, centres, width), hamming(width), _EMPHASIS, bank)
    loud_rank = len(frames) * 19 // 20
    energies += floor * np.partition(energies[:, : len(frames)], loud_rank)[:, loud_rank, None]
    energies += _LEAST_ENERGY
    return np.log(energies, out=energies)


@cache
def triangular_bank(n_bands: int, lowest_hz: float, highest_hz: float, width: int) -> np.ndarray:
    """Return (bands, bins): triangles of unit area in Hz, with their corners on bins evenly spaced in mel."""
    hz = np.fft.rfftfreq(fft_size(width), 1 / RATE)
    corners = 700 * np.expm1(np.linspace(np.log1p(lowest_hz / 700), np.log1p(highest_hz / 700), n_bands + 2))
    corners = np.round(corners / hz[1]) * hz[1]
    triangles = [corners[band : band + 3] for band in range(n_bands)]
    return np.array([np.interp(hz, three, [0, 2 / (three[2] - three[0]), 0]) for three in triangles], np.float32)
