"""Splits a corpus into training and test sets, in the same way for every experiment."""

from collections.abc import Sequence
from dataclasses import InitVar, dataclass
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

import numpy as np

from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import CoarticError
from coartic.warehouse.models.folds import deal
from coartic.warehouse.runtime.progress import say, warn

NEVER_TESTED = -1
Grouping = Literal["speaker", "recording", "utterance"]


class Spoken(NamedTuple):
    """Where an utterance, or a whole recording, comes from."""

    source: Source
    speaker: str


class Assignment(NamedTuple):
    """`fold_of` gives each item's fold. Each fold in `tested` is tested in turn, by models of all the other items."""

    fold_of: np.ndarray
    tested: list[int]


@dataclass(frozen=True, kw_only=True)
class Split:
    """What the user asked for: `folds`, perhaps with `only_fold` of them tested, or else one `test` set.

    `default_folds` is the experiment's own number, which tells whether `folds` was asked for.
    """

    folds: int
    only_fold: int | None = None
    test: str | None = None
    default_folds: InitVar[int]

    def __post_init__(self, default_folds: int) -> None:
        if self.test is not None and self.only_fold is not None:
            raise CoarticError("--test makes one test set, and no folds; leave out --only-fold")
        if self.test is not None and self.folds != default_folds:
            raise CoarticError("--test makes one test set, and no folds; leave out --folds")
        if self.folds < 2:
            raise CoarticError("--folds must be 2 or more")
        if self.only_fold not in (None, *range(self.folds)):
            raise CoarticError(f"--only-fold must be from 0 to {self.folds - 1}, one less than --folds")

    def assign(self, items: Sequence[Spoken], finest: Grouping = "speaker") -> Assignment:
        """Deal speakers out to the folds. With too few, deal out recordings and then utterances, down to `finest`.

        Where speakers are the finest, there is at most one fold for each.
        """
        if self.test is not None:
            return Assignment(np.where(_test_set(items, self.test), 0, NEVER_TESTED), [0])
        _mention_own_splits(items)
        fold_of = self._deal(items, finest)
        n_folds = int(fold_of.max()) + 1
        if self.only_fold is not None and self.only_fold >= n_folds:
            raise CoarticError(f"{n_folds} speakers make only {n_folds} folds; give an --only-fold below that")
        return Assignment(fold_of, list(range(n_folds)) if self.only_fold is None else [self.only_fold])

    def _deal(self, items: Sequence[Spoken], finest: Grouping) -> np.ndarray:
        speakers = [item.speaker for item in items]
        if finest == "speaker" and len(set(speakers)) < 2:
            raise CoarticError("folds need 2 speakers or more; tell them apart with --speaker, or split with --test")
        if finest == "speaker" or len(set(speakers)) >= self.folds:
            return deal(speakers, self.folds)
        recordings = [item.source.name for item in items]
        if len(set(recordings)) >= self.folds:
            self._warn_of_shared_speakers("recordings")
            return deal(recordings, self.folds)
        if finest == "utterance" and len(items) >= self.folds:
            self._warn_of_shared_speakers("utterances")
            return deal(np.arange(len(items)), self.folds)
        count = len(items) if finest == "utterance" else len(set(recordings))
        raise CoarticError(f"{count} {finest}s are too few for {self.folds} folds; give fewer with --folds")

    def _warn_of_shared_speakers(self, dealt: str) -> None:
        warn(f"There are fewer speakers than the {self.folds} folds, so folds are of {dealt} and share their speakers.")


def _test_set(items: Sequence[Spoken], pattern: str) -> np.ndarray:
    """Mark the items whose recording's name matches; if none does, those whose split's name does."""
    is_tested = np.array([fnmatchcase(item.source.name, pattern) for item in items])
    if not is_tested.any():
        splits = [item.source.split for item in items]
        is_tested = np.array([split is not None and fnmatchcase(split, pattern) for split in splits])
    if is_tested.all() or not is_tested.any():
        own = _own_splits(items)
        or_split = f", or be one of the corpus's own splits: {', '.join(own)}" if own else ""
        raise CoarticError(
            f'--test "{pattern}" matches {"every" if is_tested.any() else "no"} recording; it must match whole '
            f'names, such as "{items[0].source.name}", with * and [] as wildcards{or_split}'
        )
    return is_tested


def _own_splits(items: Sequence[Spoken]) -> list[str]:
    return sorted({item.source.split for item in items if item.source.split})


def _mention_own_splits(items: Sequence[Spoken]) -> None:
    own = _own_splits(items)
    if len(own) > 1:
        say(f"The folds ignore the corpus's own splits ({', '.join(own)}); to test on one, name it with --test.")
