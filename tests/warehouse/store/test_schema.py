import dataclasses
import shutil

import pytest

from coartic.ingest.errors import CoarticError
from coartic.warehouse import connect, query, report, upgrade
from coartic.warehouse.store import schema
from coartic.warehouse.store.definitions import definitions
from tests.warehouse.tiny_corpus import contents, rows


@pytest.fixture
def next_migration(tmp_path, monkeypatch):
    """The file of a migration that a later release might ship."""
    folder = shutil.copytree(schema.MIGRATIONS, tmp_path / "migrations") / f"{schema.latest_format() + 1:03}"
    folder.mkdir()
    monkeypatch.setattr(schema, "MIGRATIONS", folder.parent)
    return folder / "later.sql"


def test_a_migration_runs_once_and_keeps_the_analysts_work(own_db, next_migration):
    next_migration.write_text("alter table stored_words add column language varchar default 'en'")
    query("create view long_words as from words where duration > 0.3", own_db, write=True)
    before = rows(own_db, "select count(*) from long_words")
    upgrade(own_db)
    upgrade(own_db)
    assert rows(own_db, "select distinct language from stored_words") == [("en",)]
    assert rows(own_db, "select count(*) from long_words") == before
    assert rows(own_db, "select max(format_version) from stored_migrations") == [(schema.latest_format(),)]


def test_a_failed_migration_changes_nothing(own_db, next_migration):
    next_migration.write_text("delete from stored_words; select error('failed')")
    before = contents(own_db)
    with pytest.raises(Exception, match="failed"):
        upgrade(own_db)
    assert contents(own_db) == before


def test_a_file_from_a_newer_release_is_refused(cli, own_db):
    query("insert into stored_migrations values (999, '9.0')", own_db, write=True)
    with pytest.raises(CoarticError, match=r"newer release of coartic \(9.0\).*upgrade coartic"):
        connect(own_db)
    assert "newer release" in cli("build", "--db", own_db).err


def test_each_version_of_a_view_is_recorded(own_db, monkeypatch):
    old = definitions()["channels"]
    body = f"select *, 1 as extra from ({old.body})"
    monkeypatch.setitem(
        definitions(), "channels", dataclasses.replace(old, version=old.version + 1, text=body, body=body)
    )
    upgrade(own_db)
    assert rows(own_db, "select distinct extra from channels") == [(1,)]
    history = rows(own_db, "select definition, is_current from view_catalogue where name = 'channels' order by version")
    assert history == [(old.text, False), (body, True)]


def test_a_new_view_never_replaces_the_analysts_own(own_db):
    query("drop view states; delete from stored_definitions where name = 'states'", own_db, write=True)
    query("create view states as select 'mine' as whose", own_db, write=True)
    with pytest.raises(CoarticError, match="your own states"):
        upgrade(own_db)
    assert rows(own_db, "from states") == [("mine",)]


def test_a_report_on_a_file_without_its_view_says_to_upgrade(own_db):
    query("drop view level_scores", own_db, write=True)
    with pytest.raises(CoarticError, match="coartic upgrade"):
        report("levels", own_db)
    upgrade(own_db)
    assert "triphone" in report("levels", own_db)["level"]
