import numpy as np
import pytest
from scipy import stats

from coartic.warehouse import query
from coartic.warehouse.experiments.run import Hypothesis, Run


@pytest.mark.parametrize("n_speakers", [2, 8])
def test_the_interval_is_that_of_a_paired_t_test(tmp_path, cli, n_speakers):
    wrong = np.random.default_rng(0).random((2, 80)) < [[0.5], [0.2]]
    run = Run(tmp_path / "a.duckdb", "toy", {})
    for system, errors in zip(("old", "new"), wrong, strict=True):
        heard = ["b" if is_wrong else "$a" for is_wrong in errors]
        run.add(system, [Hypothesis(str(n), str(n % n_speakers), 0, ["$a"], [word]) for n, word in enumerate(heard)])
    run.save()
    [found] = query(
        "select difference - difference_margin as low, difference + difference_margin, reduction, reduction_margin "
        "from paired_differences where baseline = 'old' and metric = 'string_error'",
        run.db,
    ).rows()
    assert cli("plot", "confusions", "--system", "old", "--db", run.db, "--out", tmp_path / "a.svg").code == 0
    old, new = wrong.reshape(2, 10, 8).mean(axis=1) if n_speakers == 8 else wrong.astype(float)
    assert found[:2] == pytest.approx(tuple(stats.ttest_rel(old, new).confidence_interval()), abs=1e-3)
    ratio = new.sum() / old.sum()
    margin = stats.t.ppf(0.975, len(old) - 1) * stats.sem(new - ratio * old) / old.mean()
    assert found[2:] == pytest.approx((1 - ratio, margin), rel=3e-3)
    assert (tmp_path / "a.svg").stat().st_size > 0
