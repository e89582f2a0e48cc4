"""Phone recognition with a flat grammar, in cross-validation."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from coartic.ingest.corpus.finding import find_corpus
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.errors import CoarticError
from coartic.warehouse.alignment.missing_words import warn_of_missing
from coartic.warehouse.alignment.networks import utterance_network
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.alignment.phone_loop import MONOPHONE_PENALTY, TRIPHONE_PENALTY, recognise_phones
from coartic.warehouse.alignment.spelling import load_speller
from coartic.warehouse.alignment.training import RECIPE, check_inputs, phone_units, training_examples, with_questions
from coartic.warehouse.alignment.utterances import FramedUtterance, load_training_speech, training_rate
from coartic.warehouse.experiments.run import Hypothesis, Run
from coartic.warehouse.experiments.splits import Split, Spoken
from coartic.warehouse.models.hmm.model import Model
from coartic.warehouse.models.hmm.training import Trainer, TrainingRecipe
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
from coartic.warehouse.runtime.parallel import thread_count
from coartic.warehouse.runtime.progress import say
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.runtime.signatures import Option, public

if TYPE_CHECKING:
    import polars as pl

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
    folds: Folds = 10,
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
    split = Split(folds=folds, only_fold=only_fold, test=test)
    gains = _thresholds(min_gain, "--min-gain") or [RECIPE.min_gain]
    occupancies = _thresholds(min_occupancy, "--min-occupancy") or [RECIPE.min_occupancy]
    settings = {"corpus": Path(corpus).absolute(), "min_gain": gains, "min_occupancy": occupancies}
    settings |= {"gaussians": gaussians, **asdict(split), **asdict(options), **asdict(reading)}
    run = Run(db, "phones", settings, METRICS, threads=threads, memory_limit=memory_limit)
    check_inputs(options)
    threads = thread_count(threads)

    found = find_corpus(corpus, reading)
    run.note_inputs(phones, found)
    speech = load_training_speech(found.sources, reading, load_speller(options), training_rate(found.sources), threads)
    run.problems += [*found.problems, *speech.faults, *speech.too_long]
    utterances = speech.utterances
    warn_of_missing(Counter(word for one in utterances for word in one.spelt.missing_words))
    assignment = split.assign([Spoken(one.source, one.speaker) for one in utterances], finest="utterance")
    folded = list(zip(utterances, assignment.fold_of, strict=True))
    # An utterance with a missing word has no reference to be scored against.
    scorable = [(one, fold) for one, fold in folded if fold in assignment.tested and not one.spelt.missing_words]
    if not scorable:
        raise CoarticError("every test utterance has a word with no pronunciation; add the words to the lexicon")
    has_one_per_recording = len({one.source.name for one in utterances}) == len(utterances)

    recipes = {
        f"triphone_tb{gain:g}_ro{count:g}": replace(RECIPE, gaussians=gaussians, min_gain=gain, min_occupancy=count)
        for gain, count in product(gains, occupancies)
    }
    for fold in assignment.tested:
        if test is None:
            say(f"Fold {fold} of 0 to {folds - 1}")
        training = [one for one, own_fold in folded if own_fold != fold]
        tests = [one for one, own_fold in scorable if own_fold == fold]
        names = [one.source.name if has_one_per_recording else _full_name(one) for one in tests]
        references, heard = _train_and_test(training, tests, recipes, options, threads)
        for system, strings in heard.items():
            rows = zip(names, tests, references, strings, strict=True)
            run.add(system, [Hypothesis(name, one.speaker, fold, said, guess) for name, one, said, guess in rows])
    return run.finish("phone-recognition")


def reference_phones(utterance: FramedUtterance, model: Model) -> list[str]:
    """Return the phones that were said. Where a word has several variants, forced alignment chooses."""
    words = utterance.spelt.words
    forms = [word.variants[0] for word in words]
    if any(len(word.variants) > 1 for word in words):
        network, choices = utterance_network(utterance.spelt, model.units)
        trellis, _ = model.align(model.graph(network), utterance.frames)
        if trellis:
            forms = [choices[token.label].form for token in trellis.tokens()]
    return [phone.phone for form in forms for phone in form.phones if phone.kind == "speech"]


def _train_and_test(
    training: Sequence[FramedUtterance],
    tests: Sequence[FramedUtterance],
    recipes: dict[str, TrainingRecipe],
    options: AlignOptions,
    threads: int,
) -> tuple[list[list[str]], dict[str, list[list[str]]]]:
    """Return the phones said in each test utterance, and those that each system recognised."""
    units = phone_units(training)
    trainer = Trainer(training_examples(training, units), units, threads)
    first = next(iter(recipes))
    monophone = trainer.train_context_free(recipes[first])
    swept = {}
    for system, recipe in recipes.items():
        triphone = trainer.train_in_context(monophone, with_questions(recipe, units, options))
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


def _full_name(utterance: FramedUtterance) -> str:
    return f"{utterance.source.name} {utterance.speaker} {utterance.first_frame}"
