import shutil

import pytest

from coartic.ingest.errors import CoarticError
from coartic.warehouse import build, connect, fit_trajectories, query, report, upgrade
from coartic.warehouse.store.definitions import comment_on, definitions
from coartic.warehouse.store.quoting import literal
from tests.released.frozen import unpacked
from tests.warehouse.tiny_corpus import rows, write_recording

SECONDS = definitions()["seconds"]
OUR_COMMENT = literal(comment_on(SECONDS.description, SECONDS.version))
# What a user did, and the text that is kept of it.
SCORING = "Scoring the context sizes\n"
EDITS = {
    "create or replace macro seconds(x) as x / 1000": "create macro seconds(x) as (x / 1000);",
    "create or replace macro SECONDS(x, y := 5) as x / y": "create macro seconds(x, y := 5) as (x / y);",
    "create or replace macro seconds(ticks) as ticks / 1e7, (a, b) as a": ", (a, b) as a;",
    "drop macro seconds; create macro seconds(x) as table select x": "create macro seconds(x) as table SELECT x;",
    f"create or replace macro seconds(x) as x; comment on macro seconds is {OUR_COMMENT}": "seconds(x) as x;",
    "create or replace view speakers as select 42 as speaker": "CREATE VIEW speakers AS SELECT 42 AS speaker;",
    "drop macro seconds": None,
    "alter view speakers rename to people": None,
    "drop view speakers; create schema mine; create table mine.speakers (age integer)": None,
}


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    write_recording(folder / "corpus", "one")
    build(folder / "corpus", folder / "w.duckdb")
    return folder


@pytest.fixture
def db(built, tmp_path):
    return shutil.copy(built / "w.duckdb", tmp_path / "w.duckdb")


@pytest.mark.parametrize("edit", EDITS)
def test_a_report_refuses_until_an_upgrade_restores_the_definition_and_keeps_the_users(db, capsys, edit):
    query(edit, db, write=True)
    with pytest.raises(CoarticError, match=r"(macro seconds|view speakers) was (replaced|dropped).*coartic upgrade"):
        report("speakers", db)
    upgrade(db)
    warning = capsys.readouterr().err
    assert "is now restored" in warning
    assert report("speakers", db)["speech_seconds"].to_list() == [0.4]
    kept = [text for (text,) in rows(db, "select definition from replaced_definitions")]
    assert [EDITS[edit] in text and text in warning for text in kept] == ([True] if EDITS[edit] else [])
    upgrade(db)
    upgrade(db)
    assert capsys.readouterr().err == 2 * SCORING


def test_a_build_and_any_other_writer_restore_before_they_work(built, db, capsys):
    query("create or replace macro seconds(x) as x / 1000", db, write=True)
    build(built / "corpus", db)
    assert "macro seconds was replaced" in capsys.readouterr().err
    assert rows(db, "select duration from recordings") == [(0.6,)]
    query("drop macro mel", db, write=True)
    fit_trajectories(db)
    assert "macro mel was dropped" in capsys.readouterr().err


def test_a_changed_default_is_a_replacement(db, capsys):
    query(definitions()["level_mse"].body.replace(":= 'dynamic'", ":= 'static'"), db, write=True)
    assert report("speakers", db).height == 1  # it does not stand on that macro
    upgrade(db)
    assert "level_mse(keys, reference := 'static') as table SELECT" in capsys.readouterr().err


def test_a_table_in_a_views_place_is_renamed(db, capsys):
    query("create table my_words as select 1; drop view words; create table words as select 'mine'", db, write=True)
    upgrade(db)
    assert "your table is now called my_words_2" in capsys.readouterr().err
    assert rows(db, "from my_words, my_words_2") == [(1, "mine")]
    assert rows(db, "select word_id from words") == []


def test_a_table_that_cannot_be_renamed_is_left_alone(db, capsys):
    query("drop view words; create table words as select 1 as n; create index i on words (n)", db, write=True)
    query("drop macro mel", db, write=True)
    with pytest.raises(CoarticError, match=r"your table words .* copy it to another name"):
        upgrade(db)
    assert rows(db, "from words") == [(1,)]
    assert "restored" not in capsys.readouterr().err


def test_another_duckdbs_way_of_printing_and_a_comment_on_a_view_are_no_replacement(db, capsys, monkeypatch):
    query("comment on view speakers is 'my note'", db, write=True)
    upgrade(db)
    query("update stored_prints set digest = 'as it was printed then' where name != 'speakers'", db, write=True)
    query("update stored_prints set duckdb_version = '2.0.0' where name != 'speakers'", db, write=True)
    upgrade(db)
    assert report("speakers", db).height == 1
    assert capsys.readouterr().err == 2 * SCORING


def test_a_definition_made_while_the_file_stays_open_is_no_replacement_afterwards(db, capsys):
    query("drop macro seconds", db, write=True)
    with connect(db, read_only=False):
        upgrade(db)
        capsys.readouterr()
        upgrade(db)
    upgrade(db)
    assert capsys.readouterr().err == 2 * SCORING


def test_a_replacement_in_a_format_1_file_is_kept_when_it_migrates(tmp_path):
    db = unpacked("warehouse.duckdb", tmp_path)
    query("create or replace view words as select 1 as mine", db, write=True)
    upgrade(db)
    assert rows(db, "select name from replaced_definitions") == [("words",)]
