"""Grows trees from sufficient statistics."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from coartic.warehouse.models.tree.kernels import (
    END_ROW,
    OCCUPANCY,
    QUESTION,
    SIDE,
    YES_CHILD,
    merge_leaves,
    split_nodes,
)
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


class _Nodes(NamedTuple):
    """The fields of a `Tree` that have an entry for each node."""

    question: np.ndarray
    side: np.ndarray
    yes: np.ndarray
    gain: np.ndarray
    occupancy: np.ndarray
    cluster: np.ndarray


_NO_NODES = _Nodes(*(np.empty(0, dtype) for dtype in (np.int64, np.int64, np.int64, float, float, np.int64)))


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
    used = np.flatnonzero(packed[:, OCCUPANCY] > 0)
    root_of = statistics.unit[used].astype(np.int64) * n_states + statistics.state[used]
    order = np.argsort(root_of, kind="stable")
    grown_roots, starts = np.unique(root_of[order], return_index=True)
    rows_by_root = np.split(used[order], starts)[1:]

    def grow(rows: np.ndarray) -> _Nodes:
        return _grow_root(packed, contexts, rows, members, floor, float(min_gain), float(min_occupancy))

    # Each root numbers its nodes and clusters from 0, and the whole tree numbers them all in one run.
    roots = np.full((len(symbols), n_states), -1)
    parts = [_NO_NODES]
    n_nodes = n_clusters = 0
    for root, nodes in zip(grown_roots, parallel_map(grow, rows_by_root, threads), strict=True):
        roots.flat[root] = n_nodes
        is_leaf = nodes.question < 0
        nodes.yes[~is_leaf] += n_nodes
        nodes.cluster[is_leaf] += n_clusters
        n_nodes += len(is_leaf)
        n_clusters = nodes.cluster.max() + 1
        parts.append(nodes)
    joined = _Nodes(*map(np.concatenate, zip(*parts, strict=True)))
    return Tree(symbols=np.array(symbols, str), question_names=names, members=members, roots=roots, **joined._asdict())


def _grow_root(
    packed: np.ndarray,
    contexts: np.ndarray,
    rows: np.ndarray,
    members: np.ndarray,
    floor: np.ndarray,
    min_gain: float,
    min_occupancy: float,
) -> _Nodes:
    """Grow the tree of one unit's state from its rows of the statistics."""
    max_nodes = 2 * len(rows)
    width = packed.shape[1]
    n_symbols = members.shape[1]
    nodes = np.empty((max_nodes, END_ROW + 1), np.int64)
    gains = np.empty(max_nodes)
    totals = np.empty((max_nodes, width))
    workspace = np.zeros((n_symbols + 1, width)), np.empty(n_symbols, np.int64)
    size = split_nodes(
        packed, contexts, rows, members, floor, min_gain, min_occupancy, nodes, gains, totals, *workspace
    )
    leaves = np.flatnonzero(nodes[:size, QUESTION] < 0)
    owner, partner = np.empty((2, len(leaves)), np.int64)
    merge_leaves(totals[leaves], floor, min_gain, owner, partner, np.empty((2, len(leaves))))
    cluster = np.full(size, -1)
    cluster[leaves] = np.searchsorted(np.unique(owner), owner)
    # Copies let the working space go.
    return _Nodes(
        question=nodes[:size, QUESTION].copy(),
        side=nodes[:size, SIDE].copy(),
        yes=nodes[:size, YES_CHILD].copy(),
        gain=gains[:size].copy(),
        occupancy=totals[:size, OCCUPANCY].copy(),
        cluster=cluster,
    )


def _question_table(symbols: Sequence[str], questions: Mapping[str, Collection[str]]) -> tuple[np.ndarray, np.ndarray]:
    """Return the names and members of the distinct questions. A set of one is named after its symbol."""
    known = frozenset(symbols)
    named: dict[frozenset[str], str] = {}
    for name, asked in questions.items():
        chosen = known.intersection(asked)
        if len(chosen) > 1:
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
