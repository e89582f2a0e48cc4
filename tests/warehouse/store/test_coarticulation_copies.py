import shutil

import duckdb
import pytest

from coartic.warehouse import build, query, upgrade
from coartic.warehouse.checks.copies import check_copies

VIEWS = [f"coarticulation_{rows}" for rows in ("readings", "points", "profiles")]
VIEWS += ["channel_coarticulation", "speaker_coarticulation"]
EXCLUDE = "insert into corrections select phone_id, 'excluded', 1, null from phones where phone = 'S' limit 9"
POOLED = "select direction, position, n_tokens, effect from {} where phone is null and position = 0.5 order by all"


@pytest.fixture(scope="module")
def stored_db(demo_corpus, demo_db, tmp_path_factory):
    path = shutil.copy(demo_db, tmp_path_factory.mktemp("stored") / "demo.duckdb")
    build(demo_corpus, path, coarticulation=True)
    return path


@pytest.fixture
def db(stored_db, tmp_path):
    return shutil.copy(stored_db, tmp_path / "own.duckdb")


def is_stored(db):
    return query("select bool_and(is_current) from coarticulation_copies", db).item()


def assert_follows_the_frames(con):
    """`coarticulation_profiles_by` knows nothing of copies. Return the rows."""
    shown = con.execute(POOLED.format("coarticulation_points")).fetchall()
    measured = con.execute(POOLED.format("coarticulation_profiles_by('whole_corpus')")).fetchall()
    assert shown and shown == [pytest.approx(row) for row in measured]
    return shown


def test_the_views_give_the_same_rows_without_reading_a_frame(db, demo_db):
    assert is_stored(db) and not is_stored(demo_db)
    with duckdb.connect(db) as con:
        con.execute("delete from stored_frames")
        for view in VIEWS:
            ordered = f"from {view} order by all"
            assert con.execute(ordered).fetchall() == [pytest.approx(row) for row in query(ordered, demo_db).rows()]
            assert con.execute(f"select count(effect) > 0 from {view}").fetchall() == [(True,)]


@pytest.mark.parametrize("change", [EXCLUDE, "set variable study_channels = ['c1', 'c2']"])
def test_what_any_client_changes_shows_at_once(db, change):
    with duckdb.connect(db) as con:
        before = con.execute(POOLED.format("coarticulation_points")).fetchall()
        con.execute(change)
        assert assert_follows_the_frames(con) != before


def test_builds_and_upgrades_make_them_again_until_told_not_to(db):
    query(EXCLUDE, db, write=True)
    assert not is_stored(db)
    upgrade(db)
    assert is_stored(db)
    build(db=db, min_stable=4)
    assert is_stored(db)
    with duckdb.connect(db, read_only=True) as con:
        assert_follows_the_frames(con)
    build(db=db, min_stable=1, coarticulation=False)
    assert not is_stored(db)


def test_check_finds_a_wrong_copy(db):
    damage = """
        update stored_corpus_effects set distance = distance + 0.001 where rowid = 5;
        update stored_speaker_effects set effect = effect + 0.0001 where phone is null"""
    query(damage, db, write=True)
    with duckdb.connect(db, read_only=True) as con:
        failures = {result.table for result in check_copies(con) if not result.passed}
    assert failures == {"coarticulation_readings", "speaker_coarticulation"}
