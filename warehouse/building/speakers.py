"""Stores what is known of each speaker: their attributes, and the ranges that pitch and formants adapt to."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

from duckdb import DuckDBPyConnection

from coartic.ingest.audio import read_samples
from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import InputError, Problem
from coartic.ingest.features.sets import FeatureSet, SpeakerSettings
from coartic.ingest.stamps import content_stamp
from coartic.ingest.text import quoted
from coartic.warehouse.building.settings import Settings
from coartic.warehouse.building.workers import Tables, Workers
from coartic.warehouse.runtime.progress import counted
from coartic.warehouse.store.arrow import rows_table
from coartic.warehouse.store.definitions import script
from coartic.warehouse.store.problems import replace_problems

if TYPE_CHECKING:
    from coartic.ingest.features.speakers import Excerpt


class Sample(NamedTuple):
    source: Source
    audio_channel: int
    phones: list[tuple[int, int, str]]


@dataclass(frozen=True)
class AdaptationJob:
    speaker: str
    samples: list[Sample]
    vowels: frozenset[str]
    rate: int
    options: dict[str, Any]
    size: int = 1

    @property
    def stamp(self) -> str:
        samples = [(sample.source.audio_stamp, *sample[1:]) for sample in self.samples]
        return content_stamp(self.speaker, samples, sorted(self.vowels), self.rate, self.options)

    def run(self) -> Tables:
        from coartic.ingest.features.speakers import adapt_speaker

        row = (self.speaker, *adapt_speaker(self._excerpts(), self.rate, **self.options), self.stamp)
        return [("stored_speaker_ranges", rows_table(["speaker", *SpeakerSettings._fields, "stamp"], [row]))]

    def _excerpts(self) -> Iterator["Excerpt"]:
        from coartic.ingest.features.speakers import Excerpt

        for source, audio_channel, phones in self.samples:
            try:
                audio = read_samples(source, self.rate, audio_channel)
            except InputError:
                continue  # recorded when its frames are computed
            yield Excerpt(
                audio, [phone[:2] for phone in phones], [phone for phone in phones if phone[2] in self.vowels]
            )


def store_attributes(con: DuckDBPyConnection, attributes: Mapping[str, Mapping[str, str]]) -> None:
    con.execute("delete from stored_speakers")
    con.execute(
        "insert into stored_speakers "
        "select unnest(map_entries(?::json::map(varchar, map(varchar, varchar))), max_depth := 2)",
        [json.dumps(attributes)],
    )


def flag_unused_attributes(con: DuckDBPyConnection) -> None:
    """A spreadsheet that turned 007 into 7 would otherwise cost a speaker's attributes in silence."""
    [(unused, bare)] = con.execute(
        """select
            (select list(speaker order by speaker) from stored_speakers anti join stored_voices using (speaker)),
            (select min(speaker) from stored_voices anti join stored_speakers using (speaker))"""
    ).fetchall()
    problems = []
    if unused and bare is not None:
        message = (
            f"has no row for {quoted(bare)}, and its rows for {', '.join(map(quoted, unused[:5]))} match no speaker; "
            "spell the names as `coartic report speakers` does"
        )
        problems.append(Problem("speaker table", None, "warning", message))
    replace_problems(con, "speakers", problems)


def adapt_speakers(
    con: DuckDBPyConnection,
    feature_sets: list[FeatureSet],
    sources: Mapping[str, Source],
    vowels: frozenset[str],
    settings: Settings,
    workers: Workers,
) -> dict[str, SpeakerSettings]:
    """Return each speaker's ranges, choosing them again where the sample that they came from has changed."""
    jobs = []
    if adapting := [features for features in feature_sets if features.adapts]:
        options = {name: getattr(settings, name) for name in SpeakerSettings._fields}
        options["formants"] = any(features.base == "formants" for features in adapting)
        rows = con.execute(script("build/speaker_samples")).fetchall()
        for speaker, own in groupby(rows, lambda row: row[0]):
            samples = [Sample(sources[name], audio_channel, phones) for _, name, audio_channel, phones in own]
            jobs.append(AdaptationJob(speaker, samples, vowels, adapting[0].rate, options))
    stamps = [job.stamp for job in jobs]
    con.execute("delete from stored_speaker_ranges where stamp not in (select unnest(?::varchar[]))", [stamps])
    kept = {stamp for (stamp,) in con.execute("select stamp from stored_speaker_ranges").fetchall()}
    if stale := [job for job, stamp in zip(jobs, stamps, strict=True) if stamp not in kept]:
        workers.load(con, stale, f"Adapting to {counted(len(stale), 'speaker')}", len(stale))
    rows = con.execute("select * exclude (stamp) from stored_speaker_ranges").fetchall()
    return {speaker: SpeakerSettings(*ranges) for speaker, *ranges in rows}
