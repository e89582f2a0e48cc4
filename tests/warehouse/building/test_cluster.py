"""Builds on a real Dask scheduler and worker processes, all on 127.0.0.1."""

import os
import signal
import subprocess
import sys
from contextlib import contextmanager

import pytest

from coartic.ingest.errors import CoarticError
from coartic.warehouse import build
from coartic.warehouse.building import cluster, frames, pipeline
from tests.warehouse.tiny_corpus import contents, rows, write_recording

distributed = pytest.importorskip("distributed")
FEATURES = "mfcc,f0"


@pytest.fixture(scope="module")
def dask():
    with distributed.LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        silence_logs=50,
        scheduler_kwargs={"dashboard": False},
    ) as local:
        yield local


@pytest.fixture(autouse=True)
def small_jobs(monkeypatch):
    monkeypatch.setattr(frames, "_JOB_VALUES", 20_000)


@pytest.fixture(scope="module")
def local_contents(demo_corpus, tmp_path_factory):
    db = tmp_path_factory.mktemp("local") / "local.duckdb"
    build(demo_corpus, db, features=FEATURES)
    return contents(db)


def test_a_cluster_build_equals_a_local_one_though_a_worker_is_killed(
    dask, demo_corpus, local_contents, tmp_path, monkeypatch
):
    started, start = [], cluster.ClusterWorkers.start

    def start_then_kill(workers, job):
        started.append(job)
        wait = start(workers, job)
        if len(started) == 14:
            os.kill(dask.workers[0].pid, signal.SIGKILL)
        return wait

    monkeypatch.setattr(cluster.ClusterWorkers, "start", start_then_kill)
    build(demo_corpus, tmp_path / "cluster.duckdb", features=FEATURES, scheduler=dask.scheduler_address)
    assert len(started) > 18
    assert contents(tmp_path / "cluster.duckdb") == local_contents
    assert [path.name for path in tmp_path.iterdir()] == ["cluster.duckdb"]


def test_an_interrupted_build_reuses_finished_shards(dask, demo_corpus, local_contents, tmp_path, monkeypatch):
    def interrupt(*arguments, **options):
        raise KeyboardInterrupt

    options = {"features": FEATURES, "scheduler": dask.scheduler_address, "shards": tmp_path / "shared"}
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(pipeline, "record_build", interrupt)
        build(demo_corpus, tmp_path / "cluster.duckdb", **options)
    monkeypatch.setattr(cluster, "write_shard", None)  # any job that is submitted again fails
    build(demo_corpus, tmp_path / "cluster.duckdb", **options)
    assert contents(tmp_path / "cluster.duckdb") == local_contents


def test_alignment_runs_on_the_workers(dask, demo_corpus, tmp_path):
    options = {"lexicon": demo_corpus / "lexicon.dict", "model": tmp_path / "model.npz"}
    for name, scheduler in [("trained", None), ("local", None), ("cluster", dask.scheduler_address)]:
        build(demo_corpus, tmp_path / f"{name}.duckdb", scheduler=scheduler, **options)
    assert contents(tmp_path / "cluster.duckdb") == contents(tmp_path / "local.duckdb")


def test_without_dask_the_extra_is_named(demo_corpus, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(CoarticError, match=r"\.\[cluster\]"):
        build(demo_corpus, tmp_path / "cluster.duckdb", scheduler="tcp://127.0.0.1:1")


def test_the_workers_read_labels_in_the_given_encoding(dask, tmp_path):
    labels = write_recording(tmp_path / "corpus", "a", [("д", 0.2), ("а", 0.2)]).with_suffix(".TextGrid")
    labels.write_text(labels.read_text(encoding="utf-8"), encoding="cp1251")
    build(tmp_path / "corpus", tmp_path / "a.duckdb", encoding="cp1251", scheduler=dask.scheduler_address)
    assert rows(tmp_path / "a.duckdb", "select phone from phones order by start_time") == [("д",), ("а",)]


SERVER = """
import asyncio, sys
from distributed import Scheduler, Worker

async def serve():
    places = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "dashboard": False}
    async with Scheduler(port=0, **places) as scheduler, Worker(scheduler.address, nthreads=1, **places):
        print(scheduler.address, flush=True)
        await asyncio.sleep(120)

if sys.argv[1] == "bare":
    sys.modules["coartic"] = None
asyncio.run(serve())
"""


@contextmanager
def own_scheduler(kind):
    """Yield a process that is a scheduler and its worker, and its address."""
    command = [sys.executable, "-c", SERVER, kind]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            yield server, server.stdout.readline().strip()
        finally:
            server.kill()


def test_a_scheduler_that_lacks_coartic_is_named(demo_corpus, tmp_path):
    with (
        own_scheduler("bare") as (_, address),
        pytest.raises(CoarticError, match=r"scheduler .* cannot import coartic"),
    ):
        build(demo_corpus, tmp_path / "a.duckdb", scheduler=address)


def test_a_worker_that_lacks_coartic_is_named(dask, demo_corpus, tmp_path):
    with distributed.Client(dask, set_as_default=False) as client:
        client.run(lambda: sys.modules.update({"coartic.warehouse.building.cluster": None}))
        try:
            with pytest.raises(CoarticError, match=r"worker .* cannot import coartic"):
                build(demo_corpus, tmp_path / "a.duckdb", scheduler=dask.scheduler_address)
        finally:
            client.run(lambda: sys.modules.pop("coartic.warehouse.building.cluster"))


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGSTOP])
def test_a_scheduler_that_goes_away_ends_the_build(demo_corpus, tmp_path, monkeypatch, ending):
    start = cluster.ClusterWorkers.start
    with own_scheduler("whole") as (server, address):

        def start_then_end(workers, job):
            wait = start(workers, job)
            monkeypatch.setattr(cluster, "_ANSWER_SECONDS", 1)
            server.send_signal(ending)
            return wait

        monkeypatch.setattr(cluster.ClusterWorkers, "start", start_then_end)
        with pytest.raises(CoarticError, match="has gone away"):
            build(demo_corpus, tmp_path / "a.duckdb", scheduler=address)
    assert not (tmp_path / "a.duckdb").exists()
