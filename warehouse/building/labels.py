"""Brings the recordings and their labels up to date: reads them, aligns those that need it, and stores the tokens.

A recording's stamp digests its files and the reading options. If it was aligned, `+` and the aligner's stamp follow.
"""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection

from coartic.ingest.audio import choose_rate
from coartic.ingest.stamps import content_stamp
from coartic.warehouse.building import ids
from coartic.warehouse.building.guard import some_recordings
from coartic.warehouse.building.kernel_loading import load_kernels
from coartic.warehouse.building.label_job import LabelJob, recording_id
from coartic.warehouse.building.own_labels import AlignmentPolicy
from coartic.warehouse.building.speaker_fits import fitted_aligner, forget_poor_fits
from coartic.warehouse.building.state import Build
from coartic.warehouse.runtime.parallel import batches
from coartic.warehouse.runtime.progress import counted
from coartic.warehouse.runtime.release import RELEASE
from coartic.warehouse.store.definitions import script
from coartic.warehouse.store.tables import LABEL_TABLES, clear, delete_recordings, recording_ids

if TYPE_CHECKING:
    from coartic.warehouse.alignment.aligner import Aligner

_RECORDINGS_TO_READ = 320  # in one job
_RECORDINGS_TO_ALIGN = 25
_USABLE = """(
    select recording, duration, sample_rate, sound, labelling from stored_recordings
    union all select *, 'phones' from staged_unaligned
)"""
# Audio with no phones has a say only where there is no other.
_RATES = f"""
    select sample_rate, sum(duration) from {_USABLE} where sample_rate > 0
    group by sample_rate, labelling = 'phones'
    qualify (labelling = 'phones') = bool_or(labelling = 'phones') over ()
"""
_OVERRULED = "select recording from stored_recordings semi join stored_realigned using (own_phones)"
_NEVER_OVERRULED = """
    select recording from stored_recordings
    anti join stored_realigned using (own_phones)
    anti join stored_realigned as once using (recording)
    where own_phones is not null
"""


def read_labels(build: Build) -> None:
    """Stage the recordings whose files or options have changed, and choose the analysis rate."""
    con = build.con
    con.execute("delete from stored_problems where stage in ('labels', 'frames') and recording_id is null")
    con.execute(script("build/staging"))
    stored = dict(con.execute("select recording, split_part(stamp, '+', 1) from stored_recordings").fetchall())
    wanted = _file_stamps(build, build.sources)
    current = {name for name, stamp in stored.items() if wanted.get(name) == stamp} - _to_change_sides(build)
    _remove(build, stored.keys() - current)
    _stage(build, [name for name in wanted if name not in current])
    build.guard.check(_USABLE)

    build.analysis_rate = build.settings.analysis_rate or choose_rate(con.execute(_RATES).fetchall())
    if build.last and build.last.analysis_rate != build.analysis_rate:
        build.changes.append(f"the analysis rate is now {build.analysis_rate} Hz, not {build.last.analysis_rate}")
        moved = sorted(current & _between_rates(con, build.last.analysis_rate, build.analysis_rate))
        _remove(build, moved)
        _stage(build, moved)


def stamp(build: Build) -> str:
    files = [(source.label_stamp, source.audio_stamp) for source in build.sources.values()]
    return content_stamp(_recipe(build), files)


def needs_aligner(con: DuckDBPyConnection) -> bool:
    return bool(unaligned(con) or con.execute("from stored_recordings where stamp like '%+%' limit 1").fetchall())


def usable_seconds(con: DuckDBPyConnection) -> float:
    """Return the length of the audio that has phones, or that waits for the aligner."""
    query = f"select seconds(coalesce(sum(duration), 0)) from {_USABLE} where labelling = 'phones' and sound != ''"
    [(seconds,)] = con.execute(query).fetchall()
    return seconds


def align_recordings(build: Build) -> None:
    """Stage the recordings that wait for the aligner, and those that another aligner or lexicon had aligned."""
    if build.aligner_model:
        query = "select recording from stored_recordings where split_part(stamp, '+', 2) not in ('', ?)"
        outdated = [name for (name,) in build.con.execute(query, [build.stamps["aligner"]]).fetchall()]
        _remove(build, outdated)
        if names := sorted([*outdated, *unaligned(build.con)]):
            _stage(build, names, fitted_aligner(build, build.aligner_model))
            forget_poor_fits(build.con)
    if build.requests.realign:
        # A recording keeps its first row: so its edited labels win, and if it is missing for now it returns realigned.
        build.con.execute(
            """insert into stored_realigned
            select recording, own_phones from stored_recordings anti join stored_realigned using (recording)
            where own_phones is not null"""
        )


def store_tokens(build: Build) -> None:
    """Store the staged labels as words, phones and transitions, under the ids that they had before."""
    con = build.con
    con.execute(f"set variable analysis_rate = {build.analysis_rate:d}")
    con.execute(script("build/tokens"))
    if build.settings.fits_pauses:
        con.execute(script("build/pause_transitions"))
    con.execute("drop table staged_phones; drop table sequenced_phones")
    # A recording that has lost its labels keeps its old tokens in store, as one that is gone does.
    labelled = {recording_id(name) for name in build.read if build.sources[name].labels}
    kept = ids.keep_ids(con, recording_ids(con) & labelled, build.number)
    build.guard.note_new_sounds(kept.retaken, kept.resounded)
    build.guard.check()
    delete_recordings(con, build.guard.dropped())
    if kept.retaken:
        build.changes.append(f"gave new ids to {counted(len(kept.retaken), 'recording')} whose speech is another")
    if unmoved := [name for name in build.read if recording_id(name) in kept.unmoved]:
        build.changes.append(f"check that the old labels fit the new sound of {some_recordings(unmoved)}")
    if kept.n_relabelled:
        build.changes.append(f"kept the id of {counted(kept.n_relabelled, 'relabelled token')}")


def _recipe(build: Build) -> str:
    aligning = build.settings.aligning
    return content_stamp(RELEASE, build.settings.fits_pauses, aligning.is_on, aligning.has_lexicon)


def _file_stamps(build: Build, names: Collection[str]) -> dict[str, str]:
    recipe = _recipe(build)
    sources = (build.sources[name] for name in names)
    return {source.name: content_stamp(recipe, source.label_stamp, source.audio_stamp) for source in sources}


def _to_change_sides(build: Build) -> set[str]:
    """Return the recordings whose own phone labels `--realign` now overrules, or `--no-realign` restores."""
    con = build.con
    if build.requests.realign is None:
        return set()
    if not build.requests.realign:
        restored = con.execute(_OVERRULED).fetchall()
        clear(con, ["stored_realigned"])
        return {name for (name,) in restored}
    if build.requests.is_other_corpus:
        clear(con, ["stored_realigned"])
    return {name for (name,) in con.execute(_NEVER_OVERRULED).fetchall()}


def _remove(build: Build, names: Collection[str]) -> None:
    removed = [recording_id(name) for name in names]
    ids.retire(build.con, removed, build.number)
    delete_recordings(build.con, removed, LABEL_TABLES)


def _stage(build: Build, names: Sequence[str], aligner: "Aligner | None" = None) -> None:
    """Have the workers put these recordings' labels in the staging tables."""
    if not names:
        return
    aligning = build.settings.aligning
    overruled = dict(build.con.execute("select recording, own_phones from stored_realigned").fetchall())
    # A recording that is gone may have come back under another name.
    unclaimed = sorted(digest for name, digest in overruled.items() if name not in build.sources)
    suffix = f"+{build.stamps['aligner']}" if aligner else ""

    def job_of(batch: list[str]) -> LabelJob:
        own = (*unclaimed, *(overruled[name] for name in batch if name in overruled))
        once_overruled = tuple(name for name in batch if name in overruled)
        policy = AlignmentPolicy(aligning.has_lexicon, bool(build.requests.realign), own, once_overruled)
        return LabelJob(
            sources=[build.sources[name] for name in batch],
            stamps={name: stamp + suffix for name, stamp in _file_stamps(build, batch).items()},
            options=build.settings.reading,
            policy=policy if aligning.is_on else None,
            aligner=aligner,
        )

    jobs = map(job_of, batches(names, lambda name: 1, _RECORDINGS_TO_ALIGN if aligner else _RECORDINGS_TO_READ))
    description = f"{'Aligning' if aligner else 'Reading the labels of'} {counted(len(names), 'recording')}"
    build.workers.load(build.con, jobs, description, len(names), is_python_bound=not aligner)
    build.workers.prepare(load_kernels)
    build.read.update(names)


def unaligned(con: DuckDBPyConnection) -> list[str]:
    return [name for (name,) in con.execute("select recording from staged_unaligned").fetchall()]


def _between_rates(con: DuckDBPyConnection, old_rate: int, new_rate: int) -> set[str]:
    """Return the recordings that a new analysis rate brings into the pooled figures, or takes out of them."""
    query = "select recording from stored_recordings where (sample_rate < ?) != (sample_rate < ?)"
    return {name for (name,) in con.execute(query, [old_rate, new_rate]).fetchall()}
