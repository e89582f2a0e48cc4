"""Backward A* search of a word graph for its best word strings."""

import heapq
from itertools import count
from typing import NamedTuple

import numpy as np

from coartic.warehouse.models.search.word_graph import NO_WORD, WordGraph


class WordString(NamedTuple):
    """A word string, with the score and the arcs of its best path."""

    words: tuple[str, ...]
    score: float
    arcs: tuple[int, ...]


def best_strings(graph: WordGraph, arc_scores: np.ndarray, n_best: int = 1) -> list[WordString]:
    """Return the best distinct word strings, best first.

    Paths grow from the last node towards the first, and forward scores rate what is left. They are recomputed under
    `arc_scores`, which takes one pass and makes the heuristic exact for any cost.
    """
    ahead = graph.forward_scores(arc_scores)
    # Arcs into each node, the most promising first. A path queues only its best extension, and an extension queues
    # its next sibling when it is taken, so the queue grows with the paths explored and not with the graph's density.
    promise = ahead[graph.sources] + arc_scores
    ranked = np.lexsort((-promise, graph.targets))
    first_into = np.searchsorted(graph.targets, np.arange(graph.n_nodes + 1))
    queue: list[tuple[float, int, int, WordString]] = []
    arrival = count()

    def offer(place: int, node: int, tail: WordString) -> None:
        """Queue the arc `ranked[place]` before a path from `node`, unless the arcs into that node have run out."""
        if place >= first_into[node + 1]:
            return
        estimate = promise[ranked[place]] + tail.score
        if estimate > -np.inf:
            heapq.heappush(queue, (-estimate, -next(arrival), place, tail))

    last = graph.n_nodes - 1
    offer(first_into[last], last, WordString((), 0.0, ()))
    expanded: set[tuple[int, tuple[str, ...]]] = set()
    found: list[WordString] = []
    while queue and len(found) < n_best:
        _, _, place, tail = heapq.heappop(queue)
        arc = int(ranked[place])
        offer(place + 1, graph.targets[arc], tail)
        node = int(graph.sources[arc])
        label = graph.labels[arc]
        words = tail.words if label == NO_WORD else (graph.words[label], *tail.words)
        if (node, words) in expanded:  # the same words with other boundaries, and no better
            continue
        expanded.add((node, words))
        path = WordString(words, tail.score + float(arc_scores[arc]), (arc, *tail.arcs))
        if node == 0:
            found.append(path)
        else:
            offer(first_into[node], node, path)
    return found
