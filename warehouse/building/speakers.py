"""Chooses the ranges in which each speaker's pitch and formants are looked for."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from duckdb import DuckDBPyConnection

from coartic.ingest.audio import read_samples
from coartic.ingest.corpus.layouts.speaker_settings import settings_in
from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import InputError
from coartic.ingest.features.sets import SpeakerSettings
from coartic.ingest.stamps import content_stamp
from coartic.ingest.text import first_few, quoted
from coartic.warehouse.building.sonorants import PhoneFeatures, is_sonorant, phone_features
from coartic.warehouse.building.state import Build
from coartic.warehouse.building.workers import Tables
from coartic.warehouse.runtime.progress import counted
from coartic.warehouse.store.arrow import rows_table
from coartic.warehouse.store.definitions import script

if TYPE_CHECKING:
    from coartic.ingest.features.speakers import Excerpt

Phones = list[tuple[int, int, str]]
_NAMES_SHOWN = 3


class Sample(NamedTuple):
    """One recording of a speaker, with the start, end and phone of each of their phones in it.

    Where it has no phones, the spans of its speech stand for them, with no label.
    """

    source: Source
    audio_channel: int
    phones: Phones


@dataclass(frozen=True)
class AdaptationJob:
    speaker: str
    samples: list[Sample]
    features: PhoneFeatures
    rate: int
    options: dict[str, Any]
    size: int = 1

    @property
    def stamp(self) -> str:
        samples = [(source.audio_stamp, audio_channel, phones) for source, audio_channel, phones in self.samples]
        said = sorted({phone for sample in self.samples for _, _, phone in sample.phones})
        return content_stamp(self.speaker, samples, [self.features.get(one) for one in said], self.rate, self.options)

    def run(self) -> Tables:
        from coartic.ingest.features.speakers import adapt_speaker, formant_medians

        settings = adapt_speaker(self._excerpts(), self.rate, features=self.features, **self.options)
        medians = {}
        if self.options["formants"]:
            medians = formant_medians(self._sonorants(), self.rate, settings.formant_ceiling, self.features)
        columns = ["speaker", *SpeakerSettings._fields, "formant_medians", "stamp"]
        row = (self.speaker, *settings, json.dumps(medians), self.stamp)
        return [("stored_speaker_ranges", rows_table(columns, [row]))]

    def _excerpts(self) -> Iterator["Excerpt"]:
        from coartic.ingest.features.speakers import Excerpt

        for audio, phones in self._read(self.samples):
            speech = [(start, end) for start, end, _ in phones]
            vowels = [(start, end, phone) for start, end, phone in phones if "vowel" in self.features.get(phone, ())]
            yield Excerpt(audio, speech, vowels)

    def _sonorants(self) -> Iterator[tuple[np.ndarray, Phones]]:
        labelled = [sample for sample in self.samples if any(phone for _, _, phone in sample.phones)]
        for audio, phones in self._read(labelled):
            yield audio, [(start, end, phone) for start, end, phone in phones if is_sonorant(phone, self.features)]

    def _read(self, samples: list[Sample]) -> Iterator[tuple[np.ndarray, Phones]]:
        """Hold one recording at a time, since each may be long."""
        for source, audio_channel, phones in samples:
            try:
                yield read_samples(source, self.rate, audio_channel), phones
            except InputError:
                continue  # recorded when its frames are computed


def adapt_speakers(build: Build) -> None:
    """Give the build each speaker's ranges, choosing them again where the sample that they came from has changed."""
    con = build.con
    before = _stored_settings(con)
    jobs = {job.stamp: job for job in _jobs(build)}
    con.execute("delete from stored_speaker_ranges where stamp not in (select unnest(?::varchar[]))", [list(jobs)])
    kept = {stamp for (stamp,) in con.execute("select stamp from stored_speaker_ranges").fetchall()}
    if stale := [job for stamp, job in jobs.items() if stamp not in kept]:
        build.workers.load(con, stale, f"Adapting to {counted(len(stale), 'speaker')}", len(stale))
    build.speaker_settings = _stored_settings(con)
    if changed := [quoted(name) for name, now in build.speaker_settings.items() if before.get(name, now) != now]:
        names = first_few(sorted(changed), _NAMES_SHOWN)
        build.changes.append(f"changed the `speaker_ranges` of {names}, so any of their pitch or formants may differ")


def _stored_settings(con: DuckDBPyConnection) -> dict[str, SpeakerSettings]:
    rows = con.execute("select * exclude (stamp, formant_medians) from stored_speaker_ranges").fetchall()
    return {speaker: SpeakerSettings(*ranges) for speaker, *ranges in rows}


def _jobs(build: Build) -> Iterator[AdaptationJob]:
    adapted = {entry.features.adapts for entry in build.feature_sets} - {None}
    if not adapted:
        return
    features = phone_features(build.phone_set)
    rows = build.con.execute(script("build/speaker_samples")).fetchall()
    rows += build.con.execute(script("build/unsegmented_samples")).fetchall()
    for speaker, own_rows in groupby(rows, lambda row: row[0]):
        samples = [Sample(build.sources[name], audio_channel, phones) for _, name, audio_channel, phones in own_rows]
        options = _given_settings(build, speaker) | {"formants": "formants" in adapted}
        yield AdaptationJob(speaker, samples, features, build.analysis_rate, options)


def _given_settings(build: Build, speaker: str) -> dict[str, Any]:
    """A speaker's cell outranks the option for the same setting, and the option for a limit that it crosses."""
    cells = settings_in(build.corpus.speaker_attributes.get(speaker, {}))
    given = {name: getattr(build.settings, name) for name in SpeakerSettings._fields} | cells
    floor, ceiling = given["pitch_floor"], given["pitch_ceiling"]
    if floor and ceiling and floor >= ceiling:
        given["pitch_ceiling" if "pitch_floor" in cells else "pitch_floor"] = None
    return given
