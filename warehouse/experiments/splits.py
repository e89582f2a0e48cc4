"""Splits of utterances into training and test sets."""

from collections.abc import Sequence
from fnmatch import fnmatchcase

import numpy as np

from coartic.ingest.errors import CoarticError
from coartic.warehouse.models.folds import speaker_folds


def assign_folds(recordings: Sequence[str], speakers: Sequence[str], n_folds: int, test: str | None) -> np.ndarray:
    """Return the fold that tests each item, or -1 for none: by speaker, unless a pattern names the test recordings."""
    if test is None:
        if len(set(speakers)) < 2:
            raise CoarticError("folds need 2 speakers or more; tell them apart with --speaker, or split with --test")
        if n_folds < 2:
            raise CoarticError("--folds must be 2 or more")
        return speaker_folds(speakers, n_folds)
    chosen = np.array([fnmatchcase(name, test) for name in recordings])
    if chosen.all() or not chosen.any():
        raise CoarticError(
            f'--test "{test}" matches {"every" if chosen.any() else "no"} recording; '
            f'it must match whole names, such as "{recordings[0]}", with * and [] as wildcards'
        )
    return chosen - 1
