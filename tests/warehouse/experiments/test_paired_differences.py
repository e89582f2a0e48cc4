import numpy as np
import pytest
from scipy import stats

from coartic.ingest.errors import CoarticError
from coartic.warehouse.experiments.run import Hypothesis, start_run, store_hypotheses
from coartic.warehouse.experiments.splits import assign_folds
from coartic.warehouse.plots import plot
from coartic.warehouse.store.database import transaction


@pytest.mark.parametrize("n_speakers", [2, 8])
def test_the_interval_is_that_of_a_paired_t_test(tmp_path, n_speakers):
    wrong = np.random.default_rng(0).random((2, 80)) < [[0.5], [0.2]]
    with transaction(tmp_path / "a.duckdb") as con:
        run = start_run(con, "toy", {})
        for system, errors in zip(("old", "new"), wrong, strict=True):
            rows = [
                Hypothesis(str(n), str(n % n_speakers), 0, ["$a"], ["b" if e else "$a"]) for n, e in enumerate(errors)
            ]
            store_hypotheses(con, run, system, rows)
        found = con.sql(
            "select difference - difference_margin, difference + difference_margin, reduction, reduction_margin "
            "from paired_differences where baseline = 'old' and metric = 'string_error'"
        ).fetchall()[0]
        plot(con, "confusions", tmp_path / "a.svg", system="old")
    old, new = wrong.reshape(2, 10, 8).mean(axis=1) if n_speakers == 8 else wrong.astype(float)
    assert found[:2] == pytest.approx(tuple(stats.ttest_rel(old, new).confidence_interval()), abs=1e-3)
    ratio = new.sum() / old.sum()
    margin = stats.t.ppf(0.975, len(old) - 1) * stats.sem(new - ratio * old) / old.mean()
    assert found[2:] == pytest.approx((1 - ratio, margin), rel=3e-3)
    assert (tmp_path / "a.svg").stat().st_size > 0


def test_folds_keep_a_speaker_together_unless_a_pattern_splits():
    names, speakers = ["1_b_0", "1_a_0", "1_b_10", "1_c_5"], list("babc")
    assert assign_folds(names, speakers, 2, None).tolist() == [1, 0, 1, 0]
    assert assign_folds(names, speakers, 2, "*_[0-4]").tolist() == [0, 0, -1, -1]
    with pytest.raises(CoarticError, match="matches no recording"):
        assign_folds(names, speakers, 2, "test")
    with pytest.raises(CoarticError, match="2 speakers"):
        assign_folds(names, ["a"] * 4, 2, None)
