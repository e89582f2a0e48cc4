"""`coartic experiment digits`: connected words by a Viterbi pass, then by A* with trajectory scores."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from pathlib import Path

import numpy as np
import pyarrow as pa

from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath
from coartic.warehouse.experiments.run import Hypothesis, start_run, store_hypotheses
from coartic.warehouse.experiments.splits import assign_folds
from coartic.warehouse.experiments.word_models.costs import CostedGraph
from coartic.warehouse.experiments.word_models.files import load_recogniser, save_recogniser
from coartic.warehouse.experiments.word_models.recogniser import Recogniser, train_recogniser
from coartic.warehouse.experiments.word_models.setup import Setup, check_writable
from coartic.warehouse.experiments.word_models.speech import WordUtterance, read_speech
from coartic.warehouse.experiments.word_models.stored_graphs import graph_rows
from coartic.warehouse.experiments.word_models.word_hmms import KINDS
from coartic.warehouse.runtime.progress import say
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.store.arrow import insert, rows_table
from coartic.warehouse.store.database import transaction

ALPHAS = (0.01, 0.1, 1.0, 10.0, 100.0, 500.0, 1000.0)
LAMBDAS = (1.0, 2.0, 3.0, 4.0, 5.0, 10.0, 20.0, 50.0)
MAX_WEIGHT = 1e6
METRICS = ("string_accuracy", "word_error", "deletions", "insertions", "substitutions")


@dataclass
class _Results:
    alphas: Sequence[float]
    lambdas: Sequence[float]
    hypotheses: dict[str, list[Hypothesis]] = field(default_factory=lambda: defaultdict(list))
    confidences: list[tuple[str, str, str, float]] = field(default_factory=list)
    weights: list[tuple[int, str, str, float]] = field(default_factory=list)
    graphs: list[pa.Table] = field(default_factory=list)

    def add_weights(self, recogniser: Recogniser, fold: int) -> None:
        for kind, tuned in recogniser.tuned.items():
            for system, weights in tuned.weights.items():
                whole = {**weights, "word": weights.get("word", 0) - tuned.penalty}
                self.weights += [(fold, f"{kind}/{system}", term, weight) for term, weight in whole.items()]

    def add(self, recogniser: Recogniser, fold: int, kind: str, said: WordUtterance, graph: CostedGraph) -> None:
        tuned = recogniser.tuned[kind].weights
        # As in the paper, a sweep changes one weight and leaves the one-pass insertion penalty alone.
        systems = {
            **tuned,
            **{f"linear/{alpha:g}": {"trajectory": alpha} for alpha in self.alphas},
            **{f"confidence/{weight:g}": {"rank": weight} for weight in self.lambdas},
        }
        found = {system: graph.best(weights)[0] for system, weights in systems.items()}
        for system, heard in found.items():
            self.hypotheses[f"{kind}/{system}"].append(
                Hypothesis(said.name, said.speaker, fold, said.words, heard.words)
            )
        weakest = np.exp(graph.terms["posterior"][list(found["one_pass"].arcs)].min()) * bool(found["one_pass"].words)
        self.confidences.append((f"{kind}/one_pass", said.name, "weakest_word", float(weakest)))
        for system in ("one_pass", "posterior"):
            [(_, confidence)] = recogniser.rank(graph, kind, system)
            self.confidences.append((f"{kind}/{system}", said.name, "string_posterior", confidence))
        self.graphs.append(graph_rows(kind, said.name, graph.graph, graph.scores(tuned["posterior"])))


def run_digits(
    setup: Setup,
    db: StrPath = DEFAULT_DB,
    model: StrPath | None = None,
    alphas: Sequence[float] = ALPHAS,
    lambdas: Sequence[float] = LAMBDAS,
) -> None:
    """Train, tune and test each system, and store the result as the latest run of the experiment `digits`.

    `model` saves the recogniser of the training set, or after cross-validation one trained on all the speakers.
    """
    if not np.all(np.abs([*alphas, *lambdas]) <= MAX_WEIGHT):
        raise CoarticError(f"--alpha and --lambda take numbers up to {MAX_WEIGHT:g}")
    check_writable(db)
    if model and Path(model).exists():
        load_recogniser(Path(model))  # only a recogniser may be replaced
    speech = read_speech(setup)
    utterances, results = speech.utterances, _Results(alphas, lambdas)
    folds = assign_folds([u.recording for u in utterances], [u.speaker for u in utterances], setup.folds, setup.test)
    for fold in range(folds.max() + 1):
        say(f"Fold {fold + 1} of {folds.max() + 1}")
        recogniser = train_recogniser(speech.take(folds != fold), setup)
        results.add_weights(recogniser, fold)
        for kind, tuned in recogniser.tuned.items():
            test = speech.take(folds == fold).utterances
            for utterance, graph in recogniser.models.decode_all(kind, tuned.penalty, test):
                results.add(recogniser, fold, kind, utterance, graph)

    with transaction(db) as con:
        run = start_run(con, "digits", asdict(setup), METRICS)
        for system, hypotheses in results.hypotheses.items():
            store_hypotheses(con, run, system, hypotheses)
        confidences = rows_table(("system", "utterance", "measure", "confidence"), results.confidences)
        insert(con, "stored_confidences", confidences, run=run)
        insert(con, "stored_tuned_weights", rows_table(("fold", "system", "term", "weight"), results.weights), run=run)
        con.execute("delete from stored_word_graph_arcs where list_contains(?, origin)", [list(KINDS)])
        insert(con, "stored_word_graph_arcs", pa.concat_tables(results.graphs, promote_options="default"))
    if model:
        save_recogniser(Path(model), recogniser if setup.test else train_recogniser(speech, setup))
        say(f"Saved the recogniser in {model}.")
