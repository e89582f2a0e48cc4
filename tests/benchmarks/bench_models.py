"""The aligner, neural sets and experiments through each interface. `bench_interfaces` has the rest of the product."""

from functools import partial

from tests.benchmarks import corpora
from tests.benchmarks.bench_neural import MODEL, model_folder
from tests.benchmarks.interfaces import job, record_jobs, record_slowest, time_plots, time_sql

NEURAL_RECORDINGS = 30
PLOTS = {
    "neural": ["layers"],
    "scarcity": ["scarcity"],
    "context": ["time-context", "context-leads", "variant-posteriors"],
    "digits": ["confusions", "rejection"],
}


def run(bench):
    model_folder()
    folders = record_jobs(bench, partial(jobs, bench))
    seconds = {size: {} for size in folders}
    for size, folder in folders.items():
        for db in sorted(folder.glob("*.duckdb")):
            seconds[size] |= {f"{name} in {db.stem}": time for name, time in time_sql(bench, db).items()}
    record_slowest(bench, "view", seconds)
    record_slowest(bench, "plot", {size: time_all_plots(bench, folder) for size, folder in folders.items()})


def time_all_plots(bench, folder):
    seconds = {}
    for stem, names in PLOTS.items():
        seconds |= time_plots(bench, folder / f"{stem}.duckdb", {name: {} for name in names})
    return seconds


def jobs(bench, size, out):
    ru, few = corpora.copies(bench, size), corpora.first_recordings(bench, NEURAL_RECORDINGS * size)
    arctic, an4 = (corpora.transcribed_copies(bench, name, size) for name in ("arctic-slt", "an4"))
    english, neural, digits = (out / f"{name}.duckdb" for name in ("english", "neural", "digits"))
    rules = {"lexicon": bench.data("lexicons/cmudict.dict"), "rules": "english"}
    recogniser = out / "digits.npz"
    return {
        "align English": job("align", arctic, out=out / "grids", language="en"),
        "align, training a model": job("align", ru, out=out / "ru"),
        "build from English transcripts": job("build", arctic, db=english, language="en"),
        "build, unchanged": job("build", db=english),
        "variants": job("variants", out / "grids", db=english, **rules),
        "build with a neural set": job("build", few, db=neural, features=f"mfcc,{MODEL}:0-2"),
        "experiment scarcity": job("experiment scarcity", ru, db=out / "scarcity.duckdb", minutes=3),
        "experiment context": job(
            "experiment context",
            corpora.transcribed_copies(bench, "arctic-slt", size, every=4),
            db=out / "context.duckdb",
            windows=70,
            epochs=0.05,
            automatic=True,
            **rules,
        ),
        "experiment digits": job(
            "experiment digits", an4, db=digits, vocabulary="english", test="an4_test/*", model=recogniser
        ),
        **{
            f"plot {name}": job("plot", name, db=out / f"{stem}.duckdb", out=out / f"{name}.png")
            for stem, names in PLOTS.items()
            for name in names
        },
        "graphs best": job("graphs best", db=digits, n_best=5, rescored=True),
        "recognise": job("recognise", recogniser, sorted(an4.glob("an4_test/*/*.wav"))),
    }
