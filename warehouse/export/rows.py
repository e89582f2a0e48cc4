"""The rows of a view or query that a user names."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection, DuckDBPyRelation, IOException

from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath
from coartic.warehouse.store.arrow import lent
from coartic.warehouse.store.cautions import caution_query
from coartic.warehouse.store.quoting import identifier, literal
from coartic.warehouse.store.schema import object_names

_ROWS_PER_FETCH = 8192


def rows_of(con: DuckDBPyConnection, what: str) -> DuckDBPyRelation:
    """Return the rows of a view or table, given by name, or of one query."""
    caution_query(con, what)
    names = object_names(con)
    if what in names or what.lower() in names:
        return con.sql(f"from {identifier(what)}")
    if re.fullmatch(r"[\w-]*", what):
        near = "".join(f"did you mean {name}? " for name in get_close_matches(what, [*names, "textgrids"], 1))
        raise CoarticError(f'there is no view "{what}"; {near}`coartic sql "from view_catalogue"` lists them')
    rows = con.sql(what)
    if rows is None:
        raise CoarticError("that statement returns no rows; give a view's name, or a query")
    return rows


def keep_rows(con: DuckDBPyConnection, rows: DuckDBPyRelation, table: str) -> None:
    """Run a query once, into a temporary table whose `rowid` numbers its rows."""
    if "rowid" in map(str.lower, rows.columns):
        raise CoarticError("DuckDB numbers rows by the name `rowid`; give your column another with `as`")
    with lent(con, "asked_rows", rows):
        con.execute(f"create temp table {table} as from asked_rows")


def copy_rows(con: DuckDBPyConnection, source: str, draft: Path, options: str, shown: StrPath) -> int:
    """Have DuckDB write a table or a bracketed query to the draft of the file `shown`. Return the number of rows."""
    try:
        [(count,)] = con.execute(f"copy {source} to {literal(str(draft))} ({options})").fetchall()
    except IOException as error:
        if draft.name not in str(error):
            raise
        raise CoarticError(f"{shown} could not be written; free some space, or name another place") from error
    return count


def streamed(rows: DuckDBPyRelation) -> Iterator[tuple[Any, ...]]:
    """Yield the rows without holding them all in memory."""
    for batch in rows.to_arrow_reader(_ROWS_PER_FETCH):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
