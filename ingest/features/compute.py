"""Compute the frames of feature sets from audio."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache
from importlib import import_module

import numpy as np

from coartic.ingest.features.overlap import piece_ranges
from coartic.ingest.features.piece import Piece
from coartic.ingest.features.registry import TIME_MODIFIERS
from coartic.ingest.features.sets import FeatureSet, SpeakerSettings, check_settings
from coartic.ingest.features.silence import loudest_sample
from coartic.ingest.features.temporal import deltas, smooth
from coartic.ingest.features.windows import hamming

# A long recording is analysed in equal pieces, with margins in which the filters and the pitch path settle.
PIECE_SECONDS = 150
MARGIN_SECONDS = 5


def compute_frames(
    feature_sets: Sequence[FeatureSet],
    samples: np.ndarray,
    speaker: SpeakerSettings | None = None,
    formants: np.ndarray | None = None,
    phones: np.ndarray | None = None,
    loudest: float | None = None,
) -> list[np.ndarray]:
    """Return float32 (frames, channels) for each set, from samples on the 16-bit scale. NaN is undefined.

    Sets with the same frame times share their spectra. Working memory does not grow with the recording.
    `formants` holds each frame's, where they were tracked with the labels; otherwise they are tracked without.
    `phones` has a row for each, with its start and end in ticks. Silence is judged against `loudest`, which by
    default is the loudest sample.
    """
    samples = np.ascontiguousarray(samples, np.float32)
    speaker = speaker or SpeakerSettings()
    check_settings(*speaker)
    results = {}
    by_timing = defaultdict(list)
    for features in dict.fromkeys(feature_sets):
        results[features] = np.empty((features.frame_count(len(samples)), len(features.channels)), np.float32)
        by_timing[features.rate, features.step_ms].append(features)
    if loudest is None:
        loudest = loudest_sample(samples) if len(samples) and any(features.adapts for features in results) else 0
    for group in by_timing.values():
        timing = group[0]
        most, margin = (int(seconds * 1000 / timing.step_ms) for seconds in (PIECE_SECONDS, MARGIN_SECONDS))
        for wanted, with_margins in piece_ranges(len(results[timing]), most, margin):
            piece = Piece(
                samples=samples,
                centres=timing.centres(with_margins),
                rate=timing.rate,
                step_ms=timing.step_ms,
                window=hamming(timing.width),
                speaker=speaker,
                formants=None if formants is None else formants[with_margins.start : with_margins.stop],
                phones=phones,
                loudest=loudest,
            )
            lead = wanted.start - with_margins.start
            for features, frames in _measure_all(group, piece):
                results[features][wanted.start : wanted.stop] = frames[lead : lead + len(wanted)]
    return [results[features] for features in feature_sets]


def _measure_all(feature_sets: list[FeatureSet], piece: Piece) -> Iterator[tuple[FeatureSet, np.ndarray]]:
    """Yield each set with its frames. Sets that differ only in `smooth` and `deltas` are measured once."""
    measured: dict[tuple, np.ndarray] = {}
    for features in feature_sets:
        own_modifiers = tuple(name for name in features.modifiers if name not in TIME_MODIFIERS)
        key = features.measure, own_modifiers, features.band
        if key not in measured:
            measure = _function_named(features.measure)
            measured[key] = measure(replace(piece, modifiers=own_modifiers, band=features.band))[: len(piece.centres)]
        frames = measured[key]
        if "smooth" in features.modifiers:
            frames = smooth(frames)
        if "deltas" in features.modifiers:
            frames = deltas(frames)
        yield features, frames


@cache
def _function_named(full_name: str) -> Callable[[Piece], np.ndarray]:
    module, _, name = full_name.rpartition(".")
    return getattr(import_module(module), name)
