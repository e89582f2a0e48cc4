"""The build, from start to end."""

import json
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from duckdb import DuckDBPyConnection

from coartic.ingest.corpus import Corpus, find_corpus
from coartic.ingest.errors import CoarticError
from coartic.ingest.features.sets import feature_set
from coartic.warehouse import DEFAULT_DB, RELEASE
from coartic.warehouse.building import labels
from coartic.warehouse.building.frames import FRAME_TABLES, FramePlan, update_frames
from coartic.warehouse.building.problems import delete_recordings, replace_problems
from coartic.warehouse.building.settings import Settings, choose_settings
from coartic.warehouse.building.summary import Summary, list_problems, stored_problems, summarise
from coartic.warehouse.building.workers import Workers, local_workers
from coartic.warehouse.database import StrPath, is_synthetic, transaction
from coartic.warehouse.progress import step


def build(
    corpus: StrPath | None = None,
    db: StrPath = DEFAULT_DB,
    *,
    strict: bool = False,
    replace: bool = False,
    defaults: bool = False,
    threads: int | None = None,
    memory_limit: str | None = None,
    **settings: Any,
) -> Summary:
    """Build or update a warehouse from a corpus, or with none from the synthetic demo.

    The options are those of `coartic build`, such as `features="mfcc,f0"` or `phone_tier="MAU"`.
    """
    with ExitStack() as stack:
        con = stack.enter_context(transaction(db, memory_limit=memory_limit, threads=threads))
        is_other_corpus = replace or (is_synthetic(con) and corpus is not None)
        last = con.execute("select settings, analysis_rate from stored_builds order by build desc limit 1").fetchall()
        last_settings, last_rate = last[0] if last and not is_other_corpus else (None, None)
        chosen = choose_settings(None if defaults else last_settings, settings)
        root = _write_demo(stack) if corpus is None else Path(corpus)
        found = find_corpus(root, chosen.reading)
        guard = _Guard(con, root, strict, may_drop=replace or is_synthetic(con))
        if is_other_corpus:
            con.execute("update stored_recordings set stamp = ''")  # its analysis rate is chosen again
        workers = stack.enter_context(local_workers(threads))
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


def _update(
    con: DuckDBPyConnection, corpus: Corpus, settings: Settings, rate: int | None, workers: Workers, guard: "_Guard"
) -> int:
    """Redo what is stale, and return the analysis rate."""
    replace_problems(con, "corpus", corpus.problems)
    _store_speakers(con, corpus)
    changed = labels.read_labels(con, corpus.sources, settings, workers)
    guard.check()
    rate = rate or labels.choose_analysis_rate(con)
    labels.store_tokens(con, rate, settings.pause_transitions)
    guard.delete_frames_of_dropped()
    feature_sets = list({(found := feature_set(name, rate)).name: found for name in settings.features}.values())
    sources = {source.name: source for source in corpus.sources}
    changed |= update_frames(con, FramePlan(feature_sets, sources, {}, frozenset(), settings.min_stable), workers)
    failed = [key for (key,) in con.execute("select recording_id from failed_recordings").fetchall()]
    delete_recordings(con, failed, labels.LABEL_TABLES + FRAME_TABLES)
    labels.flag_low_rates(con, rate)
    guard.check()
    return rate


def _store_speakers(con: DuckDBPyConnection, corpus: Corpus) -> None:
    con.execute("delete from stored_speakers")
    con.execute(
        "insert into stored_speakers select unnest(map_entries(?::json::map(varchar, map(varchar, varchar))), "
        "max_depth := 2)",
        [json.dumps(corpus.speaker_attributes)],
    )


class _Guard:
    """Stops a build whose result the user would not want to keep."""

    def __init__(self, con: DuckDBPyConnection, root: Path, strict: bool, may_drop: bool) -> None:
        self.con, self.root, self.strict, self.may_drop = con, root, strict, may_drop
        self.before = self._recordings()

    def check(self) -> None:
        now = self._recordings()
        problems = stored_problems(self.con) if self.strict or not now else []
        if not now:
            raise CoarticError(f"{self.root} has no usable recording, so nothing was changed{list_problems(problems)}")
        if errors := [problem for problem in problems if problem.severity == "error"]:
            raise CoarticError(f"--strict allows no file to be skipped, so nothing was changed{list_problems(errors)}")
        if not self.may_drop and 2 * len(dropped := self.before - now) > len(self.before):
            raise CoarticError(
                f"this build would drop {len(dropped):,} of the warehouse's {len(self.before):,} recordings, so "
                "nothing was changed; give --replace if that is meant, or name another file with --db"
                + list_problems([problem for problem in stored_problems(self.con) if problem.severity == "error"])
            )

    def delete_frames_of_dropped(self) -> None:
        delete_recordings(self.con, list(self.before - self._recordings()), FRAME_TABLES)

    def _recordings(self) -> set[int]:
        return {key for (key,) in self.con.execute("select recording_id from stored_recordings").fetchall()}
