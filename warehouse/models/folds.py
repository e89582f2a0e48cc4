"""Deals items out to folds."""

from collections.abc import Sequence

import numpy as np


def deal(groups: Sequence[str] | np.ndarray, n_folds: int) -> np.ndarray:
    """Return each item's fold, given its group, such as its speaker. Groups take turns in the order of their names."""
    group_numbers = np.unique(groups, return_inverse=True)[1]
    return group_numbers % n_folds


def halves(speakers: np.ndarray) -> np.ndarray:
    """Mark one half of a training set, to tune on: every other speaker, or with one speaker every other item."""
    groups = speakers if len(set(speakers)) > 1 else np.arange(len(speakers))
    return deal(groups, 2) == 1
