"""The build, from start to end."""

from contextlib import AbstractContextManager
from pathlib import Path
from typing import Annotated, Any, Unpack

from coartic.ingest.corpus.finding import find_corpus
from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath
from coartic.warehouse.building.aligning import save_model
from coartic.warehouse.building.guard import Guard
from coartic.warehouse.building.neural.forward_job import unload_models
from coartic.warehouse.building.settings import (
    SettingKeywords,
    choose_settings,
    follow_corpus,
    forgotten_options,
    remembered_options,
)
from coartic.warehouse.building.state import Build, Requests
from coartic.warehouse.building.steps import run_steps
from coartic.warehouse.building.summary import Summary, summarise
from coartic.warehouse.building.workers import Workers, local_workers
from coartic.warehouse.runtime.options import ALIGNING, RUNNING, Db, MemoryLimit, Threads
from coartic.warehouse.runtime.progress import say
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.runtime.signatures import Argument, Option, public
from coartic.warehouse.store.audio import demo_folder
from coartic.warehouse.store.builds import PastBuild, last_build, record_build
from coartic.warehouse.store.database import transaction


@public
def build(
    corpus: Annotated[
        StrPath | None, Argument("The corpus's folder; by default the last build's, or at first a synthetic demo.")
    ] = None,
    db: Db = DEFAULT_DB,
    *,
    defaults: Annotated[bool, Option("Forget the last build's settings.")] = False,
    strict: Annotated[bool, Option("Fail, changing nothing, if any file is skipped or lacks its partner.")] = False,
    replace: Annotated[bool, Option("Let another corpus take the warehouse over.")] = False,
    realign: Annotated[
        bool | None, Option("Also align recordings that have phone labels, until those are edited.", group=ALIGNING)
    ] = None,
    retrain: Annotated[bool, Option("Train the aligner again. Boundaries may move.", group=ALIGNING)] = False,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
    scheduler: Annotated[
        str | None, Option("Run each recording's work on this Dask cluster.", "ADDRESS", group=RUNNING)
    ] = None,
    shards: Annotated[
        StrPath | None, Option("Storage that the cluster shares; by default beside --db.", "DIR", group=RUNNING)
    ] = None,
    **given: Unpack[SettingKeywords],
) -> Summary:
    """Build a warehouse from a corpus, or bring it up to date. Settings that you leave out stay as they last were."""
    # The workers outlast the transaction, so that a cluster's shards do.
    with (
        _start_workers(Path(db), threads, scheduler, shards) as workers,
        transaction(db, may_be_slow=True, threads=threads, memory_limit=memory_limit) as con,
    ):
        last = last_build(con)
        own_root = Path(corpus) if corpus is not None else _last_root(last)
        if own_root is None:
            say("No corpus given: synthesising the demo")
        root = own_root or demo_folder()
        holds_demo = last is not None and last.corpus is None
        is_other_corpus = replace or (holds_demo and own_root is not None)
        forgets = is_other_corpus or defaults
        inherited = {} if forgets else _remembered(last, root)
        settings = choose_settings(inherited, given, root, realign=bool(realign), retrain=retrain)
        requests = Requests(bool(realign) if forgets else realign, retrain, is_other_corpus)
        found = find_corpus(root, settings.reading, needs_audio=not settings.frames, with_halves=True)
        folder = str(own_root.absolute()) if own_root else None
        has_moved = bool(last and last.corpus and Path(last.corpus).resolve() != root.resolve())
        guard = Guard(con, root, found, strict=strict, may_drop=replace or holds_demo, has_moved=has_moved)
        state = Build(con, found, settings, requests, workers, guard, last)
        if forgotten := forgotten_options(last.settings if last else {}, settings):
            state.changes.append(f"forgot {' '.join(forgotten)}")
        state.changes += found.catalogue.notes
        try:
            run_steps(state)
        finally:
            unload_models()
        record_build(con, folder, state.analysis_rate, settings.to_json())
        summary = summarise(state, remembered_options(inherited, given, settings))
    save_model(state)
    return summary


def _last_root(last: PastBuild | None) -> Path | None:
    if last is None or last.corpus is None:
        return None
    if not Path(last.corpus).is_dir():
        raise CoarticError(f"the last build's corpus, {last.corpus}, is not there; name the folder where it is now")
    say(f"No corpus given: building {last.corpus} again")
    return Path(last.corpus)


def _remembered(last: PastBuild | None, root: Path) -> dict[str, Any]:
    if last is None:
        return {}
    return follow_corpus(last.settings, last.corpus, root) if last.corpus else last.settings


def _start_workers(
    db: Path, threads: int | None, scheduler: str | None, shards: StrPath | None
) -> AbstractContextManager[Workers]:
    if scheduler is None:
        return local_workers(threads)
    from coartic.warehouse.building.cluster import cluster_workers

    return cluster_workers(scheduler, Path(shards or db.parent) / f"{db.name}.shards")
