"""Declares the build's feature sets, and has the workers redo the frames and fits that are stale."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa

from coartic.ingest.errors import Problems
from coartic.ingest.features.sets import FeatureSet
from coartic.ingest.timing import TICKS_PER_SECOND
from coartic.warehouse.building.bands import choose_band
from coartic.warehouse.building.feature_sources import find_feature_sets
from coartic.warehouse.building.frame_job import FrameJob
from coartic.warehouse.building.ids import retire
from coartic.warehouse.building.neural.layer_frames import layer_frames
from coartic.warehouse.building.sonorants import phone_features
from coartic.warehouse.building.staleness import FrameWork, find_frame_work
from coartic.warehouse.building.state import Build
from coartic.warehouse.building.streams import FromModel, Stream
from coartic.warehouse.building.study import describe_phones
from coartic.warehouse.runtime.parallel import batches
from coartic.warehouse.runtime.progress import counted
from coartic.warehouse.store.arrow import arrow_table, copied, insert, to_numpy
from coartic.warehouse.store.definitions import script
from coartic.warehouse.store.feature_sets import feature_set_names
from coartic.warehouse.store.frames import StoredFrames, streaming, wanted_streams
from coartic.warehouse.store.halves import has_phones
from coartic.warehouse.store.moments import expect_moments
from coartic.warehouse.store.problems import replace_problems
from coartic.warehouse.store.tables import (
    FIT_TABLES,
    FRAME_TABLES,
    RECORDING_TABLES,
    clear,
    delete_feature_set,
    delete_recordings,
)

_JOB_VALUES = 1_000_000  # frames times channels: large enough to hide a job's overhead, small enough to stay in cache
_NEURAL_JOB_TICKS = 120 * TICKS_PER_SECOND  # a model is slow to fill a job, and progress shows only as jobs end
_JOBS_PER_QUERY = 40  # one query fetches the spans of many jobs, since each query scans whole tables


def declare_feature_sets(build: Build) -> None:
    """Store the feature sets' grids and channels, and drop the sets that are no longer asked for."""
    con = build.con
    problems = Problems()
    band = choose_band(build, problems)
    build.feature_sets = find_feature_sets(
        build.corpus, build.settings, build.analysis_rate, problems, band, build.layers
    )
    replace_problems(con, "imports", problems)
    for name in sorted(set(feature_set_names(con)) - {entry.features.name for entry in build.feature_sets}):
        delete_feature_set(con, name)
        build.changes.append(f"dropped the feature set {name}, with all that was made from it")
    clear(con, ["stored_feature_sets", "stored_channels"])
    for entry in build.feature_sets:
        features = entry.features
        row = [features.name, *features.grid, entry.is_imported]
        con.execute("insert into stored_feature_sets values (?, ?, ?, ?)", row)
        channels = {
            "channel_number": np.arange(1, len(features.channels) + 1),
            "channel": features.channels,
            "unit": [unit or None for unit in features.units],
        }
        if isinstance(features, FeatureSet) and features.band:
            channels["band_low"], channels["band_high"] = ([hz] * len(features.channels) for hz in features.band)
        insert(con, "stored_channels", channels, feature_set=features.name)


def update_frames(build: Build) -> None:
    con = build.con
    work = find_frame_work(build)
    _delete_stale(build, work)
    if not work.streams:
        return
    con.execute("create temp table failed_recordings (recording_id bigint)")  # which the jobs fill
    expect_moments(con)
    recordings = counted(len({stream.recording_id for stream in work.streams}), "recording")
    ticks = sum(stream.duration for stream in work.streams)
    with streaming(con, sum(len(entry.features.channels) for entry in build.feature_sets)):
        build.workers.load(con, _jobs(build, work.streams), f"Computing frames and fits for {recordings}", ticks)
    failed = {recording_id for (recording_id,) in con.execute("from failed_recordings").fetchall()}
    if failed:
        retire(con, failed & build.guard.before, build.number)
        retire(con, failed - build.guard.before, 0)  # so that a file that keeps failing loses its tokens only once
        delete_recordings(con, failed, (*RECORDING_TABLES, "passing_moments"))
        describe_phones(build)  # some phones may have gone with them
    _note_work(build, [stream for stream in work.streams if stream.is_first and stream.recording_id not in failed])


def _note_work(build: Build, streams: list[Stream]) -> None:
    for entry in build.feature_sets:
        name = entry.features.name
        stale = [stream.stale[name] for stream in streams if name in stream.stale]
        n_computed = sum(one.supply is not None for one in stale)
        if n_computed and not has_phones(build.con):
            build.note_redone(f"computed the {name} frames of {counted(n_computed, 'recording')}")
        elif stale and has_phones(build.con):
            frames = f", and the frames of {n_computed:,}" if n_computed else ""
            build.note_redone(f"redid the {name} fits of {counted(len(stale), 'recording')}{frames}")


def _delete_stale(build: Build, work: FrameWork) -> None:
    for entry in build.feature_sets:
        name = entry.features.name
        stale = [stream for stream in work.streams if name in stream.stale]
        to_refit = [stream.recording_id for stream in stale]
        to_replace = [stream.recording_id for stream in stale if stream.stale[name].supply]
        delete_recordings(build.con, to_refit + work.orphans[name], FIT_TABLES, name)
        delete_recordings(build.con, to_replace + work.orphans[name], FRAME_TABLES, name)


def _jobs(build: Build, streams: list[Stream]) -> Iterator[FrameJob]:
    con = build.con
    feature_sets = [entry.features for entry in build.feature_sets]
    values_per_tick = {features.name: len(features.channels) / features.grid.step for features in feature_sets}
    reused = {name for stream in streams for name, stale in stream.stale.items() if not stale.supply}
    stored = [StoredFrames(con, name) for name in reused]
    features_by_phone = phone_features(build.phone_set)

    def n_values(stream: Stream) -> float:
        is_neural = any(isinstance(stale.supply, FromModel) for stale in stream.stale.values())
        least = _JOB_VALUES / _NEURAL_JOB_TICKS if is_neural else 0
        return stream.duration * max(sum(values_per_tick[name] for name in stream.stale), least)

    layers = layer_frames(build, streams)
    for group in batches(streams, n_values, _JOB_VALUES * _JOBS_PER_QUERY):
        with wanted_streams(con, [(stream.recording_id, stream.audio_channel) for stream in group]):
            phones = con.sql(script("build/phone_spans")).to_arrow_table()
            transitions = con.sql(script("build/transition_spans")).to_arrow_table()
        first = 0
        for batch in batches(_with_kept_frames(stored, group), n_values, _JOB_VALUES):
            end = first + len(batch)
            yield FrameJob(
                streams=[replace(stream, layers=next(layers)) for stream in batch],
                feature_sets=feature_sets,
                phones=_rows_between(phones, first, end),
                transitions=_rows_between(transitions, first, end),
                phone_features=features_by_phone,
                min_stable=build.settings.min_stable,
            )
            first = end


def _with_kept_frames(stored: list[StoredFrames], streams: list[Stream]) -> list[Stream]:
    """Return copies that hold the stored frames that they reuse, so that those are freed with the job."""
    copies = [replace(stream, kept={}) for stream in streams]
    for frames in stored:
        name = frames.feature_set
        reusing = [stream for stream in copies if name in stream.stale and not stream.stale[name].supply]
        matrices = frames.load([(stream.recording_id, stream.audio_channel) for stream in reusing])
        for stream, matrix in zip(reusing, matrices, strict=True):
            stream.kept[name] = matrix
    return copies


def _rows_between(table: pa.Table, first_stream: int, end_stream: int) -> pa.Table:
    """Return the rows of a range of streams, which are numbered again from 0."""
    streams = to_numpy(table["stream"])
    start, end = np.searchsorted(streams, [first_stream, end_stream]).tolist()
    # Copied, since a slice would be pickled for a cluster with all of its parent.
    rows = {name: copied(table[name][start:end]) for name in table.column_names}
    return arrow_table(**rows | {"stream": streams[start:end] - first_stream})
