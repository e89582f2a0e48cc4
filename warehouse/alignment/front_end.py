"""The frames that phone models see: 13 MFCCs every 10 ms, less their mean, with first and second deltas."""

from functools import cache

import numpy as np

from coartic.ingest.features.compute import compute_frames
from coartic.ingest.features.sets import FeatureSet, feature_set
from coartic.ingest.features.temporal import deltas
from coartic.ingest.ranges import true_runs

_LOUD_SHARE = 0.35  # of the way from the quiet frames to the loudest
_QUIETEST_PERCENT = 5
_WINDOW_REACH = 2  # frames on each side that share samples with a frame


def front_end(rate: int) -> FeatureSet:
    return feature_set("mfcc", rate, step_ms=10)


def cepstra(samples: np.ndarray, rate: int) -> np.ndarray:
    return compute_frames([front_end(rate)], samples)[0]


def mean_frame(frames: np.ndarray) -> np.ndarray:
    """Return the mean of some frames, which is zero where there are none."""
    return frames.sum(axis=0, dtype=np.float64) / max(len(frames), 1)


def observations(frames: np.ndarray, mean: np.ndarray) -> np.ndarray:
    """Subtract a mean, and append the deltas."""
    return deltas(frames - mean.astype(np.float32))


def loud_frames(energy: np.ndarray, shortest_pause: int = 1) -> np.ndarray:
    """Mark the frames that seem to be speech, by their log energy.

    A quiet run between two sounds counts as speech if it has fewer than `shortest_pause` frames.
    """
    if not len(energy):
        return np.zeros(0, bool)
    floor = np.percentile(energy, 10)
    loud = energy > floor + _LOUD_SHARE * (energy.max() - floor)
    quiet_runs = true_runs(~loud)
    for start, end in quiet_runs.tolist():
        is_between_sounds = start > 0 and end < len(loud)
        if is_between_sounds and end - start < shortest_pause:
            loud[start:end] = True
    return loud


def fill_digital_silence(frames: np.ndarray, rate: int) -> np.ndarray:
    """Replace the cepstra of zeros by those of the quietest sound, in place, and mark the frames that were kept.

    Editors and noise gates leave such silence. It is like no pause that a model has heard, and would drag the mean.
    """
    return fill_frames(frames, frames[:, 0] < _energy_of_zeros(rate) + 1)


def fill_frames(frames: np.ndarray, silent: np.ndarray) -> np.ndarray:
    """As `fill_digital_silence`, for cepstra of any kind, whose `silent` frames are known."""
    if silent.all() or not silent.any():
        return np.ones(len(frames), bool)
    silent = np.convolve(silent, np.ones(2 * _WINDOW_REACH + 1))[_WINDOW_REACH:-_WINDOW_REACH] > 0
    sound = frames[~silent]
    if len(sound):
        energy = sound[:, 0]
        frames[silent] = sound[energy <= np.percentile(energy, _QUIETEST_PERCENT)].mean(axis=0)
    return ~silent


@cache
def _energy_of_zeros(rate: int) -> float:
    return float(cepstra(np.zeros(rate // 10, np.float32), rate)[0, 0])
