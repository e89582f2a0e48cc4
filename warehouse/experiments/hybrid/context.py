"""The experiment on time context: CI and CD nets over windows of growing width."""

import json
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from coartic.ingest.corpus.finding import find_corpus
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.errors import CoarticError
from coartic.ingest.phonology.rules.reader import find_rules
from coartic.ingest.stamps import content_stamp
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.alignment.respelling import bind_rules
from coartic.warehouse.alignment.spelling import load_speller
from coartic.warehouse.experiments.hybrid import tokens
from coartic.warehouse.experiments.hybrid.corpus import align_corpus
from coartic.warehouse.experiments.hybrid.model import KINDS, Kind, train_hybrid
from coartic.warehouse.experiments.hybrid.settings import WINDOWS_MS, HybridSettings, window_frames
from coartic.warehouse.experiments.hybrid.testing import evaluate, triphone_hypotheses
from coartic.warehouse.experiments.run import start_run, store_hypotheses
from coartic.warehouse.models.net import use_threads
from coartic.warehouse.runtime import progress
from coartic.warehouse.runtime.parallel import thread_count
from coartic.warehouse.runtime.release import DEFAULT_DB, RELEASE
from coartic.warehouse.store.arrow import insert, rows_table
from coartic.warehouse.store.database import transaction


def run_context_experiment(
    corpus: str | Path,
    db: str | Path = DEFAULT_DB,
    options: AlignOptions | None = None,
    reading: CorpusOptions | None = None,
    settings: HybridSettings | None = None,
    *,
    windows_ms: Sequence[int] = WINDOWS_MS,
    kinds: Sequence[Kind] = KINDS,
    automatic: bool = False,
    threads: int | None = None,
) -> None:
    """Train and test a net of each kind for each window. Each is stored as it ends.

    Where the latest run had the same inputs and settings, it is continued, and only the nets that it lacks are trained.
    """
    options, reading, settings = options or AlignOptions(), reading or CorpusOptions(), settings or HybridSettings()
    threads, widest = thread_count(threads), max(map(window_frames, windows_ms))
    if automatic and not options.rules:
        raise CoarticError("--automatic chooses among the variants that rules make; give --rules")
    sources, speller = find_corpus(corpus, reading).sources, load_speller(options)
    if options.rules:
        bind_rules(speller, str(options.rules))
    files = [(source.name, source.audio_stamp, source.label_stamp) for source in sources]
    rules = find_rules(options.rules).read_bytes() if options.rules else None
    stamp = content_stamp(RELEASE, files, speller.stamp, rules, automatic, json.dumps(asdict(settings)))
    run, done = _resumable(db, stamp)
    waiting = [(kind, ms) for ms in sorted(set(windows_ms)) for kind in kinds if f"{kind}_{ms}" not in done]
    if done:
        progress.say(f"Continuing run {run}, which has {', '.join(done)}")
    if not waiting:
        return
    use_threads(threads)
    aligned = align_corpus(sources, reading, options, settings, widest, threads)
    rows, baseline = tokens.token_rows(aligned, options, automatic), None
    if run is None:
        baseline = triphone_hypotheses(aligned, threads)
    for kind, window_ms in waiting:
        hybrid, system = train_hybrid(aligned, kind, window_ms, settings), f"{kind}_{window_ms}"
        (posterior, rank, best), hypotheses = evaluate(hybrid, aligned)
        progress.say(f"{system} ranks the canonical phone first in {np.mean(rank == 1):.1%} of tokens")
        with transaction(db) as con:
            if run is None:
                described = {"corpus": Path(corpus).absolute(), "automatic": automatic, "stamp": stamp}
                run = start_run(con, "context", described | asdict(settings) | asdict(options) | asdict(reading), ())
                insert(con, "stored_phone_tokens", rows_table(tokens.COLUMNS, rows), run=run, is_automatic=automatic)
                store_hypotheses(con, run, "triphone", baseline or ())
            best_phones = [aligned.phones[phone] for phone in best]
            scores = {"token": np.arange(len(rows)), "posterior": posterior, "rank": rank, "best_phone": best_phones}
            insert(con, "stored_token_scores", scores, run=run, system=system)
            store_hypotheses(con, run, system, hypotheses)
            con.execute(
                "insert into stored_nets values (?, ?, ?, ?, ?, ?)",
                [run, system, kind, window_ms, hybrid.net.shape.outputs, hybrid.net.n_weights],
            )


def _resumable(db: str | Path, stamp: str) -> tuple[int | None, list[str]]:
    """Return the run to continue and its systems. Opening for writing finds a bad warehouse before any training."""
    with transaction(db) as con:
        rows = con.execute(
            "select run, system from stored_nets inner join experiment_runs using (run) "
            "where is_latest and json_extract_string(settings, 'stamp') = ? order by window_ms, system",
            [stamp],
        ).fetchall()
    return rows[0][0] if rows else None, [system for _, system in rows]
