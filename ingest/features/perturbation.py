"""Jitter and shimmer for each frame, such that their mean over a phone is Praat's local jitter or shimmer of it."""

import numpy as np

from coartic.ingest.features.cycles import PaddedSound
from coartic.ingest.ranges import joined_ranges, range_owners

# Praat's standard limits, past which cycles are not compared.
_LONGEST_PERIOD = 0.02
_PERIOD_FACTOR = 1.3
_AMPLITUDE_FACTOR = 1.6
_PULSE_REACH = 0.2  # the share of the period on either side over which a pulse's amplitude is taken


def perturbations(
    sound: PaddedSound, pulses: np.ndarray, centres: np.ndarray, rate: int, boundaries: np.ndarray | None
) -> tuple[np.ndarray, np.ndarray]:
    """Return each frame's jitter and shimmer in percent, and NaN where it lies in no cycles that can be compared.

    Cycles are compared within a stretch, which lies between two `boundaries` or, with none, two gaps in the voicing.
    """
    if len(pulses) < 4:
        return np.full(len(centres), np.nan), np.full(len(centres), np.nan)
    periods = np.diff(pulses)
    is_gap = periods > _LONGEST_PERIOD * rate
    if boundaries is None:
        stretches = np.cumsum(np.append(0, is_gap))
    else:
        stretches = np.searchsorted(np.sort(boundaries) - sound.first, pulses)

    # From here on, each array has an entry for each pulse but the first and last.
    before, after = periods[:-1], periods[1:]
    is_regular = _are_alike(before, after, _PERIOD_FACTOR) & ~is_gap[:-1] & ~is_gap[1:]
    is_regular &= stretches[:-2] == stretches[2:]
    jitters = np.where(is_regular, np.abs(after - before) / ((before + after) / 2), np.nan)
    amplitudes = np.full(len(before), np.nan)
    amplitudes[is_regular] = _amplitudes(sound.samples, pulses[1:-1][is_regular], before[is_regular], after[is_regular])
    shimmers = _shimmers(amplitudes, stretches[1:-1])

    places = centres - sound.first
    jitter = _at_frames(jitters, pulses[:-1] + periods / 2, places)
    shimmer = _at_frames(shimmers, pulses[1:-1], places)
    return 100 * jitter, 100 * shimmer


def _are_alike(first: np.ndarray, second: np.ndarray, factor: float) -> np.ndarray:
    return np.maximum(first, second) <= factor * np.minimum(first, second)


def _amplitudes(samples: np.ndarray, pulses: np.ndarray, before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Return the root mean square around each pulse, under a Hann window; NaN in digital silence."""
    firsts = np.ceil(pulses - 0.5 - _PULSE_REACH * before).astype(np.intp)
    counts = np.floor(pulses - 0.5 + _PULSE_REACH * after).astype(np.intp) + 1 - firsts
    owners = range_owners(counts)
    places = joined_ranges(firsts, counts)
    offsets = places + 0.5 - pulses[owners]
    phases = offsets / (_PULSE_REACH * np.where(offsets < 0, before[owners], after[owners]))
    window = 1 + np.cos(np.pi * phases, dtype=np.float32)
    energies = np.bincount(owners, (samples[places] * window) ** 2, len(pulses))
    return np.sqrt(np.where(energies > 0, energies, np.nan) / np.bincount(owners, window**2, len(pulses)))


def _shimmers(amplitudes: np.ndarray, stretches: np.ndarray) -> np.ndarray:
    """Return the change from each amplitude to the next, as a share of its stretch's mean amplitude."""
    is_known = np.isfinite(amplitudes)
    totals = np.bincount(stretches, np.where(is_known, amplitudes, 0))
    counts = np.bincount(stretches, is_known)
    means = totals / np.where(counts > 0, counts, np.nan)
    earlier, later = amplitudes[:-1], amplitudes[1:]
    changes = np.where(_are_alike(earlier, later, _AMPLITUDE_FACTOR), np.abs(later - earlier), np.nan)
    return changes / means[stretches[:-1]]


def _at_frames(values: np.ndarray, edges: np.ndarray, places: np.ndarray) -> np.ndarray:
    """Average over each frame's step some values that each hold from one edge to the next.

    A frame is NaN if the value at its centre is.
    """
    is_known = np.isfinite(values)
    lengths = np.diff(edges) * is_known
    reach = (places[1] - places[0]) / 2 if len(places) > 1 else 1.0
    steps = np.append(places - reach, places[-1] + reach)

    def in_each_step(amounts: np.ndarray) -> np.ndarray:
        return np.diff(np.interp(steps, edges, np.append(0, np.cumsum(amounts))))

    is_defined = np.pad(is_known, 1)[np.searchsorted(edges, places)]
    return in_each_step(np.nan_to_num(values) * lengths) / np.where(is_defined, in_each_step(lengths), np.nan)
