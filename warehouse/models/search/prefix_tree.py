"""A large vocabulary of isolated words, as a tree in which words share their common beginnings."""

from collections.abc import Iterable
from typing import NamedTuple

from coartic.warehouse.models.search.network import Network, Spelling
from coartic.warehouse.models.search.trellis import Trellis

_ROOT = -1


class PrefixTree(NamedTuple):
    """`endings` gives the spelling that ends at a node: of equal spellings the heaviest, and of those the first."""

    network: Network
    endings: dict[int, Spelling]

    def recognised(self, trellis: Trellis) -> Spelling:
        return self.endings[trellis.segments()[-1].node]


def prefix_tree(spellings: Iterable[Spelling]) -> PrefixTree:
    network = Network()
    children: dict[tuple[int, int], int] = {}
    endings: dict[int, Spelling] = {}
    for spelling in spellings:
        node = _ROOT
        for unit in spelling.units:
            if (node, unit) not in children:
                children[node, unit] = network.add(unit)
                network.join(None if node == _ROOT else node, children[node, unit], 0.0)
            node = children[node, unit]
        if node not in endings or spelling.weight > endings[node].weight:
            endings[node] = spelling
    for node, spelling in endings.items():
        network.finish(node, spelling.weight)
    return PrefixTree(network, endings)
