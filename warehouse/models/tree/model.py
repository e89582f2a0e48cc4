"""A grown tree, as plain arrays."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import ArrayLike

MIN_GAIN = 80.0  # HTK's TB, for frames of 10 ms
MIN_OCCUPANCY = 24.0  # HTK's RO
LEFT, RIGHT = 0, 1


@dataclass(frozen=True)
class Tree:
    """One binary tree for each unit and state. Units and contexts are indices into `symbols`.

    A node asks whether the context on its `side` (LEFT or RIGHT) is in `members[question]`. Its children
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

    def last_states(self, units: np.ndarray) -> np.ndarray:
        """Return the last state of each unit that has a tree, and 0 for a unit with none or for the unit -1."""
        states = np.arange(self.roots.shape[1])
        last_of_unit = np.where(self.roots >= 0, states, 0).max(axis=1)
        return np.where(units >= 0, last_of_unit[units], 0)

    def lookup(self, left: ArrayLike, unit: ArrayLike, right: ArrayLike, state: ArrayLike) -> np.ndarray:
        """Return the cluster of each context, seen or not; -1 where the unit and state have no tree.

        The arguments broadcast against each other. A context of -1 answers no to every question.
        """
        left, unit, right, state = np.broadcast_arrays(left, unit, right, state)
        contexts = np.stack([left.ravel(), right.ravel()])
        # Each table gets one more entry, which is what an index of -1, or a state past the last, finds.
        members = np.pad(self.members, ((0, 0), (0, 1)), constant_values=False)
        roots = np.pad(self.roots, ((0, 1), (0, 1)), constant_values=-1)
        clusters = np.append(self.cluster, -1)

        nodes = roots[unit.ravel(), np.minimum(state.ravel(), self.roots.shape[1])]
        walking = np.flatnonzero(nodes >= 0)
        while len(walking):
            walking = walking[self.question[nodes[walking]] >= 0]
            asking = nodes[walking]
            is_yes = members[self.question[asking], contexts[self.side[asking], walking]]
            yes_child = self.yes[asking]
            nodes[walking] = np.where(is_yes, yes_child, yes_child + 1)
        return clusters[nodes].reshape(unit.shape)

    def ancestry(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Return each node's unit, state, parent (-1 for a root) and depth."""
        unit, state, parent, depth = np.full((4, len(self.question)), -1)
        root_units, root_states = np.nonzero(self.roots >= 0)
        nodes = self.roots[root_units, root_states]
        unit[nodes] = root_units
        state[nodes] = root_states
        depth[nodes] = 0
        while len(nodes):
            asking = nodes[self.question[nodes] >= 0]
            nodes = np.concatenate([self.yes[asking], self.yes[asking] + 1])
            above = np.tile(asking, 2)
            unit[nodes] = unit[above]
            state[nodes] = state[above]
            parent[nodes] = above
            depth[nodes] = depth[above] + 1
        return unit, state, parent, depth

    def to_arrays(self, prefix: str = "tree_") -> dict[str, np.ndarray]:
        """Return arrays that `numpy.savez` stores without pickling."""
        return {prefix + field.name: getattr(self, field.name) for field in fields(self)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, np.ndarray], prefix: str = "tree_") -> "Tree":
        return cls(*(np.asarray(arrays[prefix + field.name]) for field in fields(cls)))
