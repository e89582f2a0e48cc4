"""`coartic experiment digits`: connected words by a Viterbi pass, then by A* with trajectory scores."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Unpack

from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath, require_writable
from coartic.warehouse.experiments.splits import Split
from coartic.warehouse.experiments.word_models.files import load_recogniser, save_recogniser
from coartic.warehouse.experiments.word_models.fold_results import FoldResults
from coartic.warehouse.experiments.word_models.options import (
    DEFAULT_FOLDS,
    DEFAULT_STATES,
    ContextLexicon,
    States,
    VocabularyName,
    WordKeywords,
)
from coartic.warehouse.experiments.word_models.recogniser import train_recogniser
from coartic.warehouse.experiments.word_models.runs import start_run
from coartic.warehouse.experiments.word_models.stored_graphs import replace_test_graphs
from coartic.warehouse.runtime.options import CorpusFolder, Db, Folds, Numbers, OnlyFold, TestSet, numbers_in
from coartic.warehouse.runtime.progress import say
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.runtime.signatures import Option, public

if TYPE_CHECKING:
    import polars as pl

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
    split = Split(folds=folds, only_fold=only_fold, test=test, default_folds=DEFAULT_FOLDS)
    alphas = _swept_weights(alpha, "--alpha")
    lambdas = _swept_weights(lambda_, "--lambda")
    if model:
        _check_model_file(Path(model), Path(db))
    settings = {"corpus": corpus, "vocabulary": vocabulary, "lexicon": lexicon, "states": states, "model": model}
    sweeps = {"alpha": alphas, "lambda_": lambdas}
    run, speech = start_run(digits, db, settings | sweeps, split, keywords, METRICS)
    fold_of, tested = split.assign(speech.origins())

    graphs = []
    for fold in tested:
        say(f"Fold {fold + 1} of {fold_of.max() + 1}")
        recogniser = train_recogniser(speech.take(fold_of != fold), states=states, threads=run.threads)
        results = FoldResults(recogniser, fold, alphas, lambdas)
        results.decode(speech.take(fold_of == fold).utterances, run.threads)
        results.add_to(run)
        graphs += results.graphs
    run.on_save(lambda con: replace_test_graphs(con, graphs))
    report = run.finish("digits")

    if model:
        if test is None:
            recogniser = train_recogniser(speech, states=states, threads=run.threads)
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
