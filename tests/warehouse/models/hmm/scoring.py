"""Computes every score that a search could ask for."""

import math

import numpy as np
from numpy.ctypeslib import as_ctypes

from coartic.warehouse.models.search.scores import BLOCK


def log_likelihoods(mixtures, frames):
    """Return the (frames, pdfs) matrix."""
    scores = mixtures.scores(frames, np.full(mixtures.n_pdfs, 0.5))
    inputs = [as_ctypes(array) for array in (scores.frames, scores.parameters, scores.layout)]
    blocks = np.empty((mixtures.n_pdfs, math.ceil(len(frames) / BLOCK), BLOCK), np.float32)
    for pdf, block in np.ndindex(blocks.shape[:2]):
        scores.fill(pdf, block, *inputs, as_ctypes(blocks[pdf, block]))
    return blocks.reshape(mixtures.n_pdfs, -1).T[: len(frames)]
