"""Align a hypothesis with its reference, and count the errors."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np

from coartic.ingest.compiling import compiled

Item = TypeVar("Item", bound=Hashable)

# A step of an alignment uses an item of the first sequence, of the second, or of both.
_FIRST, _SECOND, _BOTH = range(3)


class Errors(NamedTuple):
    hits: int
    substitutions: int
    deletions: int
    insertions: int

    @property
    def total(self) -> int:
        return self.substitutions + self.deletions + self.insertions


def edit_pairs(reference: Sequence[Item], hypothesis: Sequence[Item]) -> list[tuple[Item | None, Item | None]]:
    """Pair two sequences with the fewest edits, and of those ways the one with most hits. None marks a gap."""
    codes: dict[Item, int] = {}
    first, second = (
        np.array([codes.setdefault(item, len(codes)) for item in items], np.int32) for items in (reference, hypothesis)
    )
    return [
        (reference[said] if said >= 0 else None, hypothesis[heard] if heard >= 0 else None)
        for said, heard in _pair(first, second)[::-1].tolist()
    ]


def count_errors(reference: Sequence[Item], hypothesis: Sequence[Item]) -> Errors:
    pairs = edit_pairs(reference, hypothesis)
    hits = sum(said == heard for said, heard in pairs)
    deletions = len(pairs) - len(hypothesis)
    insertions = len(pairs) - len(reference)
    return Errors(hits, len(reference) - hits - deletions, deletions, insertions)


@compiled(nogil=True)
def _pair(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return pairs of indices, last first. An edit costs more than all the hits can earn, so hits only break ties."""
    n_rows, n_columns = len(first), len(second)
    edit = n_rows + 1
    cost = np.empty(n_columns + 1, np.int64)  # one row of the table, overwritten by the next
    steps = np.empty((n_rows + 1, n_columns + 1), np.uint8)
    for column in range(n_columns + 1):
        cost[column] = column * edit
        steps[0, column] = _SECOND
    for row in range(1, n_rows + 1):
        diagonal = cost[0]
        cost[0] = row * edit
        steps[row, 0] = _FIRST
        for column in range(1, n_columns + 1):
            best = diagonal + (-1 if first[row - 1] == second[column - 1] else edit)
            step = _BOTH
            if cost[column] + edit < best:
                best, step = cost[column] + edit, _FIRST
            if cost[column - 1] + edit < best:
                best, step = cost[column - 1] + edit, _SECOND
            diagonal = cost[column]
            cost[column] = best
            steps[row, column] = step
    pairs = np.full((n_rows + n_columns, 2), -1, np.int32)
    n_pairs = 0
    row, column = n_rows, n_columns
    while row or column:
        step = steps[row, column]
        if step != _SECOND:
            row -= 1
            pairs[n_pairs, 0] = row
        if step != _FIRST:
            column -= 1
            pairs[n_pairs, 1] = column
        n_pairs += 1
    return pairs[:n_pairs]
