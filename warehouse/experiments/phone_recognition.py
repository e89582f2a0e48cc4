"""Phone recognition with a flat grammar, in cross-validation."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path

import numpy as np

from coartic.ingest.corpus.finding import find_corpus
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.errors import CoarticError
from coartic.warehouse.alignment import phone_models
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.alignment.phone_loop import (
    MONOPHONE_PENALTY,
    TRIPHONE_PENALTY,
    recognise_phones,
)
from coartic.warehouse.alignment.phone_models import RECIPE, stretch_network
from coartic.warehouse.alignment.spelling import load_speller
from coartic.warehouse.alignment.utterances import FramedUtterance, choose_rate, load_utterances
from coartic.warehouse.experiments.run import Hypothesis, start_run, store_hypotheses
from coartic.warehouse.models.folds import deal
from coartic.warehouse.models.hmm.model import Model
from coartic.warehouse.models.hmm.training import Trainer, TrainingRecipe
from coartic.warehouse.runtime import progress
from coartic.warehouse.runtime.parallel import thread_count
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.store.database import check_writable, transaction

METRICS = ("accuracy", "substitutions", "deletions", "insertions")


def run_phone_experiment(
    corpus: str | Path,
    db: str | Path = DEFAULT_DB,
    options: AlignOptions | None = None,
    reading: CorpusOptions | None = None,
    *,
    folds: int = 10,
    only_fold: int | None = None,
    min_gains: Sequence[float] = (),
    min_occupancies: Sequence[float] = (),
    gaussians: int = RECIPE.gaussians,
    threads: int | None = None,
) -> None:
    """Train on all folds but one and recognise that one, in turn, and store the hypotheses.

    `triphone` has the first TB and RO. A sweep adds a system for every pair, named like `triphone_tb80_ro24`.
    """
    options, reading, threads = options or AlignOptions(), reading or CorpusOptions(), thread_count(threads)
    min_gains, min_occupancies = min_gains or [RECIPE.min_gain], min_occupancies or [RECIPE.min_occupancy]
    if folds < 2 or only_fold not in (None, *range(folds)):
        raise CoarticError("--folds must be 2 or more, and --only-fold from 0 to one less than that")
    if not all(0 <= value < np.inf for value in (*min_gains, *min_occupancies)) or not 1 <= gaussians <= 256:
        raise CoarticError("--tb and --ro must be 0 or more, and --gaussians from 1 to 256")
    sources = find_corpus(corpus, reading).sources
    if Path(db).exists() and Path(db).stat().st_size:
        check_writable(db)  # so that a file in use fails now, and not after the training
    utterances = load_utterances(sources, reading, load_speller(options), choose_rate(sources), threads)
    fold_of = assign_utterances(utterances, folds)
    sweep = {
        f"triphone_tb{gain:g}_ro{count:g}": replace(RECIPE, gaussians=gaussians, min_gain=gain, min_occupancy=count)
        for gain, count in product(min_gains, min_occupancies)
    }
    results: dict[str, list[Hypothesis]] = defaultdict(list)
    for fold in range(folds) if only_fold is None else [only_fold]:
        progress.say(f"Fold {fold} of 0 to {folds - 1}")
        for system, hypotheses in _run_fold(utterances, fold_of, fold, sweep, threads).items():
            results[system] += hypotheses
    first = next(iter(sweep))
    results["triphone"] = results[first] if len(sweep) > 1 else results.pop(first)
    settings = {"corpus": Path(corpus).absolute(), "folds": folds, "only_fold": only_fold, "gaussians": gaussians}
    settings |= {"tb": min_gains, "ro": min_occupancies, **asdict(options), **asdict(reading)}
    with transaction(db) as con:
        run = start_run(con, "phones", settings, METRICS)
        for system, hypotheses in results.items():
            store_hypotheses(con, run, system, hypotheses)


def assign_utterances(utterances: Sequence[FramedUtterance], n_folds: int) -> np.ndarray:
    """Deal out speakers to the folds; with too few of those, recordings; with too few of those, utterances."""
    for groups in ([one.speaker for one in utterances], [one.recording for one in utterances], range(len(utterances))):
        if len(set(groups)) >= n_folds:
            return deal(np.array(groups), n_folds)
    raise CoarticError(f"{len(utterances)} utterances are too few for {n_folds} folds; give fewer with --folds")


def reference_phones(utterance: FramedUtterance, model: Model) -> list[str]:
    """Return the phones that were said. Where a word has several variants, forced alignment chooses."""
    words = utterance.stretch.words
    variants = [word.variants[0] for word in words]
    if any(len(word.variants) > 1 for word in words):
        network, choices = stretch_network(utterance.stretch, model.units)
        if trellis := model.align(model.graph(network), utterance.frames)[0]:
            variants = [choices[token.label][1] for token in trellis.tokens()]
    return [phone.phone for variant in variants for phone in variant.phones if phone.kind == "speech"]


def _run_fold(
    utterances: Sequence[FramedUtterance],
    fold_of: np.ndarray,
    fold: int,
    sweep: dict[str, TrainingRecipe],
    threads: int,
) -> dict[str, list[Hypothesis]]:
    """Return each system's hypotheses. An utterance with a missing word has no reference, and is not tested."""
    training = [one for one, place in zip(utterances, fold_of, strict=True) if place != fold]
    tests = [
        one
        for one, place in zip(utterances, fold_of, strict=True)
        if place == fold and all(word.variants for word in one.stretch.words)
    ]
    units = phone_models.phone_units(training)
    names = [f"{one.recording} {one.speaker} {one.first_frame}" for one in tests]
    if len({one.recording for one in utterances}) == len(utterances):
        names = [one.recording for one in tests]
    trainer = Trainer(phone_models.training_examples(training, units), units, threads)
    monophone = trainer.train_context_free(next(iter(sweep.values())))
    heard = {"monophone": recognise_phones(monophone, tests, MONOPHONE_PENALTY, threads)}
    for system, recipe in sweep.items():
        triphone = trainer.train_in_context(monophone, phone_models.with_questions(recipe, units))
        heard[system] = recognise_phones(triphone, tests, TRIPHONE_PENALTY, threads)
    references = [reference_phones(one, monophone) for one in tests]
    return {
        system: [
            Hypothesis(name, one.speaker, fold, reference, phones)
            for name, one, reference, phones in zip(names, tests, references, strings, strict=True)
        ]
        for system, strings in heard.items()
    }
