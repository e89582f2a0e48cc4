"""The costs of a word graph's arcs. A search is a set of weights on named terms, and an arc's score is their sum."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from coartic.ingest.timing import FrameGrid
from coartic.warehouse.experiments.word_models.adaptation import normalise_speaker
from coartic.warehouse.experiments.word_models.word_hmms import WordSpan
from coartic.warehouse.models.search.astar import WordString, best_strings
from coartic.warehouse.models.search.word_graph import NO_WORD, WordGraph
from coartic.warehouse.models.trajectory.classifier import Classifier
from coartic.warehouse.models.trajectory.segments import Segments

Weights = Mapping[str, float]

# The search `ranks` learns what a word pays from each of these ranks on. The steps add up, so that a rank which
# tuning never met costs as much as the one before it.
RANK_STEPS = {f"from_rank_{rank}": rank for rank in (2, 3, 4, 6, 11)}
_PAPER_TERMS = {"trajectory", "likelihood", "rank", *RANK_STEPS}
_WITHOUT_TRAJECTORIES = ("word", "frames", "duration", "scarcity", "scarce_frames")
# Every search also has the first pass's own score, with a weight of 1.
SEARCH_TERMS = {
    "one_pass": (),
    "linear": ("word", "trajectory"),
    "confidence": ("word", "rank"),
    "ranks": ("word", *RANK_STEPS),
    "duration": _WITHOUT_TRAJECTORIES,
    "posterior": (*_WITHOUT_TRAJECTORIES, "posterior", "best_mean", "best_total"),
}
TERMS = sorted(set().union(*SEARCH_TERMS.values()))
# The paper's Table 4: the reliability of a word that the trajectory models rank first, second, and so on.
RELIABILITY = np.array([1.0, 0.9, 0.8, 0.7, 0.6, 0.5, 0.4, 0.3, 0.2, 0.1, 0.05])


class CostedGraph(NamedTuple):
    """A word graph, with each term's value on each arc. Every term is 0 on an arc of silence."""

    graph: WordGraph
    terms: dict[str, np.ndarray]

    def scores(self, weights: Weights) -> np.ndarray:
        first_pass = self.graph.acoustic + self.graph.language
        return sum((weight * self.terms[term] for term, weight in weights.items()), first_pass)

    def best(self, weights: Weights, n_best: int = 1) -> list[WordString]:
        return best_strings(self.graph, self.scores(weights), n_best)


class _WordScores(NamedTuple):
    """What a classifier makes of each word arc. The likelihoods are logs, and the best of all words has rank 1."""

    n_frames: np.ndarray
    mean_likelihood: np.ndarray
    duration_likelihood: np.ndarray
    log_posterior: np.ndarray
    rank: np.ndarray


def cost_graphs(
    graphs: Sequence[WordGraph],
    utterances: Sequence[np.ndarray],
    grid: FrameGrid,
    paper: Classifier,
    best: Classifier,
    terms: Collection[str] = TERMS,
) -> list[CostedGraph]:
    """Cost the graphs of one speaker, given each utterance's frames. Only the classifiers that the terms need run."""
    costed = [CostedGraph(graph, {"word": (graph.labels != NO_WORD).astype(float)}) for graph in graphs]
    if _PAPER_TERMS.intersection(terms):
        for graph, frames in zip(costed, utterances, strict=True):
            _add_paper_terms(graph, frames, grid, paper)
    if "duration" in terms and costed:
        heard = [_first_pass_words(graph, grid) for graph in costed]
        for graph, frames in zip(costed, normalise_speaker(best, utterances, heard), strict=True):
            _add_best_terms(graph, frames, grid, best)
    return costed


def _words_on(graph: WordGraph, grid: FrameGrid, arcs: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the labels, first frames and ends of those of the arcs that are words."""
    arcs = arcs[graph.labels[arcs] != NO_WORD]
    frame_of_node = grid.frame_from(graph.node_ticks)
    return graph.labels[arcs], frame_of_node[graph.sources[arcs]], frame_of_node[graph.targets[arcs]]


def _first_pass_words(costed: CostedGraph, grid: FrameGrid) -> list[WordSpan]:
    [heard] = costed.best({})
    return list(map(WordSpan, *_words_on(costed.graph, grid, np.array(heard.arcs))))


def _score_words(graph: WordGraph, frames: np.ndarray, grid: FrameGrid, classifier: Classifier) -> _WordScores:
    labels, starts, ends = _words_on(graph, grid, np.arange(len(graph.labels)))
    if not len(labels):
        return _WordScores(*[np.empty(0, int)] * len(_WordScores._fields))
    # Rival words share spans, and a span is scored against every word at once. One number a span sorts fastest.
    n_edges = ends.max() + 1
    spans, span_of_arc = np.unique(starts * n_edges + ends, return_inverse=True)
    likelihoods = classifier.terms(Segments(frames, *np.divmod(spans, n_edges)))
    posteriors = classifier.log_posteriors(likelihoods)
    column_of_arc = classifier.columns_of(labels)
    mean_likelihood, duration_likelihood = likelihoods[span_of_arc, column_of_arc].T
    own_posterior = posteriors[span_of_arc, column_of_arc]
    rank = 1 + (posteriors[span_of_arc] > own_posterior[:, None]).sum(axis=1)
    return _WordScores(ends - starts, mean_likelihood, duration_likelihood, own_posterior, rank)


def _add_paper_terms(costed: CostedGraph, frames: np.ndarray, grid: FrameGrid, classifier: Classifier) -> None:
    scores = _score_words(costed.graph, frames, grid, classifier)
    reliability = RELIABILITY[scores.rank.clip(max=len(RELIABILITY)) - 1]
    steps = {term: scores.rank >= rank for term, rank in RANK_STEPS.items()}
    # A likelihood has a large offset, which every word would pay as a penalty. Only older model files weigh it.
    _add_terms(costed, trajectory=scores.log_posterior, likelihood=scores.mean_likelihood)
    _add_terms(costed, rank=np.log(reliability), **steps)


def _add_best_terms(costed: CostedGraph, frames: np.ndarray, grid: FrameGrid, classifier: Classifier) -> None:
    scores = _score_words(costed.graph, frames, grid, classifier)
    labels = costed.graph.labels
    # A model trained on few tokens scores new speech too low, in every frame. This term lets tuning make up for it.
    scarcity = 1 / np.sqrt(classifier.counts[labels[labels != NO_WORD]])
    _add_terms(
        costed,
        frames=scores.n_frames,
        duration=scores.duration_likelihood,
        scarcity=scarcity,
        scarce_frames=scarcity * scores.n_frames,
        posterior=scores.log_posterior,
        best_mean=scores.mean_likelihood,
        best_total=scores.mean_likelihood * scores.n_frames,
    )


def _add_terms(costed: CostedGraph, **of_words: np.ndarray) -> None:
    is_word = costed.graph.labels != NO_WORD
    for term, values in of_words.items():
        costed.terms[term] = np.zeros(len(is_word), np.float32)
        costed.terms[term][is_word] = values
