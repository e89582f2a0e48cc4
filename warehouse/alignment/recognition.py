"""Phone recognition with a flat grammar, in cross-validation."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from itertools import product
from pathlib import Path

import numpy as np

from coartic.ingest.corpus import find_corpus
from coartic.ingest.errors import CoarticError
from coartic.ingest.options import CorpusOptions
from coartic.warehouse import DEFAULT_DB, progress
from coartic.warehouse.alignment import phone_models
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.alignment.phone_models import RECIPE, stretch_network
from coartic.warehouse.alignment.spelling import load_speller
from coartic.warehouse.alignment.utterances import Utterance, choose_rate, load_utterances
from coartic.warehouse.building.workers import core_count
from coartic.warehouse.database import open_warehouse, transaction
from coartic.warehouse.experiments import Hypothesis, start_run, store_hypotheses
from coartic.warehouse.hmm.model import Model, Units
from coartic.warehouse.hmm.training import Recipe, Trainer
from coartic.warehouse.search.network import NO_LABEL, Network, Spelling, loop_network
from coartic.warehouse.search.trellis import Trellis
from coartic.warehouse.search.viterbi import viterbi
from coartic.warehouse.splits import speaker_folds

METRICS = ("accuracy", "substitutions", "deletions", "insertions")
# Costs of a phone, chosen on the training part of festvox-ru.
MONOPHONE_PENALTY, TRIPHONE_PENALTY = 10.0, 25.0
_BEAM, _MAX_ACTIVE = 70.0, 2000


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
    options, reading, threads = options or AlignOptions(), reading or CorpusOptions(), threads or core_count()
    min_gains, min_occupancies = min_gains or [RECIPE.min_gain], min_occupancies or [RECIPE.min_occupancy]
    if folds < 2 or only_fold not in (None, *range(folds)):
        raise CoarticError("--folds must be 2 or more, and --only-fold from 0 to one less than that")
    if not all(0 <= value < np.inf for value in (*min_gains, *min_occupancies)) or not 1 <= gaussians <= 256:
        raise CoarticError("--tb and --ro must be 0 or more, and --gaussians from 1 to 256")
    sources = find_corpus(corpus, reading).sources
    if Path(db).exists() and Path(db).stat().st_size:
        open_warehouse(db, read_only=False).close()  # so that a file in use fails now, and not after the training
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


def assign_utterances(utterances: Sequence[Utterance], n_folds: int) -> np.ndarray:
    """Deal out speakers to the folds; with too few of those, recordings; with too few of those, utterances."""
    for groups in ([one.speaker for one in utterances], [one.recording for one in utterances], range(len(utterances))):
        if len(set(groups)) >= n_folds:
            return speaker_folds(np.array(groups), n_folds)
    raise CoarticError(f"{len(utterances)} utterances are too few for {n_folds} folds; give fewer with --folds")


def phone_loop(phones: Iterable[int], pause: int, penalty: float) -> Network:
    return loop_network([Spelling((phone,), NO_LABEL) for phone in phones], pause, penalty)


def recognised_phones(trellis: Trellis | None, units: Units) -> list[str]:
    """Return the phones of a path, without pauses and noise."""
    said = [trellis.graph.node_unit[segment.node] for segment in trellis.segments()] if trellis else []
    return [units.names[unit] for unit in said if unit not in (units.pause, units.noise)]


def reference_phones(utterance: Utterance, model: Model) -> list[str]:
    """Return the phones that were said. Where a word has several variants, forced alignment chooses."""
    words = utterance.stretch.words
    variants = [word.variants[0] for word in words]
    if any(len(word.variants) > 1 for word in words):
        network, choices = stretch_network(utterance.stretch, model.units)
        if trellis := model.align(model.graph(network), utterance.frames)[0]:
            variants = [choices[token.label][1] for token in trellis.tokens()]
    return [phone.phone for variant in variants for phone in variant.phones if phone.kind == "speech"]


def recognise(model: Model, utterances: Sequence[Utterance], penalty: float, threads: int = 1) -> list[list[str]]:
    units = model.units
    phones = [unit for unit in range(len(units.names)) if unit != units.pause and model.is_trained(unit)]
    graph = model.graph(phone_loop(phones, units.pause, penalty))

    def decode(utterance: Utterance) -> list[str]:
        scores = model.scores(utterance.frames)
        return recognised_phones(viterbi(graph, scores, _BEAM + penalty, _MAX_ACTIVE) or viterbi(graph, scores), units)

    with ThreadPoolExecutor(threads) as pool:
        return list(pool.map(decode, utterances))


def _run_fold(
    utterances: Sequence[Utterance], fold_of: np.ndarray, fold: int, sweep: dict[str, Recipe], threads: int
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
    with ThreadPoolExecutor(threads) as pool:
        trainer = Trainer(phone_models.training_examples(training, units), units, pool)
        monophone = trainer.train_context_free(next(iter(sweep.values())))
        heard = {"monophone": recognise(monophone, tests, MONOPHONE_PENALTY, threads)}
        for system, recipe in sweep.items():
            triphone = trainer.train_in_context(monophone, phone_models.with_questions(recipe, units))
            heard[system] = recognise(triphone, tests, TRIPHONE_PENALTY, threads)
    references = [reference_phones(one, monophone) for one in tests]
    return {
        system: [
            Hypothesis(name, one.speaker, fold, reference, phones)
            for name, one, reference, phones in zip(names, tests, references, strings, strict=True)
        ]
        for system, strings in heard.items()
    }
