"""A recogniser's models, their training, and the word graphs that they make of a speaker's utterances."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from coartic.warehouse.alignment.front_end import front_end
from coartic.warehouse.experiments.word_models.adaptation import GUESSING_PENALTY, Adapter, normalise_speaker
from coartic.warehouse.experiments.word_models.costs import TERMS, CostedGraph, cost_graphs
from coartic.warehouse.experiments.word_models.frames import without_pitch
from coartic.warehouse.experiments.word_models.speech import Speech, WordUtterance, by_speaker
from coartic.warehouse.experiments.word_models.tokens import DESIGNS, TimedWords, cut_tokens
from coartic.warehouse.experiments.word_models.word_hmms import (
    ADAPTED,
    WordLoop,
    align_words,
    span_edges,
    states_by_duration,
    train_adapted_hmms,
    train_word_hmms,
)
from coartic.warehouse.models.hmm.model import Model
from coartic.warehouse.models.trajectory.classifier import Classifier, train_classifier
from coartic.warehouse.runtime.parallel import parallel_map


class SpeakerFrames(NamedTuple):
    """One speaker's utterances: their normalised frames, and what one kind of HMM sees of them."""

    frames: Sequence[np.ndarray]
    observed: Sequence[np.ndarray]


@dataclass(frozen=True)
class Models:
    """An HMM of each kind, and two classifiers: `paper` has the design `deltas`, and `best` the design `best`."""

    rate: int
    hmms: Mapping[str, Model]
    paper: Classifier
    best: Classifier

    def first_pass(self, kind: str, penalty: float) -> WordLoop:
        return WordLoop(self.hmms[kind], allowed=self.best.counts > 0, penalty=penalty)

    def observe(self, kind: str, utterances: Sequence[np.ndarray]) -> SpeakerFrames:
        """Prepare one speaker's normalised frames for a kind of HMM."""
        if kind == ADAPTED and utterances:
            return SpeakerFrames(utterances, self._adapter.adapt(utterances))
        return SpeakerFrames(utterances, [without_pitch(frames) for frames in utterances])

    def decode(self, loop: WordLoop, speaker: SpeakerFrames, terms: Collection[str] = TERMS) -> list[CostedGraph]:
        """Return the word graph of each utterance, with at least the given terms."""
        grid = front_end(self.rate).grid
        graphs = [loop.word_graph(observed, grid) for observed in speaker.observed]
        return cost_graphs(graphs, speaker.frames, grid, paper=self.paper, best=self.best, terms=terms)

    @cached_property
    def _adapter(self) -> Adapter:
        plain = self.first_pass("uniphone", GUESSING_PENALTY)
        return Adapter(plain, self.best, self.first_pass(ADAPTED, GUESSING_PENALTY))


def train_models(speech: Speech, states: int, threads: int | None) -> Models:
    """Train the paper's HMMs, classifiers on the words that they cut, and then HMMs on normalised speakers."""
    vocabulary = speech.vocabulary
    hmms = train_word_hmms(speech, states=states, threads=threads)
    spans = parallel_map(partial(align_words, hmms["uniphone"]), speech.utterances, threads)
    words = dict(zip(speech.utterances, spans, strict=True))
    aligned = (TimedWords(said.speaker, said.words, span_edges(own), said.frames) for said, own in words.items())
    tokens = cut_tokens(aligned, vocabulary).tokens
    paper, best = parallel_map(
        lambda design: train_classifier(tokens, DESIGNS[design], vocabulary.symbols, vocabulary.questions),
        ("deltas", "best"),
        threads,
    )

    observed: dict[WordUtterance, np.ndarray] = {}
    for own in by_speaker(speech.utterances):
        mapped = normalise_speaker(best, [said.frames for said in own], [words[said] for said in own])
        observed |= dict(zip(own, map(without_pitch, mapped), strict=True))
    n_states = states_by_duration(tokens.units, tokens.segments.lengths, len(vocabulary.words))
    hmms[ADAPTED] = train_adapted_hmms(observed, vocabulary, n_states, threads)
    return Models(speech.rate, hmms, paper, best)
