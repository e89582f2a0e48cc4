"""Has the workers measure the stops of each recording whose audio or labels have changed."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pyarrow as pa

from coartic.ingest.audio import read_samples
from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import InputError
from coartic.ingest.stamps import content_stamp
from coartic.ingest.timing import TICKS_PER_MS, TICKS_PER_SECOND
from coartic.warehouse.building.state import Build
from coartic.warehouse.building.workers import Tables
from coartic.warehouse.runtime.parallel import batches
from coartic.warehouse.runtime.progress import counted
from coartic.warehouse.store.arrow import arrow_array, arrow_table, copied, to_numpy
from coartic.warehouse.store.definitions import script
from coartic.warehouse.store.problems import problem_table, replace_problems

if TYPE_CHECKING:
    from coartic.ingest.features.stops.measure import Landmarks

VERSION = 1  # raise it when the measures change, and the next build takes them again
_JOB_TICKS = 600 * TICKS_PER_SECOND
_COPIED = ("phone_id", "recording_id", "vowel_id", "prev_phone", "stamp")
_FORGET_STALE = """
    delete from stored_stops where (recording_id, stamp) not in (select distinct (recording_id, stamp) from stop_spans);
    delete from stop_spans where recording_id in (select recording_id from stored_stops)
"""
_SPANS = "from stop_spans order by recording_id, audio_channel, first_tick, phone_id"
_STREAMS = """
    select recording, audio_channel, duration, count(*), any_value(stop_spans.stamp)
    from stop_spans inner join stored_recordings using (recording_id)
    group by recording_id, recording, audio_channel, duration
    order by recording_id, audio_channel
"""


class StopStream(NamedTuple):
    """One audio channel of a recording."""

    source: Source
    audio_channel: int
    duration: int
    n_stops: int
    stamp: str


@dataclass(frozen=True)
class StopJob:
    """`spans` holds the stops of each stream in turn."""

    streams: list[StopStream]
    spans: pa.Table

    @property
    def stamp(self) -> str:
        return content_stamp("stops", [(stream.stamp, stream.audio_channel) for stream in self.streams])

    @property
    def size(self) -> int:
        return sum(stream.duration for stream in self.streams)

    def run(self) -> Tables:
        from coartic.ingest.features.stops.levels import RATE
        from coartic.ingest.features.stops.measure import LabelledStops, Landmarks, measure_stops

        times = [to_numpy(self.spans[name]) // TICKS_PER_MS for name in ("first_tick", "end_tick", "vowel_end_tick")]
        labelled = [*times, to_numpy(self.spans["follows_pause"]), to_numpy(self.spans["is_voiced"])]
        found = np.full((len(Landmarks._fields), self.spans.num_rows), np.nan)
        is_kept = np.ones(self.spans.num_rows, bool)
        problems = set()
        edges = np.cumsum([0, *(stream.n_stops for stream in self.streams)])
        for stream, (first, end) in zip(self.streams, pairwise(edges), strict=True):
            if not stream.source.audio_file:
                continue
            try:
                samples = read_samples(stream.source, RATE, stream.audio_channel)
            except InputError as error:  # a build of imported frames has not read the audio before
                problems.add((None, error.as_problem()))
                is_kept[first:end] = False  # so that the next build tries again
                continue
            found[:, first:end] = measure_stops(samples, LabelledStops(*(column[first:end] for column in labelled)))
        found[:, to_numpy(self.spans["is_glottal"])] = np.nan  # such a stop has no burst in the mouth
        rows = self._rows(Landmarks(*found))
        if problems:  # only then, since filtering loads much more of Arrow
            rows = rows.filter(arrow_array(is_kept))
        return [("stored_stops", rows), ("stored_problems", problem_table("stops", problems))]

    def _rows(self, landmarks: "Landmarks") -> pa.Table:
        return arrow_table(
            **{name: copied(self.spans[name]) for name in _COPIED},
            closure_tick=np.where(to_numpy(self.spans["shows_closure"]), landmarks.closure * TICKS_PER_MS, np.nan),
            burst_tick=landmarks.burst * TICKS_PER_MS,
            voicing_tick=landmarks.voicing * TICKS_PER_MS,
            vowel_tick=landmarks.vowel * TICKS_PER_MS,
            is_unbroken=landmarks.is_unbroken,
            confidence=landmarks.confidence,
        )


def stamp(build: Build) -> str:
    """Each build tries again while any audio could not be read."""
    has_failed = bool(build.con.execute("from stored_problems where stage = 'stops' limit 1").fetchall())
    inputs = [build.stamps[name] for name in ("tokens", "phone set", "frames")]
    return content_stamp(VERSION, inputs, has_failed and build.number)


def update_stops(build: Build) -> None:
    con = build.con
    replace_problems(con, "stops", [])
    con.execute(script("build/stop_spans"), {"version": VERSION})
    con.execute(_FORGET_STALE)
    streams = [StopStream(build.sources[name], *rest) for name, *rest in con.execute(_STREAMS).fetchall()]
    spans = con.sql(_SPANS).to_arrow_table()
    con.execute("drop table stop_spans")
    if streams:
        description = f"Measuring {counted(spans.num_rows, 'stop')}"
        build.workers.load_later(con, _jobs(streams, spans), description, sum(stream.duration for stream in streams))


def _jobs(streams: list[StopStream], spans: pa.Table) -> Iterator[StopJob]:
    first = 0
    for batch in batches(streams, lambda stream: stream.duration, _JOB_TICKS):
        end = first + sum(stream.n_stops for stream in batch)
        # Copied, since a slice would be pickled for a cluster with all of its parent.
        yield StopJob(batch, arrow_table(**{name: copied(spans[name][first:end]) for name in spans.column_names}))
        first = end
