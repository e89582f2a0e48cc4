"""Phone recognition with a flat grammar, in cross-validation."""

import math
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.errors import CoarticError
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.alignment.phone_loop import MONOPHONE_PENALTY, TRIPHONE_PENALTY, recognise_phones
from coartic.warehouse.alignment.training import RECIPE, check_inputs, with_questions
from coartic.warehouse.alignment.utterances import FramedUtterance
from coartic.warehouse.experiments.phone_speech import phone_trainer, read_folds, reference_phones
from coartic.warehouse.experiments.run import Run
from coartic.warehouse.experiments.splits import Split
from coartic.warehouse.models.hmm.training import TrainingRecipe
from coartic.warehouse.runtime.options import (
    CorpusFolder,
    Db,
    Folds,
    MemoryLimit,
    Numbers,
    OnlyFold,
    SpellingKeywords,
    TestSet,
    Threads,
    numbers_in,
)
from coartic.warehouse.runtime.progress import say
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.runtime.signatures import Option, public

if TYPE_CHECKING:
    import polars as pl

FOLDS = 10
METRICS = ("accuracy", "substitutions", "deletions", "insertions")


@public
def phones(
    corpus: CorpusFolder,
    db: Db = DEFAULT_DB,
    *,
    min_gain: Annotated[
        Numbers, Option("The tree's least gain, TB; give several to sweep.", "LIST", ("--min-gain", "--tb"))
    ] = (RECIPE.min_gain,),
    min_occupancy: Annotated[
        Numbers, Option("Its least frames a leaf, RO; give several to sweep.", "LIST", ("--min-occupancy", "--ro"))
    ] = (RECIPE.min_occupancy,),
    gaussians: Annotated[int, Option("The most Gaussians in a state.", "N", min=1, max=256)] = RECIPE.gaussians,
    folds: Folds = FOLDS,
    only_fold: OnlyFold = None,
    test: TestSet = None,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
    **keywords: Unpack[SpellingKeywords],
) -> "pl.DataFrame":
    """Cross-validate monophones and tied triphones on phone recognition, and return the report `phone-recognition`.

    The system `triphone` has the first `min_gain` (TB) and `min_occupancy` (RO). A sweep adds a system for every
    pair, named like `triphone_tb80_ro24`.
    """
    options = AlignOptions.of(keywords)
    reading = CorpusOptions.of(keywords)
    split = Split(folds=folds, only_fold=only_fold, test=test, default_folds=FOLDS)
    gains = _thresholds(min_gain, "--min-gain") or [RECIPE.min_gain]
    occupancies = _thresholds(min_occupancy, "--min-occupancy") or [RECIPE.min_occupancy]
    settings = {"corpus": Path(corpus).absolute(), "min_gain": gains, "min_occupancy": occupancies}
    settings |= {"gaussians": gaussians, **asdict(split), **asdict(options), **asdict(reading)}
    run = Run(db, "phones", settings, METRICS, threads=threads, memory_limit=memory_limit)
    check_inputs(options)
    found = run.find_inputs(phones, corpus, reading)
    speech = read_folds(run, found, reading, options, split)

    recipes = {
        f"triphone_tb{gain:g}_ro{count:g}": replace(RECIPE, gaussians=gaussians, min_gain=gain, min_occupancy=count)
        for gain, count in product(gains, occupancies)
    }
    for fold in speech.assignment.tested:
        if test is None:
            say(f"Fold {fold} of 0 to {folds - 1}")
        references, heard = _train_and_test(speech.training(fold), speech.tests(fold), recipes, options, run.threads)
        for system, strings in heard.items():
            run.add(system, speech.hypotheses(fold, references, strings))
    return run.finish("phone-recognition")


def _train_and_test(
    training: Sequence[FramedUtterance],
    tests: Sequence[FramedUtterance],
    recipes: dict[str, TrainingRecipe],
    options: AlignOptions,
    threads: int,
) -> tuple[list[list[str]], dict[str, list[list[str]]]]:
    """Return the phones said in each test utterance, and those that each system recognised."""
    trainer = phone_trainer(training, threads)
    first = next(iter(recipes))
    monophone = trainer.train_context_free(recipes[first])
    swept = {}
    for system, recipe in recipes.items():
        triphone = trainer.train_in_context(monophone, with_questions(recipe, trainer.units, options))
        swept[system] = recognise_phones(triphone, tests, TRIPHONE_PENALTY, threads)
    heard = {"monophone": recognise_phones(monophone, tests, MONOPHONE_PENALTY, threads), "triphone": swept[first]}
    if len(swept) > 1:
        heard |= swept
    return [reference_phones(utterance, monophone) for utterance in tests], heard


def _thresholds(given: Numbers, flag: str) -> list[float]:
    values = numbers_in(given, flag)
    if not all(0 <= value < math.inf for value in values):
        raise CoarticError(f"{flag} must be 0 or more")
    return values
