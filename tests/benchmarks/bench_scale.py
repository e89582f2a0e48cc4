"""16.6 hours beside the baseline script, then 100 hours within a memory limit. Needs 25 GB of disk."""

import shutil

from tests.benchmarks import corpora
from tests.benchmarks.bench_study import REPORTS
from tests.benchmarks.harness import race

LIMIT = ("--memory-limit", "4GB")


def run(bench):
    db = bench.work / "scale.duckdb"
    bench.coartic("build", bench.festvox_ru, "--heldout", "--db", db)
    usual = time_reports(bench, db)

    corpus = corpora.copies(bench, 10)
    baseline, build, report = race(bench, corpus, db, repeat=3)
    ours = build.wall + report.wall
    bench.record("16.6 h: baseline script", baseline.wall, "s")
    bench.record("16.6 h: build", build.wall, "s")
    bench.record("16.6 h: report levels", report.wall, "s")
    bench.record("16.6 h: build and report, against the baseline", baseline.wall / ours, "x", at_least=3)
    bench.record("16.6 h: peak memory", max(build.megabytes, report.megabytes), "MB", at_most=2350)
    bench.record("16.6 h: baseline script, peak memory", baseline.megabytes, "MB")
    bench.record(
        "16.6 h: adding a recording, share of a build", 100 * add_one(bench, corpus, db) / build.wall, "%", at_most=50
    )
    bench.coartic("build", corpus, "--heldout", "--db", db)
    record_growth(bench, "16.6 h", time_reports(bench, db), usual, limit=2)
    db.unlink()

    def timed(name, *arguments):
        timing = bench.coartic(*arguments, "--db", db, *LIMIT)
        bench.record(f"100 h: {name}", timing.wall, "s")
        bench.record(f"100 h: {name}, peak memory", timing.megabytes, "MB", at_most=6000)
        return timing.wall

    corpus = corpora.copies(bench, 60)
    first = timed("build", "build", corpus, *corpora.COPY_SPEAKERS) + timed("report levels", "report", "levels")
    bench.record("100 h: time an hour, against 16.6 h", first / 6 / ours, "x", at_most=1.25)
    bench.record("100 h: warehouse file", db.stat().st_size / 1e6 / 99.6, "MB an hour", at_most=65)
    timed("check", "check")
    timed("report coarticulation", "report", "coarticulation")
    timed("adding --heldout", "build", corpus, "--heldout")
    record_growth(bench, "100 h", time_reports(bench, db), usual, limit=4)


def add_one(bench, corpus, db):
    """Time the build that finds one more recording, which is then taken out again."""
    added = [corpus / "wav" / "added.wav", corpus / "lab" / "added.lab"]
    try:
        for path in added:
            shutil.copy(path.with_stem("s00_ru_0001"), path)
        return bench.coartic("build", corpus, "--db", db).wall
    finally:
        for path in added:
            path.unlink(missing_ok=True)


def time_reports(bench, db):
    return {name: bench.coartic("report", name, "--db", db, *LIMIT, repeat=3).wall for name in REPORTS}


def record_growth(bench, size, times, usual, limit):
    for name in sorted(times, key=lambda name: times[name] / usual[name])[-3:]:
        bench.record(f"{size}: report {name}, against 1.66 h", times[name] / usual[name], "x", at_most=limit)
    bench.record(f"{size}: the slowest context-size report, {max(times, key=times.get)}", max(times.values()), "s")
