"""Small random word graphs, and the enumeration of all their paths."""

import numpy as np

from coartic.warehouse.models.search.word_graph import WordGraph


def random_graph(seed, words=("a", "b", "c"), n_nodes=8, n_arcs=22):
    random = np.random.default_rng(seed)
    pairs = [(node, node + 1) for node in range(n_nodes - 1)]
    pairs += [sorted(random.choice(n_nodes, 2, replace=False)) for _ in range(n_arcs - len(pairs))]
    sources, targets = np.array(sorted(pairs, key=lambda pair: pair[1])).T
    acoustic = random.normal(-3.0 * (targets - sources), 2)
    labels = random.integers(-1, len(words), n_arcs)
    return WordGraph(words, np.arange(n_nodes) * 500_000, sources, targets, labels, acoustic, -random.random(n_arcs))


def all_paths(graph, node=0):
    if node == graph.n_nodes - 1:
        yield ()
    for arc in np.flatnonzero(graph.sources == node):
        yield from ((arc, *rest) for rest in all_paths(graph, graph.targets[arc]))


def enumerate_strings(graph, scores):
    best = {}
    for path in all_paths(graph):
        words = tuple(graph.words[label] for label in graph.labels[list(path)] if label >= 0)
        best[words] = max(best.get(words, -np.inf), scores[list(path)].sum())
    return sorted(best.items(), key=lambda item: -item[1])
