"""Reduces a layer to its principal components."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coartic.ingest.stamps import content_stamp


class Basis(NamedTuple):
    mean: np.ndarray  # of each of the layer's dimensions
    axes: np.ndarray  # a row for each component
    stamp: str

    @classmethod
    def of(cls, mean: np.ndarray, axes: np.ndarray) -> "Basis":
        return cls(mean, axes, content_stamp(mean.tobytes(), axes.tobytes()))

    def project(self, frames: np.ndarray) -> np.ndarray:
        return (frames - self.mean) @ self.axes.T


def fit_basis(speakers: Sequence[np.ndarray], n_components: int) -> tuple[Basis, float]:
    """Return the axes along which each speaker's frames vary most, and the share of that variance which they keep.

    Frames are centred on their speaker's mean. The views take that mean away, so an axis that told speakers apart
    would be wasted.
    """
    centred = np.concatenate([frames - frames.mean(axis=0) for frames in speakers])
    variances, vectors = np.linalg.eigh((centred.T @ centred).astype(np.float64))  # from least to greatest
    axes = vectors.T[::-1][:n_components]
    # An axis has no direction of its own, and libraries differ in which they give.
    signs = np.sign(np.take_along_axis(axes, np.abs(axes).argmax(axis=1, keepdims=True), axis=1))
    mean = np.mean([frames.mean(axis=0) for frames in speakers], axis=0)
    share = variances[-n_components:].sum() / variances.sum() if variances.any() else 0
    return Basis.of(mean, np.ascontiguousarray(axes * signs, np.float32)), float(share)
