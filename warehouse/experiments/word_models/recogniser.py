"""The two-pass recogniser and its training: word HMMs, trajectory classifiers and tuned weights.

A system is named `KIND/SEARCH`: the kind of HMM that makes the word graph, and the costs by which it is searched.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from coartic.ingest.errors import CoarticError
from coartic.warehouse.alignment.front_end import front_end
from coartic.warehouse.experiments.word_models.costs import TERMS, CostedGraph, cost_graphs
from coartic.warehouse.experiments.word_models.speech import Speech, WordUtterance
from coartic.warehouse.experiments.word_models.tokens import DESIGNS, TimedWords, cut_tokens
from coartic.warehouse.experiments.word_models.tuning import Tuned, best_penalty, tune
from coartic.warehouse.experiments.word_models.word_hmms import HMM_KINDS, WordLoop, align_words, train_word_hmms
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
    """An HMM of each kind, and two classifiers: `paper` has the design `deltas`, and `best` the design `best`."""

    rate: int
    hmms: Mapping[str, Model]
    paper: Classifier
    best: Classifier

    def first_pass(self, kind: str, penalty: float) -> WordLoop:
        return WordLoop(self.hmms[kind], allowed=self.best.counts > 0, penalty=penalty)

    def decode(
        self, loop: WordLoop, utterances: Sequence[np.ndarray], terms: Collection[str] = TERMS
    ) -> list[CostedGraph]:
        """Return the word graphs of one speaker's normalised frames, with at least the given terms."""
        grid = front_end(self.rate).grid
        graphs = [loop.word_graph(frames, grid) for frames in utterances]
        return cost_graphs(graphs, utterances, grid, paper=self.paper, best=self.best, terms=terms)

    def decode_all(
        self, kind: str, penalty: float, utterances: Sequence[WordUtterance]
    ) -> Iterator[tuple[WordUtterance, CostedGraph]]:
        """Yield each utterance with its word graph, speaker by speaker."""
        loop = self.first_pass(kind, penalty)
        by_speaker = defaultdict(list)
        for utterance in utterances:
            by_speaker[utterance.speaker].append(utterance)
        with step(f"Decoding with {kind} models", len(utterances)) as advance:
            for own in by_speaker.values():
                yield from zip(own, self.decode(loop, [utterance.frames for utterance in own]), strict=True)
                advance(len(own))


@dataclass(frozen=True)
class Recogniser:
    """What a model file holds: the models, and the tuned weights of each kind of HMM."""

    models: Models
    tuned: Mapping[str, Tuned]

    def rank(self, graph: CostedGraph, kind: str, search: str, n_best: int = 1) -> list[tuple[WordString, float]]:
        """Return the best strings, each with its posterior among the leading rivals."""
        tuned = self.tuned[kind]
        rivals = graph.best(tuned.weights[search], max(n_best, CONFIDENCE_RIVALS))
        posteriors = np.exp(log_softmax(tuned.scales[search] * np.array([rival.score for rival in rivals])))
        return list(zip(rivals, posteriors.tolist(), strict=True))[:n_best]


class _TuningSet(NamedTuple):
    """Utterances of one half of the training speakers, with the models of the other half."""

    models: Models
    utterances: Sequence[WordUtterance]


def train_recogniser(speech: Speech, *, states: int, threads: int | None) -> Recogniser:
    """Tune on each half of the speakers with models of the other half, then train on all."""
    in_second_half = halves(np.array([utterance.speaker for utterance in speech.utterances]))
    if not in_second_half.any():
        raise CoarticError("one utterance is too few to train and tune on; give more, or another split")
    tuning_sets = []
    for is_training in (in_second_half, ~in_second_half):
        models = _train_models(speech.take(is_training), states, threads)
        tuning_sets.append(_TuningSet(models, _first_speakers(speech.take(~is_training).utterances)))
    tuned = {kind: _tune_kind(kind, tuning_sets) for kind in HMM_KINDS}
    return Recogniser(_train_models(speech, states, threads), tuned)


def _tune_kind(kind: str, tuning_sets: Sequence[_TuningSet]) -> Tuned:
    def errors_with(penalty: float) -> list[int]:
        # A word graph cannot stand in for this search: it lacks the longer words that a higher penalty would bring.
        errors = []
        for models, utterances in tuning_sets:
            loop = models.first_pass(kind, penalty)
            errors += [count_errors(said.words, loop.best_words(said.frames)).total for said in utterances]
        return errors

    with step(f"Tuning the insertion penalty of {kind} models"):
        penalty = best_penalty(errors_with)
    decoded = [pair for models, utterances in tuning_sets for pair in models.decode_all(kind, penalty, utterances)]
    return tune([utterance.words for utterance, _ in decoded], [graph for _, graph in decoded], penalty)


def _train_models(speech: Speech, states: int, threads: int | None) -> Models:
    vocabulary = speech.vocabulary
    hmms = train_word_hmms(speech, states=states, threads=threads)
    aligned = (
        TimedWords(said.speaker, said.words, align_words(hmms["uniphone"], said), said.frames)
        for said in speech.utterances
    )
    tokens = cut_tokens(aligned, vocabulary).tokens
    paper = train_classifier(tokens, DESIGNS["deltas"], vocabulary.symbols, vocabulary.questions)
    best = train_classifier(tokens, DESIGNS["best"], vocabulary.symbols, vocabulary.questions)
    return Models(speech.rate, hmms, paper, best)


def _first_speakers(utterances: list[WordUtterance]) -> list[WordUtterance]:
    """Keep enough utterances to tune on, and up to as many again of the last speaker, to normalise them whole."""
    ordered = sorted(utterances, key=lambda utterance: utterance.speaker)
    last_speaker = ordered[:TUNING_UTTERANCES][-1].speaker
    return [utterance for utterance in ordered[: 2 * TUNING_UTTERANCES] if utterance.speaker <= last_speaker]
