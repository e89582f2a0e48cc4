"""Runs the benchmarks: `python -m tests.benchmarks [NAME ...]`. Prints a Markdown table for each."""

import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from coartic.warehouse.cli.formats import Format, print_rows
from tests.benchmarks.harness import CACHE, HERE, Bench, Unavailable


def run_one(name):
    CACHE.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(dir=CACHE) as work:
        bench = Bench(Path(work))
        print(f"\n### {name}\n", flush=True)
        try:
            import_module(f"tests.benchmarks.bench_{name}").run(bench)
        except Unavailable as reason:
            print(f"Skipped, from here on: {reason}\n")
        print_rows(["figure", "value", "unit", "target", "result"], bench.rows, Format.MARKDOWN)


if __name__ == "__main__":
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    names = sys.argv[1:] or sorted(path.stem.removeprefix("bench_") for path in HERE.glob("bench_*.py"))
    if len(names) == 1:
        run_one(names[0])
    else:
        # A process each: a child's peak memory starts from its parent's.
        sys.exit(max(subprocess.run([sys.executable, "-m", "tests.benchmarks", name]).returncode for name in names))
