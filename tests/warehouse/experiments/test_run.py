import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from functools import partial

import pytest

from coartic.ingest.errors import CoarticError, Problem
from coartic.warehouse import Warehouse, experiments, query
from coartic.warehouse.experiments.run import Hypothesis, Run
from tests.shared import held_by_another_program

RIGHT = [Hypothesis("u", "s", 0, "a", "a")]


def saved(db, experiment="ptm", problems=()):
    run = Run(db, experiment, {})
    run.problems.extend(problems)
    run.add("best", RIGHT)
    run.save()


@pytest.mark.parametrize("is_open", [False, True])
def test_runs_that_threads_save_at_once_stay_apart(tmp_path, is_open):
    db = tmp_path / "w.duckdb"
    with ExitStack() as stack, ThreadPoolExecutor(4) as pool:
        if is_open:
            saved(db, "first")
            stack.enter_context(Warehouse(db))
        list(pool.map(partial(saved, db), "abcd"))
    runs = query("select run, count(*) from stored_hypothesis_pairs group by run order by run", db).rows()
    assert runs == [(number, 1) for number in range(1, 5 + is_open)]


def test_views_score_the_latest_run_of_each_experiment(tmp_path):
    db = tmp_path / "w.duckdb"
    saved(db, "phones")
    run = Run(db, "phones", {"folds": 2}, ["accuracy", "insertions", "string_accuracy"])
    rows = [("u", "s", 0, "abcd", "axc"), ("v", "s", 1, "a", "aa"), ("w", None, 1, "", "")]
    run.add("new", [Hypothesis(*row) for row in rows])
    run.save()
    scores = query("select system || ' ' || metric, value from experiment_scores", db).rows()
    errors = query("select reference, hypothesis, share from confusions where outcome != 'hit'", db).rows()
    strings = query("select reference, hypothesis, n_errors from hypotheses order by utterance", db).rows()
    assert dict(scores) == pytest.approx({"new accuracy": 0.4, "new insertions": 0.2, "new string_accuracy": 1 / 3})
    assert set(errors) == {("b", "x", 1), ("d", None, 1), (None, "a", 1)}
    assert strings == [("a b c d", "a x c", 2), ("a", "a a", 1), ("", "", 0)]


def test_later_saves_join_the_same_run_and_finish_returns_the_report(tmp_path):
    db = tmp_path / "w.duckdb"
    run = Run(db, "ptm", {"corpus": tmp_path, "folds": 2})
    run.add("uniphone", [Hypothesis("u", "s", 0, "a", "b")])
    run.save()
    run.add("best", RIGHT)
    assert run.finish("ptm").select("system", "n_tokens", "accuracy").rows() == [("uniphone", 1, 0), ("best", 1, 1)]
    [(settings,)] = query("select settings from experiment_runs", db).rows()
    assert json.loads(settings) == {"corpus": str(tmp_path), "folds": 2}


def test_the_problems_of_the_latest_run_are_stored_once_and_told(tmp_path, capsys):
    db = tmp_path / "w.duckdb"
    saved(db, problems=[Problem("mended.wav", None, "error", "was broken")])
    skipped = Problem("b.txt", 3, "error", "is not text")
    repaired = Problem("a.wav", None, "warning", "is cut off")
    run = Run(db, "ptm", {})
    run.problems.extend([repaired, skipped, skipped])
    run.add("best", RIGHT)
    run.finish("ptm")
    assert query("select * exclude (is_stale) from experiment_problems order by severity", db).rows() == [
        ("ptm", *skipped),
        ("ptm", *repaired),
    ]
    assert "Problems: 2 (1 skipped)\n  error: b.txt:3: is not text\n" in capsys.readouterr().err


def test_a_save_that_fails_stores_nothing(tmp_path):
    db = tmp_path / "w.duckdb"
    saved(db)
    run = Run(db, "ptm", {})
    run.add("uniphone", RIGHT)
    run.on_save(lambda con: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        run.save()
    assert query("select system from hypotheses", db).rows() == [("best",)]


def test_other_programs_can_use_the_file_during_a_run(tmp_path):
    db = tmp_path / "w.duckdb"
    saved(db)
    run = Run(db, "ptm", {})
    subprocess.run([sys.executable, "-c", "import duckdb, sys; duckdb.connect(sys.argv[1])", db], check=True)
    run.add("uniphone", RIGHT)
    assert run.finish("ptm")["system"].to_list() == ["uniphone"]


@pytest.mark.parametrize("name", ["ptm", "digits"])
def test_a_locked_or_foreign_file_is_refused_before_any_work(name, demo_corpus, tmp_path, capsys):
    experiment = getattr(experiments, name)
    locked = tmp_path / "w.duckdb"
    saved(locked)
    with held_by_another_program(locked), pytest.raises(CoarticError, match="another program"):
        experiment(demo_corpus, locked)
    notes = tmp_path / "notes.txt"
    notes.write_text("mine")
    with pytest.raises(CoarticError, match="not a coartic warehouse"):
        experiment(demo_corpus, notes)
    assert notes.read_text() == "mine"
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("name", ["ptm", "digits"])
def test_a_refused_run_makes_no_file(name, demo_corpus, tmp_path):
    with pytest.raises(CoarticError, match="matches no recording"):
        getattr(experiments, name)(demo_corpus, tmp_path / "new" / "w.duckdb", test="nobody/*")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", experiments.__all__)
def test_folds_are_refused_beside_a_test_set(name, tmp_path):
    needed = {"lexicon": "words.dict", "rules": "english"} if name == "words" else {}
    with pytest.raises(CoarticError, match="one test set, and no folds; leave out --folds"):
        getattr(experiments, name)(tmp_path / "corpus", tmp_path / "w.duckdb", folds=3, test="test/*", **needed)


@pytest.mark.parametrize("name", ["folder", "notes.txt/model.npz", "w.duckdb"])
def test_a_model_that_cannot_be_saved_is_refused_before_any_work(name, demo_corpus, tmp_path, capsys):
    (tmp_path / "folder").mkdir()
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(CoarticError, match=r"is a folder|cannot be written|is the warehouse"):
        experiments.digits(demo_corpus, tmp_path / "w.duckdb", model=tmp_path / name)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["folder", "notes.txt"]
    assert capsys.readouterr().err == ""


def test_a_run_that_could_not_be_saved_is_refused_at_its_start(tmp_path):
    (tmp_path / "notes.txt").write_text("mine")
    with pytest.raises(CoarticError, match="cannot be written"):
        Run(tmp_path / "notes.txt" / "w.duckdb", "ptm", {})
    with pytest.raises(CoarticError, match="--memory-limit"):
        Run(tmp_path / "w.duckdb", "ptm", {}, memory_limit="lots")
