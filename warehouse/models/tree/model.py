"""A grown tree, as plain arrays."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import ArrayLike

MIN_GAIN = 80.0  # HTK's TB, for frames of 10 ms
MIN_OCCUPANCY = 24.0  # HTK's RO
SIDES = ("left", "right")


@dataclass(frozen=True)
class Tree:
    """One binary tree for each unit and state. Units and contexts are indices into `symbols`.

    A node asks whether the context on its `side` (0 left, 1 right) is in `members[question]`. Its children
    are the nodes `yes` and `yes + 1`. A leaf has `question == -1`, and merged leaves share a `cluster`.
    Clusters count from 0 over all the trees.
    """

    symbols: np.ndarray
    question_names: np.ndarray
    members: np.ndarray  # (questions, symbols)
    roots: np.ndarray  # (symbols, states); -1 where there were no frames
    question: np.ndarray
    side: np.ndarray
    yes: np.ndarray
    gain: np.ndarray
    occupancy: np.ndarray
    cluster: np.ndarray

    @property
    def n_clusters(self) -> int:
        return int(self.cluster.max(initial=-1)) + 1

    def encode(self, names: Iterable[str]) -> np.ndarray:
        """Return the index of each symbol, or -1 for one that the tree has never heard of."""
        index = {name: code for code, name in enumerate(self.symbols.tolist())}
        return np.array([index.get(name, -1) for name in names], np.int64)

    def lookup(self, left: ArrayLike, unit: ArrayLike, right: ArrayLike, state: ArrayLike) -> np.ndarray:
        """Return the cluster of each context, seen or not; -1 where the unit and state have no tree.

        The arguments broadcast against each other. A context of -1 answers no to every question.
        """
        left, unit, right, state = np.broadcast_arrays(left, unit, right, state)
        contexts = np.stack([left.ravel(), right.ravel()])
        members = np.pad(self.members, ((0, 0), (0, 1)))
        roots = np.pad(self.roots, ((0, 1), (0, 1)), constant_values=-1)
        nodes = roots[unit.ravel(), np.minimum(state.ravel(), self.roots.shape[1])]
        rows = np.flatnonzero(nodes >= 0)
        while len(rows := rows[self.question[nodes[rows]] >= 0]):
            at = nodes[rows]
            nodes[rows] = self.yes[at] + ~members[self.question[at], contexts[self.side[at], rows]]
        return np.append(self.cluster, -1)[nodes].reshape(unit.shape)

    def ancestry(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Return each node's unit, state, parent (-1 for a root) and depth."""
        unit, state, parent, depth = np.full((4, len(self.question)), -1)
        units, states = np.nonzero(self.roots >= 0)
        nodes = self.roots[units, states]
        unit[nodes], state[nodes], depth[nodes] = units, states, 0
        while len(nodes := nodes[self.question[nodes] >= 0]):
            above, nodes = np.tile(nodes, 2), np.concatenate([self.yes[nodes], self.yes[nodes] + 1])
            unit[nodes], state[nodes], parent[nodes], depth[nodes] = unit[above], state[above], above, depth[above] + 1
        return unit, state, parent, depth

    def to_arrays(self, prefix: str = "tree_") -> dict[str, np.ndarray]:
        """Return arrays that `numpy.savez` stores without pickling."""
        return {prefix + field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str = "tree_") -> "Tree":
        return cls(*(np.asarray(arrays[prefix + field.name]) for field in fields(cls)))
