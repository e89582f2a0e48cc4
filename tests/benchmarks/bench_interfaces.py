"""The commands, Python functions, views, reports and plots of a warehouse, at 1.66 and 16.6 hours.

The experiments, the browser and neural sets have benchmarks of their own. `COARTIC_BENCH_SIZES=1` keeps to 1.66 hours.
"""

import os
import sys
from functools import partial

import coartic.warehouse as api
from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots import plot_names
from coartic.warehouse.store.definitions import definitions
from coartic.warehouse.store.queries import reports
from tests.benchmarks import corpora

PLOT_OPTIONS = {
    "diphone": {"first": "m", "second": "aa"},
    "trajectory": {"left": "m", "phone": "aa", "right": "n"},
    "tree": {"phone": "aa"},
}
LONG_PHONES = "from phones where not is_pause order by duration desc limit 20"
SHOWN = 6
# A row for each value of each frame, which nobody reads whole.
NOT_READ_WHOLE = {"frame_values", "normalised_frame_values"}


def run(bench):
    counts = [int(count) for count in os.environ.get("COARTIC_BENCH_SIZES", "1,10").split(",")]
    sizes = {f"{1.66 * count:.3g} h": corpora.copies(bench, count) for count in counts}
    times = {size: {} for size in sizes}
    # Processes come first: a child's peak memory starts from its parent's.
    for measure in (commands, functions):
        for size, corpus in sizes.items():
            times[size] |= measure(bench, corpus, bench.work / f"{corpus.name}.duckdb")
    usual, largest = times[min(sizes)], times[max(sizes)]
    for kind in ("coartic", "Python", "report", "plot", "view"):
        names = [name for name in usual if name.startswith(kind)]
        if kind in ("report", "plot", "view"):
            bench.record(f"{kind}s timed, of which the slowest follow", len(names))
            names = sorted(names, key=largest.get, reverse=True)[:SHOWN]
        for name in names:
            for size in sizes:
                bench.record(f"{name}, {size}", times[size][name], "s")
    growth = {name: largest[name] / seconds for name, seconds in usual.items() if seconds > 0.1}
    worst = max(growth, key=growth.get)
    bench.record(f"steepest growth for 10 times the speech ({worst})", growth[worst], "x", at_most=15)


def commands(bench, corpus, db):
    out = db.with_suffix("")
    out.mkdir()
    (out / "classes.csv").write_text("vowel_class,phone,prev_phone\nTOO,u,coronal\n")
    arguments = {
        "build": ["build", corpus, *corpora.COPY_SPEAKERS],
        "build, unchanged": ["build"],
        "check": ["check"],
        "build, adding --heldout": ["build", "--heldout"],
        "report --html": ["report", "--html", out / "study.html"],
        "clusters grow": ["clusters", "grow", "paper", "--preset", "paper"],
        "clusters drop": ["clusters", "drop", "paper"],
        "build, adding f0, formants and intensity": ["build", "--features", "mfcc,f0,formants,intensity"],
        "build, adding voice": ["build", "--no-heldout", "--features", "mfcc,f0,formants,intensity,voice"],
        "sql": ["sql", "select phone, median(duration) from phones group by phone"],
        "classes": ["classes", out / "classes.csv"],
        "corrections export": ["corrections", "export", "outliers", "--out", out / "check.xlsx"],
        "corrections import": ["corrections", "import", out / "check.xlsx"],
        "export vowels": ["export", "vowels", "--out", out / "vowels.csv"],
        "export tracks": ["export", "tracks", "--out", out / "tracks.parquet"],
        "export textgrids": ["export", "textgrids", "--out", out / "grids"],
        "export clips": ["export", "clips", LONG_PHONES, "--out", out / "clips"],
        "trajectories": ["trajectories", "--feature-set", "f0"],
    }
    times = {f"coartic {name}": bench.coartic(*each, "--db", db).wall for name, each in arguments.items()}
    times["coartic agreement"] = bench.coartic("agreement", corpus, out / "grids").wall
    return times


def functions(bench, corpus, db):
    """Each view and report is read whole, for MFCCs if it has a feature set."""
    times = {"Python build, unchanged": bench.call(partial(api.build, db=db)).wall}
    with api.Warehouse(db) as warehouse, api.connect(db) as con:
        [(token,)] = con.execute(f"select phone_id from ({LONG_PHONES}) limit 1").fetchall()
        calls = {
            "Python report levels": partial(warehouse.report, "levels"),
            "Python query phones": partial(warehouse.query, "from phones"),
            "Python query vowels": partial(warehouse.query, "from vowels"),
            "Python frames": partial(warehouse.frames, token, "mfcc"),
            "Python audio": partial(warehouse.audio, token),
        }
        times |= {name: bench.call(call).wall for name, call in calls.items()}
        for name in plot_names():
            options = {"id": token} if name == "token" else PLOT_OPTIONS.get(name, {})
            try:
                times[f"plot {name}"] = bench.call(partial(warehouse.plot, name, **options)).wall
            except CoarticError as nothing_to_draw:  # an experiment's plot
                print(f"plot {name} is not timed: {nothing_to_draw}", file=sys.stderr)

        def whole(query):
            only = "where feature_set = 'mfcc'" if "feature_set" in con.sql(query).columns else ""
            return bench.call(
                lambda: con.execute(f"select max(hash(*columns(*))) from ({query}) {only}").fetchall()
            ).wall

        con.execute("set variable study_feature_sets = ['mfcc']")
        views = [name for name, each in definitions().items() if each.kind == "view" and name not in NOT_READ_WHOLE]
        times |= {f"view {name}": whole(f"from {name}") for name in views}
        times |= {f"report {name}": whole(each.body) for name, each in reports().items()}
    return times
