"""The two-pass recogniser: word HMMs, trajectory classifiers and tuned weights."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from coartic.ingest.errors import CoarticError
from coartic.warehouse.alignment.front_end import front_end
from coartic.warehouse.experiments.word_models.costs import TERMS, CostedGraph, cost_graphs
from coartic.warehouse.experiments.word_models.frames import normalised
from coartic.warehouse.experiments.word_models.setup import Setup
from coartic.warehouse.experiments.word_models.speech import Speech, WordUtterance
from coartic.warehouse.experiments.word_models.tokens import SYSTEMS, cut_words
from coartic.warehouse.experiments.word_models.tuning import Tuned, best_penalty, tune
from coartic.warehouse.experiments.word_models.word_hmms import KINDS, WordLoop, align_words, train_word_hmms
from coartic.warehouse.models.folds import halves
from coartic.warehouse.models.hmm.model import Model
from coartic.warehouse.models.search.astar import WordString
from coartic.warehouse.models.search.errors import count_errors
from coartic.warehouse.models.trajectory.classifier import Classifier, train_classifier
from coartic.warehouse.models.trajectory.weighting import log_softmax
from coartic.warehouse.runtime.progress import step

TUNING_UTTERANCES = 500  # of each half, in whole speakers
CONFIDENCE_RIVALS = 10


class Models(NamedTuple):
    """An HMM of each kind, the paper's last classifier and the best one."""

    rate: int
    hmms: Mapping[str, Model]
    paper: Classifier
    best: Classifier

    def first_pass(self, kind: str, penalty: float) -> WordLoop:
        return WordLoop(self.hmms[kind], self.best.counts > 0, penalty)

    def decode(
        self, loop: WordLoop, measured: Sequence[np.ndarray], terms: Collection[str] = TERMS
    ) -> list[CostedGraph]:
        """Return the word graphs of one speaker's utterances, with at least the given terms."""
        grid, frames = front_end(self.rate).grid, [normalised(utterance) for utterance in measured]
        return cost_graphs([loop.word_graph(own, grid) for own in frames], frames, grid, self.paper, self.best, terms)

    def decode_all(
        self, kind: str, penalty: float, utterances: Sequence[WordUtterance]
    ) -> Iterator[tuple[WordUtterance, CostedGraph]]:
        """Yield the graphs speaker by speaker."""
        loop, by_speaker = self.first_pass(kind, penalty), defaultdict(list)
        for utterance in utterances:
            by_speaker[utterance.speaker].append(utterance)
        with step(f"Decoding with {kind} models", len(utterances)) as advance:
            for own in by_speaker.values():
                yield from zip(own, self.decode(loop, [utterance.measured for utterance in own]), strict=True)
                advance(len(own))


@dataclass(frozen=True)
class Recogniser:
    models: Models
    tuned: Mapping[str, Tuned]

    def rank(self, graph: CostedGraph, kind: str, system: str, n_best: int = 1) -> list[tuple[WordString, float]]:
        """Return the best strings, each with its posterior among the leading rivals."""
        tuned = self.tuned[kind]
        rivals = graph.best(tuned.weights[system], max(n_best, CONFIDENCE_RIVALS))
        shares = np.exp(log_softmax(tuned.scales[system] * np.array([rival.score for rival in rivals])))
        return list(zip(rivals, shares.tolist(), strict=True))[:n_best]


def train_recogniser(speech: Speech, setup: Setup) -> Recogniser:
    """Tune on each half of the speakers with models of the other half, then train on all."""
    second = halves(np.array([utterance.speaker for utterance in speech.utterances]))
    if not second.any():
        raise CoarticError("one utterance is too few to train and tune on; give more, or another split")
    trials = [
        (train_models(speech.take(half), setup), _first_speakers(speech.take(~half).utterances))
        for half in (second, ~second)
    ]
    tuned = {kind: _tune_kind(kind, trials) for kind in KINDS}
    return Recogniser(train_models(speech, setup), tuned)


def _tune_kind(kind: str, trials: Sequence[tuple[Models, Sequence[WordUtterance]]]) -> Tuned:
    def errors_with(penalty: float) -> list[int]:
        # A word graph cannot stand in for this search: it lacks the longer words that a higher penalty would bring.
        errors = []
        for models, utterances in trials:
            loop = models.first_pass(kind, penalty)
            errors += [count_errors(u.words, loop.best_words(normalised(u.measured))).total for u in utterances]
        return errors

    with step(f"Tuning the insertion penalty of {kind} models"):
        penalty = best_penalty(errors_with)
    decoded = [pair for models, utterances in trials for pair in models.decode_all(kind, penalty, utterances)]
    return tune([utterance.words for utterance, _ in decoded], [graph for _, graph in decoded], penalty)


def train_models(speech: Speech, setup: Setup) -> Models:
    utterances, vocabulary, rate = speech
    hmms = train_word_hmms(utterances, vocabulary, setup)
    aligned = [utterance._replace(spans=align_words(hmms["uniphone"], utterance)) for utterance in utterances]
    tokens, _ = cut_words(aligned, (normalised(utterance.measured) for utterance in aligned), vocabulary)
    paper, best = (
        train_classifier(tokens, SYSTEMS[name], vocabulary.symbols, vocabulary.questions) for name in ("deltas", "best")
    )
    return Models(rate, hmms, paper, best)


def _first_speakers(utterances: list[WordUtterance]) -> list[WordUtterance]:
    """Keep whole speakers, since normalisation sees all of one, until there are enough utterances to tune on."""
    ordered = sorted(utterances, key=lambda utterance: utterance.speaker)
    last = ordered[:TUNING_UTTERANCES][-1].speaker
    return [utterance for utterance in ordered[: 2 * TUNING_UTTERANCES] if utterance.speaker <= last]
