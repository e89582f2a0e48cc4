"""Runs SQL that came from the page or its address: one query, which only reads the warehouse."""

import json
from collections.abc import Iterator
from typing import Any

import polars as pl
from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.warehouse.page.browser.gate import Gate
from coartic.warehouse.store.definitions import definitions

SQL_SECONDS = 30
MAX_ROWS = 5_000_000
# Others of DuckDB's table functions read files or change the state of the program.
_HARMLESS = {"range", "generate_series", "unnest", "query_table", "json_each", "json_tree", "repeat"}
_OWN_MACROS = "select function_name from duckdb_functions() where function_type = 'table_macro' and not internal"


def run_page_sql(gate: Gate, sql: str) -> pl.DataFrame:
    """Return the query's rows, with `phone_id` as an integer and every other column as a number or text."""
    with gate.reading(SQL_SECONDS) as con:
        _check(con, sql)
        rows = con.sql("from query(?)", params=[sql])  # which refuses a write inside a `with`
        if "phone_id" not in rows.columns:
            raise CoarticError("the query must return a column phone_id, as in: from vowels where f1 > 900")
        plain = [_plain(place, *column) for place, column in enumerate(zip(rows.columns, rows.types, strict=True), 1)]
        frame = rows.project(", ".join(plain)).limit(MAX_ROWS + 1).pl()
        frame.columns = rows.columns
    if frame.height > MAX_ROWS:
        raise CoarticError(f"the query returns over {MAX_ROWS:,} rows; return each token once")
    return frame


def _check(con: DuckDBPyConnection, sql: str) -> None:
    [(text,)] = con.execute("select json_serialize_sql(?::varchar)", [sql]).fetchall()
    tree = json.loads(text)
    if tree.get("error_type") == "parser":
        raise CoarticError(f"that is not SQL: {tree['error_message']}")
    if tree["error"] or len(tree["statements"]) != 1:
        raise CoarticError("the page runs one query, which only reads; for anything else use `coartic sql`")
    unknown = set(_table_functions(tree)) - _HARMLESS - definitions().keys()
    if unknown:
        unknown -= {name.lower() for (name,) in con.execute(_OWN_MACROS).fetchall()}
    if unknown:
        raise CoarticError(f"the page reads only the warehouse, so it cannot call {min(unknown)}; use `coartic sql`")


def _table_functions(node: Any) -> Iterator[str]:
    if isinstance(node, dict):
        if node.get("type") == "TABLE_FUNCTION":
            yield node["function"].get("function_name", "that").lower()
        node = list(node.values())
    if isinstance(node, list):
        for child in node:
            yield from _table_functions(child)


def _plain(place: int, name: str, column_type: Any) -> str:
    if name == "phone_id":
        return f"#{place}::bigint as c{place}"
    is_number = column_type.id in ("float", "double", "decimal") or column_type.id.endswith(("int", "integer"))
    plain_type = "double" if is_number and not name.endswith("_id") else "varchar"
    return f"#{place}::{plain_type} as c{place}"
