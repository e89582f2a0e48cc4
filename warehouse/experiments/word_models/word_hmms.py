"""Whole-word HMMs as the paper has them: their training, forced alignment and word graphs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from coartic.ingest.timing import FrameGrid
from coartic.warehouse.alignment.front_end import loud_frames
from coartic.warehouse.experiments.word_models.frames import ENERGY, without_pitch
from coartic.warehouse.experiments.word_models.speech import Speech, WordUtterance
from coartic.warehouse.models.hmm.model import Model, Units
from coartic.warehouse.models.hmm.training import Example, TrainingRecipe, train
from coartic.warehouse.models.search.graph import Graph, GraphCompiler
from coartic.warehouse.models.search.hubs import with_hubs
from coartic.warehouse.models.search.network import Network, Spelling, loop_network, transcript_network
from coartic.warehouse.models.search.trellis import Trellis
from coartic.warehouse.models.search.viterbi import viterbi
from coartic.warehouse.models.search.word_ends import WordGraphBuilder
from coartic.warehouse.models.search.word_graph import WordGraph
from coartic.warehouse.models.tree.model import Tree
from coartic.warehouse.runtime.parallel import thread_count

HMM_KINDS = ("uniphone", "triphone")  # the paper's names for whole-word and tri-word models
# A word has far fewer tokens than a phone, so the tree and the mixtures ask for more frames than theirs do.
RECIPE = TrainingRecipe(
    gaussians=16, min_gain=200, min_occupancy=150, semi_tied=False, frames_per_gaussian=40, flat_passes=6
)
BEAM = 200.0
MIN_ACTIVE = 300  # states kept alive at a frame; more where that is under half of the words' states
MAX_ARCS_A_FRAME = 5


def train_word_hmms(speech: Speech, *, states: int, threads: int | None, contexts: bool = True) -> dict[str, Model]:
    """Return an HMM of each kind. Without `contexts`, both are the whole-word one."""
    n_words = len(speech.vocabulary.words)
    units = Units(speech.vocabulary.symbols, (states,) * n_words + (1,), pause=n_words)
    examples = [
        Example(without_pitch(said.frames), _transcript(units, said.words), loud_frames(said.measured[:, ENERGY]))
        for said in speech.utterances
    ]
    recipe = replace(RECIPE, contexts=contexts, questions=speech.vocabulary.questions)
    return dict(zip(HMM_KINDS, train(examples, units, recipe, thread_count(threads)), strict=True))


def align_words(model: Model, utterance: WordUtterance) -> np.ndarray | None:
    """Return the first frame and the end of each word, or None where they cannot all fit."""
    graph = model.graph(_transcript(model.units, utterance.words))
    trellis, _ = model.align(graph, without_pitch(utterance.frames))
    if not trellis:
        return None
    return np.array([(token.start, token.end) for token in trellis.tokens(skip=model.units.pause)])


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
    """The first pass: any of the `allowed` words in any order, each at a cost of `penalty`."""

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

    def best_words(self, frames: np.ndarray) -> tuple[str, ...]:
        units = self.model.units
        tokens = self._search(frames, token_ends=False).tokens()
        return tuple(units.names[token.label] for token in tokens if token.label != units.pause)

    def word_graph(self, frames: np.ndarray, grid: FrameGrid) -> WordGraph:
        graph = self._builder(self._search(frames, token_ends=True), BEAM, grid)
        return graph.pruned(BEAM, MAX_ARCS_A_FRAME * len(frames))

    def _search(self, frames: np.ndarray, token_ends: bool) -> Trellis:
        scores = self.model.scores(without_pitch(frames))
        max_active = max(MIN_ACTIVE, sum(self.model.units.n_states) // 2)
        # A word pays its penalty as it starts, and must not fall out of the beam for that.
        trellis = viterbi(self._states, scores, BEAM + self.penalty, max_active, token_ends)
        trellis = trellis or viterbi(self._states, scores, token_ends=token_ends)
        assert trellis, "with no beam, silence alone is always a path"
        return trellis
