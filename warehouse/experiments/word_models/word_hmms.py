"""Whole-word HMMs: their training, forced alignment and word graphs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from coartic.ingest.timing import FrameGrid
from coartic.warehouse.alignment.front_end import loud_frames
from coartic.warehouse.experiments.word_models.frames import ENERGY, without_pitch
from coartic.warehouse.experiments.word_models.speech import Speech, WordUtterance
from coartic.warehouse.experiments.word_models.vocabulary import Vocabulary
from coartic.warehouse.models.hmm.model import Model, Units
from coartic.warehouse.models.hmm.training import Example, Trained, TrainingRecipe, train
from coartic.warehouse.models.search.graph import Graph, GraphCompiler
from coartic.warehouse.models.search.hubs import with_hubs
from coartic.warehouse.models.search.network import Network, Spelling, loop_network, transcript_network
from coartic.warehouse.models.search.trellis import Trellis
from coartic.warehouse.models.search.viterbi import viterbi
from coartic.warehouse.models.search.word_ends import WordGraphBuilder
from coartic.warehouse.models.search.word_graph import WordGraph
from coartic.warehouse.models.tree.model import Tree
from coartic.warehouse.runtime.parallel import thread_count

PAPER_KINDS = ("uniphone", "triphone")  # the paper's names for whole-word and tri-word models
ADAPTED = "adapted"  # whole-word models of speakers who have been mapped to an average voice
HMM_KINDS = (*PAPER_KINDS, ADAPTED)
# A word has far fewer tokens than a phone, so the tree and the mixtures ask for more frames than theirs do.
RECIPE = TrainingRecipe(
    gaussians=16, min_gain=200, min_occupancy=150, semi_tied=False, frames_per_gaussian=40, flat_passes=6
)
# With the voices taken out, fewer Gaussians do as well.
ADAPTED_RECIPE = replace(RECIPE, gaussians=8, semi_tied=True, contexts=False)
FRAMES_A_STATE = 3  # in the adapted models
MAX_STATES = 30
BEAM = 200.0
MIN_ACTIVE = 300  # states kept alive at a frame; more where that is under half of the words' states
MAX_ARCS_A_FRAME = 5


class WordSpan(NamedTuple):
    """A word, by its number, with its first frame and its end."""

    unit: int
    start: int
    end: int


def train_word_hmms(speech: Speech, *, states: int, threads: int | None, contexts: bool = True) -> dict[str, Model]:
    """Return an HMM of each of the paper's kinds. Without `contexts`, both are the whole-word one."""
    vocabulary = speech.vocabulary
    observed = {said: without_pitch(said.frames) for said in speech.utterances}
    recipe = replace(RECIPE, contexts=contexts, questions=vocabulary.questions)
    trained = _train(observed, vocabulary, [states] * len(vocabulary.words), recipe, threads)
    return dict(zip(PAPER_KINDS, trained, strict=True))


def train_adapted_hmms(
    observed: Mapping[WordUtterance, np.ndarray], vocabulary: Vocabulary, n_states: Sequence[int], threads: int | None
) -> Model:
    """Train on each utterance's frames, which have been normalised for its speaker."""
    return _train(observed, vocabulary, n_states, ADAPTED_RECIPE, threads).monophone


def states_by_duration(units: np.ndarray, lengths: np.ndarray, n_words: int) -> list[int]:
    """Give each word states in proportion to the median length of its tokens, so that no long word fits a blip."""
    medians = np.zeros(n_words)
    for unit in np.unique(units):
        medians[unit] = np.median(lengths[units == unit])
    return np.rint(medians / FRAMES_A_STATE).clip(1, MAX_STATES).astype(int).tolist()


def align_words(model: Model, utterance: WordUtterance) -> list[WordSpan]:
    """Return the span of each word, or none where they cannot all fit."""
    graph = model.graph(_transcript(model.units, utterance.words))
    trellis, _ = model.align(graph, without_pitch(utterance.frames))
    return _words_of(trellis, model.units.pause) if trellis else []


def span_edges(words: Sequence[WordSpan]) -> np.ndarray | None:
    """Return the first frame and the end of each word, or None where there are none."""
    return np.array([(word.start, word.end) for word in words]) if words else None


def _train(
    observed: Mapping[WordUtterance, np.ndarray],
    vocabulary: Vocabulary,
    n_states: Sequence[int],
    recipe: TrainingRecipe,
    threads: int | None,
) -> Trained:
    units = Units(vocabulary.symbols, (*n_states, 1), pause=len(n_states))
    examples = [
        Example(frames, _transcript(units, said.words), loud_frames(said.measured[:, ENERGY]))
        for said, frames in observed.items()
    ]
    return train(examples, units, recipe, thread_count(threads))


def _words_of(trellis: Trellis, pause: int) -> list[WordSpan]:
    tokens = trellis.tokens(skip=pause)
    return [WordSpan(token.label, token.start, token.end) for token in tokens if token.label != pause]


def _transcript(units: Units, words: Sequence[str]) -> Network:
    return transcript_network([[Spelling((units.index[word],), units.index[word])] for word in words], units.pause)


def _left_kinds(tree: Tree) -> list[list[int]]:
    """Number the left contexts of each unit by their answers to its questions. Most words ask few or none."""
    unit_of_node = tree.ancestry()[0]
    asks_left = (tree.question >= 0) & (tree.side == 0)
    kinds = []
    for unit in range(len(tree.symbols)):
        questions = tree.question[asks_left & (unit_of_node == unit)]
        answers = tree.members[questions].T  # a row for each context
        _, kind_of_context = np.unique(answers, axis=0, return_inverse=True)
        kinds.append(kind_of_context.tolist())
    return kinds


@dataclass(frozen=True)
class WordLoop:
    """The first pass: any of the `allowed` words in any order, each at a cost of `penalty`. Frames have no pitch."""

    model: Model
    allowed: np.ndarray
    penalty: float

    @cached_property
    def _states(self) -> Graph:
        silence = self.model.units.pause
        spellings = [Spelling((word,), word) for word in np.flatnonzero(self.allowed).tolist()]
        network = loop_network(spellings, silence, self.penalty, pause_label=silence)
        # Silence loops in its own state. Following itself, it would fill the graph with ways to cut one pause in two.
        silence_node = len(spellings)
        network.links = [link for link in network.links if link[:2] != (silence_node, silence_node)]
        compile_graph = GraphCompiler(self.model.pdfs_of, silence, _left_kinds(self.model.tree))
        return with_hubs(compile_graph(network))

    @cached_property
    def _builder(self) -> WordGraphBuilder:
        words = self.model.units.names[: self.model.units.pause]
        return WordGraphBuilder(self._states, words)

    def best_spans(self, frames: np.ndarray) -> list[WordSpan]:
        return _words_of(self._search(frames, token_ends=False), self.model.units.pause)

    def best_words(self, frames: np.ndarray) -> tuple[str, ...]:
        return tuple(self.model.units.names[word.unit] for word in self.best_spans(frames))

    def best_pdfs(self, frames: np.ndarray) -> np.ndarray:
        """Return the pdf of each frame on the best path."""
        path = self._search(frames, token_ends=False).path()
        return np.repeat(self._states.pdf[path.state], path.end - path.start)

    def word_graph(self, frames: np.ndarray, grid: FrameGrid) -> WordGraph:
        graph = self._builder(self._search(frames, token_ends=True), BEAM, grid)
        return graph.pruned(BEAM, MAX_ARCS_A_FRAME * len(frames))

    def _search(self, frames: np.ndarray, token_ends: bool) -> Trellis:
        scores = self.model.scores(frames)
        max_active = max(MIN_ACTIVE, sum(self.model.units.n_states) // 2)
        # A word pays its penalty as it starts, and must not fall out of the beam for that.
        trellis = viterbi(self._states, scores, BEAM + self.penalty, max_active, token_ends)
        trellis = trellis or viterbi(self._states, scores, token_ends=token_ends)
        assert trellis, "with no beam, silence alone is always a path"
        return trellis
