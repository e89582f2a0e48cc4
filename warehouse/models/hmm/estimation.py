"""Estimate mixtures from frames that an alignment has given to pdfs. A *pdf* is the mixture of one tied state."""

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
    found = Statistics(
        counts=np.zeros(len(mixtures.means)),
        sums=np.zeros(mixtures.means.shape),
        squares=np.zeros(mixtures.means.shape),
        nearest=np.zeros(len(groups.order), np.int64),
    )
    model = (mixtures.padded_transform, mixtures.packed, mixtures.first)

    def accumulate(pdfs: np.ndarray) -> None:
        kernels.accumulate(frames, groups.order, groups.bounds, pdfs, *model, *found)

    list(parallel_map(accumulate, np.array_split(np.arange(mixtures.n_pdfs), _SHARDS), threads))
    return found


def update(mixtures: Mixtures, statistics: Statistics) -> Mixtures:
    """Take the maximisation step. A starved Gaussian is dropped; a pdf with no frames stays as it was."""
    counts = statistics.counts
    pdf = mixtures.pdf_of_gaussian
    divisor = np.maximum(counts, 1e-9)[:, None]
    means = statistics.sums / divisor
    scatter = np.maximum(statistics.squares - statistics.sums * means, 0)
    average = np.maximum(scatter.sum(axis=0) / counts.sum(), 1e-6)
    variances = np.maximum((scatter + PRIOR_FRAMES * average) / (divisor + PRIOR_FRAMES), _VARIANCE_FLOOR * average)
    largest = np.maximum.reduceat(counts, mixtures.first[:-1])[pdf]
    unseen = largest == 0
    means[unseen] = mixtures.means[unseen]
    variances[unseen] = mixtures.variances[unseen]
    kept = (counts >= _MIN_FRAMES) | (counts == largest)
    weights = np.where(unseen, mixtures.weights, counts)[kept]
    pdf = pdf[kept]
    first = np.searchsorted(pdf, np.arange(mixtures.n_pdfs + 1))
    return Mixtures(first, weights / np.bincount(pdf, weights)[pdf], means[kept], variances[kept], mixtures.transform)


def split(mixtures: Mixtures, sizes: np.ndarray) -> Mixtures:
    """Bring each pdf nearer to its size by splitting its heaviest Gaussians, each at most once."""
    pdf = mixtures.pdf_of_gaussian
    heaviest_first = np.lexsort((-mixtures.weights, pdf))
    rank_in_pdf = np.empty_like(pdf)
    rank_in_pdf[heaviest_first] = np.arange(len(pdf)) - mixtures.first[pdf]
    n_wanted = sizes - np.diff(mixtures.first)
    is_split = rank_in_pdf < n_wanted[pdf]
    copies = np.where(is_split, 2, 1)
    source = np.repeat(np.arange(len(pdf)), copies)
    # The two copies of a split Gaussian move apart.
    is_first_copy = np.diff(source, prepend=-1) > 0
    side = np.where(is_split[source], np.where(is_first_copy, 1, -1), 0)
    variances = mixtures.variances[source]
    means = mixtures.means[source] + _SPLIT_DEVIATIONS * side[:, None] * np.sqrt(variances)
    first = np.searchsorted(pdf[source], np.arange(mixtures.n_pdfs + 1))
    return Mixtures(first, (mixtures.weights / copies)[source], means, variances, mixtures.transform)


def update_transform(mixtures: Mixtures, frames: np.ndarray, groups: Groups, statistics: Statistics) -> Mixtures:
    """Re-estimate the semi-tied transform row by row (Gales, 1999), with each frame given to its best Gaussian."""
    n_dims = len(mixtures.transform)
    raw_means = np.einsum("gd,rd->gr", mixtures.means, np.linalg.inv(mixtures.transform))
    members = Groups.of(groups.order, statistics.nearest, len(raw_means))
    scatter = kernels.weighted_scatter(frames, *members, raw_means, 1 / mixtures.variances)
    scatter = scatter.reshape(n_dims, n_dims, -1)[:, :, :n_dims] / len(groups.order)
    # The ridge keeps a channel that never varies, or that repeats another, from taking an infinite weight.
    diagonals = np.einsum("dii->di", scatter)
    diagonals += 1e-4 * diagonals + 1e-9 * diagonals.max()
    inverses = np.linalg.inv(scatter)
    transform = mixtures.transform.copy()
    for _ in range(_TRANSFORM_SWEEPS):
        for dim, inverse in enumerate(inverses):
            cofactors = np.linalg.inv(transform)[:, dim]
            row = inverse @ cofactors
            transform[dim] = row / np.sqrt(row @ cofactors)
    return replace(mixtures, means=np.einsum("gr,dr->gd", raw_means, transform), transform=transform)
