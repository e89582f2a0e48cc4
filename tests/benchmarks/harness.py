"""What every benchmark uses: corpora, peers, timers and the table of results."""

import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from tests.shared import COARTIC, ROOT, SHARED

CACHE = Path(os.environ.get("COARTIC_BENCH_CACHE", ROOT / ".cache"))
HERE = Path(__file__).parent


class Unavailable(Exception):
    """A corpus or peer cannot be had here; the benchmark is skipped with this reason."""


class Timing(NamedTuple):
    wall: float
    cpu: float
    megabytes: float = 0.0  # peak resident memory, for a process
    result: object = None  # a process's standard output, or a function's value


class Bench:
    def __init__(self, work):
        self.work = work  # an empty folder, removed afterwards
        self.rows = []

    @cached_property
    def festvox_ru(self):
        target = CACHE / "festvox-ru"
        if subprocess.run(["bash", HERE / "get-festvox-ru", target]).returncode:
            raise Unavailable("festvox-ru could not be fetched with apt-get")
        return target

    @cached_property
    def warehouse(self):
        """The default build of festvox-ru. Copy it before changing it."""
        self.coartic("build", self.festvox_ru, "--db", self.work / "festvox-ru.duckdb")
        return self.work / "festvox-ru.duckdb"

    @cached_property
    def baseline(self):
        """The NumPy, SciPy and pandas script on festvox-ru."""
        return self.process([sys.executable, HERE / "baseline.py", self.festvox_ru], repeat=5)

    @cached_property
    def kaldi(self):
        """The folder of Kaldi's programs, installed from conda-forge on first use."""
        prefix = CACHE / "kaldi"
        if not (prefix / "bin" / "compute-mfcc-feats").exists():
            installer = next(filter(shutil.which, ["micromamba", "mamba", "conda"]), None)
            arguments = ["create", "-y", "-q", "-p", prefix, "--override-channels", "-c", "conda-forge", "kaldi=*=cpu*"]
            if installer is None or subprocess.run([installer, *arguments]).returncode:
                raise Unavailable("Kaldi needs micromamba, mamba or conda, and conda-forge")
        return prefix / "bin"

    def data(self, relative):
        if not (path := SHARED / "data" / relative).exists():
            raise Unavailable(f"needs real data: ../shared/data/{relative}")
        return path

    def process(self, command, repeat=1, before=lambda: None, **options):
        """Time a whole process with its children, calling `before` ahead of each run. Return the median run."""
        runs = []
        for _ in range(repeat):
            before()
            runs.append(_time_process([str(part) for part in command], options))
        return _median(runs)

    def coartic(self, *arguments, **options):
        return self.process([*COARTIC, *arguments], **options)

    def call(self, function, repeat=1):
        """Time a function in this process. Return the median run."""
        runs = []
        for _ in range(repeat):
            wall, cpu = time.perf_counter(), time.process_time()
            result = function()
            runs.append(Timing(time.perf_counter() - wall, time.process_time() - cpu, 0.0, result))
        return _median(runs)

    def record(self, name, value, unit="", *, at_least=None, at_most=None):
        """Add a figure, with its target if it has one."""
        target, is_met = "", None
        if at_least is not None:
            target, is_met = f">= {at_least:g}", value >= at_least
        if at_most is not None:
            target, is_met = f"<= {at_most:g}", value <= at_most
        verdict = {None: "", True: "met", False: "MISSED"}[is_met]
        self.rows.append((name, float(f"{value:.4g}"), unit, target, verdict))
        print(*self.rows[-1], sep="  ", file=sys.stderr, flush=True)


def race(bench, corpus, db, repeat):
    """Run the baseline script, a fresh build and its first report in turns. Return the median run of each."""
    turns = [
        (
            bench.process([sys.executable, HERE / "baseline.py", corpus]),
            bench.coartic("build", corpus, "--db", db, before=lambda: db.unlink(missing_ok=True)),
            bench.coartic("report", "levels", "--db", db),
        )
        for _ in range(repeat)
    ]
    return map(_median, zip(*turns, strict=True))


def _median(runs):
    return sorted(runs, key=lambda run: run.wall)[len(runs) // 2]


def _time_process(command, options):
    with tempfile.TemporaryFile("w+") as out, tempfile.TemporaryFile("w+") as err:
        began = time.perf_counter()
        process = subprocess.Popen(command, stdout=out, stderr=err, **options)
        _, status, usage = os.wait4(process.pid, 0)
        wall = time.perf_counter() - began
        process.returncode = os.waitstatus_to_exitcode(status)
        out.seek(0)
        err.seek(0)
        if process.returncode:
            raise RuntimeError(f"{' '.join(command)} failed:\n{err.read()[-3000:]}")
        return Timing(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, out.read())
