import pytest

from coartic.warehouse.experiments.run import Hypothesis, start_run, store_hypotheses
from coartic.warehouse.store.database import transaction


def test_views_score_the_latest_run_of_each_experiment(tmp_path):
    with transaction(tmp_path / "w.duckdb") as con:
        store_hypotheses(con, start_run(con, "phones", {}), "old", [Hypothesis("u", "s", 0, "a", "a")])
        run = start_run(con, "phones", {"folds": 2}, ["accuracy", "insertions", "string_accuracy"])
        rows = [("u", "s", 0, "abcd", "axc"), ("v", "s", 1, "a", "aa"), ("w", None, 1, "", "")]
        store_hypotheses(con, run, "new", [Hypothesis(*row) for row in rows])
        scores = con.sql("select system || ' ' || metric, value from experiment_scores").fetchall()
        errors = con.sql("select reference, hypothesis, share from confusions where outcome != 'hit'").fetchall()
        strings = con.sql("select reference, hypothesis, n_errors from hypotheses order by utterance").fetchall()
    assert dict(scores) == pytest.approx({"new accuracy": 0.4, "new insertions": 0.2, "new string_accuracy": 1 / 3})
    assert set(errors) == {("b", "x", 1), ("d", None, 1), (None, "a", 1)}
    assert strings == [("a b c d", "a x c", 2), ("a", "a a", 1), ("", "", 0)]
