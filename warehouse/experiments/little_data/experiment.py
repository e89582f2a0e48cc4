"""Phone accuracy against minutes of training speech."""

import math
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.errors import CoarticError
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.alignment.phone_loop import recognise_phones
from coartic.warehouse.alignment.training import RECIPE, check_inputs
from coartic.warehouse.alignment.utterances import FramedUtterance
from coartic.warehouse.experiments.little_data.shares import draw_shares
from coartic.warehouse.experiments.little_data.systems import SYSTEMS, Share
from coartic.warehouse.experiments.phone_recognition import FOLDS, METRICS
from coartic.warehouse.experiments.phone_speech import has_choices, phone_trainer, read_folds, reference_phones
from coartic.warehouse.experiments.run import Run
from coartic.warehouse.experiments.splits import Split
from coartic.warehouse.runtime.options import (
    SPLITTING,
    CorpusFolder,
    Db,
    Folds,
    MemoryLimit,
    Numbers,
    SpellingKeywords,
    TestSet,
    Threads,
    numbers_in,
)
from coartic.warehouse.runtime.progress import step
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.runtime.signatures import Option, public

if TYPE_CHECKING:
    import polars as pl

MINUTES = (3, 6, 12, 45)


@public
def scarcity(
    corpus: CorpusFolder,
    db: Db = DEFAULT_DB,
    *,
    minutes: Annotated[Numbers, Option("The amounts of speech to train on.", "LIST")] = MINUTES,
    tuning_minutes: Annotated[
        float, Option("Further training speech, on which every system's settings are chosen.", "MINUTES")
    ] = 5.0,
    seed: Annotated[int, Option("Another number draws other training and tuning speech.", "N", min=0)] = 0,
    folds: Folds = FOLDS,
    only_fold: Annotated[
        int | None, Option("The fold to test, counted from 0; by default the last.", "N", group=SPLITTING)
    ] = None,
    test: TestSet = None,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
    **keywords: Unpack[SpellingKeywords],
) -> "pl.DataFrame":
    """Train and tune five kinds of phone model on each amount of speech, and return the report `scarcity`.

    The kinds are `monophone`, `biphone`, `tree`, `smoothed` and `predicted`, and a system is named like `tree_6`.
    The tuning speech is not counted in `minutes`, and no model is trained on it.
    """
    options = AlignOptions.of(keywords)
    reading = CorpusOptions.of(keywords)
    split = Split(folds=folds, only_fold=only_fold, test=test, default_folds=FOLDS)
    sizes = _sizes(minutes)
    if not 0 < tuning_minutes < math.inf:
        raise CoarticError("--tuning-minutes must be over 0")
    settings = {"corpus": Path(corpus).absolute(), "minutes": sizes, "tuning_minutes": tuning_minutes, "seed": seed}
    settings |= {**asdict(split), **asdict(options), **asdict(reading)}
    run = Run(db, "scarcity", settings, METRICS, threads=threads, memory_limit=memory_limit)
    check_inputs(options)
    found = run.find_inputs(scarcity, corpus, reading)
    speech = read_folds(run, found, reading, options, split)

    fold = next(fold for fold in reversed(speech.assignment.tested) if speech.tests(fold))
    tests = speech.tests(fold)
    shares = draw_shares(speech.training(fold), sizes, tuning_minutes, seed)
    references = _references(tests, speech.training(fold), run.threads)

    chosen = {}
    for size in sizes:
        share = Share(shares.training[size], shares.tuning, options, run.threads)
        with step(f"Tuning and testing with {size:g} minutes of speech", len(SYSTEMS)) as advance:
            for kind, system in SYSTEMS.items():
                name = f"{kind}_{size:g}"
                model, chosen[name] = share.tune(system)
                heard = recognise_phones(model, tests, chosen[name]["penalty"], run.threads)
                run.add(name, speech.hypotheses(fold, references, heard))
                advance(1)
    run.settings["tuned"] = chosen
    run.settings["trained_minutes"] = {f"{size:g}": minutes for size, minutes in shares.minutes().items()}
    return run.finish("scarcity")


def _references(tests: list[FramedUtterance], training: list[FramedUtterance], threads: int) -> list[list[str]]:
    """Monophones of all the training speech choose among pronunciations, so no size or seed changes the references."""
    model = phone_trainer(training, threads).train_context_free(RECIPE) if any(map(has_choices, tests)) else None
    return [reference_phones(one, model) for one in tests]


def _sizes(minutes: Numbers) -> list[float]:
    """Return the distinct amounts in order, rounded as the systems' names are."""
    sizes = sorted({float(f"{size:g}") for size in numbers_in(minutes, "--minutes")})
    if not sizes or not all(0 < size < math.inf for size in sizes):
        raise CoarticError("--minutes must be numbers over 0, such as 3,6,12")
    return sizes
