import shutil

import numpy as np
import pytest
import soundfile

from coartic.warehouse import build, connect, fit_trajectories, query, upgrade
from coartic.warehouse.analyses import trajectories as fitting
from tests.released.frozen import unpacked
from tests.warehouse.tiny_corpus import WORD, contents, rows, write_recording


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


def test_a_rebuild_fits_what_it_outdates_and_keeps_nothing_of_what_has_gone(demo_corpus, tmp_path):
    corpus = shutil.copytree(demo_corpus / "synth_f1", tmp_path / "corpus")
    db, fresh = tmp_path / "a.duckdb", tmp_path / "fresh.duckdb"
    build(corpus, db, features="mfcc,f0")
    fit_trajectories(db)
    changed = corpus / "synth_f1_001.TextGrid"
    changed.write_text(changed.read_text() + "\n")
    for gone in corpus.glob("synth_f1_002.*"):
        gone.unlink()
    build(corpus, db, features="mfcc")
    build(corpus, fresh)
    fit_trajectories(fresh)
    assert contents(db)["stored_trajectories"] == contents(fresh)["stored_trajectories"]
    assert rows(db, "select count(distinct recording) from trajectories") == [(11,)]


def test_two_speakers_on_two_channels_have_each_trajectory_once(tmp_path):
    path = write_recording(tmp_path / "corpus", "talk", Ann=WORD, Bob=WORD)
    samples, rate = soundfile.read(path)
    soundfile.write(path, np.stack([samples, samples[::-1]], axis=1), rate)
    db = tmp_path / "a.duckdb"
    build(path.parent, db, audio_channel="Ann=1,Bob=2")
    assert fit_trajectories(db) == 2 * 4 * 13
    assert rows(db, "select count(*), count(distinct (token_id, channel)) from trajectories") == [(104, 104)]


def test_an_upgrade_removes_the_copies_that_format_1_stored_for_each_channel(tmp_path):
    db = unpacked("warehouse.duckdb", tmp_path)
    counts = "select count(*), count(distinct (token_id, channel)) from trajectories"
    [(n_fits, _)] = rows(db, counts)
    for table in ("stored_frame_stamps", "stored_trajectories"):
        query(f"insert into {table} from {table}", db, write=True)
    assert rows(db, counts) == [(4 * n_fits, n_fits)]
    upgrade(db)
    assert rows(db, counts) == [(n_fits, n_fits)]
