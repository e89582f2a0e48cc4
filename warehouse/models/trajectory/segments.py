"""Segments of speech, as spans of one matrix. `O` is a segment's frames, and `Z` polynomial terms of their times."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.polynomial import Legendre, Polynomial

from coartic.warehouse.models.trajectory.kernels import segment_products, segment_shapes

BATCH_SEGMENTS = 2048


@dataclass(frozen=True)
class Segments:
    """The spans `starts[i]:ends[i]` of `frames`. They may overlap, and none is empty."""

    frames: np.ndarray
    starts: np.ndarray
    ends: np.ndarray

    @classmethod
    def of(cls, pieces: Sequence[np.ndarray]) -> "Segments":
        lengths = np.array([len(piece) for piece in pieces])
        ends = np.cumsum(lengths)
        return cls(np.concatenate(pieces, dtype=np.float32), ends - lengths, ends)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Segments":
        return replace(self, starts=self.starts[chosen], ends=self.ends[chosen])

    @property
    def lengths(self) -> np.ndarray:
        return self.ends - self.starts

    def channels(self, n_channels: int) -> "Segments":
        return replace(self, frames=np.ascontiguousarray(self.frames[:, :n_channels]))

    def batches(self) -> Iterator["Segments"]:
        return (self[first : first + BATCH_SEGMENTS] for first in range(0, len(self), BATCH_SEGMENTS))

    def statistics(self, degree: int, n_parts: int = 1, dtype: type = np.float32) -> np.ndarray:
        """Return the upper triangle of `[Z O]'[Z O]` for each equal part of each segment: (segments, parts, cells)."""
        size = degree + 1 + self.frames.shape[1]
        out: np.ndarray = np.empty((len(self), n_parts, size * (size + 1) // 2), dtype)
        segment_products(self.frames, self.starts, self.ends, degree, n_parts, out)
        return out

    def power_statistics(self, degree: int) -> np.ndarray:
        """Return each segment's `[Z O]'[Z O]` with powers of time in `Z`. Cells of an undefined channel are NaN."""
        undefined = ~np.isfinite(self.frames)
        filled = replace(self, frames=np.where(undefined, 0, self.frames))
        matrices = square_matrices(filled.statistics(degree, dtype=np.float64)[:, 0])
        to_powers = np.eye(matrices.shape[1])
        for power in range(degree + 1):
            to_powers[: power + 1, power] = Polynomial.basis(power).convert(domain=[0, 1], kind=Legendre).coef
        # Each column's undefined values before each frame; the columns of Z have none.
        undefined_before = np.pad(undefined.cumsum(axis=0), ((1, 0), (degree + 1, 0)))
        missing = undefined_before[self.ends] > undefined_before[self.starts]
        return np.where(missing[:, None] | missing[:, :, None], np.nan, to_powers.T @ matrices @ to_powers)

    def shapes(self, degree: int) -> np.ndarray:
        """Return each segment's own polynomial, as one row of coefficients."""
        return segment_shapes(self.frames, self.starts, self.ends, degree).reshape(len(self), -1)


def square_matrices(triangles: np.ndarray) -> np.ndarray:
    """Unpack upper triangles, on the last axis, into symmetric matrices."""
    size = int(np.sqrt(2 * triangles.shape[-1]))
    rows, columns = np.triu_indices(size)
    matrices = np.empty((*triangles.shape[:-1], size, size))
    matrices[..., rows, columns] = matrices[..., columns, rows] = triangles
    return matrices
