"""VOT against people's marks in TIMIT and VoxAngeles, and its cost. Thresholds were chosen on the first halves."""

import shutil
import time
from unittest.mock import patch

import duckdb
import numpy as np
import soundfile

import coartic.warehouse
from coartic.warehouse.building import steps

FIRST_HALF = "left(recording, 3) in ('dr1', 'dr2', 'dr3', 'dr4', 'ace', 'aeb', 'ben', 'ces', 'ell', 'gla')"
HALVES = {"first half": FIRST_HALF, "second half": f"not {FIRST_HALF}"}
# Every release that is marked before a vowel, with the aligned stop that overlaps it most, if any.
RELEASES = """
    create table releases as
    select
        marked.recording, marked.is_voiced, found.confidence, found.vot,
        marked.end_time - marked.start_time as length,
        coalesce(abs(found.vot - length) <= 0.01 + 1e-9, false) as is_right,
        coalesce(abs(found.release_duration - length) <= 0.01 + 1e-9, false) as is_as_long
    from marked
    left join found
        on found.recording = marked.recording and lower(found.phone) = marked.phone
        and found.end_time > marked.start_time - 0.03 and found.start_time < marked.end_time + 0.03
    where marked.phone in ('p', 't', 'k', 'b', 'd', 'g')
    qualify row_number() over (partition by marked.phone_id order by abs(found.end_time - marked.end_time)) = 1
"""


def run(bench):
    timit(bench)
    voxangeles(bench)
    festvox_ru(bench)


def stops_of(bench, corpus, name, **options):
    db = bench.work / f"stops-{name}.duckdb"
    coartic.warehouse.build(corpus, db, **options)
    with coartic.warehouse.connect(db) as con:
        return con.sql("from stops").to_arrow_table()


def with_noise(corpus, folder, ratio_db):
    shutil.copytree(corpus, folder, copy_function=shutil.copyfile)
    random = np.random.default_rng(0)
    for path in sorted(folder.rglob("*.flac")):
        samples, rate = soundfile.read(path)
        soundfile.write(path, samples + random.normal(size=len(samples)) * samples.std() / 10 ** (ratio_db / 20), rate)
    return folder


def timit(bench):
    corpus = bench.data("timit-sample")
    texts = bench.work / "timit-texts"
    shutil.copytree(corpus, texts, ignore=shutil.ignore_patterns("*.phn", "*.wrd"), copy_function=shutil.copyfile)
    marked = stops_of(bench, corpus, "marked")
    conditions = {
        "aligned": stops_of(bench, texts, "aligned", language="en"),
        "own labels": marked,
        "aligned, noise at 15 dB": stops_of(bench, with_noise(texts, bench.work / "noisy", 15), "noisy", language="en"),
    }
    for condition, found in conditions.items():
        con = duckdb.connect()
        con.register("marked", marked)
        con.register("found", found)
        con.execute(RELEASES)

        def record(name, expression, where, con=con, condition=condition, **bounds):
            [(share, count)] = con.sql(
                f"select avg(({expression})::int), count(*) from releases where {where}"
            ).fetchall()
            bench.record(f"TIMIT, {condition}: {name} ({count})", 100 * (share or 0), "%", **bounds)

        for half, chosen in HALVES.items():
            bounds = {"at_least": 70} if condition == "aligned" else {}
            record(f"/p t k/ within 10 ms, {half}", "is_right", f"not is_voiced and {chosen}", **bounds)
            record(f"/b d g/ release within 10 ms, {half}", "is_as_long", f"is_voiced and {chosen}")
        for low, high in ((0, 0.5), (0.5, 0.8), (0.8, 1.01)):
            where = f"vot >= 0 and confidence >= {low} and confidence < {high}"
            record(f"within 10 ms at a confidence from {low}", "is_right", where)


def voxangeles(bench):
    """People put a prevoiced stop's start at its voicing, and a voiceless stop's end at the vowel's."""
    con = duckdb.connect()
    con.register("stops", stops_of(bench, bench.data("voxangeles"), "voxangeles"))
    measures = {
        "measured": ("vot is not null", "ipa != 'ʔ'"),
        "voiced and negative": ("vot < 0", "is_voiced and vot is not null"),
        "voiceless and positive": ("vot >= 0", "not is_voiced and vot is not null"),
        "lead within 10 ms of the label": ("abs(voicing_time - start_time) <= 0.01", "voicing = 'lead'"),
        "lag within 10 ms of the label": ("abs(voicing_time - end_time) <= 0.01", "voicing = 'lag'"),
    }
    for half, chosen in HALVES.items():
        for name, (expression, where) in measures.items():
            query = f"select avg(({expression})::int), count(*) from stops where {where} and {chosen}"
            [(share, count)] = con.sql(query).fetchall()
            bench.record(f"VoxAngeles, {half}: {name} ({count})", 100 * share, "%")


def festvox_ru(bench):
    seconds = {}

    def timed(step):
        def run_step(build):
            started = time.process_time()
            step.run(build)
            build.workers.catch_up()
            seconds[step.name] = time.process_time() - started

        return step._replace(run=run_step)

    with patch.object(steps, "STEPS", tuple(map(timed, steps.STEPS))):
        stops = stops_of(bench, bench.festvox_ru, "ru", threads=1)
    bench.record("festvox-ru: measuring stops", seconds["stops"], "CPU s")
    bench.record("festvox-ru: their share of the build's steps", 100 * seconds["stops"] / sum(seconds.values()), "%")
    shares = duckdb.from_arrow(stops).aggregate("avg((vot is not null)::int), avg(((vot < 0) = is_voiced)::int)")
    [(measured, signed)] = shares.fetchall()
    bench.record("festvox-ru: stops measured", 100 * measured, "%")
    bench.record("festvox-ru: VOT negative if and only if the label is voiced", 100 * signed, "%")
