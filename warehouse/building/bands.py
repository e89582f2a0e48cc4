"""Chooses the band of the spectral moments: one for the whole corpus, so that its recordings compare."""

from dataclasses import dataclass
from typing import NamedTuple

from coartic.ingest.audio.bandwidth import read_bandwidth
from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import InputError, Problem, Problems
from coartic.ingest.features.sets import Band, feature_set, widest_band
from coartic.ingest.stamps import content_stamp
from coartic.warehouse.building.feature_sources import CorpusBand
from coartic.warehouse.building.state import Build
from coartic.warehouse.building.workers import Tables
from coartic.warehouse.runtime.parallel import batches
from coartic.warehouse.runtime.progress import counted
from coartic.warehouse.store.arrow import rows_table

_RECORDINGS_IN_JOB = 100
_NARROW_SHARE = 0.375  # of the analysis rate; a recording that stops lower is telephone speech among better
_NARROW_HZ = 6000
_PASSBAND = 0.95  # of half a file's rate, above which its own filter weakens the sound
_NEARLY = 0.9  # of the band's top, which a recording must reach to be measured
_RECORDINGS = """
    select recording, audio_path, sample_rate, duration, labelling = 'phones'
    from stored_recordings where sample_rate > 0 order by recording
"""


class _Reach(NamedTuple):
    hz: int
    recording: str
    path: str
    rate: int
    duration: int
    has_phones: bool


@dataclass(frozen=True)
class BandwidthJob:
    sources: list[Source]

    @property
    def stamp(self) -> str:
        return content_stamp("bandwidths", [_key(source) for source in self.sources])

    @property
    def size(self) -> int:
        return len(self.sources)

    def run(self) -> Tables:
        rows = []
        for source in self.sources:
            try:
                rows.append((_key(source), read_bandwidth(source)))
            except InputError:
                continue  # recorded when its frames are computed
        return [("stored_bandwidths", rows_table(["stamp", "hz"], rows))]


def choose_band(build: Build, problems: Problems) -> CorpusBand | None:
    """Take the band that was asked for, or else the widest that the recordings share, and warn of any that lack it."""
    is_needed = any(feature_set(name, build.analysis_rate).band for name in build.settings.built_in_features)
    reaches = _reaches(build) if is_needed else []
    if not reaches:
        return None
    band, cause = (build.settings.band, "") if build.settings.band else _shared_band(reaches, build.analysis_rate)
    stored = build.con.execute("select band_low, band_high from stored_channels").fetchall()
    if band not in stored:
        build.changes.append(f"spectral moments cover {band.low}-{band.high} Hz{cause}")
    too_narrow = [one for one in reaches if one.hz < _NEARLY * band.high or one.rate / 2 < band.high]
    for one in too_narrow:
        message = (
            f"has no sound above {one.hz} Hz, so it has no spectral moments, which reach {band.high} Hz; "
            f"give --moments-band {min(band.low, one.hz // 2)}-{one.hz} to include it"
        )
        problems.append(Problem(one.path, None, "warning", message))
    return CorpusBand(band, frozenset(one.recording for one in too_narrow))


def _shared_band(reaches: list[_Reach], analysis_rate: int) -> tuple[Band, str]:
    """Return the band and what limits it. Audio with no phones, or narrow audio among better, limits nothing."""
    deciding = [one for one in reaches if one.has_phones] or reaches
    wide = [one for one in deciding if one.hz >= min(_NARROW_SHARE * analysis_rate, _NARROW_HZ)]
    if 2 * sum(one.duration for one in wide) >= sum(one.duration for one in deciding):
        deciding = wide
    share = _PASSBAND if len({one.rate for one in deciding}) > 1 else 1
    hz, path = min((int(min(one.hz, share * one.rate / 2)), one.path) for one in deciding)
    band = widest_band(hz)
    is_odd_one = widest_band(max(one.hz for one in deciding)) != band
    return band, f", since {path} reaches no higher; --moments-band overrules that" if is_odd_one else ""


def _reaches(build: Build) -> list[_Reach]:
    """Return how high each recording reaches, reading only those whose audio is new."""
    con = build.con
    rows = con.execute(_RECORDINGS).fetchall()
    keys = {name: _key(build.sources[name]) for name, *_ in rows}
    con.execute("delete from stored_bandwidths where stamp not in (select unnest(?::varchar[]))", [[*keys.values()]])
    known = dict(con.execute("from stored_bandwidths").fetchall())
    if unread := [build.sources[name] for name, key in keys.items() if key not in known]:
        jobs = map(BandwidthJob, batches(unread, lambda source: 1, _RECORDINGS_IN_JOB))
        build.workers.load(con, jobs, f"Finding the bandwidth of {counted(len(unread), 'recording')}", len(unread))
        known = dict(con.execute("from stored_bandwidths").fetchall())
    return [_Reach(known[keys[row[0]]], *row) for row in rows if keys[row[0]] in known]


def _key(source: Source) -> str:
    return content_stamp(source.audio_file, source.audio_stamp)
