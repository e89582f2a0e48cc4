"""Align a hypothesis with its reference, and count the errors."""

from collections.abc import Hashable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numba import njit

Item = TypeVar("Item", bound=Hashable)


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
    deletions, insertions = len(pairs) - len(hypothesis), len(pairs) - len(reference)
    return Errors(hits, len(reference) - hits - deletions, deletions, insertions)


@njit(cache=True, nogil=True)
def _pair(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Return pairs of indices, last first. An edit costs more than all the hits can earn, so hits only break ties."""
    rows, columns = len(first), len(second)
    edit = rows + 1
    cost = np.empty(columns + 1, np.int64)
    # Bit 0: the step uses an item of the first sequence. Bit 1: of the second.
    steps = np.empty((rows + 1, columns + 1), np.uint8)
    for column in range(columns + 1):
        cost[column], steps[0, column] = column * edit, 2
    for row in range(1, rows + 1):
        diagonal = cost[0]
        cost[0], steps[row, 0] = row * edit, 1
        for column in range(1, columns + 1):
            best, step = diagonal + (-1 if first[row - 1] == second[column - 1] else edit), 3
            if cost[column] + edit < best:
                best, step = cost[column] + edit, 1
            if cost[column - 1] + edit < best:
                best, step = cost[column - 1] + edit, 2
            diagonal, cost[column], steps[row, column] = cost[column], best, step
    pairs = np.empty((rows + columns, 2), np.int32)
    n_pairs = 0
    while rows or columns:
        step = steps[rows, columns]
        rows, columns = rows - (step & 1), columns - (step >> 1)
        pairs[n_pairs, 0] = rows if step & 1 else -1
        pairs[n_pairs, 1] = columns if step & 2 else -1
        n_pairs += 1
    return pairs[:n_pairs]
