"""The costs of a word graph's arcs. A system is a set of weights on named terms, and an arc's score is their sum."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from coartic.ingest.timing import FrameGrid
from coartic.warehouse.models.search.astar import WordString, best_strings
from coartic.warehouse.models.search.word_graph import NO_WORD, WordGraph
from coartic.warehouse.models.trajectory.classifier import Classifier
from coartic.warehouse.models.trajectory.segments import Segments

Weights = Mapping[str, float]

_PLAIN = ("word", "frames", "duration", "scarcity", "scarce_frames")
# Every system also has the first pass's own score, with a weight of 1.
SYSTEM_TERMS = {
    "one_pass": (),
    "linear": ("word", "trajectory"),
    "confidence": ("word", "rank"),
    "duration": _PLAIN,
    "posterior": (*_PLAIN, "posterior", "best_mean", "best_total"),
}
TERMS = sorted(set().union(*SYSTEM_TERMS.values()))
# The paper's Table 4: the reliability of a word that the trajectory models rank first, second, and so on.
RELIABILITY = np.array([1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05])


class CostedGraph(NamedTuple):
    """A word graph, with each term's value on each arc. On silence it is 0."""

    graph: WordGraph
    terms: dict[str, np.ndarray]

    def scores(self, weights: Weights) -> np.ndarray:
        first_pass = self.graph.acoustic + self.graph.language
        return sum((weight * self.terms[term] for term, weight in weights.items()), first_pass)

    def best(self, weights: Weights, n_best: int = 1) -> list[WordString]:
        return best_strings(self.graph, self.scores(weights), n_best)


def cost_graphs(
    graphs: Sequence[WordGraph],
    frames: Sequence[np.ndarray],
    grid: FrameGrid,
    paper: Classifier,
    best: Classifier,
    terms: Collection[str] = TERMS,
) -> list[CostedGraph]:
    """Cost the graphs of one speaker, running only the classifiers that the terms need."""
    costed = [CostedGraph(graph, {"word": 1.0 * (graph.labels != NO_WORD)}) for graph in graphs]
    if {"trajectory", "rank"}.intersection(terms):
        for one, own in zip(costed, frames, strict=True):
            _add_paper_terms(one, own, grid, paper)
    if "duration" in terms and costed:
        matrix, shift = _speaker_map(costed, frames, grid, best)
        for one, own in zip(costed, frames, strict=True):
            _add_best_terms(one, own @ matrix + shift, grid, best)
    return costed


def _word_spans(graph: WordGraph, grid: FrameGrid, arcs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return those of the arcs that are words, with their first frames and their ends."""
    arcs, frames = arcs[graph.labels[arcs] != NO_WORD], grid.frame_from(graph.node_ticks)
    return arcs, frames[graph.sources[arcs]], frames[graph.targets[arcs]]


def _speaker_map(
    costed: Sequence[CostedGraph], frames: Sequence[np.ndarray], grid: FrameGrid, best: Classifier
) -> tuple[np.ndarray, np.ndarray]:
    """Normalise the speaker with the words that the first pass heard."""
    assert best.normaliser
    pieces, words = [frames[0][:0]], []
    for one, own in zip(costed, frames, strict=True):
        arcs, starts, ends = _word_spans(one.graph, grid, np.array(one.best({})[0].arcs))
        pieces += [own[start:end] for start, end in zip(starts, ends, strict=True)]
        words += one.graph.labels[arcs].tolist()
    return best.normaliser.map_for(Segments.of(pieces)[1:], best.columns_of(np.array(words, int)))


def _score_words(
    graph: WordGraph, frames: np.ndarray, grid: FrameGrid, classifier: Classifier
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return each word arc's length, its own two log likelihoods, its log posterior and its rank from 0."""
    arcs, starts, ends = _word_spans(graph, grid, np.arange(len(graph.labels)))
    if not len(arcs):
        return arcs, np.empty((0, 2)), np.empty(0), arcs
    # Rival words share spans, and a span is scored against every word at once.
    spans, span_of = np.unique(starts << 32 | ends, return_inverse=True)
    terms = classifier.terms(Segments(frames, spans >> 32, spans & 0xFFFFFFFF))
    posteriors, own = classifier.log_posteriors(terms), (span_of, classifier.columns_of(graph.labels[arcs]))
    return ends - starts, terms[own], posteriors[own], (posteriors[span_of] > posteriors[own][:, None]).sum(axis=1)


def _add_paper_terms(costed: CostedGraph, frames: np.ndarray, grid: FrameGrid, classifier: Classifier) -> None:
    _, likelihoods, _, ranks = _score_words(costed.graph, frames, grid, classifier)
    reliability = RELIABILITY[ranks.clip(max=len(RELIABILITY) - 1)]
    _add_terms(costed, trajectory=likelihoods[:, 0], rank=np.log(reliability))


def _add_best_terms(costed: CostedGraph, frames: np.ndarray, grid: FrameGrid, classifier: Classifier) -> None:
    lengths, likelihoods, posteriors, _ = _score_words(costed.graph, frames, grid, classifier)
    # A model trained on few tokens scores new speech too low, in every frame. This term lets tuning make up for it.
    scarcity = 1 / np.sqrt(classifier.counts[costed.graph.labels[costed.graph.labels != NO_WORD]])
    _add_terms(
        costed,
        frames=lengths,
        duration=likelihoods[:, 1],
        scarcity=scarcity,
        scarce_frames=scarcity * lengths,
        posterior=posteriors,
        best_mean=likelihoods[:, 0],
        best_total=likelihoods[:, 0] * lengths,
    )


def _add_terms(costed: CostedGraph, **of_words: np.ndarray) -> None:
    is_word = costed.graph.labels != NO_WORD
    for term, values in of_words.items():
        costed.terms[term] = np.zeros(len(is_word), np.float32)
        costed.terms[term][is_word] = values
