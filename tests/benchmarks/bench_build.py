"""The main job beside the baseline script, and builds of other shapes."""

import os

import duckdb

from tests.benchmarks import corpora
from tests.benchmarks.harness import race

LEVELS = ("triphone", "tree", "biphone", "monophone", "broad_class")


def run(bench):
    db = bench.work / "race.duckdb"

    def fresh(corpus, *options, repeat=3, **process_options):
        timing = bench.coartic(
            "build", corpus, "--db", db, *options, repeat=repeat, before=lambda: db.unlink(True), **process_options
        )
        with duckdb.connect(db, read_only=True) as con:
            return timing, con.execute("select sum(duration) / 3600 from recordings").fetchall()[0][0]

    usual, hours = fresh(bench.festvox_ru)
    cold, _ = fresh(bench.festvox_ru, repeat=1, env=os.environ | {"NUMBA_CACHE_DIR": str(bench.work / "numba")})
    bench.record("first build: compiling", cold.wall - usual.wall, "s", at_most=20)

    baseline, build, report = race(bench, bench.festvox_ru, db, repeat=7)
    expected = [line.split() for line in baseline.result.splitlines()[1:]]
    ours = {row[1]: row[2:5] for row in map(str.split, report.result.splitlines())}
    gaps = [abs(float(a) / float(b) - 1) for level, *row in expected for a, b in zip(ours[level], row, strict=True)]
    bench.record("largest difference from the baseline's counts and errors", 100 * max(gaps), "%", at_most=0.1)
    bench.record("baseline script", baseline.wall, "s")
    bench.record("build", build.wall, "s")
    bench.record("report levels", report.wall, "s")
    bench.record(
        "build and report, against the baseline", baseline.wall / (build.wall + report.wall), "x", at_least=2.2
    )
    bench.record("build and report, peak memory", max(build.megabytes, report.megabytes), "MB", at_most=630)
    bench.record("baseline script, peak memory", baseline.megabytes, "MB")
    bench.record("warehouse file", db.stat().st_size / 1e6 / hours, "MB an hour", at_most=65)
    again = bench.coartic("build", bench.festvox_ru, "--db", db, repeat=5)
    bench.record("unchanged rebuild, share of a full one", 100 * again.wall / build.wall, "%", at_most=25)
    bench.record("coartic --help", bench.coartic("--help", repeat=5).wall, "s")
    with duckdb.connect(db, read_only=True) as con:
        for name, queries in [
            ("mse_by_level, dynamic references", ["from mse_by_level where reference = 'dynamic'"]),
            ("mse_by_level, all rows", ["from mse_by_level"]),
            ("the slowest level by level_mse", [f"from level_mse('{level}_keys')" for level in LEVELS]),
        ]:
            slowest = max(bench.call(lambda sql=sql: con.execute(sql).fetchall(), repeat=5).wall for sql in queries)
            bench.record(name, slowest, "s")

    for name, corpus, options, limit in [
        ("20,000 one-second files", corpora.one_second_files(bench), (), 2),
        ("one 2-hour file", corpora.long_file(bench), (), 2),
        ("44.1 kHz audio", corpora.high_rate(bench), (), None),
        ("310 speakers", corpora.many_speakers(bench), corpora.COPY_SPEAKERS, None),
    ]:
        timing, own_hours = fresh(corpus, *options)
        bench.record(
            f"{name}: time an hour, against the usual",
            timing.wall / own_hours / (build.wall / hours),
            "x",
            at_most=limit,
        )
        bench.record(f"{name}: peak memory", timing.megabytes, "MB", at_most=2000)
        bench.record(f"{name}: report levels", bench.coartic("report", "levels", "--db", db).wall, "s")
    wide, _ = fresh(corpora.wide_frames(bench), "--frames", "wide=wide,step=20")
    bench.record("10 minutes of 768 channels: build", wide.wall, "s")
    bench.record("10 minutes of 768 channels: peak memory", wide.megabytes, "MB", at_most=2000)
    bench.record("10 minutes of 768 channels: report levels", bench.coartic("report", "levels", "--db", db).wall, "s")
