"""Alignments in training: the span of each state, with its unit's context, so that any tree can tie them."""

from collections import deque
from typing import NamedTuple

import numpy as np

from coartic.ingest.ranges import joined_ranges, true_runs
from coartic.warehouse.models.hmm.model import Units
from coartic.warehouse.models.search.network import Network
from coartic.warehouse.models.search.trellis import Trellis


class StateSpans(NamedTuple):
    """One entry for each visit to a state, which is number `position` of its unit."""

    left: np.ndarray
    unit: np.ndarray
    right: np.ndarray
    position: np.ndarray
    start: np.ndarray
    length: np.ndarray

    def frames(self) -> np.ndarray:
        """Return the index of every frame, span after span."""
        return joined_ranges(self.start, self.length)

    def contexts(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
        """Return what a tree needs to tie each state."""
        return self.left, self.unit, self.right, self.position


def aligned_spans(trellis: Trellis, pause: int, offset: int) -> StateSpans:
    """Return the best path's spans, for an utterance that starts at frame `offset`. A pause's contexts are pauses."""
    graph = trellis.graph
    path = trellis.path()
    unit = graph.node_unit[graph.node[path.state]]
    position = graph.position[path.state]
    sequence = np.concatenate([[pause], unit[position == 0], [pause]])
    place = np.cumsum(position == 0)  # of each state's unit in the sequence
    left = np.where(unit == pause, pause, sequence[place - 1])
    right = np.where(unit == pause, pause, sequence[place + 1])
    return StateSpans(left, unit, right, position, start=path.start + offset, length=path.end - path.start)


def even_spans(network: Network, units: Units, loud: np.ndarray, offset: int) -> StateSpans | None:
    """Return the flat start: quiet frames go to the pause, and the shortest path's states share the rest evenly.

    The contexts are not the true ones, since a pause may fall inside a unit.
    """
    sequence = [unit for unit in _shortest_units(network) if unit != units.pause]
    speech_states = [(unit, position) for unit in sequence for position in range(units.n_states[unit])]
    pause_states = [(units.pause, position) for position in range(units.n_states[units.pause])]
    n_frames, n_speech, n_pause = len(loud), len(speech_states), len(pause_states)
    if n_speech > n_frames or not n_frames:
        return None
    if not speech_states:
        loud = np.zeros_like(loud)
    elif loud.all() or loud.sum() < n_speech:
        # With no quiet to go by, the pause gets its even share of each end.
        margin = n_frames * n_pause // (n_speech + 2 * n_pause)
        loud = np.zeros_like(loud)
        loud[margin : n_frames - margin] = True
    state_of_frame = (np.cumsum(loud) - 1) * n_speech // max(loud.sum(), 1)
    quiet_runs = true_runs(~loud)
    for start, end in quiet_runs.tolist():
        state_of_frame[start:end] = n_speech + np.arange(end - start) * n_pause // (end - start)
    starts = np.flatnonzero(np.diff(state_of_frame, prepend=-1))
    unit, position = np.array(speech_states + pause_states)[state_of_frame[starts]].T
    return StateSpans(unit, unit, unit, position, start=starts + offset, length=np.diff(starts, append=n_frames))


def _shortest_units(network: Network) -> list[int]:
    """Return the units of the path with the fewest nodes, by a breadth-first search."""
    successors: list[list[int]] = [[] for _ in network.units]
    for source, target, _ in network.links:
        successors[source].append(target)
    finishes = {node for node, _ in network.finishes}
    previous = {node: -1 for node, _ in network.starts}
    waiting = deque(previous)
    while waiting and waiting[0] not in finishes:
        node = waiting.popleft()
        fresh = [target for target in successors[node] if target not in previous]
        previous |= dict.fromkeys(fresh, node)
        waiting += fresh
    sequence = []
    node = waiting[0] if waiting else -1
    while node >= 0:
        sequence.append(network.units[node])
        node = previous[node]
    return sequence[::-1]
