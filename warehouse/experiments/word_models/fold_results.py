"""Tests one fold's recogniser with every system, and gathers the rows that a run stores."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from coartic.warehouse.experiments.run import Hypothesis, Run
from coartic.warehouse.experiments.word_models.costs import CostedGraph, Weights
from coartic.warehouse.experiments.word_models.recogniser import Recogniser
from coartic.warehouse.experiments.word_models.speech import WordUtterance, by_speaker
from coartic.warehouse.experiments.word_models.stored_graphs import graph_rows
from coartic.warehouse.experiments.word_models.word_hmms import WordLoop
from coartic.warehouse.runtime.parallel import parallel_map
from coartic.warehouse.runtime.progress import step
from coartic.warehouse.store.arrow import rows_table

if TYPE_CHECKING:
    import pyarrow as pa


class FoldResults:
    """Each system's hypotheses, the confidences, and in `graphs` the rows of each word graph."""

    def __init__(self, recogniser: Recogniser, fold: int, alphas: Sequence[float], lambdas: Sequence[float]) -> None:
        self.recogniser = recogniser
        self.fold = fold
        # As in the paper, a sweep changes one weight and leaves the one-pass insertion penalty alone.
        self.sweeps = {f"linear/{weight:g}": {"trajectory": weight} for weight in alphas}
        self.sweeps |= {f"confidence/{weight:g}": {"rank": weight} for weight in lambdas}
        # The paper names no penalty. After a first pass with none, the ranks do a penalty's work as well as their own.
        self.unpenalised = {f"unpenalised/{weight:g}": {"rank": weight} for weight in (0, *lambdas)} if lambdas else {}
        self.hypotheses: dict[str, list[Hypothesis]] = defaultdict(list)
        self.confidences: list[tuple[str, str, str, float]] = []
        self.graphs: list[pa.Table] = []

    def decode(self, utterances: Sequence[WordUtterance], threads: int | None) -> None:
        """Threads make the speakers' graphs, while this one searches those that are ready."""
        models = self.recogniser.models
        speakers = by_speaker(utterances)
        for kind, tuned in self.recogniser.tuned.items():
            make = partial(self._graphs_of, kind, models.first_pass(kind, tuned.penalty), models.first_pass(kind, 0.0))
            made = parallel_map(make, speakers, threads, ahead=1)
            with step(f"Decoding with {kind} models", len(utterances)) as advance:
                for own, (graphs, unpenalised) in zip(speakers, made, strict=True):
                    for said, graph in zip(own, graphs, strict=True):
                        self._search(kind, said, graph, tuned.weights | self.sweeps)
                        self._judge(kind, said, graph)
                        rescored = graph.scores(tuned.weights["posterior"])
                        self.graphs.append(graph_rows(kind, said.name, graph.graph, rescored))
                    for said, graph in zip(own, unpenalised, strict=False):
                        self._search(kind, said, graph, self.unpenalised)
                    advance(len(own))

    def _graphs_of(
        self, kind: str, loop: WordLoop, free_loop: WordLoop, own: Sequence[WordUtterance]
    ) -> tuple[list[CostedGraph], list[CostedGraph]]:
        """Return one speaker's graphs, and those of a first pass with no penalty if any system wants them."""
        models = self.recogniser.models
        speaker = models.observe(kind, [said.frames for said in own])
        return models.decode(loop, speaker), models.decode(free_loop, speaker, ["rank"]) if self.unpenalised else []

    def add_to(self, run: Run) -> None:
        for system, own in self.hypotheses.items():
            run.add(system, own)
        confidences = rows_table(("system", "utterance", "measure", "confidence"), self.confidences)
        run.add_rows("stored_confidences", confidences)
        rows = []
        for kind, tuned in self.recogniser.tuned.items():
            for search, weights in tuned.weights.items():
                with_penalty = {**weights, "word": weights.get("word", 0) - tuned.penalty}
                rows += [(f"{kind}/{search}", term, weight) for term, weight in with_penalty.items()]
        run.add_rows("stored_tuned_weights", rows_table(("system", "term", "weight"), rows), fold=self.fold)

    def _search(self, kind: str, said: WordUtterance, graph: CostedGraph, searches: Mapping[str, Weights]) -> None:
        for search, weights in searches.items():
            [heard] = graph.best(weights)
            hypothesis = Hypothesis(said.name, said.speaker, self.fold, said.words, heard.words)
            self.hypotheses[f"{kind}/{search}"].append(hypothesis)

    def _judge(self, kind: str, said: WordUtterance, graph: CostedGraph) -> None:
        self.confidences.append((f"{kind}/one_pass", said.name, "weakest_word", _weakest_word(graph)))
        for search in ("one_pass", "posterior"):
            [(_, confidence)] = self.recogniser.rank(graph, kind, search)
            self.confidences.append((f"{kind}/{search}", said.name, "string_posterior", confidence))


def _weakest_word(graph: CostedGraph) -> float:
    """Return the lowest posterior that the trajectory models give a word of the first pass, or 0 if it heard none."""
    [heard] = graph.best({})
    if not heard.words:
        return 0.0
    return float(np.exp(graph.terms["posterior"][list(heard.arcs)].min()))
