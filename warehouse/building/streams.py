"""The frames of one stream, which is one audio channel of a recording: computed, imported or kept from before."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np
import pyarrow as pa

from coartic.ingest.audio import read_samples
from coartic.ingest.audio.channels import louder_channel
from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import InputError
from coartic.ingest.features.sets import FeatureSet, SpeakerSettings
from coartic.ingest.features.silence import loudest_of_speech
from coartic.ingest.text import quoted
from coartic.ingest.timing import TICKS_PER_SECOND
from coartic.warehouse.building.sonorants import Medians, PhoneFeatures, is_sonorant, track_sonorants
from coartic.warehouse.store.arrow import rows_table, to_numpy

if TYPE_CHECKING:
    from coartic.ingest.matrices.frames import MatrixSource


class UnreadableAudio(InputError):
    """Costs the whole recording, where a bad imported matrix costs only its frames."""


class Supply(Protocol):
    """Where one stream's frames of one feature set come from. `stamp` changes when they would."""

    @property
    def stamp(self) -> str: ...

    @property
    def to_compute(self) -> list[FeatureSet]: ...

    def frames(self, analysis: "Analysis") -> np.ndarray: ...


class FromAudio(NamedTuple):
    stamp: str
    features: FeatureSet

    @property
    def to_compute(self) -> list[FeatureSet]:
        return [self.features]

    def frames(self, analysis: "Analysis") -> np.ndarray:
        return analysis.frames_of(self.features)


class FromFiles(NamedTuple):
    matrix: "MatrixSource"

    @property
    def stamp(self) -> str:
        return self.matrix.stamp

    @property
    def to_compute(self) -> list[FeatureSet]:
        return []

    def frames(self, analysis: "Analysis") -> np.ndarray:
        return self.matrix.read(analysis.stream.duration)


class FromModel(NamedTuple):
    """A neural model has made the frames before the stream's own job starts."""

    stamp: str
    feature_set: str

    @property
    def to_compute(self) -> list[FeatureSet]:
        return []

    def frames(self, analysis: "Analysis") -> np.ndarray:
        layers = analysis.stream.layers
        if isinstance(layers, UnreadableAudio):
            raise layers
        return layers[self.feature_set]


class Stale(NamedTuple):
    """A feature set whose fits are stale for one stream. `supply` is None where the stored frames still hold."""

    supply: Supply | None
    frames_stamp: str
    fits_stamp: str


@dataclass(frozen=True, kw_only=True)
class Stream:
    source: Source
    recording_id: int
    audio_channel: int
    is_first: bool  # among its recording's streams, for which it stores the stamps
    duration: int
    speakers: dict[str, SpeakerSettings | None]
    formant_medians: dict[str, Medians]  # by speaker
    turns: list[tuple[str, int, int]]  # speaker, start and end, where several speak and no phones tell when
    stale: dict[str, Stale]  # by feature set
    kept: dict[str, np.ndarray] = field(default_factory=dict)  # the stored frames that still hold, once loaded
    layers: dict[str, np.ndarray] | UnreadableAudio = field(default_factory=dict)  # neural frames, once made


class _Adaptation(NamedTuple):
    """How one speaker's speech is measured."""

    settings: SpeakerSettings | None
    loudest: float | None


class Analysis:
    """Reads a stream's audio when frames are first asked of it, and computes all its sets together to share spectra.

    `phones` holds the stream's speech phones. `oddity` then says what is strange about the audio, if anything, and
    `formant_analyses` holds the tokens' where formants were tracked.
    """

    def __init__(self, stream: Stream, phones: pa.Table, phone_features: PhoneFeatures) -> None:
        self.stream = stream
        self.phones = phones
        self.phone_features = phone_features
        self.feature_sets = [one for stale in stream.stale.values() if stale.supply for one in stale.supply.to_compute]
        self.oddity: str | None = None
        self.formant_analyses: np.ndarray | None = None
        self._speech = rows_table(["speaker", "start_tick", "end_tick"], stream.turns) if stream.turns else phones
        self._formants: np.ndarray | None = None
        self._matrices: dict[str, np.ndarray] | None = None

    def frames_of(self, features: FeatureSet) -> np.ndarray:
        # Not a cached_property, whose lock in Python 3.11 would let only one thread compute at a time.
        if self._matrices is None:
            self._matrices = self._analyse()
        return self._matrices[features.name]

    def _analyse(self) -> dict[str, np.ndarray]:
        try:
            samples = read_samples(self.stream.source, self.feature_sets[0].rate, self.stream.audio_channel)
        except InputError as error:
            raise UnreadableAudio(error.path, error.message, error.line) from None
        self.oddity = _describe_oddity(samples, self.feature_sets[0]) or self._describe_wrong_channel(samples)
        self._track_formants(samples)
        adaptations = {speaker: self._adaptation_of(speaker, samples) for speaker in self.stream.speakers}
        first, *others = dict.fromkeys(adaptations.values())
        matrices = self._compute(self.feature_sets, samples, first)
        if self._speech.num_rows:
            for adaptation in others:
                speakers = [speaker for speaker in adaptations if adaptations[speaker] == adaptation]
                self._measure_again(matrices, samples, adaptation, speakers)
        if self.phones.num_rows:
            self._blank_obstruents(matrices)
        return matrices

    def _track_formants(self, samples: np.ndarray) -> None:
        timing = next((features for features in self.feature_sets if features.adapts == "formants"), None)
        if timing and self.phones.num_rows:
            self._formants, self.formant_analyses = track_sonorants(
                samples, timing, self.phones, self.phone_features, self.stream.speakers, self.stream.formant_medians
            )

    def _adaptation_of(self, speaker: str, samples: np.ndarray) -> _Adaptation:
        settings = self.stream.speakers[speaker]
        if not len(samples) or not any(features.adapts for features in self.feature_sets):
            return _Adaptation(settings, None)
        own = _edges(self._speech)[self._is_said_by([speaker])]
        return _Adaptation(settings, loudest_of_speech(samples, own * self._samples_per_tick))

    def _is_said_by(self, speakers: list[str]) -> np.ndarray:
        return np.array([speaker in speakers for speaker in self._speech["speaker"].to_pylist()], bool)

    def _describe_wrong_channel(self, samples: np.ndarray) -> str | None:
        if not self.stream.audio_channel or not self.phones.num_rows:
            return None
        spans = _edges(self.phones) * self._samples_per_tick
        louder = louder_channel(self.stream.source, self.feature_sets[0].rate, samples, spans)
        if louder is None:
            return None
        speakers = ", ".join(map(quoted, self.stream.speakers))
        return (
            f"has the speech of {speakers} far louder on channel {louder} than on channel "
            f"{self.stream.audio_channel}, which was measured; check --audio-channel"
        )

    @property
    def _samples_per_tick(self) -> float:
        return self.feature_sets[0].rate / TICKS_PER_SECOND

    def _compute(self, sets: list[FeatureSet], samples: np.ndarray, adaptation: _Adaptation) -> dict[str, np.ndarray]:
        from coartic.ingest.features.compute import compute_frames  # loads Numba, which an unchanged build does without

        spans = _edges(self.phones) if self.phones.num_rows else None
        matrices = compute_frames(sets, samples, adaptation.settings, self._formants, spans, adaptation.loudest)
        return {features.name: matrix for features, matrix in zip(sets, matrices, strict=True)}

    def _measure_again(
        self, matrices: dict[str, np.ndarray], samples: np.ndarray, adaptation: _Adaptation, speakers: list[str]
    ) -> None:
        """Give the speech of speakers with other ranges, or of another loudness, the frames that suit them."""
        adapting = [features for features in self.feature_sets if features.adapts]
        if not adapting:
            return
        is_theirs = self._is_said_by(speakers)
        theirs = self._compute(adapting, samples, adaptation)
        for features in adapting:
            matrix = matrices[features.name]
            inside = _frames_inside(self._speech, is_theirs, features, len(matrix))
            matrix[inside] = theirs[features.name][inside]

    def _blank_obstruents(self, matrices: dict[str, np.ndarray]) -> None:
        for features in self.feature_sets:
            if features.sonorants_only:
                is_kept = [is_sonorant(phone, self.phone_features) for phone in self.phones["phone"].to_pylist()]
                matrix = matrices[features.name]
                matrix[~_frames_inside(self.phones, np.array(is_kept), features, len(matrix))] = np.nan


def _edges(spans: pa.Table) -> np.ndarray:
    return np.column_stack([to_numpy(spans[edge]) for edge in ("start_tick", "end_tick")])


def _frames_inside(spans: pa.Table, is_chosen: np.ndarray, features: FeatureSet, n_frames: int) -> np.ndarray:
    """Mark the frames that lie inside any of the chosen spans."""

    def count_at_each_frame(edge: str) -> np.ndarray:
        frames = features.grid.frame_from(to_numpy(spans[edge])[is_chosen])
        return np.bincount(np.clip(frames, 0, n_frames), minlength=n_frames + 1)

    open_spans = np.cumsum(count_at_each_frame("start_tick") - count_at_each_frame("end_tick"))
    return open_spans[:n_frames] > 0


def _describe_oddity(samples: np.ndarray, features: FeatureSet) -> str | None:
    if not features.frame_count(len(samples)):
        return "is shorter than one analysis window, so it has no frames"
    if samples[len(samples) // 2] == 0 and not samples.any():  # one sample spares most recordings the whole pass
        return "is digital silence; check that the right channel was recorded"
    return None
