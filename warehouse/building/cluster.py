"""Runs a build's jobs on Dask workers, which leave their tables as Parquet shards on shared storage."""

import shutil
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from tempfile import mkdtemp
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet as parquet

from coartic.ingest.errors import CoarticError
from coartic.warehouse.building.workers import Job, Tables, Workers
from coartic.warehouse.runtime.parallel import thread_count
from coartic.warehouse.runtime.release import RELEASE

if TYPE_CHECKING:
    from distributed import Client, Future

_WAIT_SECONDS = 600  # a batch queue may take minutes to start the first worker
_ANSWER_SECONDS = 60  # for the scheduler to answer a question
_POLL_SECONDS = 2


class ClusterWorkers(Workers):
    """A shard is a folder named for its job's stamp, so a later build finds those that an interrupted one finished."""

    def __init__(self, client: "Client", shards: Path) -> None:
        super().__init__(client.get_executor(pure=False), thread_count())
        self.client = client
        self.address = client.scheduler.address
        self.shards = shards
        self.checked: set[str] = set()  # the addresses of the workers that are known to have coartic

    def prepare(self, work: Callable[[], None]) -> None:
        """Do nothing: the work would ready only one worker."""

    def jobs_ahead(self, is_python_bound: bool) -> int:
        return 2 * self._count_threads() + 1  # workers come and go

    def start(self, job: Job) -> Callable[[], Tables]:
        shard = self.shards / f"{RELEASE}-{job.stamp}"
        future = None if shard.exists() else self._submit(job, shard)

        def wait() -> Tables:
            if future:
                self._finish(future)
            try:
                return _read_shard(shard)
            except (OSError, pa.ArrowException):  # a crash of the shared storage may leave one damaged
                shutil.rmtree(shard, ignore_errors=True)
            self._finish(self._submit(job, shard))
            return _read_shard(shard)

        return wait

    def wait_until_ready(self) -> None:
        """Wait for a worker. Refuse a cluster that cannot unpickle a job, which Dask reports obscurely, or never."""
        try:
            self._ask(self.client.run_on_scheduler, import_module, __name__)
        except ImportError as error:
            raise _not_installed(f"the Dask scheduler at {self.address}", error) from None
        deadline = time.monotonic() + _WAIT_SECONDS
        while not self._count_threads():
            if time.monotonic() > deadline:
                raise _no_workers(self.address)
            time.sleep(0.1)

    def _count_threads(self) -> int:
        threads = self._ask(self.client.nthreads)
        if new := list(threads.keys() - self.checked):
            outcomes = self._ask(self.client.run, import_module, __name__, workers=new, on_error="return")
            for address, outcome in outcomes.items():
                if isinstance(outcome, ImportError):
                    raise _not_installed(f"the Dask worker at {address}", outcome)
            self.checked.update(new)
        return sum(threads.values())

    def _ask(self, question: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        """Call one of the client's methods, which would wait without end for a scheduler that has stopped."""

        async def answer() -> Any:
            return await question(*arguments, **options)  # in the client's own loop, its methods are awaited

        if self.client.status != "running":
            raise self._lost()
        try:
            return self.client.sync(answer, callback_timeout=_ANSWER_SECONDS)
        except (OSError, CancelledError):
            raise self._lost() from None

    def _submit(self, job: Job, shard: Path) -> "Future":
        try:
            return self.client.submit(write_shard, job, shard, RELEASE, pure=False)
        except Exception:  # Dask has no one error for a client that is closed
            if self.client.status != "running":
                raise self._lost() from None
            raise

    def _finish(self, future: "Future") -> None:
        """Wait for a job for as long as there are a scheduler and workers."""
        last_seen = time.monotonic()
        while not future.done():
            with suppress(TimeoutError, CancelledError):
                future.exception(_POLL_SECONDS)
            if self._count_threads():
                last_seen = time.monotonic()
            elif time.monotonic() - last_seen > _WAIT_SECONDS:
                raise _no_workers(self.address)
        try:
            future.result(_ANSWER_SECONDS)
        except (CancelledError, TimeoutError, ConnectionError):
            raise self._lost() from None
        except Exception:
            self._count_threads()  # a worker that joined late may lack coartic
            raise

    def _lost(self) -> CoarticError:
        return CoarticError(
            f"the Dask scheduler at {self.address} has gone away, and the warehouse is unchanged; "
            "start it and build again, which reuses the finished jobs"
        )


def _not_installed(where: str, error: ImportError) -> CoarticError:
    return CoarticError(f"{where} cannot import coartic ({error}); install coartic {RELEASE} where it runs")


def _no_workers(address: str) -> CoarticError:
    return CoarticError(f"the Dask scheduler at {address} has had no worker for {_WAIT_SECONDS} s; start some")


def _read_shard(shard: Path) -> Tables:
    files = sorted(shard.iterdir())
    return [(file.stem.partition("-")[2], parquet.ParquetFile(file).read()) for file in files]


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
    try:
        workers = ClusterWorkers(client, shards)
        workers.wait_until_ready()
        shards.mkdir(parents=True, exist_ok=True)
        yield workers
    except KilledWorker as error:
        raise CoarticError(f"a job killed each worker that took it; give them more memory ({error})") from error
    finally:
        with suppress(OSError, CancelledError):
            client.close(timeout=_POLL_SECONDS)
    shutil.rmtree(shards, ignore_errors=True)
