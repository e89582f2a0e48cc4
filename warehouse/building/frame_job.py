"""Computes the frames of a batch of recordings, and the moments and fits that follow from them."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from coartic.ingest.errors import InputError, Problem
from coartic.ingest.sources import content_stamp
from coartic.warehouse.building import measures
from coartic.warehouse.building.problems import problem_table
from coartic.warehouse.building.streams import Features, Stream, stream_frames
from coartic.warehouse.building.workers import Tables
from coartic.warehouse.columns import arrow_array, rows_table, to_numpy


@dataclass(frozen=True)
class FrameJob:
    """The `stream` column of `phones` and `transitions` indexes `streams`."""

    streams: list[Stream]
    feature_sets: list[Features]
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
        matrices: list[dict[str, np.ndarray]] = []
        failures: dict[int, Problem] = {}
        edges = np.searchsorted(to_numpy(self.phones["stream"]), np.arange(len(self.streams) + 1)).tolist()
        for stream, first, last in zip(self.streams, edges, edges[1:], strict=False):
            try:
                phones = self.phones.slice(first, last - first)
                matrices.append(stream_frames(stream, self.feature_sets, phones, self.obstruents))
            except InputError as error:
                matrices.append({})
                failures[stream.recording_id] = error.as_problem()
        tables = [
            ("stored_problems", problem_table("frames", [(None, problem) for problem in failures.values()])),
            ("failed_recordings", rows_table(["recording_id"], [(key,) for key in failures])),
        ]
        for features in self.feature_sets:
            chosen = {i: found.pop(features.name) for i, found in enumerate(matrices) if features.name in found}
            tables += [(name, _named(table, features.name)) for name, table in self._measure(features, chosen)]
        return tables

    def _measure(self, features: Features, matrices: dict[int, np.ndarray]) -> Tables:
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
            states, speaker_sums = measures.moment_rows(joined, phones)
            tables += [("stored_state_moments", states), ("stored_speaker_sums", speaker_sums)]
        transitions = self._rows_of(self.transitions, matrices)
        return tables + [("stored_fits", fits) for fits in measures.fit_rows(joined, transitions, self.min_stable)]

    def _join(self, features: Features, matrices: dict[int, np.ndarray]) -> measures.JoinedFrames:
        counts = [len(matrices.get(index, ())) for index in range(len(self.streams))]
        return measures.JoinedFrames(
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


def _named(table: pa.Table, feature_set: str) -> pa.Table:
    codes = arrow_array(np.zeros(table.num_rows, np.int8))
    return table.append_column("feature_set", pa.DictionaryArray.from_arrays(codes, arrow_array([feature_set])))
