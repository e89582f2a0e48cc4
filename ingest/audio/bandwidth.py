"""How high a recording's sound reaches, which is less than its rate allows if it was upsampled or lossily coded."""

import numpy as np

from coartic.ingest.audio import AudioSource, read_info, read_span
from coartic.ingest.timing import TICKS_PER_SECOND

_SAMPLE_TICKS = 5 * TICKS_PER_SECOND
_STEP_HZ = 250
_BINS_IN_STEP = 4
_LOWEST_HZ = 3000
_OWN_FILTER = 0.85  # above this share of half the rate, a fall is that of every recording
_SLOPE = 1.25  # the ratio of frequencies over which a filter may fall
_FALL = 100  # in power


def read_bandwidth(source: AudioSource) -> int:
    """Return the frequency at which a filter has cut the sound off, or else half its rate. A few seconds tell."""
    start = max(read_info(source).duration - _SAMPLE_TICKS, 0) // 2
    return bandwidth(*read_span(source, start, start + _SAMPLE_TICKS))


def bandwidth(samples: np.ndarray, rate: int) -> int:
    """A filter leaves every frequency below it, most of the time, far stronger than any above it is on average."""
    width = round(rate * _BINS_IN_STEP / _STEP_HZ)
    frames = samples[: len(samples) // width * width].reshape(-1, width)
    frames = frames[frames.any(axis=1)]
    if not len(frames):
        return rate // 2
    n_steps = rate // 2 // _STEP_HZ
    spectra = np.abs(np.fft.rfft(frames * np.blackman(width))[:, : n_steps * _BINS_IN_STEP]) ** 2
    powers = spectra.reshape(len(frames), n_steps, _BINS_IN_STEP).mean(axis=2)
    weakest_up_to = np.minimum.accumulate(np.median(powers, axis=0))
    strongest_from = np.maximum.accumulate(powers.mean(axis=0)[::-1])[::-1]
    past_slope = np.minimum(np.arange(n_steps) * _SLOPE, n_steps - 1).astype(int)
    edges = np.flatnonzero(weakest_up_to > _FALL * strongest_from[past_slope]) * _STEP_HZ
    edges = edges[edges >= _LOWEST_HZ]
    is_filtered = len(edges) and edges[0] * _SLOPE < _OWN_FILTER * rate / 2
    return int(edges[-1]) if is_filtered else rate // 2
