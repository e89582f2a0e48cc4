"""Computes the frames of a batch of streams, and the moments and fits that follow from them."""

from dataclasses import dataclass, field, replace

import numpy as np
import pyarrow as pa

from coartic.ingest.errors import InputError, Problem
from coartic.ingest.features.registry import FLAG
from coartic.ingest.features.sets import FrameSet
from coartic.ingest.stamps import content_stamp
from coartic.warehouse.building.measures import fit_rows, frame_rows
from coartic.warehouse.building.sonorants import PhoneFeatures, analysis_rows
from coartic.warehouse.building.speaker_sums import speaker_sum_rows
from coartic.warehouse.building.streams import Analysis, Stream, UnreadableAudio
from coartic.warehouse.building.workers import Tables
from coartic.warehouse.models.fits.joined import JoinedFrames
from coartic.warehouse.store.arrow import arrow_array, coded_array, rows_table, to_numpy
from coartic.warehouse.store.moments import moment_rows
from coartic.warehouse.store.problems import problem_table

Matrices = dict[int, np.ndarray]  # one feature set's frames, by the stream's place in the job


@dataclass
class _Findings:
    problems: set[Problem] = field(default_factory=set)
    failed: set[int] = field(default_factory=set)
    notes: list[tuple[str, int, str]] = field(default_factory=list)

    def tables(self) -> Tables:
        return [
            ("stored_problems", problem_table("frames", [(None, problem) for problem in self.problems])),
            ("failed_recordings", rows_table(["recording_id"], [(recording,) for recording in self.failed])),
            ("stored_audio_notes", rows_table(["feature_set", "recording_id", "message"], self.notes)),
        ]


@dataclass(frozen=True, kw_only=True)
class FrameJob:
    """`phones` and `transitions` are in the order of their column `stream`, which is a place in `streams`."""

    streams: list[Stream]
    feature_sets: list[FrameSet]
    phones: pa.Table
    transitions: pa.Table
    phone_features: PhoneFeatures
    min_stable: int

    @property
    def stamp(self) -> str:
        work = [
            (stream.recording_id, stream.audio_channel, name, stale.fits_stamp, name in stream.kept)
            for stream in self.streams
            for name, stale in stream.stale.items()
        ]
        return content_stamp("frames", work)

    @property
    def size(self) -> int:
        return sum(stream.duration for stream in self.streams)

    def run(self) -> Tables:
        findings = _Findings()
        by_set: dict[str, Matrices] = {features.name: {} for features in self.feature_sets}
        analyses: dict[int, np.ndarray] = {}  # of the formants, by the stream's place
        edges = np.searchsorted(to_numpy(self.phones["stream"]), np.arange(len(self.streams) + 1)).tolist()
        for place, stream in enumerate(self.streams):
            analysis = Analysis(stream, self.phones[edges[place] : edges[place + 1]], self.phone_features)
            for name, frames in _frames_of(stream, analysis, findings).items():
                by_set[name][place] = frames
            if analysis.formant_analyses is not None:
                analyses[place] = analysis.formant_analyses
        tables = findings.tables()
        for features in self.feature_sets:
            if matrices := by_set.pop(features.name):
                measured = self._measure(features, matrices, analyses)
                tables += [(name, _of_set(rows, features.name)) for name, rows in measured]
        return tables

    def _measure(self, features: FrameSet, matrices: Matrices, analyses: dict[int, np.ndarray]) -> Tables:
        tables = [("stored_frame_stamps", self._stamp_rows(features.name, matrices))]
        joined = self._join(features, matrices)
        fresh = {place: frames for place, frames in matrices.items() if features.name not in self.streams[place].kept}
        if fresh:
            to_store = joined if len(fresh) == len(matrices) else self._join(features, fresh)
            tables.append(("stored_frames", frame_rows(to_store)))
        tracked = [(self.streams[place].recording_id, analyses[place]) for place in fresh if place in analyses]
        if tracked and features.adapts == "formants" and features.sonorants_only:
            tables.append(("stored_formant_analyses", analysis_rows(tracked)))
        if FLAG in features.units:  # a flag has no level to fit, to normalise or to cluster
            joined = replace(joined, frames=np.where(np.equal(features.units, FLAG), np.nan, joined.frames))
        phones = self._rows_of(self.phones, matrices)
        if phones.num_rows:
            tables.append(("stored_speaker_sums", speaker_sum_rows(joined, phones)))
            tables.append(("passing_moments", moment_rows(joined, phones)))
        transitions = self._rows_of(self.transitions, matrices)
        return tables + [("stored_fits", fits) for fits in fit_rows(joined, transitions, self.min_stable)]

    def _stamp_rows(self, feature_set: str, matrices: Matrices) -> pa.Table:
        rows = []
        for place in matrices:
            stream = self.streams[place]
            if stream.is_first:
                stale = stream.stale[feature_set]
                rows.append((stream.recording_id, stale.frames_stamp, stale.fits_stamp))
        return rows_table(["recording_id", "frames_stamp", "fits_stamp"], rows)

    def _join(self, features: FrameSet, matrices: Matrices) -> JoinedFrames:
        lengths = [len(matrices.get(place, ())) for place in range(len(self.streams))]
        return JoinedFrames(
            frames=np.concatenate(list(matrices.values()), dtype=np.float32),
            offsets=np.cumsum([0, *lengths]),
            grid=features.grid,
            recording_ids=np.array([stream.recording_id for stream in self.streams]),
            audio_channels=np.array([stream.audio_channel for stream in self.streams], np.uint8),
        )

    def _rows_of(self, table: pa.Table, matrices: Matrices) -> pa.Table:
        if len(matrices) == len(self.streams):
            return table
        return table.filter(arrow_array(np.isin(to_numpy(table["stream"]), list(matrices))))


def _frames_of(stream: Stream, analysis: Analysis, findings: _Findings) -> dict[str, np.ndarray]:
    """Return a stream's frames of each stale feature set that can be had, and note why any other cannot."""
    found = {}
    for name, stale in stream.stale.items():
        try:
            found[name] = stale.supply.frames(analysis) if stale.supply else stream.kept[name]
        except InputError as error:
            findings.problems.add(error.as_problem())
            if isinstance(error, UnreadableAudio):
                findings.failed.add(stream.recording_id)
                return {}
    if analysis.oddity:
        findings.notes += [(features.name, stream.recording_id, analysis.oddity) for features in analysis.feature_sets]
    return found


def _of_set(rows: pa.Table, feature_set: str) -> pa.Table:
    return rows.append_column("feature_set", coded_array(np.zeros(rows.num_rows, np.int32), [feature_set]))
