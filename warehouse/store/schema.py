"""Brings a warehouse's tables, views and macros up to this release."""

from functools import cache
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.ingest.stamps import content_stamp
from coartic.warehouse.runtime.release import RELEASE
from coartic.warehouse.store.connections import is_shared
from coartic.warehouse.store.definitions import SQL_ROOT, SqlFile, comment_on, definitions, script, with_dependencies
from coartic.warehouse.store.quoting import identifier, literal
from coartic.warehouse.store.replacements import Holdings, set_aside

MIGRATIONS = SQL_ROOT / "migrations"


def latest_format() -> int:
    return max(int(folder.name) for folder in MIGRATIONS.iterdir() if folder.name.isdigit())


@cache
def fingerprint() -> str:
    """Digest all that decides what an empty warehouse holds."""
    files = [
        *sorted(MIGRATIONS.glob("*/*.sql")),
        SQL_ROOT / "store/new_frames.sql",
        SQL_ROOT / "columns.toml",
        Path(__file__),
    ]
    texts = {name: definition.text for name, definition in definitions().items()}
    return content_stamp(RELEASE, duckdb.__version__, [path.read_bytes() for path in files], texts)


def object_names(con: DuckDBPyConnection) -> set[str]:
    """Return the names of the file's tables and views, the analyst's included."""
    rows = con.execute(
        """select lower(table_name) from duckdb_tables() where database_name = current_database()
        union all select lower(view_name) from duckdb_views() where database_name = current_database() and not internal
        """
    ).fetchall()
    return {name for (name,) in rows}


def upgrade(con: DuckDBPyConnection, stored_format: int) -> list[str]:
    """Run the migrations after `stored_format` and apply changed definitions, in the caller's transaction.

    Return a warning for each definition that was restored, to be shown once the transaction is committed.
    """
    for version in range(stored_format + 1, latest_format() + 1):
        for path in sorted((MIGRATIONS / f"{version:03}").glob("*.sql")):
            con.execute(path.read_text(encoding="utf-8"))
        con.execute("insert into stored_migrations values (?, ?)", [version, RELEASE])
    if not stored_format:
        con.execute(script("store/new_frames"))
    holdings = Holdings(con)
    replacements = holdings.replacements()
    shipped = definitions()
    # Under a name that this release has given up, a user's work can stay.
    warnings = [set_aside(con, holdings, each) for each in replacements if each.name in shipped]
    remade = _apply_definitions(con, holdings, {each.name for each in replacements})
    if not is_shared(con):
        holdings.record_prints(con, remade)
    return warnings


def _apply_definitions(con: DuckDBPyConnection, holdings: Holdings, replaced: set[str]) -> set[str]:
    """Drop the definitions that this release lacks, and create the new, changed and replaced. Return all these."""
    rows = con.execute("select name, kind, version, definition from stored_definitions where is_current").fetchall()
    applied_texts = {name: text for name, _, _, text in rows}
    shipped = definitions()
    retired = applied_texts.keys() - shipped.keys()
    for name, kind, version, _ in rows:
        if name in retired:
            if name not in replaced:
                con.execute(f"drop {kind} if exists {identifier(name)}")
            _retire(con, [name])
        elif version > shipped[name].version:
            raise CoarticError(f"a newer release of coartic wrote this warehouse's {kind} {name}; upgrade coartic")
    changed = {name for name, each in shipped.items() if applied_texts.get(name) != each.text or name in replaced}
    if not changed:
        return retired
    taken = sorted(name for name in changed - applied_texts.keys() if holdings.holds(shipped[name].kind, name))
    if taken:
        raise CoarticError(f"this release needs the names of your own {', '.join(taken)}; rename them and run it again")
    made = []
    for definition in with_dependencies(shipped):
        # A view keeps the column types that it was created with, so what stands on a changed one is made again.
        if definition.name in changed or definition.uses & changed:
            changed.add(definition.name)
            _create(con, definition)
            made.append(definition)
    _comment_columns(con, made)
    _record(con, made)
    return changed | retired


def _create(con: DuckDBPyConnection, definition: SqlFile) -> None:
    name = identifier(definition.name)
    comment = literal(comment_on(definition.description, definition.version))
    if definition.kind == "macro":
        con.execute(definition.body)
        con.execute(f"comment on macro {'table' if definition.is_table_macro else ''} {name} is {comment}")
    else:
        con.execute(f"create or replace view {name} as {definition.body}")
        con.execute(f"comment on view {name} is {comment}")


def _comment_columns(con: DuckDBPyConnection, made: list[SqlFile]) -> None:
    """The catalogue has the columns' names. Asking a view for them would bind it again, which takes as long."""
    views = {each.name: each for each in made if each.kind == "view"}
    query = """select table_name, column_name from duckdb_columns()
        where database_name = current_database() and schema_name = 'main'"""
    for name, column in con.execute(query).fetchall():
        if name in views and (meaning := views[name].meaning_of(column)):
            con.execute(f"comment on column {identifier(name)}.{identifier(column)} is {literal(meaning)}")


def _retire(con: DuckDBPyConnection, names: list[str]) -> None:
    listed = ", ".join(map(literal, names))
    con.execute(f"update stored_definitions set is_current = false where name in ({listed})")
    con.execute(f"delete from stored_prints where name in ({listed})")


def _record(con: DuckDBPyConnection, made: list[SqlFile]) -> None:
    """Enter definitions in the ledger as the current ones. Their earlier versions stay there."""
    versions = ", ".join(f"({literal(each.name)}, {each.version})" for each in made)
    con.execute(f"delete from stored_definitions where (name, version) in ({versions})")
    _retire(con, [each.name for each in made])
    rows = [(each.name, each.kind, each.version, each.checksum, each.description, each.text, RELEASE) for each in made]
    places = ", ".join(["(?, ?, ?, ?, ?, ?, ?, true)"] * len(rows))
    con.execute(f"insert into stored_definitions values {places}", [value for row in rows for value in row])
