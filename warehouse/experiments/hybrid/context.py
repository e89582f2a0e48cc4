"""The experiment on time context: CI and CD nets over windows of growing width."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

import numpy as np

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.errors import CoarticError
from coartic.ingest.stamps import content_stamp
from coartic.warehouse.alignment.options import AlignOptions, Automatic
from coartic.warehouse.alignment.training import check_inputs
from coartic.warehouse.experiments.hybrid.corpus import AlignedCorpus, align_corpus
from coartic.warehouse.experiments.hybrid.holdout import hold_out
from coartic.warehouse.experiments.hybrid.model import NET_KINDS, NetKind, start_pytorch, train_hybrid
from coartic.warehouse.experiments.hybrid.settings import (
    FOLDS,
    WEIGHTS,
    WINDOWS_MS,
    Epochs,
    HybridFolds,
    HybridSettings,
    Rasta,
    Weights,
    Wiener,
    one_test_set,
    window_frames,
)
from coartic.warehouse.experiments.hybrid.testing import evaluate, triphone_hypotheses
from coartic.warehouse.experiments.hybrid.tokens import PhoneToken, other_reader, phone_tokens
from coartic.warehouse.experiments.run import Run
from coartic.warehouse.runtime.options import (
    CorpusFolder,
    Db,
    MemoryLimit,
    Numbers,
    OnlyFold,
    Rules,
    SpellingKeywords,
    TestSet,
    Threads,
    names_in,
)
from coartic.warehouse.runtime.progress import say
from coartic.warehouse.runtime.release import DEFAULT_DB, RELEASE
from coartic.warehouse.runtime.signatures import Option, public
from coartic.warehouse.store.arrow import rows_table
from coartic.warehouse.store.blank import is_unused
from coartic.warehouse.store.database import transaction

if TYPE_CHECKING:
    import polars as pl

_REPORT = "time-context"


@public
def context(
    corpus: CorpusFolder,
    db: Db = DEFAULT_DB,
    *,
    windows: Annotated[Numbers, Option("The windows, in ms.", "LIST")] = WINDOWS_MS,
    net: Annotated[NetKind | None, Option("Train this kind of net alone.")] = None,
    rules: Rules = None,
    automatic: Automatic = False,
    wiener: Wiener = False,
    rasta: Rasta = False,
    weights: Weights = WEIGHTS,
    epochs: Epochs = None,
    folds: HybridFolds = FOLDS,
    only_fold: OnlyFold = None,
    test: TestSet = None,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
    **keywords: Unpack[SpellingKeywords],
) -> "pl.DataFrame":
    """Train and test context-independent and context-dependent nets for each window, and return `time-context`.

    Each net is stored as it ends. Where the latest run had the same inputs and settings, it is continued, and only
    the nets that it lacks are trained.
    """
    options = AlignOptions.of({**keywords, "rules": rules})
    reading = CorpusOptions.of(keywords)
    settings = HybridSettings(wiener=wiener, rasta=rasta, weights=weights, epochs=epochs)
    split = one_test_set(folds, only_fold, test)
    windows_ms = _windows_in(windows)
    widest = max(map(window_frames, windows_ms))
    if automatic and not rules:
        raise CoarticError("--automatic chooses among the variants that rules make; give --rules")
    described = {"corpus": Path(corpus).absolute(), "automatic": automatic}
    described |= asdict(settings) | asdict(split) | asdict(options) | asdict(reading)
    run = Run(db, "context", described, metrics=(), threads=threads, memory_limit=memory_limit)
    start_pytorch(run.threads)
    check_inputs(options)

    found = run.find_inputs(context, corpus, reading, windows=windows_ms, net=net)
    assert run.provenance
    digests = run.provenance.digests
    spelling = (options.graphemes, options.phone_strings, digests.get("phone_set", options.phone_set))
    stamp = content_stamp(RELEASE, digests, reading, spelling, automatic, settings, split)
    run.settings["stamp"] = stamp
    done = _resume(run, stamp)
    kinds = [net] if net else NET_KINDS
    waiting = [(kind, window) for window in windows_ms for kind in kinds if f"{kind}_{window}" not in done]
    if not waiting:
        return run.finish(_REPORT)

    recordings = hold_out(found.sources, reading, options, split, run.problems, run.threads)
    read_others = None if done else other_reader(recordings.aligner, options, automatic)
    aligned = align_corpus(recordings, settings.features, widest, run.problems, run.threads, read_others)
    if not done:
        tokens = rows_table(PhoneToken._fields, phone_tokens(aligned, options, automatic))
        run.add_rows("stored_phone_tokens", tokens, is_automatic=automatic)
        run.add("triphone", triphone_hypotheses(aligned))
    for kind, window in waiting:
        _add_net(run, aligned, kind, window, settings)
        run.save()
    return run.finish(_REPORT)


def _windows_in(windows: Numbers) -> list[int]:
    items = names_in(windows)
    if not items or not all(item.isdecimal() for item in items):
        raise CoarticError(
            f'--windows "{",".join(items)}" is not understood; give whole milliseconds, such as 70,190,310'
        )
    return sorted({int(item) for item in items})


def _resume(run: Run, stamp: str) -> list[str]:
    """Make `run` continue the latest run if that has the same stamp, and return the systems that it then has."""
    if is_unused(Path(run.db)):
        return []
    with transaction(run.db, **run.limits) as con:
        rows = con.execute(
            "select run, system from stored_nets inner join experiment_runs using (run) "
            "where is_latest and json_extract_string(settings, 'stamp') = ? order by window_ms, system",
            [stamp],
        ).fetchall()
        systems = [system for _, system in rows]
        if rows:
            number, _ = rows[0]
            run.resume(con, number)
            say(f"Continuing run {number}, which has {', '.join(systems)}")
        elif con.execute("from experiment_runs where experiment = 'context'").fetchall():
            say("Starting a new run, since the last had other settings or inputs. The reports will show only this one.")
    return systems


def _add_net(run: Run, corpus: AlignedCorpus, kind: NetKind, window_ms: int, settings: HybridSettings) -> None:
    system = f"{kind}_{window_ms}"
    hybrid = train_hybrid(corpus, kind, window_ms, settings)
    by_scoring, hypotheses = evaluate(hybrid, corpus, run.threads)
    say(f"{system} ranks the canonical phone first in {np.mean(by_scoring['summed'].rank == 1):.1%} of tokens")
    for scoring, scores in by_scoring.items():
        token_scores = {
            "token": np.arange(len(scores.rank)),
            "posterior": scores.posterior,
            "rank": scores.rank,
            "best_phone": [corpus.phones[phone] for phone in scores.best],
        }
        run.add_rows("stored_token_scores", token_scores, system=system, scoring=scoring)
    size = {"n_outputs": [hybrid.net.shape.outputs], "n_weights": [hybrid.net.n_weights]}
    run.add_rows("stored_nets", size, system=system, net=kind, window_ms=window_ms, epochs=hybrid.epochs)
    run.add(system, hypotheses)
