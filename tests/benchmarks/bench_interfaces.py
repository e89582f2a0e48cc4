"""Every view, report and plot, and the commands and functions on a warehouse, at 1 minute, 1.66 and 16.6 hours.

The experiments and the aligner have benchmarks of their own. `COARTIC_BENCH_ALL=1` prints every time, not a summary.
"""

import os
import sys
from functools import partial

import coartic.warehouse as api
from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots import plot_names, render_plot
from coartic.warehouse.store.definitions import definitions
from coartic.warehouse.store.queries import reports
from tests.benchmarks import corpora

PLOT_OPTIONS = {
    "diphone": {"first": "m", "second": "aa"},
    "trajectory": {"left": "m", "phone": "aa", "right": "n"},
    "tree": {"phone": "aa"},
}
LONG_PHONES = "from phones where not is_pause order by duration desc limit 20"


def run(bench):
    sizes = {"1 min": corpora.one_minute(bench), "1.66 h": bench.festvox_ru, "16.6 h": corpora.copies(bench, 10)}
    times = {size: {} for size in sizes}
    # Processes come first: a child's peak memory starts from its parent's.
    for measure in (commands, functions):
        for number, (size, corpus) in enumerate(sizes.items()):
            times[size] |= measure(bench, corpus, bench.work / f"{number}.duckdb")
    for kind in ("coartic", "Python", "report", "plot", "view"):
        names = [name for name in times["1.66 h"] if name.startswith(kind)]
        if kind in ("report", "plot", "view") and not os.environ.get("COARTIC_BENCH_ALL"):
            bench.record(f"{kind}s timed, of which the slowest follow", len(names))
            names = sorted(names, key=times["1.66 h"].get, reverse=True)[:3]
        for name in names:
            for size in sizes:
                if name in times[size]:
                    bench.record(f"{name}, {size}", times[size][name], "s")
    growth = {name: times["16.6 h"][name] / usual for name, usual in times["1.66 h"].items() if usual > 0.1}
    worst = max(growth, key=growth.get)
    bench.record(f"steepest growth for 10 times the speech ({worst})", growth[worst], "x", at_most=15)


def commands(bench, corpus, db):
    out = db.with_suffix("")
    out.mkdir()
    arguments = {
        "build": ["build", corpus],
        "build, unchanged": ["build", corpus],
        "build, adding --heldout": ["build", corpus, "--heldout"],
        "report --html": ["report", "--html", out / "study.html"],
        "build, adding f0 and formants": ["build", corpus, "--no-heldout", "--features", "mfcc,f0,formants"],
        "check": ["check"],
        "sql": ["sql", "select phone, median(duration) from phones group by phone"],
        "upgrade": ["upgrade"],
        "export phones": ["export", "phones", "--out", out / "phones.parquet"],
        "export textgrids": ["export", "textgrids", "--out", out / "grids"],
        "export clips": ["export", "clips", LONG_PHONES, "--out", out / "clips"],
        "clusters grow": ["clusters", "grow", "paper", "--preset", "paper"],
        "clusters drop": ["clusters", "drop", "paper"],
        "trajectories": ["trajectories", "--feature-set", "f0"],
    }
    return {f"coartic {name}": bench.coartic(*each, "--db", db).wall for name, each in arguments.items()}


def functions(bench, corpus, db):
    """Time a fresh build with the held-out study, and all that reads it, for MFCCs; then tracks for the rest."""
    calls = {
        "Python build": partial(api.build, corpus, db.with_suffix(".fresh")),
        "Python report levels": partial(api.report, "levels", db, feature_set="mfcc"),
        "Python query": partial(api.query, "from phones", db),
    }
    times = {name: bench.call(call).wall for name, call in calls.items()}
    api.build(corpus, db, heldout=True)
    with api.connect(db) as con:

        def whole(query):
            """Compute every column of every row, for one feature set."""
            only = "where feature_set = 'mfcc'" if "feature_set" in con.sql(query).columns else ""
            return bench.call(
                lambda: con.execute(f"select max(hash(*columns(*))) from ({query}) {only}").fetchall()
            ).wall

        times |= {f"view {name}": whole(f"from {name}") for name, each in definitions().items() if each.kind == "view"}
        times |= {f"report {name}": whole(each.body) for name, each in reports().items()}
        [(token,)] = con.execute(f"select phone_id from ({LONG_PHONES}) limit 1").fetchall()
        for name in plot_names():
            options = {"id": token} if name == "token" else PLOT_OPTIONS.get(name, {})
            try:
                times[f"plot {name}"] = bench.call(partial(render_plot, con, name, **options)).wall
            except CoarticError as nothing_to_draw:  # an experiment's plot
                print(f"plot {name} is not timed: {nothing_to_draw}", file=sys.stderr)
    return times
