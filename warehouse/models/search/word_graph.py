"""Word graphs: the words that a search kept, as arcs between moments."""

from dataclasses import dataclass, replace

import numpy as np

from coartic.ingest.compiling import compiled

NO_WORD = -1


@dataclass(frozen=True)
class WordGraph:
    """An acyclic graph from node 0 to the last node. Arcs lead to higher nodes and are sorted by their target.

    `labels` index `words`; silence and empty arcs have `NO_WORD`. Scores are natural logs, and higher is better:
    `acoustic` is the HMM's, and `language` holds whatever else the search added, such as its insertion penalty.
    """

    words: tuple[str, ...]
    node_ticks: np.ndarray
    sources: np.ndarray
    targets: np.ndarray
    labels: np.ndarray
    acoustic: np.ndarray
    language: np.ndarray

    @property
    def n_nodes(self) -> int:
        return len(self.node_ticks)

    def forward_scores(self, arc_scores: np.ndarray) -> np.ndarray:
        """Return the score of the best path from the start to each node."""
        return _sweep(self.sources, self.targets, arc_scores, self.n_nodes, backward=False)

    def best_through(self, arc_scores: np.ndarray) -> np.ndarray:
        """Return how far the best whole path through each arc lies below the best of all, as a score of 0 or less."""
        forward = self.forward_scores(arc_scores)
        backward = _sweep(self.sources, self.targets, arc_scores, self.n_nodes, backward=True)
        return forward[self.sources] + arc_scores + backward[self.targets] - forward[-1]

    def pruned(self, beam: float, max_arcs: int) -> "WordGraph":
        """Keep the arcs of paths within a beam of the best, narrowing the beam to leave about `max_arcs` at most."""
        through = self.best_through(self.acoustic + self.language)
        if len(through) > max_arcs:
            beam = min(beam, -np.partition(through, -max_arcs)[-max_arcs])
        # Arcs of one path differ by rounding, and must stay or go together.
        return self.with_arcs(np.flatnonzero(through >= -beam - 1e-6))

    def with_arcs(self, arcs: np.ndarray) -> "WordGraph":
        nodes = np.unique(np.concatenate([[0, self.n_nodes - 1], self.sources[arcs], self.targets[arcs]]))
        return replace(
            self,
            node_ticks=self.node_ticks[nodes],
            sources=np.searchsorted(nodes, self.sources[arcs]),
            targets=np.searchsorted(nodes, self.targets[arcs]),
            labels=self.labels[arcs],
            acoustic=self.acoustic[arcs],
            language=self.language[arcs],
        )


@compiled(nogil=True)
def _sweep(
    sources: np.ndarray, targets: np.ndarray, arc_scores: np.ndarray, n_nodes: int, backward: bool
) -> np.ndarray:
    """Return the score of the best path between each node and the first, or with `backward` the last."""
    scores = np.full(n_nodes, -np.inf)
    scores[n_nodes - 1 if backward else 0] = 0.0
    for step in range(len(sources)):
        arc = len(sources) - 1 - step if backward else step
        origin, node = (targets[arc], sources[arc]) if backward else (sources[arc], targets[arc])
        score = scores[origin] + arc_scores[arc]
        scores[node] = max(scores[node], score)
    return scores
