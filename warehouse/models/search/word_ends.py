"""Turn the word ends that a beam search recorded into a word graph.

The search keeps one predecessor for each word end, which makes a tree. But any word that ends where another starts,
and that the grammar and contexts allow before it, is as good a predecessor, and its score is known exactly.
"""

import numpy as np

from coartic.ingest.compiling import compiled
from coartic.ingest.timing import FrameGrid
from coartic.warehouse.models.search.graph import FINAL, JUNCTION, START, TOKEN_END, Graph
from coartic.warehouse.models.search.trellis import Trellis
from coartic.warehouse.models.search.word_graph import NO_WORD, WordGraph


class WordGraphBuilder:
    """Builds word graphs for searches of one graph, in which pauses have a label too: `len(words)`."""

    def __init__(self, graph: Graph, words: tuple[str, ...]) -> None:
        self.graph = graph
        self.words = words
        # Word ends with the same ways onward are one kind, and share a node when they fall on the same frame.
        exits = [START, *np.flatnonzero(graph.pdf == TOKEN_END).tolist()]
        kinds: dict[frozenset[tuple[int, float]], int] = {}
        self.kind_of = np.zeros(len(graph.pdf), np.int64)
        self.kind_of[exits] = [kinds.setdefault(frozenset(self._onward(state)), len(kinds)) for state in exits]
        entries = sorted({state for ways in kinds for state, _ in ways})
        self.entry_of = np.zeros(len(graph.pdf), np.int64)
        self.entry_of[entries] = range(len(entries))
        # The weight from each kind of word end into each entry of a word.
        self.links = np.full((len(entries), len(kinds)), -np.inf, np.float32)
        for kind, ways in enumerate(kinds):
            self.links[self.entry_of[[state for state, _ in ways]], kind] = [weight for _, weight in ways]

    def _onward(self, state: int) -> list[tuple[int, float]]:
        """Return the states that follow one, looking through junctions, and the weight of reaching each."""
        arcs = slice(self.graph.first_arc[state], self.graph.first_arc[state + 1])
        ways = []
        for target, weight in zip(self.graph.target[arcs].tolist(), self.graph.weight[arcs].tolist(), strict=True):
            if self.graph.pdf[target] == JUNCTION and target != FINAL:
                ways += [(entry, weight + more) for entry, more in self._onward(target)]
            else:
                ways.append((target, weight))
        return ways

    def __call__(self, trellis: Trellis, beam: float, grid: FrameGrid) -> WordGraph:
        """Return the words on paths within `beam` of the best. The search must have run with `token_ends`."""
        is_end = self.graph.pdf[trellis.state] == TOKEN_END
        is_end[-1] = True  # the entry into the final state is the end of an empty word
        ends = np.flatnonzero(is_end)
        entries = _first_records(trellis.previous, is_end)[ends]
        # The start of the utterance is one more word end, and the only one at frame 0.
        frames = np.append(0, trellis.frame[ends])
        frames[-1] += 1  # so that the final state has a node of its own
        kinds = np.append(0, self.kind_of[trellis.state[ends]])
        acoustic = np.append(0, trellis.total[ends] - trellis.total[entries])
        ways_in = np.append(0, self.entry_of[trellis.state[entries]])
        before, after = _pairs_within(
            starts=np.append(0, trellis.frame[entries]),
            frames=frames,
            kinds=kinds,
            ways_in=ways_in,
            totals=np.append(0, trellis.total[ends]),
            acoustic=acoustic,
            links=self.links,
            floor=trellis.score - beam,
        ).T
        n_kinds = self.links.shape[1]
        keys = frames * n_kinds + kinds
        nodes, places = np.unique(np.concatenate([keys[before], keys[after]]), return_inverse=True)
        order = np.argsort(places[len(before) :], kind="stable")
        sources, targets = places.reshape(2, -1)[:, order]
        before, after = before[order], after[order]
        labels = self.graph.label[trellis.state[ends[after - 1]]].astype(np.int64)
        return WordGraph(
            words=self.words,
            node_ticks=grid.boundary_before(np.minimum(nodes // n_kinds, trellis.frame[-1])),
            sources=sources,
            targets=targets,
            labels=np.where(labels == len(self.words), NO_WORD, labels),
            acoustic=acoustic[after],
            language=self.links[ways_in[after], kinds[before]].astype(np.float64),
        )


@compiled(nogil=True)
def _first_records(previous: np.ndarray, is_end: np.ndarray) -> np.ndarray:
    """Return for each record the first one of the same word."""
    firsts = np.empty(len(previous), np.int64)
    for record in range(len(previous)):
        before = previous[record]
        firsts[record] = record if before < 0 or is_end[before] else firsts[before]
    return firsts


@compiled(nogil=True)
def _pairs_within(
    starts: np.ndarray,
    frames: np.ndarray,
    kinds: np.ndarray,
    ways_in: np.ndarray,
    totals: np.ndarray,
    acoustic: np.ndarray,
    links: np.ndarray,
    floor: float,
) -> np.ndarray:
    """Return (word end before, word end) for each arc of a path that scores `floor` or more, sweeping backwards."""
    first_at = np.zeros(frames[-1] + 2, np.int64)  # the first word end at each frame
    for frame in frames:
        first_at[frame + 1] += 1
    for frame in range(frames[-1] + 1):
        first_at[frame + 1] += first_at[frame]
    remaining = np.full(len(frames), -np.inf)  # the best score from each word end to the finish
    remaining[-1] = 0.0
    joined_to = np.zeros(links.shape[1], np.int64)  # ends of one kind share a node, and need only one arc
    pairs = [(0, 0)]  # a dummy, from which Numba learns the list's type
    for end in range(len(frames) - 1, 0, -1):
        if remaining[end] == -np.inf:
            continue
        for before in range(first_at[starts[end]], first_at[starts[end] + 1]):
            rest = links[ways_in[end], kinds[before]] + acoustic[end] + remaining[end]
            if rest > -np.inf and totals[before] + rest >= floor - 1e-6:
                remaining[before] = max(remaining[before], rest)
                if joined_to[kinds[before]] != end:
                    joined_to[kinds[before]] = end
                    pairs.append((before, end))
    table = np.empty((len(pairs) - 1, 2), np.int64)
    for row in range(len(table)):
        table[row, 0], table[row, 1] = pairs[row + 1]
    return table
