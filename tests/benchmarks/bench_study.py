"""The context-size study: the time of `--heldout` and of each report."""

REPORTS = [
    "levels", "biphone-wins", "from-class", "to-class", "class-pairs", "global-mse", "correlations", "clusterings",
    "tree-questions", "phone-set", "heldout", "heldout-contexts", "context-gains", "definiteness", "diphone-spreads",
    "channels",
]  # fmt: skip


def run(bench):
    db = bench.work / "heldout.duckdb"

    def build(*options):
        return bench.coartic(
            "build", bench.festvox_ru, "--db", db, *options, repeat=3, before=lambda: db.unlink(missing_ok=True)
        )

    plain, studied = build(), build("--heldout")
    bench.record("--heldout: added time / baseline", (studied.wall - plain.wall) / bench.baseline.wall, at_most=1)
    bench.record("--heldout: peak memory", studied.megabytes, "MB")
    for name in REPORTS:
        timing = bench.coartic("report", name, "--db", db, repeat=3)
        bench.record(f"report {name} / baseline", 100 * timing.wall / bench.baseline.wall, "%", at_most=15)
