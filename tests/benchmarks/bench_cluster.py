"""A build on Dask workers on 127.0.0.1: how the work divides between them and the machine that loads the shards."""

import time

from distributed import Client, LocalCluster

from tests.benchmarks import corpora
from tests.warehouse.tiny_corpus import contents

HOURS = 16.6


def run(bench):
    corpus, local, shared = corpora.copies(bench, 10), bench.work / "local.duckdb", bench.work / "cluster.duckdb"
    bench.coartic("build", corpus, "--db", local)
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "scheduler_kwargs": {"dashboard": False}}
    with LocalCluster(n_workers=2, threads_per_worker=1, silence_logs=50, **options) as dask, Client(dask) as client:
        idle = sum(client.run(time.process_time).values())
        timing = bench.coartic("build", corpus, "--db", shared, "--scheduler", dask.scheduler_address)
        busy = sum(client.run(time.process_time).values())
    bench.record("16.6 h on two workers", timing.wall, "s")
    bench.record("workers, for each hour of speech", (busy - idle) / HOURS, "CPU s")
    bench.record("the loading machine, for each hour of speech", timing.cpu / HOURS, "CPU s")
    ours, theirs = contents(local), contents(shared)
    differing = [name for name in ours if ours[name] != theirs[name]]
    bench.record(" ".join(["tables that differ from a local build's", *differing]), len(differing), at_most=0)
