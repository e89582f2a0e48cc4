"""Smoothed leaves: each of a tree's clusters starts as its monophone state, and moves as far as its frames justify.

This is MAP adaptation. A Gaussian with `n` frames in a cluster goes `n / (n + k)` of the way to them.
"""

from dataclasses import replace

import numpy as np

from coartic.ingest.ranges import joined_ranges
from coartic.warehouse.models.hmm.estimation import Groups, Statistics, gather_statistics
from coartic.warehouse.models.hmm.mixtures import Mixtures
from coartic.warehouse.models.hmm.model import Model
from coartic.warehouse.models.hmm.state_spans import StateSpans
from coartic.warehouse.models.tree.model import Tree

# How many frames the monophone counts for, `k`. Chosen on the training parts of festvox-ru and arctic-slt.
MEAN_FRAMES = 10.0
VARIANCE_FRAMES = 50.0
WEIGHT_FRAMES = 20.0
STAY_FRAMES = 10.0
_STEPS = 2


def smoothed_leaves(monophone: Model, tree: Tree, frames: np.ndarray, spans: StateSpans, threads: int = 1) -> Model:
    """Adapt a context-free model to each cluster of a tree that was grown on `spans`."""
    clusters = tree.lookup(*spans.contexts())
    parents = np.full(tree.n_clusters + 1, monophone.tree.n_clusters)  # the background stays as it is
    parents[clusters] = monophone.tree.lookup(*spans.contexts())
    groups = Groups.of(spans.frames(), np.repeat(clusters, spans.length), len(parents))
    mixtures = prior = _copies(monophone.mixtures, parents)
    for _ in range(_STEPS):
        mixtures = _adapted(prior, gather_statistics(mixtures, frames, groups, threads))
    occupancy = np.diff(groups.bounds)
    loops = occupancy - np.bincount(clusters, minlength=len(parents))
    stay = (loops + STAY_FRAMES * monophone.stay[parents]) / (occupancy + STAY_FRAMES)
    return Model(monophone.units, tree, mixtures, stay)


def _copies(mixtures: Mixtures, pdfs: np.ndarray) -> Mixtures:
    sizes = np.diff(mixtures.first)[pdfs]
    source = joined_ranges(mixtures.first[pdfs], sizes)
    first = np.append(0, np.cumsum(sizes))
    return Mixtures(
        first, mixtures.weights[source], mixtures.means[source], mixtures.variances[source], mixtures.transform
    )


def _adapted(prior: Mixtures, statistics: Statistics) -> Mixtures:
    counts = statistics.counts[:, None]
    means = (statistics.sums + MEAN_FRAMES * prior.means) / (counts + MEAN_FRAMES)
    scatter = statistics.squares - 2 * means * statistics.sums + counts * means**2
    scatter += MEAN_FRAMES * (means - prior.means) ** 2
    variances = (scatter + VARIANCE_FRAMES * prior.variances) / (counts + VARIANCE_FRAMES)
    weights = statistics.counts + WEIGHT_FRAMES * prior.weights
    weights /= np.bincount(prior.pdf_of_gaussian, weights)[prior.pdf_of_gaussian]
    return replace(prior, weights=weights, means=means, variances=variances)
