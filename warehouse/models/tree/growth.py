"""Grows trees from sufficient statistics."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from coartic.warehouse.models.tree.kernels import merge_leaves, split_nodes
from coartic.warehouse.models.tree.model import MIN_GAIN, MIN_OCCUPANCY, Tree
from coartic.warehouse.runtime.parallel import parallel_map

VARIANCE_FLOOR = 0.01  # of each channel's overall variance


class StateStatistics(NamedTuple):
    """One row for each unit in context and state; a context may take several rows.

    `left`, `unit` and `right` index the symbols. `sums` and `squares` are (rows, channels). `counts` is
    (rows,), or (rows, channels) where some frames have undefined channels.
    """

    left: np.ndarray
    unit: np.ndarray
    right: np.ndarray
    state: np.ndarray
    counts: np.ndarray
    sums: np.ndarray
    squares: np.ndarray


def grow_tree(
    symbols: Sequence[str],
    statistics: StateStatistics,
    questions: Mapping[str, Collection[str]],
    min_gain: float = MIN_GAIN,
    min_occupancy: float = MIN_OCCUPANCY,
    threads: int = 1,
) -> Tree:
    """Tie the states of each unit: split while a question gains `min_gain`, then merge leaves that lose less.

    `questions` names sets of symbols. Each is asked of both sides, and after them each single symbol; the
    earliest wins a tie. Both answers must keep `min_occupancy` frames.
    """
    names, members = _question_table(symbols, questions)
    packed, floor = _pack(statistics)
    contexts = np.stack([statistics.left, statistics.right], 1).astype(np.int64)
    n_states = int(statistics.state.max(initial=0)) + 1
    used = np.flatnonzero(packed[:, 0] > 0)
    root_of = statistics.unit[used].astype(np.int64) * n_states + statistics.state[used]
    order = np.argsort(root_of, kind="stable")
    keys, starts = np.unique(root_of[order], return_index=True)

    def grow(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return _grow_root(packed, contexts, rows, members, floor, float(min_gain), float(min_occupancy))

    grown = list(parallel_map(grow, np.split(used[order], starts)[1:], threads))
    roots = np.full((len(symbols), n_states), -1)
    n_nodes = n_clusters = 0
    for key, (nodes, _) in zip(keys, grown, strict=True):
        roots.flat[key] = n_nodes
        is_leaf = nodes[:, 0] < 0
        nodes[~is_leaf, 2] += n_nodes
        nodes[is_leaf, 3] += n_clusters
        n_nodes, n_clusters = n_nodes + len(nodes), nodes[:, 3].max() + 1
    question, side, yes, cluster = np.concatenate([np.empty((0, 4), np.int64), *(nodes for nodes, _ in grown)]).T
    gain, occupancy = np.concatenate([np.empty((0, 2)), *(figures for _, figures in grown)]).T
    return Tree(np.array(symbols, str), names, members, roots, question, side, yes, gain, occupancy, cluster)


def _grow_root(
    packed: np.ndarray,
    contexts: np.ndarray,
    rows: np.ndarray,
    members: np.ndarray,
    floor: np.ndarray,
    min_gain: float,
    min_occupancy: float,
) -> tuple[np.ndarray, np.ndarray]:
    """Return (question, side, yes child, cluster) and (gain, occupancy) for the nodes of one unit's state."""
    room, width, n_symbols = 2 * len(rows), packed.shape[1], members.shape[1]
    nodes, gains, totals = np.empty((room, 5), np.int64), np.empty(room), np.empty((room, width))
    workspace = np.zeros((n_symbols + 1, width)), np.empty(n_symbols, np.int64)
    size = split_nodes(
        packed, contexts, rows, members, floor, min_gain, min_occupancy, nodes, gains, totals, *workspace
    )
    leaves = np.flatnonzero(nodes[:size, 0] < 0)
    owner, partner = np.empty((2, len(leaves)), np.int64)
    merge_leaves(totals[leaves], floor, min_gain, owner, partner, np.empty((2, len(leaves))))
    nodes[:size, 3] = -1
    nodes[leaves, 3] = np.cumsum(owner == np.arange(len(leaves)))[owner] - 1
    return nodes[:size, :4].copy(), np.stack([gains[:size], totals[:size, 0]], 1)


def _question_table(symbols: Sequence[str], questions: Mapping[str, Collection[str]]) -> tuple[np.ndarray, np.ndarray]:
    """Return the names and members of the distinct questions. A set of one is named after its symbol."""
    known = frozenset(symbols)
    named: dict[frozenset[str], str] = {}
    for name, asked in questions.items():
        if len(chosen := known.intersection(asked)) > 1:
            named.setdefault(chosen, name)
    classes = np.array([[symbol in chosen for symbol in symbols] for chosen in named], bool)
    members = np.concatenate([classes.reshape(len(named), len(symbols)), np.eye(len(symbols), dtype=bool)])
    return np.array([*named.values(), *symbols], str), members


def _pack(statistics: StateStatistics) -> tuple[np.ndarray, np.ndarray]:
    """Return the rows in the kernels' layout, and each channel's variance floor."""
    counts = statistics.counts[:, None] if statistics.counts.ndim == 1 else statistics.counts
    occupancy = counts.max(1, keepdims=True, initial=0)
    columns = [occupancy, statistics.sums, statistics.squares]
    if (counts != occupancy).any():
        columns.append(counts)
    frames = np.maximum(counts.sum(0, dtype=np.float64), 1e-9)
    mean, mean_square = (part.sum(0, dtype=np.float64) / frames for part in (statistics.sums, statistics.squares))
    # A constant channel's variance is rounding noise, which must not decide a split.
    floor = np.maximum(VARIANCE_FLOOR * (mean_square - mean**2), 1e-9 * mean_square + 1e-30)
    return np.ascontiguousarray(np.concatenate(columns, 1, dtype=np.float64)), floor
