"""The context-size study: the held-out margins on both corpora, and the time of `--heldout` and of each report."""

import shutil

from coartic.ingest.phonology.phonesets import PhoneSet
from coartic.warehouse import query
from coartic.warehouse.analyses.clusterings.statistics import load_tokens
from coartic.warehouse.analyses.heldout.study import store_heldout
from coartic.warehouse.store.database import transaction

REPORTS = [
    "levels", "biphone-wins", "from-class", "to-class", "class-pairs", "global-mse", "correlations", "clusterings",
    "tree-questions", "phone-set", "heldout", "heldout-contexts",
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
    record_margins(bench, "festvox-ru", db)
    bench.coartic("build", bench.data("arctic-slt"), "--db", bench.work / "arctic.duckdb", "--heldout")
    record_margins(bench, "arctic-slt", bench.work / "arctic.duckdb")


def record_margins(bench, corpus, db):
    errors = heldout_errors(db)
    for level, share, target in (
        ("triphone", 1, 12),
        ("backoff", 1, 7),
        ("tree", 1, 4),
        ("triphone", 0.25, 0),
        ("tree", 0.25, 0),
    ):
        gain = 100 * (1 - errors["predicted", share] / errors[level, 1])
        bench.record(
            f"{corpus}: predicted from {share:g} of the data, below {level} from all", gain, "%", at_least=target
        )
    with transaction(featureless := shutil.copy(db, bench.work / "featureless.duckdb")) as con:
        con.execute("delete from stored_heldout_errors")
        store_heldout(con, "mfcc", load_tokens(con), PhoneSet("none", {}, ()), threads=2)
    for share in (1, 0.25):
        error = heldout_errors(featureless)["predicted", share]
        bench.record(f"{corpus}: predicted from {share:g} of the data, without phone features", error, "MSE")


def heldout_errors(db):
    rows = query("select level, train_share, mse_mean from heldout_mse_by_level where contexts = 'all'", db).rows()
    return {(level, share): error for level, share, error in rows}
