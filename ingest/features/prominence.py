"""Cepstral peak prominence, as Praat finds it in each frame of a PowerCepstrogram with the standard settings."""

import numpy as np

from coartic.ingest.features.framing import frames_at, in_batches
from coartic.ingest.features.spectrum import power_spectra
from coartic.ingest.features.windows import emphasis_from, gaussian

_TOP_HZ = 5000
_WINDOW_SECONDS = 0.1  # its effective length is half that
_EMPHASIS_FROM_HZ = 50
_BINS = 513  # of the spectrum below the top
_LONGEST_PERIOD = 1 / 60
_TREND_SECONDS = (0.001, 0.05)
_FLAT = np.ones(2 * (_BINS - 1), np.float32)
_LEAST_POWER = np.float32(1e-30)


def peak_prominence(samples: np.ndarray, centres: np.ndarray, rate: int, highest_f0: float) -> np.ndarray:
    """Return how many dB each frame's cepstral peak stands above the cepstrum's trend; NaN in digital silence."""
    import soxr  # loaded only for the sets that need it

    top = min(_TOP_HZ, rate * 0.45)  # a recording's own filter empties the rest
    new_rate = 4 * top  # keeps the resampler's filter well above the top, which falls on a bin
    first = max(int(centres[0] / rate - _WINDOW_SECONDS), 0) * rate
    sound = soxr.resample(samples[first : int(centres[-1] + _WINDOW_SECONDS * rate)], rate, new_rate)
    window = gaussian(int(_WINDOW_SECONDS * new_rate))
    emphasis = emphasis_from(_EMPHASIS_FROM_HZ, new_rate)
    per_second = 2 * top  # of quefrency
    trend = slice(*(round(seconds * per_second) for seconds in _TREND_SECONDS))
    peaks = slice(int(per_second / highest_f0), int(per_second * _LONGEST_PERIOD) + 1)

    def measure(batch: np.ndarray) -> np.ndarray:
        power = power_spectra(frames_at(sound, batch, len(window)), window, emphasis, range(_BINS))
        cepstra = _power_cepstra(np.log(power + _LEAST_POWER).T)
        places, heights = _highest_peaks(cepstra, peaks)
        slopes, levels = _robust_lines(cepstra[:, trend])
        return np.where(power.any(axis=0), heights - levels - slopes * (places - trend.start), np.nan)

    return in_batches(measure, (centres - first) * new_rate / rate)


def _power_cepstra(log_spectra: np.ndarray) -> np.ndarray:
    """Return the power spectrum, in dB, of each row mirrored about its end."""
    mirrored = np.empty((len(log_spectra), len(_FLAT)), np.float32)
    mirrored[:, :_BINS] = log_spectra
    mirrored[:, _BINS:] = mirrored[:, _BINS - 2 : 0 : -1]
    rows = frames_at(mirrored.ravel(), (np.arange(len(mirrored)) + 0.5) * len(_FLAT), len(_FLAT))
    power = power_spectra(rows, _FLAT, 0, range(_BINS))
    return np.ascontiguousarray(10 * np.log10(power + _LEAST_POWER).T)


def _highest_peaks(curves: np.ndarray, among: slice) -> tuple[np.ndarray, np.ndarray]:
    """Return the place and height of each row's maximum, refined by a parabola where it is a peak."""
    places = curves[:, among].argmax(axis=1) + among.start
    before, top, after = np.take_along_axis(curves, places[:, None] + [-1, 0, 1], axis=1).T
    is_peak = (top > before) & (top >= after)
    shifts = (after - before) / np.where(is_peak, 4 * top - 2 * (before + after), np.inf)
    return places + shifts, top + (after - before) * shifts / 4


def _robust_lines(curves: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's slope and first value by Theil's method: the median slope between its two halves."""
    half = curves.shape[1] // 2
    slopes = _medians(curves[:, half : 2 * half] - curves[:, :half]) / half
    return slopes, _medians(curves - slopes[:, None] * np.arange(curves.shape[1], dtype=np.float32))


def _medians(rows: np.ndarray) -> np.ndarray:
    """Return each row's middle value, and leave the rows reordered. `np.median` takes several times as long."""
    middle = rows.shape[1] // 2
    rows.partition(middle, axis=1)
    return rows[:, middle]
