"""The build, from start to end."""

from contextlib import AbstractContextManager, ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from duckdb import DuckDBPyConnection

from coartic.ingest.corpus.finding import Corpus, find_corpus
from coartic.ingest.files import StrPath
from coartic.ingest.phonology.phonesets import load_phone_set
from coartic.warehouse.analyses.phone_set import speech_phones
from coartic.warehouse.building import labels, speakers
from coartic.warehouse.building.feature_sources import find_features
from coartic.warehouse.building.frames import FRAME_TABLES, FramePlan, update_frames
from coartic.warehouse.building.guard import Guard
from coartic.warehouse.building.kernel_loading import load_kernels
from coartic.warehouse.building.settings import Settings, choose_settings
from coartic.warehouse.building.study import update_study
from coartic.warehouse.building.summary import Summary, summarise
from coartic.warehouse.building.workers import Workers, local_workers
from coartic.warehouse.runtime.progress import step
from coartic.warehouse.runtime.release import DEFAULT_DB, RELEASE
from coartic.warehouse.store.database import is_synthetic, transaction
from coartic.warehouse.store.problems import delete_recordings, replace_problems


def build(
    corpus: StrPath | None = None,
    db: StrPath = DEFAULT_DB,
    *,
    strict: bool = False,
    replace: bool = False,
    defaults: bool = False,
    threads: int | None = None,
    memory_limit: str | None = None,
    scheduler: str | None = None,
    shards: StrPath | None = None,
    **settings: Any,
) -> Summary:
    """Build or update a warehouse from a corpus, or with none from the synthetic demo.

    The options are those of `coartic build`, such as `features="mfcc,f0"` or `phone_tier="MAU"`.
    """
    with ExitStack() as stack:
        root = _write_demo(stack) if corpus is None else Path(corpus)
        # The workers outlast the transaction, so that a cluster's shards do.
        workers = stack.enter_context(_start_workers(Path(db), threads, scheduler, shards))
        con = stack.enter_context(transaction(db, memory_limit=memory_limit, threads=threads))
        holds_demo = is_synthetic(con)
        is_other_corpus = replace or (holds_demo and corpus is not None)
        last = con.execute(
            "select settings, analysis_rate, corpus from stored_builds order by build desc limit 1"
        ).fetchall()
        last_settings, last_rate, last_root = (
            last[0] if last and not (is_other_corpus or defaults) else (None, None, None)
        )
        chosen = choose_settings(last_settings, settings, root, last_root)
        found = find_corpus(root, chosen.reading, needs_audio=not chosen.frames)
        guard = Guard(con, root, strict=strict, may_drop=replace or holds_demo)
        if last_rate is None:
            con.execute("update stored_recordings set stamp = ''")  # the analysis rate is chosen again
        rate = _update(con, found, chosen, chosen.analysis_rate or last_rate, workers, guard)
        con.execute(
            "insert into stored_builds select count(*) + 1, make_timestamp(epoch_us(now())), ?, ?, ?, ? "
            "from stored_builds",
            [RELEASE, None if corpus is None else str(root.absolute()), rate, chosen.to_json()],
        )
        return summarise(con)


def _write_demo(stack: ExitStack) -> Path:
    from coartic.ingest.demo import write_demo

    root = Path(stack.enter_context(TemporaryDirectory())) / "demo"
    with step("No corpus given: synthesising the demo"):
        write_demo(root)
    return root


def _start_workers(
    db: Path, threads: int | None, scheduler: str | None, shards: StrPath | None
) -> AbstractContextManager[Workers]:
    if scheduler is None:
        return local_workers(threads)
    from coartic.warehouse.building.cluster import cluster_workers

    return cluster_workers(scheduler, Path(shards or db.parent) / f"{db.name}.shards")


def _update(
    con: DuckDBPyConnection, corpus: Corpus, settings: Settings, rate: int | None, workers: Workers, guard: Guard
) -> int:
    """Redo what is stale, and return the analysis rate."""
    replace_problems(con, "corpus", corpus.problems)
    speakers.store_attributes(con, corpus.speaker_attributes)
    aligner = None
    if settings.aligning.is_on:
        from coartic.warehouse.building.aligning import prepare_aligner

        aligner = prepare_aligner(
            con, corpus.sources, settings.reading, settings.aligning, settings.analysis_rate, workers.threads
        )
    changed = labels.read_labels(con, corpus.sources, settings, aligner, workers)
    if changed:
        workers.prepare(load_kernels)
    guard.check()
    rate = rate or labels.choose_analysis_rate(con)
    labels.store_tokens(con, rate, settings.pause_transitions)
    delete_recordings(con, list(guard.dropped()), FRAME_TABLES)

    features = find_features(corpus, settings, rate)
    replace_problems(con, "imports", features.problems)
    sources = {source.name: source for source in corpus.sources}
    phone_set = load_phone_set(speech_phones(con), settings.phone_set)
    ranges = speakers.adapt_speakers(con, features.computed, sources, phone_set.having("vowel"), settings, workers)
    plan = FramePlan(features, sources, ranges, phone_set.having("obstruent"), settings.min_stable)
    changed |= update_frames(con, plan, workers)

    failed = [key for (key,) in con.execute("select recording_id from failed_recordings").fetchall()]
    delete_recordings(con, failed, labels.LABEL_TABLES + FRAME_TABLES)
    labels.flag_odd_audio(con, rate)
    speakers.flag_unused_attributes(con)
    guard.check()
    update_study(con, changed, phone_set=settings.phone_set, heldout=settings.heldout, threads=workers.threads)
    if changed and (aligner or con.execute("select 1 from stored_clusterings where kind = 'hmm'").fetchall()):
        from coartic.warehouse.building.aligning import store_clusters

        store_clusters(con, aligner)
    return rate
