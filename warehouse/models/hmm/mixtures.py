"""Diagonal Gaussian mixtures that share one linear transform of the frames."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from coartic.ingest.simd import LANES, new_rows
from coartic.warehouse.models.hmm import kernels
from coartic.warehouse.models.search.scores import BLOCK, FrameScores


class ShiftedPdfs(NamedTuple):
    """The arrays that `kernels.fill_shifted_scores` reads."""

    packed: np.ndarray
    layout: np.ndarray


@dataclass(frozen=True)
class Mixtures:
    """Pdf `p` mixes Gaussians `first[p]:first[p + 1]`, which describe `frames @ transform.T`."""

    first: np.ndarray
    weights: np.ndarray
    means: np.ndarray
    variances: np.ndarray
    transform: np.ndarray

    @classmethod
    def flat(cls, n_pdfs: int, mean: np.ndarray, variance: np.ndarray) -> "Mixtures":
        """Return pdfs that are all the same Gaussian."""
        means, variances = (np.tile(row, (n_pdfs, 1)) for row in (mean, variance))
        return cls(np.arange(n_pdfs + 1), np.ones(n_pdfs), means, variances, np.eye(len(mean)))

    @property
    def n_pdfs(self) -> int:
        return len(self.first) - 1

    @cached_property
    def pdf_of_gaussian(self) -> np.ndarray:
        return np.repeat(np.arange(self.n_pdfs), np.diff(self.first))

    @cached_property
    def padded_transform(self) -> np.ndarray:
        """The transform with an even number of rows, as the kernels take it."""
        return np.ascontiguousarray(np.pad(self.transform, ((0, len(self.transform) % 2), (0, 0))), np.float32)

    @cached_property
    def packed(self) -> np.ndarray:
        """The Gaussians in the layout that `kernels` describes."""
        n_dims = len(self.transform)
        scales = np.sqrt(0.5 / self.variances)
        packed = np.zeros((len(self.weights), 2 * len(self.padded_transform) + 1), np.float32)
        jacobian = np.linalg.slogdet(self.transform)[1]
        packed[:, 0] = np.log(self.weights) + np.log(scales).sum(axis=1) - n_dims / 2 * math.log(math.pi) + jacobian
        packed[:, 1 : 2 * n_dims : 2] = scales
        packed[:, 2 : 2 * n_dims + 1 : 2] = -scales * self.means
        return packed.reshape(-1)

    @cached_property
    def _layout(self) -> np.ndarray:
        return np.array([len(self.padded_transform), *self.first.tolist()], np.int32)

    def scores(self, frames: np.ndarray, stay: np.ndarray) -> FrameScores:
        """Return scores that the search computes only where it looks."""
        return FrameScores(
            len(frames), stay, kernels.fill_scores.ctypes, self._blocks(frames), self.packed, self._layout
        )

    def shifted_scores(self, frames: np.ndarray, stay: np.ndarray, shifted: ShiftedPdfs) -> FrameScores:
        """Return the scores of the pdfs that `shifted_pdfs` made."""
        working_space = np.zeros((BLOCK, frames.shape[1]), np.float32)
        blocks = self._blocks(np.concatenate([working_space, frames]))
        return FrameScores(len(frames), stay, kernels.fill_shifted_scores.ctypes, blocks, *shifted)

    def shifted_pdfs(self, pdfs: np.ndarray, rows: np.ndarray, shifts: np.ndarray) -> ShiftedPdfs:
        """Return new pdfs, of which number `i` is `pdfs[i]` moved by `shifts[rows[i]]`. No Gaussian is copied."""
        n_dims = len(self.padded_transform)
        transformed = shifts.astype(np.float32) @ self.padded_transform.T
        places = np.column_stack([self.first[pdfs], self.first[pdfs + 1], len(self.packed) + rows * n_dims])
        return ShiftedPdfs(np.append(self.packed, transformed), np.append(n_dims, places).astype(np.int32))

    def _blocks(self, frames: np.ndarray) -> np.ndarray:
        if frames.shape[1] != len(self.transform):
            raise ValueError(f"the model takes frames of {len(self.transform)} channels, not {frames.shape[1]}")
        n_blocks = math.ceil(len(frames) / BLOCK)
        blocks = new_rows(n_blocks * len(self.padded_transform) * BLOCK // LANES)
        values = np.ascontiguousarray(frames, np.float32)
        kernels.gather_blocks(values, np.arange(len(frames)), self.padded_transform, blocks)
        return blocks
