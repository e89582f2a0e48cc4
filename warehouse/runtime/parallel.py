"""Runs work on threads."""

import os
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

Item = TypeVar("Item")


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def batches(items: Iterable[Item], weight: Callable[[Item], float], limit: float) -> Iterator[list[Item]]:
    """Split items, in order, into lists that stop growing once they weigh `limit`."""
    batch: list[Item] = []
    total = 0.0
    for item in items:
        batch.append(item)
        if (total := total + weight(item)) >= limit:
            yield batch
            batch, total = [], 0.0
    if batch:
        yield batch
