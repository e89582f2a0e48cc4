"""Files as release 0.1.0 wrote them open whole, and the demo gives the results that it gave then."""

import json
import re

import duckdb
import pytest

from coartic.ingest.demo import write_demo
from coartic.ingest.labels.files import read_tiers
from coartic.warehouse import build, connect
from coartic.warehouse.experiments.word_models.files import load_recogniser
from tests.released.freeze import RECOGNISE, SMALL_DEMO, write_words
from tests.released.frozen import FROZEN, assert_holds, frozen, unpacked
from tests.released.scenarios import LEXICON, SCENARIOS, summarise, summarise_view, views_with_rows

# Another processor rounds differently. Training makes such a difference grow, so only some results hold closely.
TRAINED = {
    "aligned": {"phones": ["rows", "start_time"], "fits": ["rows", "mse"], "mse_by_level": ["mse_mean"]},
    "recognised": {"hypotheses": ["rows", "utterance", "speaker", "fold"], "experiment_scores": ["rows", "value"]},
    "hybrid": {"hypotheses": ["rows", "speaker"], "experiment_scores": ["rows", "value"]},
}


@pytest.fixture
def old_db(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return unpacked("warehouse.duckdb", tmp_path)


def test_every_report_runs_on_the_file_as_it_is(old_db, cli):
    before = old_db.read_bytes()
    for report in json.loads(cli("report", "--format", "json").out):
        result = cli("report", report["report"], "--db", old_db)
        lacked = re.search(r"lacks the view (\w+); run `coartic upgrade`", result.err)
        assert result.code == 0 or (lacked and lacked[1] not in frozen("warehouse")), report
    assert old_db.read_bytes() == before


def test_tracks_of_the_file_as_it_is_ask_for_an_upgrade(old_db, cli, tmp_path):
    result = cli("export", "tracks", "tokens", "--channel", "c1", "--out", tmp_path / "a.csv", "--db", old_db)
    assert result.code == 1 and "run `coartic upgrade` to add it" in result.err


def test_an_upgrade_keeps_every_result_and_the_users_own_work(old_db, cli):
    expected = frozen("warehouse")
    assert {"noted", "phone_scores", "heldout_errors", "experiment_scores", "trajectories"} <= expected.keys()
    assert cli("upgrade", "--db", old_db).code == 0
    assert_holds(summarise(old_db, expected), expected, 1e-6)
    assert cli("check", "--db", old_db).code == 0


def test_a_build_on_the_file_keeps_ids_notes_and_experiments(old_db, cli, tmp_path):
    write_demo(tmp_path / "demo", **SMALL_DEMO)
    assert cli("build", "demo", *LEXICON.split(), "--realign", "--db", old_db).code == 0
    expected = frozen("warehouse")
    assert views_with_rows(old_db, expected) == expected.keys()
    kept = ("noted", "phones", "words", "trajectories", "experiment_scores", "pronunciation_pairs")
    assert_holds(summarise(old_db, kept), {view: expected[view] for view in kept}, 1e-4)


def test_the_aligners_file_gives_the_same_boundaries(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_demo("demo", **SMALL_DEMO)
    model = unpacked("aligner.npz", tmp_path)
    assert cli("align", "demo", *LEXICON.split(), "--model", model, "--out", "aligned").code == 0
    grids = ("aligned/synth_f1/synth_f1_001.TextGrid", FROZEN / "aligned.TextGrid")
    found, expected = ([tier.intervals() for tier in read_tiers(str(grid), None)] for grid in grids)
    assert found == expected and len(found[1]) > 10


def test_the_recognisers_file_hears_the_same_words(tmp_path, cli, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_words(tmp_path / "demo", tmp_path / "words")
    unpacked("recogniser.npz", tmp_path)
    expected = [pytest.approx(row, abs=1e-3) for row in frozen("recognised")]
    assert json.loads(cli(*RECOGNISE.split()).out) == expected
    assert "train this older model again" in cli(*RECOGNISE.split(), "--system", "adapted/posterior").err
    # Its linear cost was tuned for the likelihood, and would mean something else on the posterior.
    assert set(load_recogniser("recogniser.npz").tuned["uniphone"].weights["linear"]) == {"word", "likelihood"}
    assert cli(*RECOGNISE.split(), "--system", "triphone/linear").code == 0


@pytest.mark.parametrize("name", SCENARIOS)
def test_the_demo_gives_its_frozen_results(name, tmp_path, cli, monkeypatch):
    if name == "hybrid":
        pytest.importorskip("torch")
    monkeypatch.chdir(tmp_path)
    write_demo("demo")
    db, expected = f"{name}.duckdb", frozen(f"demo-{name}")
    for command in SCENARIOS[name]:
        done = cli(*command.split(), "--db", db)
        assert done.code == 0, done.err
    if name == "recognised":
        with duckdb.connect(db) as con:  # later releases add systems
            con.execute("delete from stored_hypothesis_pairs where system similar to 'adapted/.*|.*/(ranks|unpen.*)'")
    if name in TRAINED:
        filled = expected.keys() - ({"outliers"} if name == "aligned" else set())  # those were misalignments
        assert views_with_rows(db, filled) == filled
        steady = {view: {column: expected[view][column] for column in kept} for view, kept in TRAINED[name].items()}
        assert_holds(summarise(db, steady), steady, 0.03)
    else:
        assert_holds(summarise(db, expected), expected, 2e-3)


def test_tracking_leaves_the_demos_clean_vowels_as_they_were(demo_corpus, tmp_path):
    build(demo_corpus, db := tmp_path / "formants.duckdb", features="formants")
    with connect(db) as con:
        found = {"vowels": summarise_view(con, "vowels")}
    expected = {column: frozen("demo-labelled")["vowels"][column] for column in ("rows", "phone_id", "f1", "f2", "f3")}
    assert_holds(found, {"vowels": expected}, 2e-3)
