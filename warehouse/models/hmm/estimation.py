"""Estimate mixtures from frames that an alignment has given to pdfs."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from coartic.warehouse.models.hmm import kernels
from coartic.warehouse.models.hmm.mixtures import Mixtures
from coartic.warehouse.runtime.parallel import parallel_map

# A variance is smoothed towards the average of all Gaussians', as if by this many frames.
PRIOR_FRAMES = 10.0
_MIN_FRAMES = 3.0
_VARIANCE_FLOOR = 0.01  # of that average
_SPLIT_DEVIATIONS = 0.2
_TRANSFORM_SWEEPS = 10
_SHARDS = 16


class Groups(NamedTuple):
    """Group `g` holds the frames `order[bounds[g]:bounds[g + 1]]`."""

    order: np.ndarray
    bounds: np.ndarray

    @classmethod
    def of(cls, frames: np.ndarray, groups: np.ndarray, n_groups: int) -> "Groups":
        # NumPy sorts 16-bit keys by radix, in linear time.
        order = np.argsort(groups.astype(np.uint16) if n_groups <= 1 << 16 else groups, kind="stable")
        return cls(frames[order], np.append(0, np.cumsum(np.bincount(groups, minlength=n_groups))))


class Statistics(NamedTuple):
    """Sums for each Gaussian, in the transformed space, and the best Gaussian of each frame in the groups' order."""

    counts: np.ndarray
    sums: np.ndarray
    squares: np.ndarray
    nearest: np.ndarray


def gather_statistics(mixtures: Mixtures, frames: np.ndarray, groups: Groups, threads: int = 1) -> Statistics:
    """Take the expectation step. Each pdf is one thread's work, so the threads change no result."""
    shape = mixtures.means.shape
    found = Statistics(np.zeros(shape[0]), np.zeros(shape), np.zeros(shape), np.zeros(len(groups.order), np.int64))
    model = (mixtures.padded_transform, mixtures.packed, mixtures.first)
    shards = np.array_split(np.arange(mixtures.n_pdfs), _SHARDS)
    list(parallel_map(lambda pdfs: kernels.accumulate(frames, *groups, pdfs, *model, *found), shards, threads))
    return found


def update(mixtures: Mixtures, statistics: Statistics) -> Mixtures:
    """Take the maximisation step. A starved Gaussian is dropped; a pdf with no frames stays as it was."""
    counts, pdf, starts = statistics.counts, mixtures.pdf_of_gaussian, mixtures.first[:-1]
    divisor = np.maximum(counts, 1e-9)[:, None]
    means = statistics.sums / divisor
    scatter = np.maximum(statistics.squares - statistics.sums * means, 0)
    average = np.maximum(scatter.sum(axis=0) / counts.sum(), 1e-6)
    variances = np.maximum((scatter + PRIOR_FRAMES * average) / (divisor + PRIOR_FRAMES), _VARIANCE_FLOOR * average)
    largest = np.maximum.reduceat(counts, starts)[pdf]
    unseen = largest == 0
    means[unseen], variances[unseen] = mixtures.means[unseen], mixtures.variances[unseen]
    kept = (counts >= _MIN_FRAMES) | (counts == largest)
    weights, pdf = np.where(unseen, mixtures.weights, counts)[kept], pdf[kept]
    first = np.searchsorted(pdf, np.arange(mixtures.n_pdfs + 1))
    return Mixtures(first, weights / np.bincount(pdf, weights)[pdf], means[kept], variances[kept], mixtures.transform)


def split(mixtures: Mixtures, sizes: np.ndarray) -> Mixtures:
    """Bring each pdf nearer to its size by splitting its heaviest Gaussians, each at most once."""
    pdf = mixtures.pdf_of_gaussian
    rank = np.empty_like(pdf)
    rank[np.lexsort((-mixtures.weights, pdf))] = np.arange(len(pdf)) - mixtures.first[pdf]
    copies = 1 + (rank < (sizes - np.diff(mixtures.first))[pdf])
    source = np.repeat(np.arange(len(pdf)), copies)
    side = np.where(np.diff(source, prepend=-1), 1, -1) * (copies[source] - 1)
    variances = mixtures.variances[source]
    means = mixtures.means[source] + _SPLIT_DEVIATIONS * side[:, None] * np.sqrt(variances)
    first = np.searchsorted(pdf[source], np.arange(mixtures.n_pdfs + 1))
    return Mixtures(first, (mixtures.weights / copies)[source], means, variances, mixtures.transform)


def update_transform(mixtures: Mixtures, frames: np.ndarray, groups: Groups, statistics: Statistics) -> Mixtures:
    """Re-estimate the semi-tied transform row by row (Gales, 1999), with each frame given to its best Gaussian."""
    n_dims, n_frames = len(mixtures.transform), len(groups.order)
    raw_means = np.einsum("gd,rd->gr", mixtures.means, np.linalg.inv(mixtures.transform))
    members = Groups.of(groups.order, statistics.nearest, len(raw_means))
    scatter = kernels.weighted_scatter(frames, *members, raw_means, 1 / mixtures.variances)
    scatter = scatter.reshape(n_dims, n_dims, -1)[:, :, :n_dims] / n_frames
    # The ridge keeps a channel that never varies, or that repeats another, from taking an infinite weight.
    diagonals = np.einsum("dii->di", scatter)
    diagonals += 1e-4 * diagonals + 1e-9 * diagonals.max()
    inverses, transform = np.linalg.inv(scatter), mixtures.transform.copy()
    for _ in range(_TRANSFORM_SWEEPS):
        for dim, inverse in enumerate(inverses):
            cofactors = np.linalg.inv(transform)[:, dim]
            row = inverse @ cofactors
            transform[dim] = row / np.sqrt(row @ cofactors)
    return replace(mixtures, means=np.einsum("gr,dr->gd", raw_means, transform), transform=transform)
