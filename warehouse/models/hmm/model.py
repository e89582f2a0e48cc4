"""An acoustic model: units, the tree that ties their states, and a mixture for each tied state."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coartic.warehouse.models.hmm.mixtures import Mixtures
from coartic.warehouse.models.search.graph import Graph, GraphCompiler
from coartic.warehouse.models.search.network import Network
from coartic.warehouse.models.search.scores import FrameScores
from coartic.warehouse.models.search.trellis import Trellis
from coartic.warehouse.models.search.viterbi import viterbi
from coartic.warehouse.models.tree.model import LEFT, Tree

# In natural-log likelihood. The second is for a retry.
ALIGNMENT_BEAMS = (200.0, 2000.0)


@dataclass(frozen=True)
class Units:
    """Phones or words, each with its number of states. `pause` ignores its context; `noise` is any speech."""

    names: tuple[str, ...]
    n_states: tuple[int, ...]
    pause: int = 0
    noise: int | None = None

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: unit for unit, name in enumerate(self.names)}


@dataclass(frozen=True)
class Model:
    """Has a mixture, or *pdf*, for each of the tree's clusters, and a last one of all speech: the background.

    The background scores noise and untrained units. `stay` is each pdf's probability of looping.
    """

    units: Units
    tree: Tree
    mixtures: Mixtures
    stay: np.ndarray

    def __reduce__(self) -> tuple[type, tuple]:
        """Leave the caches behind when a model is sent to a worker."""
        return Model, (self.units, self.tree, self.mixtures, self.stay)

    def is_trained(self, unit: int) -> bool:
        return bool(self.tree.roots[unit, 0] >= 0)

    def pdfs_of(self, left: int, unit: int, right: int) -> list[int]:
        """Return the pdf of each state of a unit in context."""
        roots, nodes = self._walkable_tree
        pdfs = []
        for node in roots[unit]:
            members, side, onward = nodes[node]
            while members:
                is_yes = members[left if side == LEFT else right]
                members, side, onward = nodes[onward if is_yes else onward + 1]
            pdfs.append(onward)
        return pdfs

    def graph(self, network: Network) -> Graph:
        return self._compiler(network)

    def scores(self, frames: np.ndarray) -> FrameScores:
        return self.mixtures.scores(frames, self.stay)

    def align(self, graph: Graph, frames: np.ndarray) -> tuple[Trellis | None, float]:
        """Return the best path, or None, and the last beam tried: a wider one where the first found no path."""
        scores = self.scores(frames)
        for beam in ALIGNMENT_BEAMS:
            trellis = viterbi(graph, scores, beam)
            if trellis:
                break
        return trellis, beam

    @cached_property
    def _compiler(self) -> GraphCompiler:
        return GraphCompiler(self.pdfs_of, self.units.pause, in_context=bool((self.tree.question >= 0).any()))

    @cached_property
    def _walkable_tree(self) -> tuple[list[list[int]], list[tuple[list[bool], int, int]]]:
        """The roots of each unit's states, and the nodes, in lists: the compiler asks for one context at a time.

        A node is (members, side, yes child), and a leaf ([], side, pdf). The last node is a leaf of the background,
        so the root -1 of an untrained state leads there.
        """
        tree = self.tree
        members = tree.members.tolist()
        columns = (tree.question.tolist(), tree.side.tolist(), tree.yes.tolist(), tree.cluster.tolist())
        nodes: list[tuple[list[bool], int, int]] = [
            (members[question], side, yes) if question >= 0 else ([], side, cluster)
            for question, side, yes, cluster in zip(*columns, strict=True)
        ]
        nodes.append(([], LEFT, tree.n_clusters))
        roots = [
            row[:n_states] + [-1] * (n_states - len(row))
            for row, n_states in zip(tree.roots.tolist(), self.units.n_states, strict=True)
        ]
        return roots, nodes
