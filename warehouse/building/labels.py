"""Brings the recordings and their labels up to date."""

from collections.abc import Mapping, Sequence

from duckdb import DuckDBPyConnection

from coartic.ingest.audio import choose_rate
from coartic.ingest.stamps import content_stamp
from coartic.warehouse.building.kernel_loading import load_kernels
from coartic.warehouse.building.label_job import LabelJob, recording_id
from coartic.warehouse.building.state import Build
from coartic.warehouse.runtime.parallel import batches
from coartic.warehouse.runtime.progress import counted
from coartic.warehouse.runtime.release import RELEASE
from coartic.warehouse.store.definitions import script
from coartic.warehouse.store.tables import LABEL_TABLES, delete_recordings

_RECORDINGS_TO_READ = 320  # in one job
_RECORDINGS_TO_ALIGN = 25


def update_labels(build: Build) -> None:
    """Read or align the recordings whose files or options have changed, and choose the analysis rate."""
    con = build.con
    recipe = content_stamp(RELEASE, build.settings.pause_transitions, build.stamps["aligner"])
    wanted = {name: content_stamp(recipe, one.label_stamp, one.audio_stamp) for name, one in build.sources.items()}
    stored = dict(con.execute("select recording, stamp from stored_recordings").fetchall())
    current = {name for name, stamp in stored.items() if wanted.get(name) == stamp}

    delete_recordings(con, [recording_id(name) for name in stored.keys() - current], LABEL_TABLES)
    con.execute("delete from stored_problems where stage in ('labels', 'frames') and recording_id is null")
    con.execute(script("build/staging"))
    _stage(build, [name for name in wanted if name not in current], wanted)
    build.guard.check()

    build.analysis_rate = build.settings.analysis_rate or _usual_rate(con)
    moved = [name for name in _moved_across_the_rate(build) if name in current]
    delete_recordings(con, [recording_id(name) for name in moved], LABEL_TABLES)
    _stage(build, moved, wanted)

    _store_tokens(con, build.analysis_rate, build.settings.pause_transitions)
    delete_recordings(con, build.guard.dropped())


def _stage(build: Build, names: Sequence[str], stamps: Mapping[str, str]) -> None:
    """Have the workers put these recordings' labels in the staging tables."""
    if not names:
        return
    aligner = build.aligner
    jobs = (
        LabelJob(
            [build.sources[name] for name in batch],
            {name: stamps[name] for name in batch},
            build.settings.reading,
            aligner,
        )
        for batch in batches(names, lambda name: 1, _RECORDINGS_TO_ALIGN if aligner else _RECORDINGS_TO_READ)
    )
    description = f"{'Aligning' if aligner else 'Reading the labels of'} {counted(len(names), 'recording')}"
    build.workers.load(build.con, jobs, description, len(names), is_python_bound=not aligner)
    build.workers.prepare(load_kernels)


def _usual_rate(con: DuckDBPyConnection) -> int:
    query = "select sample_rate, sum(duration) from stored_recordings where sample_rate is not null group by all"
    return choose_rate(con.execute(query).fetchall())


def _moved_across_the_rate(build: Build) -> list[str]:
    """Return the recordings that a new analysis rate brings into the pooled figures, or takes out of them."""
    if build.last is None or build.last.analysis_rate == build.analysis_rate:
        return []
    query = "select recording from stored_recordings where (sample_rate < ?) != (sample_rate < ?) order by recording"
    return [name for (name,) in build.con.execute(query, [build.last.analysis_rate, build.analysis_rate]).fetchall()]


def _store_tokens(con: DuckDBPyConnection, analysis_rate: int, pause_transitions: bool) -> None:
    """Store the staged labels as words, phones and transitions."""
    con.execute(f"set variable analysis_rate = {analysis_rate:d}")
    con.execute(script("build/tokens"))
    if pause_transitions:
        con.execute(script("build/pause_transitions"))
    con.execute("drop table staged_phones; drop table sequenced_phones")
