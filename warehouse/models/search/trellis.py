"""The result of a search, read as states, units or tokens. Spans are frames `start:end`."""

from typing import NamedTuple

import numpy as np

from coartic.warehouse.models.search.graph import TOKEN_END, Graph


class StatePath(NamedTuple):
    """The emitting states of a path, in order."""

    state: np.ndarray
    start: np.ndarray
    end: np.ndarray


class Segment(NamedTuple):
    node: int
    start: int
    end: int


class Token(NamedTuple):
    """A word or other labelled span of the path."""

    label: int
    start: int
    end: int


class Trellis(NamedTuple):
    """Records of entries into states: `state` was entered before `frame`, with score `total`, from `previous`.

    `best` lists the records of the best path. The last is the entry into the final state; the first has no
    `previous` (-1). Junctions leave no record.
    """

    graph: Graph
    score: float
    state: np.ndarray
    frame: np.ndarray
    total: np.ndarray
    previous: np.ndarray
    best: np.ndarray

    def path(self) -> StatePath:
        records = self.best[self.graph.pdf[self.state[self.best]] != TOKEN_END]
        frame = self.frame[records]
        return StatePath(self.state[records[:-1]], frame[:-1], frame[1:])

    def segments(self) -> list[Segment]:
        """Return the network node and span of each unit on the best path."""
        path = self.path()
        firsts = self.graph.position[path.state] == 0
        starts = path.start[firsts].tolist()
        nodes = self.graph.node[path.state[firsts]].tolist()
        return list(map(Segment, nodes, starts, [*starts[1:], int(path.end[-1])]))

    def tokens(self, skip: int | None = None) -> list[Token]:
        """Return the tokens of the best path. Each starts where the last ended, or after any unlabelled unit `skip`."""
        states = self.state[self.best]
        ending = self.graph.pdf[states] == TOKEN_END
        skipped = self.graph.node_unit[self.graph.node[states]] == skip
        frames = self.frame[self.best].tolist()
        tokens = []
        start = 0
        for index in np.flatnonzero(ending | skipped).tolist():
            if ending[index]:
                label = int(self.graph.label[states[index]])
                tokens.append(Token(label, start, frames[index]))
                start = frames[index]
            elif index + 1 < len(frames) and not ending[index + 1] and not skipped[index + 1]:
                start = frames[index + 1]
        return tokens
