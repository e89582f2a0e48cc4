"""The rows of a view or query that a user names."""

import re
from collections.abc import Iterator
from difflib import get_close_matches
from typing import Any

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from coartic.ingest.errors import CoarticError
from coartic.warehouse.store.quoting import identifier
from coartic.warehouse.store.schema import object_names

_ROWS_PER_FETCH = 8192


def rows_of(con: DuckDBPyConnection, what: str) -> DuckDBPyRelation:
    """Return the rows of a view or table, given by name, or of one query."""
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


def streamed(rows: DuckDBPyRelation) -> Iterator[tuple[Any, ...]]:
    """Yield the rows without holding them all in memory."""
    for batch in rows.to_arrow_reader(_ROWS_PER_FETCH):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)
