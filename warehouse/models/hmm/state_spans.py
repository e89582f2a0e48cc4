"""Alignments in training: the span of each state, with its unit's context, so that any tree can tie them."""

from collections import deque
from typing import NamedTuple

import numpy as np

from coartic.warehouse.models.hmm.model import Units
from coartic.warehouse.models.search.network import Network
from coartic.warehouse.models.search.trellis import Trellis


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
    sequence = np.concatenate([[pause], unit[position == 0], [pause]])
    place = np.cumsum(position == 0)
    left, right = (np.where(unit == pause, pause, sequence[place + step]) for step in (-1, 1))
    return StateSpans(left, unit, right, position, path.start + offset, path.end - path.start)


def even_spans(network: Network, units: Units, loud: np.ndarray, offset: int) -> StateSpans | None:
    """Return the flat start: quiet frames go to the pause, and the shortest path's states share the rest evenly.

    The contexts are not the true ones, since a pause may fall inside a unit.
    """
    sequence = [unit for unit in _shortest_units(network) if unit != units.pause]
    states = [(unit, position) for unit in sequence for position in range(units.n_states[unit])]
    if len(states) > len(loud) or not len(loud):
        return None
    n_pause = units.n_states[units.pause]
    if not states:
        loud = np.zeros_like(loud)
    elif loud.all() or loud.sum() < len(states):
        # With no quiet to go by, the pause gets its even share of each end.
        margin, frame = len(loud) * n_pause // (len(states) + 2 * n_pause), np.arange(len(loud))
        loud = (frame >= margin) & (frame < len(loud) - margin)
    owner = (np.cumsum(loud) - 1) * len(states) // max(loud.sum(), 1)
    for start, end in np.flatnonzero(np.diff(loud, prepend=True, append=True)).reshape(-1, 2).tolist():
        owner[start:end] = len(states) + np.arange(end - start) * n_pause // (end - start)
    starts = np.flatnonzero(np.diff(owner, prepend=-1))
    unit, position = np.array(states + [(units.pause, place) for place in range(n_pause)])[owner[starts]].T
    return StateSpans(unit, unit, unit, position, starts + offset, np.diff(starts, append=len(loud)))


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
