import shutil

import duckdb
import pytest

from coartic.warehouse import build, grow_clusters, query, report, upgrade, use_clusters, write_page
from coartic.warehouse.checks.copies import check_copies

LEVELS = ("triphone", "tree", "biphone", "monophone", "broad_class")
EXCLUDE = "insert into corrections select phone_id, 'excluded', 1, null from phones where phone = 'S' limit 9"


@pytest.fixture
def db(heldout_db, tmp_path):
    return shutil.copy(heldout_db, tmp_path / "own.duckdb")


def assert_levels_are_live(con):
    """`level_mse` scores one level from the fits, and knows nothing of copies."""
    for level in LEVELS:
        shown = con.execute(
            "select * exclude (level, reference) from mse_by_level where level = ? and reference = 'dynamic'",
            [level],
        ).fetchall()
        scored = con.execute(f"from level_mse('{level}_keys')").fetchall()
        assert shown and shown == [pytest.approx(row) for row in scored], level


def are_current(con):
    return con.execute("select bool_and(is_current) from study_copies").fetchall() == [(True,)]


def test_a_build_leaves_copies_that_the_views_read(db):
    with duckdb.connect(db) as con:
        assert are_current(con)
        assert_levels_are_live(con)
        assert "score_levels v" in con.execute("select versions from study_copies").fetchall()[0][0]
        before = con.execute("select count(*) from dynamic_errors").fetchall()
        con.execute("delete from stored_fits")
        assert con.execute("select count(*) from dynamic_errors").fetchall() == before != [(0,)]


@pytest.mark.parametrize(
    "change",
    [
        EXCLUDE,
        "set variable study_channels = ['c1', 'c2']",
        "create or replace view broad_class_keys as from monophone_keys",
        "create temp view stored_transitions as from own.main.stored_transitions where first_phone != 'S'",
    ],
)
def test_what_any_client_changes_shows_at_once(db, change):
    with duckdb.connect(db) as con:
        before = con.execute("from mse_by_level order by all").fetchall()
        con.execute(change)
        assert not are_current(con)
        assert con.execute("from mse_by_level order by all").fetchall() != before
        assert_levels_are_live(con)


def test_each_command_that_changes_the_study_renews_the_copies(db):
    query(EXCLUDE, db, write=True)
    for command in (
        lambda: grow_clusters("coarse", db, min_gain=900),
        lambda: grow_clusters("coarse", db, min_gain=600),
        lambda: use_clusters("coarse", db),
        lambda: grow_clusters("coarse", db, min_gain=300),
        lambda: build(db=db, min_stable=2),
    ):
        command()
        with duckdb.connect(db, read_only=True) as con:
            assert are_current(con)
            assert_levels_are_live(con)
            stored = con.execute("from mse_by_clustering order by all").fetchall()
            con.execute("set variable study_channels = (select list(channel) from channels)")
            assert stored == [pytest.approx(row) for row in con.sql("from mse_by_clustering order by all").fetchall()]


def test_the_summaries_agree_with_those_of_each_transitions_errors(heldout_db):
    for view, macro in [("mse_by_level", "summarise_errors"), ("diphone_errors", "pool_diphones")]:
        shown = query(f"from {view} order by all", heldout_db)
        expected = query(
            f"select {', '.join(shown.columns)} from {macro}('transition_errors') order by all", heldout_db
        )
        assert shown.rows() == [pytest.approx(row) for row in expected.rows()]


def test_check_finds_a_wrong_copy_and_upgrade_mends_it(db):
    def failures():
        with duckdb.connect(db, read_only=True) as con:
            return {result.table for result in check_copies(con) if not result.passed}

    assert failures() == set()
    damage = """
        update stored_level_scores set tree = struct_update(tree, sse := tree.sse + 1e-8 * (1 + tree.sse))
        where rowid = 7;
        delete from stored_heldout_means where rowid = 3;
        update stored_heldout_gains set gain_low = null where rowid = 1;
        insert into stored_definite_gaps from stored_definite_gaps limit 1"""
    query(damage, db, write=True)
    assert failures() == {"level_scores", "heldout_mse_by_level", "context_gains", "definite_transitions"}
    upgrade(db)
    assert failures() == set()


def test_a_tree_that_is_grown_between_builds_knows_the_last_builds_exclusions(db):
    def error_of_new_tree():
        grow_clusters("coarse", db, min_gain=300)
        query("delete from corrections", db, write=True)
        return query("select mse_mean from mse_by_clustering where clustering = 'coarse'", db).item()

    plain = error_of_new_tree()
    query(EXCLUDE.replace("phone = 'S' limit 9", "speaker = 'synth_f1' and not is_pause"), db, write=True)
    assert error_of_new_tree() == pytest.approx(plain)


def test_the_ordinary_trees_held_out_error_is_not_shown_for_another(db):
    def heldout_errors():
        return dict(report("levels", db)["level", "heldout_mse"].rows())

    before = heldout_errors()
    grow_clusters("coarse", db, min_gain=300, use=True)
    assert before["tree"] and heldout_errors() == pytest.approx(before | {"tree": None})


def test_the_page_reads_the_copies(db, tmp_path):
    query("update stored_heldout_gains set gain = 0.987654", db, write=True)
    assert '<td class="number">0.9877</td>' in write_page(tmp_path / "study.html", db).read_text()
