"""A warehouse's commands, Python functions, views, reports and plots, at 1.66 and 16.6 hours.

`bench_models` has the aligner, neural sets and experiments, and the browser has a benchmark of its own.
"""

from functools import partial

from coartic.warehouse import Warehouse
from coartic.warehouse.plots import plot_names
from tests.benchmarks import corpora
from tests.benchmarks.bench_models import PLOTS
from tests.benchmarks.interfaces import job, record_jobs, record_slowest, time_plots, time_sql

PLOT_OPTIONS = {
    "diphone": {"first": "m", "second": "aa"},
    "trajectory": {"left": "m", "phone": "aa", "right": "n"},
    "tree": {"phone": "aa"},
}
OF_MODELS = {name for names in PLOTS.values() for name in names} | {"word-recognition"}
LONG_PHONES = "from phones where not is_pause order by duration desc limit 20"
DB, STUDY_DB = "measures.duckdb", "study.duckdb"
HELDOUT_PLOTS = ("learning-curves", "trajectory")


def run(bench):
    # Processes come first: a child's peak memory starts from its parent's.
    folders = record_jobs(bench, partial(jobs, bench))
    for kind, measure, name in (
        ("method", time_methods, DB),
        ("plot", time_own_plots, DB),
        ("view", time_sql, DB),
        ("held-out plot", time_heldout_plots, STUDY_DB),
        ("stored-study view", time_sql, STUDY_DB),
    ):
        record_slowest(bench, kind, {size: measure(bench, folder / name) for size, folder in folders.items()})


def jobs(bench, size, out):
    corpus = corpora.copies(bench, size)
    on_study, on_db = (partial(job, db=out / name) for name in (STUDY_DB, DB))
    (out / "classes.csv").write_text("vowel_class,phone,prev_phone\nTOO,u,coronal\n")
    return {
        "build": on_study("build", corpus, speaker=corpora.COPY_SPEAKERS[1]),
        "build, unchanged": on_study("build"),
        "check": on_study("check"),
        "build, adding --heldout": on_study("build", heldout=True),
        "report --html": on_study("report --html", out / "study.html"),
        "report coarticulation": on_study("report", "coarticulation"),
        "build, adding --coarticulation": on_study("build", coarticulation=True),
        "report --html, stored": on_study("report --html", out / "stored.html"),
        "report coarticulation, stored": on_study("report", "coarticulation"),
        "plot coarticulation, stored": on_study("plot", "coarticulation", out=out / "stored.png"),
        "sql speaker_coarticulation, stored": on_study("sql", "from speaker_coarticulation where phone is null"),
        "clusters grow": on_study("clusters grow", "paper", preset="paper"),
        "clusters drop": on_study("clusters drop", "paper"),
        "build with f0, formants and intensity": on_db(
            "build", corpus, speaker=corpora.COPY_SPEAKERS[1], features="mfcc,f0,formants,intensity"
        ),
        "build, adding voice": on_db("build", features="mfcc,f0,formants,intensity,voice"),
        "sql": on_db("sql", "select phone, median(duration) from phones group by phone"),
        "plot vowel-space": on_db("plot", "vowel-space", out=out / "vowels.png"),
        "classes": on_db("classes", out / "classes.csv"),
        "corrections export": on_db("corrections export", "outliers", out=out / "check.xlsx"),
        "corrections import": on_db("corrections import", out / "check.xlsx"),
        "corrections confirm": on_db("corrections confirm"),
        "export vowels": on_db("export", "vowels", out=out / "vowels.csv"),
        "export tracks": on_db("export tracks", "vowels", out=out / "tracks.parquet"),
        "export tracks of MFCCs": on_db("export tracks", "vowels", out=out / "mfcc.parquet", feature_set="mfcc"),
        "export textgrids": on_db("export textgrids", out=out / "grids"),
        "export clips": on_db("export clips", LONG_PHONES, out=out / "clips"),
        "trajectories": on_db("trajectories", feature_set="f0"),
        "agreement": job("agreement", corpus, out / "grids"),
    }


def longest_token(warehouse):
    return warehouse.query(LONG_PHONES)["phone_id"][0]


def time_methods(bench, db):
    with Warehouse(db) as warehouse:
        token = longest_token(warehouse)
        calls = {
            "report levels": partial(warehouse.report, "levels"),
            "query phones": partial(warehouse.query, "from phones"),
            "query vowels": partial(warehouse.query, "from vowels"),
            "frames": partial(warehouse.frames, token, "mfcc"),
            "audio": partial(warehouse.audio, token),
        }
        return {name: bench.call(call).wall for name, call in calls.items()}


def time_own_plots(bench, db):
    with Warehouse(db) as warehouse:
        token = longest_token(warehouse)
    options = PLOT_OPTIONS | {"token": {"id": token}}
    names = [name for name in plot_names() if name not in (*OF_MODELS, *HELDOUT_PLOTS)]
    return time_plots(bench, db, {name: options.get(name, {}) for name in names})


def time_heldout_plots(bench, db):
    return time_plots(bench, db, {name: PLOT_OPTIONS.get(name, {}) for name in HELDOUT_PLOTS})
