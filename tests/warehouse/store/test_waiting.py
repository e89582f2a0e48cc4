"""A result that finds the warehouse in use waits beside it, and is taken in once."""

import shutil
from contextlib import ExitStack

import pytest

from coartic.ingest.demo import write_demo
from coartic.warehouse import compare_pronunciations, experiments, query
from coartic.warehouse.analyses.variants import study
from coartic.warehouse.experiments.run import Hypothesis, Run
from coartic.warehouse.experiments.word_models.files import load_recogniser
from coartic.warehouse.store.database import open_warehouse
from coartic.warehouse.store.waiting import RUN_TABLES, SYSTEM_TABLES, waiting_files
from tests.shared import held_by_another_program
from tests.warehouse.store.test_tables import tables_with

RIGHT = [Hypothesis("u", "s", 0, "a", "a")]
SYSTEMS = "select run, system from stored_hypothesis_pairs order by all"


def started(db, system):
    run = Run(db, "ptm", {})
    run.add(system, RIGHT)
    return run


@pytest.fixture
def db(tmp_path):
    started(tmp_path / "w.duckdb", "best").save()
    return tmp_path / "w.duckdb"


@pytest.fixture
def held_after_the_start(db, monkeypatch):
    """Lets another program open the warehouse once a command has checked it. Closing the result frees it."""
    with ExitStack() as holder:
        for module in (study.__name__, Run.__module__):
            monkeypatch.setattr(
                f"{module}.check_writable", lambda *_, **__: holder.enter_context(held_by_another_program(db))
            )
        yield holder


def test_every_table_of_a_run_is_taken_in(con):
    assert {*RUN_TABLES, *SYSTEM_TABLES} == tables_with(con, "run")


def test_a_finished_run_waits_until_a_reading_command_finds_the_file_free(db, cli, capsys):
    run = started(db, "pitch")
    with held_by_another_program(db, read_only=True):
        assert run.finish("ptm").select("system", "accuracy").rows() == [("pitch", 1)]
        [waiting] = waiting_files(db)
        assert f"wait in {waiting}" in capsys.readouterr().err
        early = cli("sql", SYSTEMS, "--db", db, "--format", "csv")
        assert early.out.split() == ["run,system", "1,best"] and f"wait in {waiting}" in early.err
    assert cli("sql", SYSTEMS, "--db", db, "--format", "csv").out.split() == ["run,system", "1,best", "2,pitch"]
    assert list(db.parent.iterdir()) == [db]


def test_a_file_that_outlasts_its_taking_in_adds_nothing(db, tmp_path):
    runs = [started(db, "pitch"), started(db, "deltas")]
    with held_by_another_program(db):
        for run in runs:
            run.save()
    first = waiting_files(db)[0]
    kept = shutil.copy(first, tmp_path / "kept")
    expected = [(1, "best"), (2, "pitch"), (3, "deltas")]
    assert query(SYSTEMS, db).rows() == expected
    kept.rename(first)
    assert query(SYSTEMS, db).rows() == expected


def test_a_continued_run_stays_one_run_wherever_its_parts_are_saved(db):
    run = Run(db, "ptm", {})
    with open_warehouse(db) as con:
        run.resume(con, 1)
    with held_by_another_program(db):
        run.add("pitch", RIGHT)
        run.save()
        run.add("duration", RIGHT)
        assert run.finish("ptm")["system"].to_list() == ["pitch", "duration", "best"]
    run.add("deltas", RIGHT)
    run.save()
    assert query(SYSTEMS, db).rows() == [(1, "best"), (1, "deltas"), (1, "duration"), (1, "pitch")]


def test_a_damaged_waiting_file_is_named_and_left(db, capsys):
    damaged = db.with_name("w.duckdb.waiting-1")
    damaged.write_text("cut off")
    assert query(SYSTEMS, db).rows() == [(1, "best")]
    assert f"{damaged} cannot be moved" in capsys.readouterr().err
    assert damaged.read_text() == "cut off"


def test_digits_keeps_its_model_and_its_graphs(db, held_after_the_start, tmp_path):
    write_demo(tmp_path / "c", 2)
    model = tmp_path / "digits.npz"
    report = experiments.digits(tmp_path / "c", db, test="synth_f1/*", states=3, alpha=1, lambda_=2, model=model)
    held_after_the_start.close()
    assert load_recogniser(model).models.rate == 16000
    stored = query("select system from rescoring_accuracy where weight is null and not is_stale", db)
    assert sorted(stored["system"]) == sorted(report["system"]) and len(report) == 18
    assert query("select count(distinct utterance) from word_graph_arcs where not is_stale", db).item() == 2


def test_pairs_that_an_aligner_chose_wait_too(db, held_after_the_start, tmp_path):
    corpus = tmp_path / "c"
    write_demo(corpus, 2)
    compare_pronunciations(corpus, db, lexicon=corpus / "lexicon.dict", rules="english", automatic=True)
    [waiting] = waiting_files(db)
    expected = query("from variant_summary", waiting).rows()
    held_after_the_start.close()
    assert query("from variant_summary", db).rows() == expected
    assert query("select surface_source, is_stale from variant_summary", db).rows() == [("automatic", False)]
