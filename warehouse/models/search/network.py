"""Networks of units (phones or whole words): what may be said, before any acoustic model is chosen.

Units are integers. Weights are natural logarithms, added to the acoustic log likelihood of a path.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

NO_LABEL = -1
PAUSE_WEIGHT = math.log(0.5)


class Spelling(NamedTuple):
    """One way to say a token. `label` is the caller's number for it, which the search hands back."""

    units: tuple[int, ...]
    label: int
    weight: float = 0.0


Allowed = Callable[[Spelling | None, Spelling | None, bool], bool]


@dataclass
class Network:
    """Nodes that each hold one unit. A node with a label ends a token."""

    units: list[int] = field(default_factory=list)
    labels: list[int] = field(default_factory=list)
    links: list[tuple[int, int, float]] = field(default_factory=list)
    starts: list[tuple[int, float]] = field(default_factory=list)
    finishes: list[tuple[int, float]] = field(default_factory=list)

    def add(self, unit: int, label: int = NO_LABEL) -> int:
        self.units.append(unit)
        self.labels.append(label)
        return len(self.units) - 1

    def link(self, source: int, target: int, weight: float = 0.0) -> None:
        self.links.append((source, target, weight))

    def start(self, node: int, weight: float = 0.0) -> None:
        self.starts.append((node, weight))

    def finish(self, node: int, weight: float = 0.0) -> None:
        self.finishes.append((node, weight))

    def add_spelling(self, spelling: Spelling) -> tuple[int, int]:
        """Add a chain of nodes, and return its first and last. The caller puts the weight on the way in."""
        nodes = [self.add(unit) for unit in spelling.units]
        self.labels[nodes[-1]] = spelling.label
        self.links += [(source, target, 0.0) for source, target in pairwise(nodes)]
        return nodes[0], nodes[-1]

    def join(self, source: int | None, target: int | None, weight: float) -> None:
        """Link two nodes, where None is the edge of the utterance."""
        if source is not None and target is not None:
            self.link(source, target, weight)
        elif target is not None:
            self.start(target, weight)
        elif source is not None:
            self.finish(source, weight)


def transcript_network(
    words: Sequence[Sequence[Spelling]],
    pause: int,
    pause_weight: float = PAUSE_WEIGHT,
    allowed: Allowed | None = None,
) -> Network:
    """Return the words in order, each in any of its spellings, with optional pauses around them.

    `allowed(before, after, paused)` may forbid a pair of neighbouring spellings; None is an edge of the utterance.
    """
    network = Network()
    # An end is a spelling of the word before and its last node. A chain is a spelling, and its first and last nodes.
    # At the edges of the utterance, `None` stands for each.
    ends: list[tuple[Spelling | None, int | None]] = [(None, None)]
    for word in [*words, None]:
        chains: list[tuple[Spelling | None, int | None, int | None]] = [(None, None, None)]
        if word is not None:
            chains = [(spelling, *network.add_spelling(spelling)) for spelling in word]
        # Spellings that allow the same successors after a pause share that pause.
        pauses: dict[tuple[int, ...], int] = {}
        for before, last in ends:
            after_pause = []
            for index, (after, first, _) in enumerate(chains):
                if allowed is None or allowed(before, after, False):
                    network.join(last, first, after.weight if after else 0.0)
                if allowed is None or allowed(before, after, True):
                    after_pause.append(index)
            if not after_pause:
                continue
            key = tuple(after_pause)
            if key not in pauses:
                pauses[key] = network.add(pause)
                network.link(pauses[key], pauses[key], pause_weight)
                for after, first, _ in (chains[index] for index in key):
                    network.join(pauses[key], first, after.weight if after else 0.0)
            network.join(last, pauses[key], pause_weight)
        ends = [(spelling, last) for spelling, _, last in chains]
    return network


def loop_network(
    spellings: Sequence[Spelling],
    pause: int,
    penalty: float = 0.0,
    pause_weight: float = PAUSE_WEIGHT,
    pause_label: int = NO_LABEL,
) -> Network:
    """Return a flat grammar: any spellings and pauses in any order, each spelling at a cost of `penalty`.

    Every pair is linked, so that each can have its own context: the size is quadratic in the spellings.
    """
    network = Network()
    chains = [(*network.add_spelling(spelling), spelling.weight - penalty) for spelling in spellings]
    chains.append((*network.add_spelling(Spelling((pause,), pause_label)), pause_weight))
    for first, last, weight in chains:
        network.start(first, weight)
        network.finish(last)
        for _, before, _ in chains:
            network.link(before, first, weight)
    return network
