"""Deals items out to folds."""

from collections.abc import Sequence

import numpy as np


def speaker_folds(speakers: Sequence[str] | np.ndarray, n_folds: int) -> np.ndarray:
    """Return each item's fold. Speakers are dealt out in the order of their names."""
    return np.unique(speakers, return_inverse=True)[1] % n_folds


def halves(speakers: np.ndarray) -> np.ndarray:
    """Mark one half of a training set, to tune on: every other speaker, or with one speaker every other item."""
    return (speaker_folds(speakers, 2) if len(set(speakers)) > 1 else np.arange(len(speakers)) % 2) == 1
