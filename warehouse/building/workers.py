"""Runs a build's jobs away from its one connection, and loads the tables that they return."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from functools import partial
from typing import Protocol

import pyarrow as pa
from duckdb import DuckDBPyConnection

from coartic.warehouse.runtime.parallel import thread_count, thread_pool
from coartic.warehouse.runtime.progress import step
from coartic.warehouse.store.arrow import insert
from coartic.warehouse.store.connections import limited

Tables = list[tuple[str, pa.Table]]
_BYTES_PER_INSERT = 1_000_000  # smaller tables wait for more, since each insert takes a millisecond


class Job(Protocol):
    """The work on a batch of recordings. It is picklable, and equal stamps mean equal results."""

    @property
    def stamp(self) -> str: ...

    @property
    def size(self) -> int: ...

    def run(self) -> Tables: ...


class Workers:
    """`threads` is how many this machine may use."""

    def __init__(self, executor: Executor, threads: int) -> None:
        self.executor = executor
        self.threads = threads
        self._unloaded: deque[Callable[[], None]] = deque()

    def prepare(self, work: Callable[[], None]) -> None:
        """Start work that later jobs would otherwise wait for, and that they repeat if it fails."""
        self.executor.submit(work)

    def jobs_ahead(self, is_python_bound: bool) -> int:
        """Return how many jobs may run while one is loaded. Jobs that run only Python are quicker one at a time."""
        return 0 if is_python_bound else self.threads + 1

    def start(self, job: Job) -> Callable[[], Tables]:
        """Start a job, and return a function that waits for its tables."""
        future: Future[Tables] = self.executor.submit(job.run)
        return future.result

    def results(self, jobs: Iterable[Job], *, is_python_bound: bool = False) -> Iterator[tuple[int, Tables]]:
        """Yield each job's size and tables in order, starting only as many jobs as keep the workers busy."""
        running: deque[tuple[int, Callable[[], Tables]]] = deque()

        def finish_oldest() -> tuple[int, Tables]:
            size, wait = running.popleft()
            return size, wait()

        for job in jobs:
            running.append((job.size, self.start(job)))
            while len(running) > self.jobs_ahead(is_python_bound):
                yield finish_oldest()
        while running:
            yield finish_oldest()

    def load(
        self,
        con: DuckDBPyConnection,
        jobs: Iterable[Job],
        description: str,
        total: int,
        *,
        is_python_bound: bool = False,
    ) -> None:
        """Insert each job's tables in order."""
        self._insert(con, self.results(jobs, is_python_bound=is_python_bound), description, total)

    def load_later(self, con: DuckDBPyConnection, jobs: Iterable[Job], description: str, total: int) -> None:
        """Start jobs whose tables are small, to run beside the build's next steps. `catch_up` inserts the tables."""
        running = [(job.size, self.start(job)) for job in jobs]
        self._unloaded.append(
            partial(self._insert, con, ((size, wait()) for size, wait in running), description, total)
        )

    def catch_up(self) -> None:
        while self._unloaded:
            self._unloaded.popleft()()

    def _insert(
        self, con: DuckDBPyConnection, results: Iterator[tuple[int, Tables]], description: str, total: int
    ) -> None:
        waiting: defaultdict[tuple[str, pa.Schema], list[pa.Table]] = defaultdict(list)

        def flush(least_bytes: int) -> None:
            for (name, _), tables in waiting.items():
                if tables and sum(table.get_total_buffer_size() for table in tables) >= least_bytes:
                    insert(con, name, pa.concat_tables(tables))
                    tables.clear()

        # With more threads, DuckDB would gather each table's rows in parts, and then copy them all again.
        with step(description, total) as advance, limited(con, threads=1):
            for size, tables in results:
                for name, table in tables:
                    if table.num_rows:
                        waiting[name, table.schema].append(table)
                flush(_BYTES_PER_INSERT)
                advance(size)
            flush(0)


@contextmanager
def local_workers(threads: int | None = None) -> Iterator[Workers]:
    with thread_pool(threads) as pool:
        yield Workers(pool, thread_count(threads))
