"""Shrink a word loop, whose every word end leads to nearly every word, without changing any path's score."""

import numpy as np

from coartic.warehouse.models.search.graph import JUNCTION, TOKEN_END, Graph
from coartic.warehouse.models.search.network import NO_LABEL

MIN_SAVING = 20  # arcs


def with_hubs(graph: Graph) -> Graph:
    """Where m word ends all lead to the same n states, send them through a junction: m + n arcs in place of mn."""
    source = np.repeat(np.arange(len(graph.pdf)), np.diff(graph.first_arc))
    arcs = np.column_stack([source, graph.target, graph.weight])
    crossing = (graph.pdf[source] == TOKEN_END) & (graph.pdf[graph.target] >= 0)
    # A way into a word is a target and a weight. `linked` marks the ways that each word end leads to.
    ends, row = np.unique(source[crossing], return_inverse=True)
    ways, column = np.unique(arcs[crossing, 1:], axis=0, return_inverse=True)
    linked = np.zeros((len(ends), len(ways)), np.float32)
    linked[row, column] = 1

    parts = [arcs[~crossing]]
    hub = len(graph.pdf)  # the next new state
    while linked.size:
        # Each way in proposes a hub: its own word ends, and every way that all of them lead to.
        n_ends = linked.sum(axis=0)
        shared = linked.T @ linked == n_ends[:, None]
        savings = np.where(n_ends > 0, (n_ends - 1) * (shared.sum(axis=1) - 1), 0)
        best = savings.argmax()
        if savings[best] < MIN_SAVING:
            break
        rows, columns = np.flatnonzero(linked[:, best]), np.flatnonzero(shared[best])
        parts.append(np.column_stack([ends[rows], np.full(len(rows), hub), np.zeros(len(rows))]))
        parts.append(np.column_stack([np.full(len(columns), hub), ways[columns]]))
        linked[np.ix_(rows, columns)] = 0
        hub += 1
    rows, columns = np.nonzero(linked)
    arcs = np.concatenate([*parts, np.column_stack([ends[rows], ways[columns]])])
    arcs = arcs[np.argsort(arcs[:, 0], kind="stable")]

    def extended(array: np.ndarray, value: int) -> np.ndarray:
        return np.pad(array, (0, hub - len(array)), constant_values=value)

    return graph._replace(
        pdf=extended(graph.pdf, JUNCTION),
        node=extended(graph.node, -1),
        position=extended(graph.position, -1),
        label=extended(graph.label, NO_LABEL),
        first_arc=np.searchsorted(arcs[:, 0], np.arange(hub + 1)).astype(np.int32),
        target=arcs[:, 1].astype(np.int32),
        weight=arcs[:, 2].astype(np.float32),
    )
