"""Runs work on threads. Kernels, audio decoding and DuckDB release Python's lock, so threads use every core."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from operator import length_hint
from typing import Any, TypeVar

from coartic.warehouse.runtime.progress import step

Item = TypeVar("Item")
Result = TypeVar("Result")

_AHEAD_PER_THREAD = 16  # enough to keep threads busy past one slow item, and few enough to bound memory


def thread_count(threads: int | None = None) -> int:
    """Return the threads asked for, or by default one for each core that this process may use."""
    if threads:
        return threads
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def thread_pool(threads: int | None = None) -> Iterator[Executor]:
    """Yield threads whose waiting work is dropped when the block ends, as it does on Ctrl-C."""
    pool = ThreadPoolExecutor(thread_count(threads))
    try:
        yield pool
    finally:
        pool.shutdown(cancel_futures=True)


def parallel_map(
    work: Callable[[Item], Result],
    items: Iterable[Item],
    threads: int | None = None,
    label: str | None = None,
    ahead: int = _AHEAD_PER_THREAD,
) -> Iterator[Result]:
    """Yield the result of `work` on each item, in order. With a `label`, show progress.

    Like `map` it is lazy: each thread works only so many items `ahead` of the reader, who may stop early.
    """
    results = _results(work, items, thread_count(threads), ahead)
    if label is None:
        yield from results
        return
    with step(label, length_hint(items)) as advance:
        for result in results:
            advance(1)
            yield result


def in_parallel(threads: int | None, label: str | None = None) -> Callable[..., Iterator[Any]]:
    """Return `parallel_map` with these settings, for the readers in `ingest`, which know no threads or terminal."""
    return partial(parallel_map, threads=threads, label=label)


def _results(work: Callable[[Item], Result], items: Iterable[Item], threads: int, ahead: int) -> Iterator[Result]:
    if threads == 1:
        yield from map(work, items)
        return
    with thread_pool(threads) as pool:
        started: deque[Future[Result]] = deque()
        for item in items:
            started.append(pool.submit(work, item))
            if len(started) > ahead * threads:
                yield started.popleft().result()
        while started:
            yield started.popleft().result()


def batches(items: Iterable[Item], weight: Callable[[Item], float], limit: float) -> Iterator[list[Item]]:
    """Split items, in order, into lists that stop growing once they weigh `limit`."""
    batch: list[Item] = []
    total = 0.0
    for item in items:
        batch.append(item)
        total += weight(item)
        if total >= limit:
            yield batch
            batch = []
            total = 0.0
    if batch:
        yield batch
