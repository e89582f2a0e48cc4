"""16.6 hours beside the baseline script, then 100 hours within a memory limit. Needs 25 GB of disk."""

from coartic.warehouse.store.queries import reports
from tests.benchmarks import corpora
from tests.benchmarks.harness import race

LIMIT = ("--memory-limit", "4GB")


def run(bench):
    db = bench.work / "scale.duckdb"
    baseline, build, report = race(bench, corpora.copies(bench, 10), db, repeat=3)
    ours = build.wall + report.wall
    bench.record("16.6 h: baseline script", baseline.wall, "s")
    bench.record("16.6 h: build", build.wall, "s")
    bench.record("16.6 h: report levels", report.wall, "s")
    bench.record("16.6 h: build and report, against the baseline", baseline.wall / ours, "x", at_least=3)
    db.unlink()

    def timed(name, *arguments):
        timing = bench.coartic(*arguments, "--db", db, *LIMIT)
        bench.record(f"100 h: {name}", timing.wall, "s")
        bench.record(f"100 h: {name}, peak memory", timing.megabytes, "MB", at_most=6000)
        return timing.wall

    corpus = corpora.copies(bench, 60)
    first = timed("build", "build", corpus, *corpora.COPY_SPEAKERS) + timed("report levels", "report", "levels")
    bench.record("100 h: time an hour, against 16.6 h", first / 6 / ours, "x", at_most=1.25)
    bench.record("100 h: warehouse file", db.stat().st_size / 1e9, "GB")
    timed("check", "check")
    record_cost(bench, "adding --heldout", bench.coartic("build", corpus, "--heldout", "--db", db, *LIMIT))
    analyse(bench, corpus, db)


def analyse(bench, corpus, db):
    others = {name: bench.coartic("report", name, "--db", db, *LIMIT) for name in reports() if name != "levels"}
    slowest = max(others, key=lambda name: others[name].cpu)
    largest = max(each.megabytes for each in others.values())
    record_cost(bench, f"other reports, the slowest being {slowest}", others[slowest]._replace(megabytes=largest))
    aligned = bench.coartic("align", corpus, *corpora.COPY_SPEAKERS, "--out", bench.work / "aligned")
    record_cost(bench, "training and aligning", aligned)


def record_cost(bench, name, timing):
    bench.record(f"100 h: {name}", timing.cpu, "CPU s")
    bench.record(f"100 h: {name}, peak memory", timing.megabytes, "MB", at_most=6000)
