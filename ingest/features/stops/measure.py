"""Measures the stops of one stream of audio, analysing only the sound around them."""

from typing import NamedTuple

import numpy as np

from coartic.ingest.features.stops.landmarks import EDGE, SLACK, VOWEL_SEARCH, find_landmarks
from coartic.ingest.features.stops.levels import measure_levels
from coartic.ingest.ranges import joined_ranges

_LONGEST_STOP = 600  # of a longer label, only the end is searched
_LEAD_IN_PAUSE = 200  # aligners often leave prevoicing in the pause before the label
_FIRST_TIME = 4  # what is sooner has no sound before it to rise from
_FEWEST_SAMPLES = 160
_STOPS_AT_ONCE = 64  # so that their levels stay in the processor's cache


class LabelledStops(NamedTuple):
    """Stops in the order of time. A stop's label ends where its vowel's starts."""

    starts: np.ndarray
    ends: np.ndarray
    vowel_ends: np.ndarray
    follows_pause: np.ndarray
    is_voiced: np.ndarray


class Landmarks(NamedTuple):
    """Each is NaN where it was not found."""

    closure: np.ndarray
    burst: np.ndarray
    voicing: np.ndarray
    vowel: np.ndarray  # where the voicing of the vowel starts
    is_unbroken: np.ndarray  # 1 where voicing runs through the whole closure
    confidence: np.ndarray


def measure_stops(samples: np.ndarray, stops: LabelledStops) -> Landmarks:
    """`samples` are at `levels.RATE`, on the 16-bit scale."""
    starts = np.maximum(stops.starts, stops.ends - _LONGEST_STOP)
    earliest = np.maximum(starts - np.where(stops.follows_pause, _LEAD_IN_PAUSE, SLACK + 10), _FIRST_TIME)
    vowel_ends = np.minimum(stops.vowel_ends, stops.ends + VOWEL_SEARCH)
    spans = np.stack([earliest, starts, stops.ends, vowel_ends], axis=1)
    found = np.full((len(spans), len(Landmarks._fields)), np.nan)
    if len(samples) < _FEWEST_SAMPLES:
        return Landmarks(*found.T)
    for first in range(0, len(spans), _STOPS_AT_ONCE):
        batch = slice(first, first + _STOPS_AT_ONCE)
        _measure_batch(samples, spans[batch], stops.is_voiced[batch], found[batch])
    return Landmarks(*found.T)


def _measure_batch(samples: np.ndarray, spans: np.ndarray, is_voiced: np.ndarray, found: np.ndarray) -> None:
    firsts = np.minimum(spans[:, 0], spans[:, 1] - SLACK) - EDGE
    ends = spans[:, 3] + EDGE
    # Each stop has a run of its own, so that no stop's measures depend on another's labels.
    lengths = ends - firsts
    shifts = firsts - (np.cumsum(lengths) - lengths)
    times = joined_ranges(firsts, lengths)
    find_landmarks(measure_levels(samples, times), spans - shifts[:, None], is_voiced, found)
    found[:, :4] += shifts[:, None]
