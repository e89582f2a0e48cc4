"""Alignments in training: the span of each state, with its unit's context, so that any tree can tie them."""

from collections import deque
from typing import NamedTuple

import numpy as np

from coartic.warehouse.hmm.model import Units
from coartic.warehouse.search.network import Network
from coartic.warehouse.search.trellis import Trellis


class StateSpans(NamedTuple):
    left: np.ndarray
    unit: np.ndarray
    right: np.ndarray
    position: np.ndarray
    start: np.ndarray
    length: np.ndarray

    def frames(self) -> np.ndarray:
        """Return the index of every frame, span after span."""
        return np.repeat(self.start - np.cumsum(self.length) + self.length, self.length) + np.arange(self.length.sum())


def aligned_spans(trellis: Trellis, pause: int, offset: int) -> StateSpans:
    graph, path = trellis.graph, trellis.path()
    unit, position = graph.node_unit[graph.node[path.state]], graph.position[path.state]
    return _in_context(unit, position, path.start + offset, path.end - path.start, pause)


def even_spans(network: Network, units: Units, n_frames: int, offset: int) -> StateSpans | None:
    """Share the frames evenly among the states of the shortest path, with a pause at each end: the flat start."""
    sequence = _shortest_units(network)
    sequence = [units.pause] * (sequence[:1] != [units.pause]) + sequence
    sequence += [units.pause] * (sequence[-1] != units.pause)
    sizes = [units.n_states[unit] for unit in sequence]
    if sum(sizes) > n_frames:
        return None
    position = np.concatenate([np.arange(size) for size in sizes])
    edges = np.arange(len(position) + 1) * n_frames // len(position)
    return _in_context(np.repeat(sequence, sizes), position, edges[:-1] + offset, np.diff(edges), units.pause)


def _in_context(
    unit: np.ndarray, position: np.ndarray, start: np.ndarray, length: np.ndarray, pause: int
) -> StateSpans:
    sequence = np.concatenate([[pause], unit[position == 0], [pause]])
    place = np.cumsum(position == 0)
    left, right = (np.where(unit == pause, pause, sequence[place + step]) for step in (-1, 1))
    return StateSpans(left, unit, right, position, start, length)


def _shortest_units(network: Network) -> list[int]:
    successors: list[list[int]] = [[] for _ in network.units]
    for source, target, _ in network.links:
        successors[source].append(target)
    previous = {node: -1 for node, _ in network.starts}
    waiting, last = deque(previous), {node for node, _ in network.finishes}
    while waiting and waiting[0] not in last:
        node = waiting.popleft()
        fresh = [target for target in successors[node] if target not in previous]
        previous |= dict.fromkeys(fresh, node)
        waiting += fresh
    sequence, node = [], waiting[0] if waiting else -1
    while node >= 0:
        sequence.append(network.units[node])
        node = previous[node]
    return sequence[::-1]
