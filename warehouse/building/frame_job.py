"""Computes the frames of a batch of recordings, and the moments and fits that follow from them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from coartic.ingest.audio import read_samples
from coartic.ingest.errors import InputError, Problem
from coartic.ingest.features.sets import FeatureSet
from coartic.ingest.stamps import content_stamp
from coartic.warehouse.building import measures
from coartic.warehouse.building.streams import Stream, compute_stream
from coartic.warehouse.building.workers import Tables
from coartic.warehouse.models.fits.joined import JoinedFrames
from coartic.warehouse.store.arrow import arrow_array, coded_array, rows_table, to_numpy
from coartic.warehouse.store.moments import moment_rows
from coartic.warehouse.store.problems import problem_table

if TYPE_CHECKING:
    from coartic.warehouse.building.feature_sources import Features


@dataclass
class _Findings:
    problems: set[Problem] = field(default_factory=set)
    failed: set[int] = field(default_factory=set)
    notes: list[tuple[str, int, str]] = field(default_factory=list)

    def tables(self) -> Tables:
        return [
            ("stored_problems", problem_table("frames", [(None, problem) for problem in self.problems])),
            ("failed_recordings", rows_table(["recording_id"], [(key,) for key in self.failed])),
            ("stored_audio_notes", rows_table(["feature_set", "recording_id", "message"], self.notes)),
        ]


@dataclass(frozen=True)
class FrameJob:
    """The `stream` column of `phones` and `transitions` indexes `streams`."""

    streams: list[Stream]
    feature_sets: list["Features"]
    phones: pa.Table
    transitions: pa.Table
    obstruents: frozenset[str]
    min_stable: int

    @property
    def stamp(self) -> str:
        return content_stamp(
            "frames", [(s.recording_id, s.audio_channel, s.stamps, sorted(s.kept)) for s in self.streams]
        )

    @property
    def size(self) -> int:
        return sum(stream.duration for stream in self.streams)

    def run(self) -> Tables:
        findings = _Findings()
        matrices = [self._frames(index, findings) for index in range(len(self.streams))]
        tables = findings.tables()
        for features in self.feature_sets:
            chosen = {i: found.pop(features.name) for i, found in enumerate(matrices) if features.name in found}
            tables += [(name, _named(table, features.name)) for name, table in self._measure(features, chosen)]
        return tables

    def _frames(self, index: int, findings: _Findings) -> dict[str, np.ndarray]:
        """Bad audio costs the recording; a bad matrix costs only its frames."""
        stream = self.streams[index]
        matrices = dict(stream.kept)
        missing = stream.stamps.keys() - matrices.keys()
        for name in sorted(missing & stream.imported.keys()):
            try:
                matrices[name] = stream.imported[name].read(stream.duration)
            except InputError as error:
                findings.problems.add(error.as_problem())
        if wanted := [each for each in self.feature_sets if each.name in missing and isinstance(each, FeatureSet)]:
            first, end = np.searchsorted(self._phone_streams, [index, index + 1]).tolist()
            try:
                samples = read_samples(stream.source, wanted[0].rate, stream.audio_channel)
            except InputError as error:
                findings.problems.add(error.as_problem())
                findings.failed.add(stream.recording_id)
                return matrices
            matrices |= compute_stream(stream, samples, wanted, self.phones.slice(first, end - first), self.obstruents)
            if note := _describe_oddity(samples, wanted[0]):
                findings.notes += [(features.name, stream.recording_id, note) for features in wanted]
        return matrices

    @cached_property
    def _phone_streams(self) -> np.ndarray:
        return to_numpy(self.phones["stream"])

    def _measure(self, features: "Features", matrices: dict[int, np.ndarray]) -> Tables:
        if not matrices:
            return []
        streams = [self.streams[index] for index in matrices]
        stamps = [(stream.recording_id, *stream.stamps[features.name]) for stream in streams]
        tables = [("stored_frame_stamps", rows_table(["recording_id", "frames_stamp", "fits_stamp"], stamps))]
        joined = self._join(features, matrices)
        fresh = {index: matrix for index, matrix in matrices.items() if features.name not in self.streams[index].kept}
        if fresh:
            tables.append(
                (
                    "stored_frames",
                    measures.frame_rows(joined if len(fresh) == len(matrices) else self._join(features, fresh)),
                )
            )
        if (phones := self._rows_of(self.phones, matrices)).num_rows:
            states, speaker_sums = moment_rows(joined, phones)
            tables += [("stored_state_moments", states), ("stored_speaker_sums", speaker_sums)]
        transitions = self._rows_of(self.transitions, matrices)
        return tables + [("stored_fits", fits) for fits in measures.fit_rows(joined, transitions, self.min_stable)]

    def _join(self, features: "Features", matrices: dict[int, np.ndarray]) -> JoinedFrames:
        counts = [len(matrices.get(index, ())) for index in range(len(self.streams))]
        return JoinedFrames(
            frames=np.concatenate(list(matrices.values()), dtype=np.float32),
            offsets=np.cumsum([0, *counts]),
            grid=features.grid,
            recording_ids=np.array([stream.recording_id for stream in self.streams]),
            audio_channels=np.array([stream.audio_channel for stream in self.streams], np.uint8),
        )

    def _rows_of(self, table: pa.Table, matrices: dict[int, np.ndarray]) -> pa.Table:
        if len(matrices) == len(self.streams):
            return table
        return table.filter(arrow_array(np.isin(to_numpy(table["stream"]), list(matrices))))


def _describe_oddity(samples: np.ndarray, features: FeatureSet) -> str | None:
    if not features.frame_count(len(samples)):
        return "is shorter than one analysis window, so it has no frames"
    if samples[len(samples) // 2] == 0 and not samples.any():
        return "is digital silence; check that the right channel was recorded"
    return None


def _named(table: pa.Table, feature_set: str) -> pa.Table:
    return table.append_column("feature_set", coded_array(np.zeros(table.num_rows, np.int32), [feature_set]))
