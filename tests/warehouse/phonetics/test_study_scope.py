"""Which channels and transitions the study covers, and how it ranks classes."""

import os
import shutil
import subprocess
import sys

import numpy as np
import pytest

from coartic.warehouse import Warehouse, build, query, report
from tests.shared import ROOT


@pytest.fixture(scope="module")
def mixed_db(demo_corpus, tmp_path_factory):
    """One speaker of the demo, with formants, and with frames of noise too far apart for some transitions."""
    corpus = shutil.copytree(demo_corpus / "synth_f1", tmp_path_factory.mktemp("mixed") / "corpus")
    random = np.random.default_rng(0)
    for path in corpus.glob("*.wav"):
        np.save(path.with_suffix(".npy"), random.normal(size=(path.stat().st_size // (32 * 45) + 1, 2)))
    build(corpus, db := corpus.parent / "mixed.duckdb", features="mfcc,formants", frames="slow=.,step=45", heldout=True)
    return db


@pytest.mark.parametrize(("channels", "numbers"), [(None, [1, 2, 3]), ("f2,b1", [2, 5])])
def test_the_study_of_formants_adds_up_the_chosen_channels(mixed_db, channels, numbers):
    by_hand = f"""set variable study_feature_sets = ['formants'];
        select avg(mse) from (
            select sum(sse) / sum(n_frames) as mse from level_fits('biphone_keys')
            where channel_number in {numbers} group by transition_id
        )"""
    rows = report("levels", mixed_db, feature_set="formants", channels=channels).filter(level="biphone")
    assert rows["mse_mean"].item() == pytest.approx(query(by_hand, mixed_db).item())
    assert (rows["heldout_mse"].item() is None) == bool(channels)


def test_stored_heldout_errors_and_predictions_keep_to_their_channels(mixed_db):
    with Warehouse(mixed_db) as warehouse:
        warehouse.query("set variable study_feature_sets = ['formants']")
        stored = warehouse.query("select avg(mse) from heldout_errors where level = 'biphone' and train_share = 1")
        live = warehouse.query("select mse_mean from heldout_level_mse('biphone_keys')")
        assert stored.item() == pytest.approx(live.item(), rel=1e-4)
        predicted = "select max(abs(value)) from predictor_effects where feature_set = 'formants' and channel = 'b1'"
        assert warehouse.query(predicted).item() > 0.1


def test_feature_sets_are_compared_on_the_transitions_that_they_share(mixed_db, cli):
    fitted = dict(query("select feature_set, count(distinct transition_id) from fits group by all", mixed_db).rows())
    assert 0.5 * fitted["mfcc"] < fitted["slow"] < 0.95 * fitted["mfcc"]
    for name in ("levels", "heldout", "channels"):
        counts = report(name, mixed_db).filter(feature_set="mfcc")["n_transitions"]
        assert set(counts) == {fitted["slow"]}, name
    assert set(report("levels", mixed_db, feature_set="mfcc")["n_transitions"]) == {fitted["mfcc"]}
    assert f"leave out {fitted['mfcc'] - fitted['slow']} transitions" in cli("report", "levels", "--db", mixed_db).err


def test_a_level_of_ones_own_is_held_out_as_the_stored_ones_are(mixed_db, tmp_path):
    build(db=(db := shutil.copy(mixed_db, tmp_path / "heldout.duckdb")), heldout=True)
    stored = report("levels", db).filter(level="biphone").sort("feature_set")["heldout_mse"].to_list()
    own = query("from heldout_level_mse('biphone_keys') order by feature_set", db)["mse_mean"].to_list()
    assert own == pytest.approx(stored, rel=1e-4)


def test_an_older_client_can_choose_too(mixed_db):
    if not (old_release := ROOT / ".cache" / "duckdb-1.5").exists():
        pytest.skip("needs DuckDB 1.5, which `make test` installs")
    sql = """set variable study_channels = ['c1', 'c2'];
        select (select count(*) from unshared_transitions), round(sum(mse), 4) from level_errors('biphone_keys')"""
    code = "import duckdb, sys; print(duckdb.connect(sys.argv[1], read_only=True).execute(sys.argv[2]).fetchall())"
    environment = os.environ | {"PYTHONPATH": str(old_release)}
    printed = subprocess.check_output([sys.executable, "-c", code, mixed_db, sql], env=environment, text=True)
    assert printed.strip() == str(query(sql, mixed_db).rows())


@pytest.mark.parametrize(("name", "phone"), [("from-class", "first_phone"), ("to-class", "second_phone")])
def test_classes_are_ranked_by_an_error_that_rare_contexts_do_not_flatter(heldout_db, demo_db, name, phone):
    expected = query(
        f"""select broad_class, avg(heldout.mse), avg(is_alone::integer) from heldout_errors as heldout
        inner join level_errors('triphone_keys') using (transition_id) inner join transitions using (transition_id)
        inner join phone_classes on phone = {phone} where level = 'triphone' and train_share = 1
        group by all order by 2""",
        heldout_db,
    )
    ranked = report(name, heldout_db)
    assert ranked["broad_class"].to_list() == expected["broad_class"].to_list()
    assert ranked["heldout_triphone", "alone_share"].to_numpy() == pytest.approx(expected[:, 1:].to_numpy())
    plain = report(name, demo_db)
    assert plain["tree"].is_sorted() and plain["alone_share"].max() > 0
