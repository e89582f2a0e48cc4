"""Each query of the cookbook on festvox-ru, as a whole `coartic sql` process, against the baseline script."""

from tests.cookbook import FEATURES, QUERIES


def run(bench):
    db = bench.work / "cookbook.duckdb"
    bench.coartic("build", bench.festvox_ru, "--db", db, "--features", FEATURES)
    for question, sql in QUERIES.items():
        timing = bench.coartic("sql", sql, "--db", db, "--format", "csv", repeat=3)
        has_rows = len(timing.result.splitlines()) > 1  # festvox-ru has no words
        name = f"cookbook: {question}{'' if has_rows else ' (no rows)'}"
        bench.record(name, 100 * timing.wall / bench.baseline.wall, "% of the baseline", at_most=15)
