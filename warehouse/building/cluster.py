"""Runs a build's jobs on Dask workers, which leave their tables as Parquet shards on shared storage."""

import shutil
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager
from pathlib import Path
from tempfile import mkdtemp

import pyarrow.parquet as parquet

from coartic.ingest.errors import CoarticError
from coartic.warehouse.building.workers import Job, Tables, Workers
from coartic.warehouse.runtime.parallel import thread_count
from coartic.warehouse.runtime.release import RELEASE

_WAIT_SECONDS = 600  # a batch queue may take minutes to start the first worker


class ClusterWorkers(Workers):
    """A shard is a folder named for its job's stamp, so a later build finds those that an interrupted one finished."""

    def __init__(self, executor: Executor, count_threads: Callable[[], int], shards: Path) -> None:
        super().__init__(executor, thread_count())
        self.count_threads = count_threads
        self.shards = shards

    def jobs_ahead(self, is_python_bound: bool) -> int:
        return 2 * self.count_threads() + 1  # workers come and go

    def start(self, job: Job) -> Callable[[], Tables]:
        shard = self.shards / f"{RELEASE}-{job.stamp}"
        future = None if shard.exists() else self.executor.submit(write_shard, job, shard, RELEASE)

        def wait() -> Tables:
            if future:
                future.result()
            files = sorted(shard.iterdir())
            return [(file.stem.partition("-")[2], parquet.ParquetFile(file).read()) for file in files]

        return wait


def write_shard(job: Job, shard: Path, release: str) -> None:
    if release != RELEASE:
        raise CoarticError(f"a worker has coartic {RELEASE} and this build has {release}; install the same on each")
    if not shard.parent.is_dir():
        raise CoarticError(f"a worker cannot see {shard.parent}; give --shards a folder on storage that all share")
    unfinished = Path(mkdtemp(dir=shard.parent, prefix="unfinished-"))
    for number, (name, table) in enumerate(job.run()):
        parquet.write_table(table, unfinished / f"{number:06}-{name}.parquet", compression="none", use_dictionary=False)
    try:
        unfinished.rename(shard)
    except OSError:
        if not shard.exists():  # else a worker that was given up for lost has finished the same job
            raise


@contextmanager
def cluster_workers(address: str, folder: Path) -> Iterator[Workers]:
    """Yield the cluster's workers. The shards are removed only if the block succeeds."""
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise CoarticError('--scheduler needs Dask; install it from the clone with: pip install ".[cluster]"') from None
    shards = folder.absolute()
    try:
        client = Client(address, set_as_default=False)
    except (OSError, ValueError) as error:
        raise CoarticError(f"no Dask scheduler answers at {address}; check the address ({error})") from error
    with client:
        try:
            client.wait_for_workers(1, timeout=_WAIT_SECONDS)
            shards.mkdir(parents=True, exist_ok=True)
            yield ClusterWorkers(client.get_executor(pure=False), lambda: sum(client.nthreads().values()), shards)
        except KilledWorker as error:
            raise CoarticError(f"a job killed each worker that took it; give them more memory ({error})") from error
    shutil.rmtree(shards, ignore_errors=True)
