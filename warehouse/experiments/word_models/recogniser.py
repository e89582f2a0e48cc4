"""The two-pass recogniser: its models, and the weights that are tuned for them.

A system is named `KIND/SEARCH`: the kind of HMM that makes the word graph, and the costs by which it is searched.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import NamedTuple

import numpy as np

from coartic.ingest.errors import CoarticError
from coartic.warehouse.experiments.word_models.costs import CostedGraph
from coartic.warehouse.experiments.word_models.models import Models, SpeakerFrames, train_models
from coartic.warehouse.experiments.word_models.speech import Speech, WordUtterance, by_speaker
from coartic.warehouse.experiments.word_models.tuning import Tuned, best_penalty, tune
from coartic.warehouse.experiments.word_models.word_hmms import HMM_KINDS
from coartic.warehouse.models.folds import halves
from coartic.warehouse.models.search.astar import WordString
from coartic.warehouse.models.search.errors import count_errors
from coartic.warehouse.models.trajectory.weighting import log_softmax
from coartic.warehouse.runtime.parallel import parallel_map
from coartic.warehouse.runtime.progress import step

TUNING_UTTERANCES = 500  # of each half, in whole speakers
CONFIDENCE_RIVALS = 10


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
    """The utterances of each speaker in one half of the training set, with the models of the other half."""

    models: Models
    speakers: Sequence[Sequence[WordUtterance]]

    def observe(self, kind: str, threads: int | None) -> list[SpeakerFrames]:
        frames = [[said.frames for said in own] for own in self.speakers]
        return list(parallel_map(partial(self.models.observe, kind), frames, threads))


def train_recogniser(speech: Speech, *, states: int, threads: int | None) -> Recogniser:
    """Tune on each half of the speakers with models of the other half, then train on all."""
    in_second_half = halves(np.array([utterance.speaker for utterance in speech.utterances]))
    if not in_second_half.any():
        raise CoarticError("one utterance is too few to train and tune on; give more, or another split")
    tuning_sets = []
    for is_training in (in_second_half, ~in_second_half):
        models = train_models(speech.take(is_training), states, threads)
        tuning_sets.append(_TuningSet(models, by_speaker(_first_speakers(speech.take(~is_training).utterances))))
    tuned = {}
    for kind in HMM_KINDS:
        with step(f"Tuning the searches of {kind} models"):
            tuned[kind] = _tune_kind(kind, tuning_sets, threads)
    return Recogniser(train_models(speech, states, threads), tuned)


def _tune_kind(kind: str, tuning_sets: Sequence[_TuningSet], threads: int | None) -> Tuned:
    references = [said.words for half in tuning_sets for own in half.speakers for said in own]
    observed_sets = [(half.models, half.observe(kind, threads)) for half in tuning_sets]

    def errors_with(penalty: float) -> list[int]:
        # A word graph cannot stand in for this search: it lacks the longer words that a higher penalty would bring.
        heard: list[tuple[str, ...]] = []
        for models, speakers in observed_sets:
            loop = models.first_pass(kind, penalty)
            observed = [frames for speaker in speakers for frames in speaker.observed]
            heard += parallel_map(loop.best_words, observed, threads)
        return [count_errors(*pair).total for pair in zip(references, heard, strict=True)]

    penalty = best_penalty(errors_with)
    graphs: list[CostedGraph] = []
    for models, speakers in observed_sets:
        loop = models.first_pass(kind, penalty)
        graphs += chain.from_iterable(parallel_map(partial(models.decode, loop), speakers, threads))
    return tune(references, graphs, penalty)


def _first_speakers(utterances: list[WordUtterance]) -> list[WordUtterance]:
    """Keep enough utterances to tune on, and up to as many again of the last speaker, to normalise them whole."""
    ordered = sorted(utterances, key=lambda utterance: utterance.speaker)
    last_speaker = ordered[:TUNING_UTTERANCES][-1].speaker
    return [utterance for utterance in ordered[: 2 * TUNING_UTTERANCES] if utterance.speaker <= last_speaker]
