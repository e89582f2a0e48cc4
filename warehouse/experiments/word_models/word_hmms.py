"""Whole-word HMMs as the paper has them: their training, forced alignment and word graphs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from coartic.ingest.timing import FrameGrid
from coartic.warehouse.alignment.front_end import loud_frames
from coartic.warehouse.experiments.word_models.frames import normalised, without_pitch
from coartic.warehouse.experiments.word_models.setup import Setup
from coartic.warehouse.experiments.word_models.speech import WordUtterance
from coartic.warehouse.experiments.word_models.vocabulary import Vocabulary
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

KINDS = ("uniphone", "triphone")  # the paper's names for whole-word and tri-word models
# A word has far fewer tokens than a phone, so the tree and the mixtures ask for more frames than theirs do.
RECIPE = TrainingRecipe(16, min_gain=200, min_occupancy=150, semi_tied=False, frames_per_gaussian=40, flat_passes=6)
BEAM = 200.0
MIN_ACTIVE = 300  # states kept alive at a frame; more where that is under half of the words' states
MAX_ARCS_A_FRAME = 5


def train_word_hmms(
    utterances: Sequence[WordUtterance], vocabulary: Vocabulary, setup: Setup, contexts: bool = True
) -> dict[str, Model]:
    n_words = len(vocabulary.words)
    units = Units(vocabulary.symbols, (setup.states,) * n_words + (1,), pause=n_words)
    examples = [
        Example(without_pitch(normalised(u.measured)), _transcript(units, u.words), loud_frames(u.measured[:, 0]))
        for u in utterances
    ]
    recipe = replace(RECIPE, contexts=contexts, questions=vocabulary.questions)
    return dict(zip(KINDS, train(examples, units, recipe, thread_count(setup.threads)), strict=True))


def align_words(model: Model, utterance: WordUtterance) -> np.ndarray | None:
    """Return the first frame and the end of each word, or None where they cannot all fit."""
    graph = model.graph(_transcript(model.units, utterance.words))
    trellis, _ = model.align(graph, without_pitch(normalised(utterance.measured)))
    return np.array([token[1:3] for token in trellis.tokens(skip=model.units.pause)]) if trellis else None


def _transcript(units: Units, words: Sequence[str]) -> Network:
    return transcript_network([[Spelling((units.index[word],), units.index[word])] for word in words], units.pause)


def _left_kinds(tree: Tree) -> list[list[int]]:
    """Number the left contexts of each unit by their answers to its questions. Most words ask few or none."""
    units, asks_left = tree.ancestry()[0], (tree.question >= 0) & (tree.side == 0)
    answers = (tree.members[tree.question[asks_left & (units == unit)]].T for unit in range(len(tree.symbols)))
    return [np.unique(own, axis=0, return_inverse=True)[1].tolist() for own in answers]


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
        network.links = [link for link in network.links if link[:2] != (len(spellings),) * 2]
        return with_hubs(GraphCompiler(self.model.pdfs_of, silence, _left_kinds(self.model.tree))(network))

    @cached_property
    def _builder(self) -> WordGraphBuilder:
        return WordGraphBuilder(self._states, self.model.units.names[:-1])

    def best_words(self, frames: np.ndarray) -> tuple[str, ...]:
        units, tokens = self.model.units, self._search(frames, token_ends=False).tokens()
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
