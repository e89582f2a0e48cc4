"""The frames of one stream: an audio channel of a recording."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from coartic.ingest.corpus.sources import Source
from coartic.ingest.features.sets import FeatureSet, SpeakerSettings
from coartic.warehouse.store.arrow import to_numpy

if TYPE_CHECKING:
    from coartic.ingest.matrices.frames import MatrixSource


@dataclass
class Stream:
    """`stamps` has the frames' and the fits' stamp for each stale feature set; `kept` has frames that are not stale."""

    source: Source
    recording_id: int
    audio_channel: int
    duration: int
    speakers: dict[str, SpeakerSettings | None]
    stamps: dict[str, tuple[str, str]] = field(default_factory=dict)
    kept: dict[str, np.ndarray] = field(default_factory=dict)
    imported: dict[str, "MatrixSource"] = field(default_factory=dict)


def compute_stream(
    stream: Stream, samples: np.ndarray, feature_sets: list[FeatureSet], phones: pa.Table, obstruents: frozenset[str]
) -> dict[str, np.ndarray]:
    """Return a matrix for each feature set. `phones` holds the stream's speech phones."""
    from coartic.ingest.features.compute import compute_frames

    settings = list(dict.fromkeys(stream.speakers.values()))
    computed = compute_frames(feature_sets, samples, settings[0])
    matrices = {features.name: matrix for features, matrix in zip(feature_sets, computed, strict=True)}
    if not phones.num_rows:
        return matrices
    if adapting := [features for features in feature_sets if features.adapts]:
        for other in settings[1:]:
            is_theirs = np.array([stream.speakers[speaker] == other for speaker in phones["speaker"].to_pylist()])
            for features, matrix in zip(adapting, compute_frames(adapting, samples, other), strict=True):
                theirs = _frames_inside(phones, is_theirs, features, len(matrix))
                matrices[features.name][theirs] = matrix[theirs]
    for features in feature_sets:
        if features.sonorants_only:
            is_sonorant = np.array([phone not in obstruents for phone in phones["phone"].to_pylist()])
            matrix = matrices[features.name]
            matrix[~_frames_inside(phones, is_sonorant, features, len(matrix))] = np.nan
    return matrices


def _frames_inside(phones: pa.Table, chosen: np.ndarray, features: FeatureSet, count: int) -> np.ndarray:
    starts, ends = (
        np.clip(features.grid.frame_from(to_numpy(phones[edge])[chosen]), 0, count)
        for edge in ("start_tick", "end_tick")
    )
    return np.cumsum(np.bincount(starts, minlength=count + 1) - np.bincount(ends, minlength=count + 1))[:count] > 0
