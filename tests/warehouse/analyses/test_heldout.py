import shutil
import wave
from collections import defaultdict

import numpy as np
import pytest

from coartic.ingest.errors import CoarticError
from coartic.warehouse import build, connect
from coartic.warehouse.analyses.clusterings import statistics
from coartic.warehouse.analyses.clusterings.statistics import load_tokens
from coartic.warehouse.analyses.heldout import folds, limits, study
from coartic.warehouse.analyses.heldout.folds import LEVELS
from coartic.warehouse.analyses.phone_set import stored_phone_set
from coartic.warehouse.models.predictor import model
from coartic.warehouse.store.database import transaction
from coartic.warehouse.store.feature_sets import feature_set_names
from coartic.warehouse.store.moments import state_moments
from coartic.warehouse.store.tables import HELDOUT_TABLES, clear

ERRORS = f"select {', '.join(LEVELS)} from stored_heldout_errors"
IN_ORDER = "order by feature_set, train_share, transition_id"
FOLDED = "stored_transitions inner join stretch_folds using (recording_id, speaker, stretch)"


@pytest.fixture
def studied(heldout_db):
    with connect(heldout_db) as con:
        yield con


def study_again(con):
    clear(con, HELDOUT_TABLES)
    for feature_set in feature_set_names(con):
        study.store_heldout(con, feature_set, load_tokens(con), stored_phone_set(con), threads=2)


def test_nothing_of_a_test_fold_reaches_its_references(heldout_db, studied, tmp_path, monkeypatch):
    """Wreck all of fold 0 but a few probes. Their errors must not move, while the other folds' do."""
    probes = f"select transition_id from {FOLDED} where fold = 0 and transition_id % 8 = 0"
    others = f"select transition_id from {FOLDED} where fold != 0"
    queries = [f"{ERRORS} where transition_id in ({chosen}) {IN_ORDER}" for chosen in (probes, others)]
    with transaction(shutil.copy(heldout_db, tmp_path / "wrecked.duckdb")) as con:
        con.execute(f"""
            update stored_fits set start_level = start_level + 90, end_level = -end_level, start_residual = 50,
                start_break = 0, end_break = 1
            where transition_id not in ({probes} union all {others})""")
        tested = con.sql("from stored_phones join stretch_folds using (recording_id, speaker, stretch) where fold = 0")
        tested_ids = tested.pl()["phone_id"].to_numpy()

        def wrecked_moments(*arguments):
            for ids, moments in state_moments(*arguments):
                yield ids, (moments.reshape(len(ids), -1) + np.float32(90) * np.isin(ids, tested_ids)[:, None]).ravel()

        monkeypatch.setattr(statistics, "state_moments", wrecked_moments)
        study_again(con)
        wrecked = [np.array(con.execute(query).fetchall()) for query in queries]
    clean = [np.array(studied.execute(query).fetchall()) for query in queries]
    assert len(clean[0]) > 50
    assert (wrecked[0] == clean[0]).all()
    assert (wrecked[1] != clean[1]).any(0).all()


@pytest.mark.parametrize("share", [1, 0.25])
def test_backing_off_matches_a_plain_loop(studied, share):
    rows = studied.execute(f"""
        select transition_id, stretch_number, before_phone, first_phone, second_phone, after_phone, n_frames,
            start_frames, end_frames, start_level, end_level, sse, start_residual, end_residual, channel_number
        from {FOLDED} inner join normalised_fits using (transition_id)""").fetchall()

    def keys(row, side):
        triphone = (row[3], row[4], row[2]) if side == 0 else (row[4], row[3], row[5])
        return [(side, row[-1], *triphone[:size]) for size in (3, 2, 1)]

    errors, kinds = defaultdict(float), {}
    for fold in range(5):
        trained = defaultdict(lambda: np.zeros(3))
        for row in (row for row in rows if row[1] % 5 != fold and row[1] // 5 % round(1 / share) == 0):
            for side in (0, 1):
                for key in keys(row, side):
                    trained[key] += (1, row[7 + side], row[7 + side] * row[9 + side])
        for row in (row for row in rows if row[1] % 5 == fold):
            ramp = np.clip((np.arange(row[6]) - row[7] + 1) / (row[6] - row[7] - row[8] + 1), 0, 1)
            chains = [[trained[key] for key in keys(row, side)] for side in (0, 1)]
            fewest = min(chain[0][0] for chain in chains)
            kinds[row[0]] = "unseen" if fewest == 0 else "rare" if fewest < 3 else "seen"
            for level, needs in (("triphone", (1, 1, 1)), ("backoff", (3, 3, 1))):
                s, e = (
                    next(
                        (total / frames for (n, frames, total), need in zip(chain, needs, strict=True) if n >= need), 0
                    )
                    - row[9 + side]
                    for side, chain in enumerate(chains)
                )
                squared = row[11] + ((s * (1 - ramp) + e * ramp) ** 2).sum() - 2 * s * row[12] - 2 * e * row[13]
                errors[level, row[0]] += squared / row[6] / 13
    query = "select level, transition_id, mse, contexts from heldout_errors where train_share = ? and level in ?"
    stored = studied.execute(query, [share, ["triphone", "backoff"]]).fetchall()
    assert {row[:2]: row[2] for row in stored} == pytest.approx(dict(errors), rel=1e-4)
    assert {row[1]: row[3] for row in stored} == kinds


@pytest.mark.parametrize("level", ["monophone", "biphone", "broad_class"])
def test_the_macro_for_any_level_agrees_with_the_stored_study(studied, level):
    figures = "n_transitions, mse_mean, mse_low, mse_high"
    stored = (
        f"select {figures} from heldout_mse_by_level where level = '{level}' and train_share = 1 and contexts = 'all'"
    )
    computed = studied.execute(f"select {figures} from heldout_level_mse('{level}_keys')").fetchone()
    assert computed == pytest.approx(studied.execute(stored).fetchone(), rel=1e-5)


def test_the_interval_matches_a_bootstrap_over_stretches(studied):
    chosen = "level = 'tree' and train_share = 1"
    query = (
        f"select sum(mse), count(*) from heldout_errors where {chosen} group by stretch_number order by stretch_number"
    )
    stretches = np.array(studied.execute(query).fetchall())
    resampled = np.random.default_rng(0).choice(stretches, (4000, len(stretches))).sum(1)
    query = f"select mse_high - mse_low from heldout_mse_by_level where {chosen} and contexts = 'all'"
    assert studied.execute(query).fetchone()[0] == pytest.approx(
        4 * (resampled[:, 0] / resampled[:, 1]).std(), rel=0.08
    )


def test_predicted_wins_where_context_effects_are_planted(studied):
    query = "select level, mse_mean from heldout_mse_by_level where train_share = 1 and contexts = 'all'"
    errors = dict(studied.execute(query).fetchall())
    assert min(errors, key=errors.get) == "predicted"
    assert errors["predicted"] < errors["refitted_tree"] < errors["tree"]
    assert errors["predicted"] < errors["predicted_timing"] < errors["monophone"]
    table = dict(studied.execute("select level, mse_mean from mse_by_level where reference = 'dynamic'").fetchall())
    assert all(errors[level] > table[level] for level in table)


def test_a_frequent_triphone_is_predicted_near_its_own_fits(studied):
    phones = "before_phone, first_phone, second_phone, after_phone"
    [(*context, count)] = studied.execute(
        f"select {phones}, count(*) from transitions group by all order by count(*) desc, {phones} limit 1"
    ).fetchall()
    own = studied.execute(
        f"""select avg(start_level), avg(end_level), avg(start_time - boundary_time) from normalised_fits
        inner join transitions using (transition_id) where [{phones}] = ?
        group by channel_number order by channel_number""",
        [context],
    ).fetchall()
    query = """select start_level, end_level, start_time, start_tokens
        from predicted_transition(?, ?, ?, ?) order by channel_number"""
    predicted, own = np.array(studied.execute(query, context).fetchall()), np.array(own)
    assert np.abs(predicted[:, :2] - own[:, :2]).mean() < 0.2
    assert predicted[:, 2] == pytest.approx(own[:, 2], rel=0.2)
    assert (predicted[:, 3] >= count).all()


def test_an_unseen_triphone_has_a_trajectory(studied):
    query = "select time, n_tokens from predicted_trajectory(?, 'AA', 'M') where channel = 'c1' order by point"
    times, tokens = np.array(studied.execute(query, ["IY"]).fetchall()).T
    assert len(times) == 8
    assert (np.diff(times) >= 0).all()
    assert times[3] == times[4] == tokens.max() == 0
    assert len(studied.execute(query, ["sil"]).fetchall()) == 4
    assert studied.execute(query, ["no such phone"]).fetchall() == []


def test_later_builds_keep_the_study_current_for_any_features(demo_corpus, tmp_path, monkeypatch):
    corpus, db = tmp_path / "corpus", tmp_path / "small.duckdb"
    corpus.mkdir()
    counts = """select feature_set, n_transitions, isfinite(mse_mean) from {} where level = 'tree' and {} order by 1"""
    heldout = counts.format("heldout_mse_by_level", "train_share = 1 and contexts = 'all'")
    for number, options in ((1, {"heldout": True, "features": "intensity,f0", "pause_transitions": True}), (2, {})):
        for path in demo_corpus.glob(f"synth_f1/*_00{number}.*"):
            shutil.copy(path, corpus)
        build(corpus, db, **options)
        with connect(db) as con:
            rows = con.execute(heldout).fetchall()
            assert rows == con.execute(counts.format("mse_by_level", "reference = 'dynamic'")).fetchall()
            assert [row[2] for row in rows] == [True, True]
            whole = np.array(con.execute(f"{ERRORS} {IN_ORDER}").fetchall())
    monkeypatch.setattr(study, "BLOCK_CHANNELS", 1)
    with transaction(db) as con:
        study_again(con)
        assert np.array(con.execute(f"{ERRORS} {IN_ORDER}").fetchall()) == pytest.approx(whole, rel=0.01, abs=1e-4)
    build(corpus, db, heldout=False)
    with connect(db) as con:
        assert con.execute(heldout).fetchall() == []


def test_the_study_needs_nothing_that_loading_the_tokens_left_behind(heldout_db, studied, tmp_path):
    tokens = load_tokens(studied)
    assert studied.execute("select 1 from duckdb_views() where view_name = 'symbol_codes'").fetchall() == []
    with transaction(shutil.copy(heldout_db, tmp_path / "other.duckdb")) as con:
        clear(con, HELDOUT_TABLES)
        study.store_heldout(con, "mfcc", tokens, stored_phone_set(con), threads=1)
        assert con.execute(f"{ERRORS} {IN_ORDER}").fetchall() == studied.execute(f"{ERRORS} {IN_ORDER}").fetchall()


def write_labelled_noise(folder, n_labels, n_tokens=1000):
    """Five recordings of noise, in which each label occurs, with phones of 50 ms."""
    folder.mkdir()
    random = np.random.default_rng(0)
    for number, codes in enumerate(np.split(random.permutation(n_tokens) % n_labels, 5)):
        lines = [f"{place * 500_000} {(place + 1) * 500_000} q{code}\n" for place, code in enumerate(codes)]
        (folder / f"r{number}.lab").write_text("".join(lines))
        with wave.open(str(folder / f"r{number}.wav"), "wb") as sound:
            sound.setparams((1, 2, 16000, 0, "NONE", ""))
            sound.writeframes(random.bytes(1600 * len(codes)))
    return folder


def test_the_most_phones_allowed_store_rows_by_the_token_and_predict_any_triphone(tmp_path):
    db = tmp_path / "many.duckdb"
    build(write_labelled_noise(tmp_path / "corpus", limits.MAX_PHONES), db, heldout=True, features="intensity")
    with connect(db) as con:
        n_rows = sum(con.execute(f"select count(*) from {table}").fetchone()[0] for table in HELDOUT_TABLES)
        assert n_rows < 30 * 1000  # every pair of phones would take 1,500,000
        query = "select end_time - start_time, start_tokens from predicted_transition('q1', 'q2', 'q3', 'q4')"
        assert con.execute(query).fetchall() == [(pytest.approx(0.05, rel=0.01), 0)]


def test_too_many_phones_are_refused_before_any_frame_is_computed(tmp_path, capsys):
    corpus = write_labelled_noise(tmp_path / "corpus", limits.MAX_PHONES + 1)
    with pytest.raises(CoarticError, match=r"up to 500 distinct phones, .* has 501;.*--no-heldout"):
        build(corpus, tmp_path / "many.duckdb", heldout=True)
    said = capsys.readouterr().err
    assert "Reading the labels" in said
    assert "Computing frames" not in said


def test_sql_sums_the_parts_of_a_grouped_predictor_for_seen_and_unseen_contexts(
    heldout_db, studied, tmp_path, monkeypatch
):
    """In groups of one phone the model is the full one, whose every effect is stored."""
    monkeypatch.setattr(model, "ITERATIONS", 60)
    monkeypatch.setattr(folds, "FINAL_UPDATES", 0)
    monkeypatch.setattr(study, "group_symbols", lambda features, _: np.arange(len(features)))
    contexts = [("IY", "AA", "M"), ("M", "AA", None), ("M", None, "IY"), ("M", None, None), ("S", "S", "S")]
    contexts += studied.execute("select first_phone, second_phone, before_phone from transitions limit 3").fetchall()
    query = (
        """select value, break_place, triphone_tokens from predicted_side('start', ?, ?, ?) order by channel_number"""
    )
    predicted = []
    with transaction(shutil.copy(heldout_db, tmp_path / "grouped.duckdb")) as con:
        for limit in (100, 0):
            monkeypatch.setattr(study, "MAX_UNGROUPED_SYMBOLS", limit)
            study_again(con)
            predicted.append(np.array([con.execute(query, context).fetchall() for context in contexts]))
        assert con.execute("select min(n_tokens) from predictor_effects").fetchall() == [(1,)]
        assert con.execute(query, ["M", "AA", "no such phone"]).fetchall() == []
    assert predicted[0].shape == (len(contexts), 13, 3)
    assert predicted[1] == pytest.approx(predicted[0], abs=0.01)
