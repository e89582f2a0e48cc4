import shutil

import numpy as np
import pytest

from coartic.warehouse import build, connect
from coartic.warehouse.analyses import trajectories as fitting


@pytest.mark.parametrize("tier", ["phones", "words"])
def test_stored_fits_are_those_of_the_tokens_frames(cli, own_db, tmp_path, monkeypatch, tier):
    monkeypatch.setattr(fitting, "BATCH_VALUES", 13 * 10_000)
    for _ in range(2):
        assert cli("trajectories", "--tier", tier, "--degree", 3, "--db", own_db).code == 0
    with connect(own_db) as con:
        rows = con.execute(
            """select any_value(coefficients), list(value order by time), any_value(polynomial_at(coefficients, 0.3))
            from trajectories inner join frame_values using (feature_set, recording, channel)
            where channel = 'c1' and time >= start_time and time < end_time group by token_id"""
        ).fetchall()
        speech = "where not is_pause" if tier == "phones" else ""
        assert con.execute(f"select count(*) from {tier} {speech}").fetchall() == [(len(rows),)]
    for coefficients, values, at_point in rows[::10]:
        expected = np.polyfit(np.linspace(0, 1, len(values)), values, 3)
        assert coefficients == pytest.approx(expected[::-1], abs=1e-6)
        assert at_point == pytest.approx(np.polyval(expected, 0.3))
    assert cli("plot", "polynomials", "--top", 2, "--db", own_db, "--out", tmp_path / "a.svg").code == 0


def test_a_rebuild_drops_only_the_fits_that_it_outdates(demo_corpus, tmp_path):
    corpus, db = shutil.copytree(demo_corpus / "synth_f1", tmp_path / "corpus"), tmp_path / "a.duckdb"
    build(corpus, db)
    fitting.fit_trajectories(db)
    changed = corpus / "synth_f1_001.TextGrid"
    changed.write_text(changed.read_text() + "\n")
    build(corpus, db)
    with connect(db) as con:
        assert con.execute("select recording from recordings except select recording from trajectories").fetchall() == [
            ("synth_f1_001",)
        ]
