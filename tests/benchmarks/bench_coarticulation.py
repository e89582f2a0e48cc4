"""Coarticulation: its time beside the baseline's, the findings on both corpora, and the checks on planted speech."""

from coartic.ingest.demo import write_demo
from coartic.warehouse import build, connect
from tests.coarticulation import demo_pulls, shuffle_contexts

WHOLE = "from summarise_effects('coarticulation_points') where phone is null order by direction desc"


def run(bench):
    record_times(bench)
    for corpus in (bench.data("arctic-slt"), bench.festvox_ru):
        build(corpus, db := bench.work / f"{corpus.name}.duckdb")
        record_findings(bench, corpus.name, db)
    write_demo(demo := bench.work / "demo", recordings_per_speaker=100)
    build(demo, db := bench.work / "demo.duckdb", features="formants")
    with connect(db) as con:
        for phones, (pull, margin) in zip(("vowels", "consonants"), demo_pulls(con), strict=True):
            bench.record(f"synthetic demo: pull on {phones}", 100 * pull, f"% ± {100 * margin:.1f}")


def record_times(bench):
    baseline = bench.baseline.wall
    usual = bench.coartic("report", "coarticulation", "--db", bench.warehouse, repeat=5)
    bench.record("report coarticulation / baseline", 100 * usual.wall / baseline, "%", at_most=50)
    bench.record("report coarticulation", usual.wall, f"s, {usual.megabytes:.0f} MB")


def record_findings(bench, corpus, db):
    with connect(db) as con:
        for row in con.sql(WHOLE).pl().rows(named=True):
            for column, scale, unit in (("effect", 100, "%"), ("across", 100, "%"), ("reach", 1000, "ms")):
                margin = scale * (row[f"{column}_high"] - row[f"{column}_low"]) / 2
                bench.record(f"{corpus}: {row['direction']}, {column}", scale * row[column], f"{unit} ± {margin:.1f}")
        shuffle_contexts(con)
        shuffled = con.sql("from coarticulation_profiles where effect is not null").pl()
    whole = shuffled.filter(shuffled["phone"].is_null())
    bench.record(f"{corpus}, shuffled: the largest effect over all phones", 100 * whole["effect"].abs().max(), "%")
    covered = (shuffled["effect_low"] < 0) & (shuffled["effect_high"] > 0)
    bench.record(f"{corpus}, shuffled: intervals that hold 0", 100 * covered.mean(), "%", at_least=95)
