"""`coartic experiment digits`: connected words by a Viterbi pass, then by A* with trajectory scores."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

import numpy as np

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath, require_writable
from coartic.warehouse.experiments.run import Hypothesis, Run
from coartic.warehouse.experiments.splits import Split
from coartic.warehouse.experiments.word_models.costs import CostedGraph, Weights
from coartic.warehouse.experiments.word_models.files import load_recogniser, save_recogniser
from coartic.warehouse.experiments.word_models.options import (
    DEFAULT_FOLDS,
    DEFAULT_STATES,
    ContextLexicon,
    States,
    VocabularyName,
    WordKeywords,
    limits_in,
    reading_settings,
)
from coartic.warehouse.experiments.word_models.recogniser import Recogniser, train_recogniser
from coartic.warehouse.experiments.word_models.speech import Speech, read_speech
from coartic.warehouse.experiments.word_models.stored_graphs import graph_rows, replace_test_graphs
from coartic.warehouse.models.search.astar import WordString
from coartic.warehouse.runtime.options import CorpusFolder, Db, Folds, Numbers, OnlyFold, TestSet, numbers_in
from coartic.warehouse.runtime.progress import say
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.runtime.signatures import Option, public
from coartic.warehouse.store.arrow import rows_table

if TYPE_CHECKING:
    import polars as pl
    import pyarrow as pa

ALPHAS = (0.01, 0.1, 1.0, 10.0, 100.0, 500.0, 1000.0)
LAMBDAS = (1.0, 2.0, 3.0, 4.0, 5.0, 10.0, 20.0, 50.0)
MAX_WEIGHT = 1e6
METRICS = ("string_accuracy", "word_error", "deletions", "insertions", "substitutions")


@public
def digits(
    corpus: CorpusFolder,
    db: Db = DEFAULT_DB,
    *,
    vocabulary: VocabularyName = None,
    lexicon: ContextLexicon = None,
    states: States = DEFAULT_STATES,
    alpha: Annotated[Numbers, Option("Weights of the linear cost to sweep.", "N,...")] = ALPHAS,
    lambda_: Annotated[Numbers, Option("Weights of the confidence cost to sweep.", "N,...")] = LAMBDAS,
    model: Annotated[StrPath | None, Option("Save the recogniser here, for `recognise`.", "FILE")] = None,
    folds: Folds = DEFAULT_FOLDS,
    only_fold: OnlyFold = None,
    test: TestSet = None,
    **keywords: Unpack[WordKeywords],
) -> "pl.DataFrame":
    """Recognise strings of words with whole-word HMMs, rescore them by trajectories, and return the report `digits`.

    `model` gets the recogniser of the training set, or after cross-validation one trained on all the speakers.
    """
    split = Split(folds=folds, only_fold=only_fold, test=test)
    alphas = _swept_weights(alpha, "--alpha")
    lambdas = _swept_weights(lambda_, "--lambda")
    settings = {"corpus": corpus, "vocabulary": vocabulary, "lexicon": lexicon, "states": states, "model": model}
    sweep_settings = {"alpha": alphas, "lambda_": lambdas}
    all_settings = settings | sweep_settings | asdict(split) | reading_settings(keywords)
    run = Run(db, "digits", all_settings, METRICS, **limits_in(keywords))
    if model:
        _check_model_file(Path(model), Path(db))
    run.note_inputs(digits)
    threads = keywords.get("threads")
    options = CorpusOptions.of(keywords)
    speech = read_speech(corpus, options, run.problems, vocabulary=vocabulary, lexicon=lexicon, threads=threads)
    fold_of, tested = split.assign(speech.origins())

    # As in the paper, a sweep changes one weight and leaves the one-pass insertion penalty alone.
    sweeps = {f"linear/{weight:g}": {"trajectory": weight} for weight in alphas}
    sweeps |= {f"confidence/{weight:g}": {"rank": weight} for weight in lambdas}
    graphs = []
    for fold in tested:
        say(f"Fold {fold + 1} of {fold_of.max() + 1}")
        recogniser = train_recogniser(speech.take(fold_of != fold), states=states, threads=threads)
        _add_weights(run, recogniser, fold)
        graphs += _test(run, recogniser, speech.take(fold_of == fold), fold, sweeps)
    run.on_save(lambda con: replace_test_graphs(con, graphs))
    report = run.finish("digits")

    if model:
        if test is None:
            recogniser = train_recogniser(speech, states=states, threads=threads)
        save_recogniser(model, recogniser)
        say(f"Saved the recogniser in {model}.")
    return report


def _check_model_file(model: Path, db: Path) -> None:
    require_writable(model)
    if model.resolve() == db.resolve():
        raise CoarticError(f"{model} is the warehouse; give --model another name")
    if model.exists():
        load_recogniser(model)  # only a recogniser may be replaced


def _swept_weights(value: Numbers, flag: str) -> list[float]:
    weights = numbers_in(value, flag)
    if not all(abs(weight) <= MAX_WEIGHT for weight in weights):
        raise CoarticError(f"{flag} takes numbers up to {MAX_WEIGHT:,.0f}")
    return weights


def _add_weights(run: Run, recogniser: Recogniser, fold: int) -> None:
    rows = []
    for kind, tuned in recogniser.tuned.items():
        for search, weights in tuned.weights.items():
            with_penalty = {**weights, "word": weights.get("word", 0) - tuned.penalty}
            rows += [(f"{kind}/{search}", term, weight) for term, weight in with_penalty.items()]
    run.add_rows("stored_tuned_weights", rows_table(("system", "term", "weight"), rows), fold=fold)


def _test(
    run: Run, recogniser: Recogniser, speech: Speech, fold: int, sweeps: Mapping[str, Weights]
) -> "list[pa.Table]":
    """Add every system's hypotheses and confidences to the run, and return the rows of each word graph."""
    hypotheses = defaultdict(list)
    confidences = []
    graphs = []
    for kind, tuned in recogniser.tuned.items():
        searches = {**tuned.weights, **sweeps}
        for said, graph in recogniser.models.decode_all(kind, tuned.penalty, speech.utterances):
            found = {search: graph.best(weights)[0] for search, weights in searches.items()}
            for search, heard in found.items():
                hypothesis = Hypothesis(said.name, said.speaker, fold, said.words, heard.words)
                hypotheses[f"{kind}/{search}"].append(hypothesis)
            confidences.append((f"{kind}/one_pass", said.name, "weakest_word", _weakest_word(graph, found["one_pass"])))
            for search in ("one_pass", "posterior"):
                [(_, confidence)] = recogniser.rank(graph, kind, search)
                confidences.append((f"{kind}/{search}", said.name, "string_posterior", confidence))
            graphs.append(graph_rows(kind, said.name, graph.graph, graph.scores(tuned.weights["posterior"])))
    for system, own in hypotheses.items():
        run.add(system, own)
    run.add_rows("stored_confidences", rows_table(("system", "utterance", "measure", "confidence"), confidences))
    return graphs


def _weakest_word(graph: CostedGraph, heard: WordString) -> float:
    """Return the lowest posterior that the trajectory models give a word of the string, or 0 if it has none."""
    if not heard.words:
        return 0.0
    return float(np.exp(graph.terms["posterior"][list(heard.arcs)].min()))
