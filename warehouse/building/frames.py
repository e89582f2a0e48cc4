"""Decides which frames and fits are stale, and has the workers redo them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from coartic.ingest.corpus.sources import Source
from coartic.ingest.features.sets import SpeakerSettings
from coartic.ingest.stamps import content_stamp
from coartic.warehouse.building.feature_sources import FeatureSources
from coartic.warehouse.building.frame_job import FrameJob
from coartic.warehouse.building.streams import Stream
from coartic.warehouse.building.workers import Workers
from coartic.warehouse.runtime.parallel import batches
from coartic.warehouse.runtime.progress import counted
from coartic.warehouse.store.arrow import arrow_table, copied, insert, rows_table, to_numpy
from coartic.warehouse.store.definitions import script
from coartic.warehouse.store.frames import StoredFrames
from coartic.warehouse.store.problems import delete_recordings
from coartic.warehouse.store.queries import feature_set_names

FIT_TABLES = ("stored_frame_stamps", "stored_state_moments", "stored_speaker_sums", "stored_fits")
_AUDIO_TABLES = ("stored_frames", "stored_audio_notes")
FRAME_TABLES = (*_AUDIO_TABLES, *FIT_TABLES)
_JOB_VALUES = 1_000_000  # frames times channels: large enough to hide a job's overhead, small enough to stay in cache
_JOBS_A_QUERY = 40


@dataclass(frozen=True)
class FramePlan:
    features: FeatureSources
    sources: Mapping[str, Source]
    speaker_settings: Mapping[str, SpeakerSettings]
    obstruents: frozenset[str]
    min_stable: int


def update_frames(con: DuckDBPyConnection, plan: FramePlan, workers: Workers) -> bool:
    """Bring every feature set up to date, and tell whether anything changed."""
    changed = _declare(con, plan.features)
    streams, orphans = _stale_streams(con, plan)
    for features in plan.features.all:
        delete_recordings(con, orphans[features.name], FRAME_TABLES, features.name)
        stale = [stream for stream in streams if features.name in stream.stamps]
        delete_recordings(con, [stream.recording_id for stream in stale], FIT_TABLES, features.name)
        outdated = [stream.recording_id for stream in stale if features.name not in stream.kept]
        delete_recordings(con, outdated, _AUDIO_TABLES, features.name)
    if streams:
        recordings = counted(len({stream.recording_id for stream in streams}), "recording")
        ticks = sum(stream.duration for stream in streams)
        workers.load(con, _jobs(con, streams, plan), f"Computing frames and fits for {recordings}", ticks)
    return changed or bool(streams) or any(orphans.values())


def _declare(con: DuckDBPyConnection, wanted: FeatureSources) -> bool:
    """Store the feature sets' grids and channels, and drop the sets that are no longer asked for."""
    stored = set(feature_set_names(con))
    dropped = stored - {features.name for features in wanted.all}
    for name in dropped:
        for table in FRAME_TABLES:
            con.execute(f"delete from {table} where feature_set = ?", [name])
    con.execute("delete from stored_feature_sets; delete from stored_channels")
    for features in wanted.all:
        row = [features.name, *features.grid, features.name in wanted.matrices]
        con.execute("insert into stored_feature_sets values (?, ?, ?, ?)", row)
        channels = {
            "channel_number": np.arange(1, len(features.channels) + 1),
            "channel": features.channels,
            "unit": [unit or None for unit in features.units],
        }
        insert(con, "stored_channels", channels, feature_set=features.name)
    return bool(dropped)


def _stale_streams(con: DuckDBPyConnection, plan: FramePlan) -> tuple[list[Stream], dict[str, list[int]]]:
    """Return the streams with work to do, and by feature set the recordings whose frames have lost their source."""
    rows = con.execute("select distinct feature_set, recording_id, frames_stamp, fits_stamp from stored_frame_stamps")
    stored = {(name, key): stamps for name, key, *stamps in rows.fetchall()}
    recordings = con.execute(
        """select recording, recording_id, duration, stamp, list_sort(list((audio_channel, speaker)))
        from stored_recordings inner join stored_voices using (recording_id) group by all order by recording"""
    ).fetchall()
    recipes = [content_stamp(features) for features in plan.features.all]
    blanked = _obstruents_by_recording(con, plan)
    streams = []
    orphans: dict[str, list[int]] = {features.name: [] for features in plan.features.all}
    for name, key, duration, label_stamp, voices in recordings:
        source = plan.sources[name]
        speakers: dict[int, dict[str, SpeakerSettings | None]] = {}
        for audio_channel, speaker in voices:
            speakers.setdefault(audio_channel, {})[speaker] = plan.speaker_settings.get(speaker)
        stamps, kept = {}, []
        for features, recipe in zip(plan.features.all, recipes, strict=True):
            old_frames, old_fits = stored.get((features.name, key), (None, None))
            if (origin := plan.features.origin(features.name, source)) is None:
                orphans[features.name] += [key] if old_frames else []
                continue
            follows_labels = features.sonorants_only or (features.adapts and len(voices) > 1)
            settings = speakers if features.adapts else list(speakers)
            labels = (label_stamp, blanked.get(key) if features.sonorants_only else None) if follows_labels else None
            frames_stamp = content_stamp(recipe, origin, duration, settings, labels)
            fits_stamp = content_stamp(frames_stamp, label_stamp, plan.min_stable)
            if old_fits != fits_stamp:
                stamps[features.name] = frames_stamp, fits_stamp
                kept += [features.name] if old_frames == frames_stamp else []
        if stamps:
            imported = {each: found[name] for each, found in plan.features.matrices.items() if name in found}
            streams += [
                Stream(
                    source, key, audio_channel, duration, talkers, stamps, dict.fromkeys(kept, np.empty(0)), imported
                )
                for audio_channel, talkers in speakers.items()
            ]
    return streams, orphans


def _obstruents_by_recording(con: DuckDBPyConnection, plan: FramePlan) -> dict[int, list[str]]:
    if not any(features.sonorants_only for features in plan.features.all):
        return {}
    query = "select recording_id, list_sort(list(distinct phone)) from stored_phones where phone in ? group by all"
    return dict(con.execute(query, [sorted(plan.obstruents)]).fetchall())


def _jobs(con: DuckDBPyConnection, streams: list[Stream], plan: FramePlan) -> Iterator[FrameJob]:
    density = {features.name: len(features.channels) / features.grid.step for features in plan.features.all}

    stored = {name: StoredFrames(con, name) for name in {name for stream in streams for name in stream.kept}}

    def values(stream: Stream) -> float:
        return stream.duration * sum(density[name] for name in stream.stamps)

    # One query serves many jobs, since each query scans whole tables.
    for wave in batches(streams, values, _JOB_VALUES * _JOBS_A_QUERY):
        wanted = [(stream.recording_id, stream.audio_channel, index) for index, stream in enumerate(wave)]
        con.register("wanted_streams", rows_table(["recording_id", "audio_channel", "stream"], wanted))
        phones, transitions = (
            con.sql(script(f"build/{name}_spans")).to_arrow_table() for name in ("phone", "transition")
        )
        con.unregister("wanted_streams")
        first = 0
        for batch in batches(_with_kept_frames(stored, wave), values, _JOB_VALUES):
            spans = [_rows_between(table, first, first + len(batch)) for table in (phones, transitions)]
            yield FrameJob(batch, plan.features.all, spans[0], spans[1], plan.obstruents, plan.min_stable)
            first += len(batch)


def _with_kept_frames(stored: dict[str, StoredFrames], streams: list[Stream]) -> list[Stream]:
    """Return copies that hold their stored frames, so that those are freed with the job."""
    copies = [replace(stream, kept=dict(stream.kept)) for stream in streams]
    for name, frames in stored.items():
        keeping = [stream for stream in copies if name in stream.kept]
        matrices = frames.load([(stream.recording_id, stream.audio_channel) for stream in keeping])
        for stream, matrix in zip(keeping, matrices, strict=True):
            stream.kept[name] = matrix
    return copies


def _rows_between(table: pa.Table, first_stream: int, end_stream: int) -> pa.Table:
    """Return the rows of a range of streams, which are numbered again from 0."""
    streams = to_numpy(table["stream"])
    start, end = np.searchsorted(streams, [first_stream, end_stream]).tolist()
    # Copied, since a slice would be pickled for a cluster with all of its parent.
    rows = {name: copied(table[name][start:end]) for name in table.column_names}
    return arrow_table(**rows | {"stream": streams[start:end] - first_stream})
