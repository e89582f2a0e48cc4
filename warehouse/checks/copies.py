"""Checks that each stored copy of a result holds what its definition gives."""

from collections.abc import Iterator
from typing import cast

from duckdb import DuckDBPyConnection
from duckdb.sqltypes import DuckDBPyType

from coartic.warehouse.checks.rules import CheckResult
from coartic.warehouse.store.copies import COPIES, CURRENT_SETS, LEVEL_COPIES, Copy, has_coarticulation
from coartic.warehouse.store.definitions import definitions
from coartic.warehouse.store.quoting import identifier
from coartic.warehouse.store.replacements import Holdings
from coartic.warehouse.store.schema import object_names

_RULE = "its stored copy equals its definition (if no table was edited, `coartic upgrade` mends it)"


def check_copies(con: DuckDBPyConnection) -> list[CheckResult]:
    """A copy that is not current is not read, and so is not checked."""
    if "study_copies" not in object_names(con):  # a file of format 1
        return []
    if Holdings(con).replacements():  # which is a failure of its own
        return []
    made = COPIES if has_coarticulation(con) else LEVEL_COPIES
    return [CheckResult(copy.view, _RULE, _is_sound(con, copy), []) for copy in made]


def _is_sound(con: DuckDBPyConnection, copy: Copy) -> bool:
    stored = con.table(copy.table)
    kinds = dict(zip(stored.columns, stored.types, strict=True))
    # A distance is part of a key, and is a mean, whose last digits vary.
    key = [
        f"{column}::float" if kinds[column].id == "double" else column
        for column in definitions()[copy.view].key
        if column in kinds
    ]
    return not (_repeats(con, copy.table, key) or _differs(con, copy, kinds, key))


def _repeats(con: DuckDBPyConnection, table: str, key: list[str]) -> bool:
    """Two equal rows would both match the definition's one."""
    return bool(con.execute(f"select 1 from {table} group by {', '.join(key)} having count(*) > 1 limit 1").fetchall())


def _differs(con: DuckDBPyConnection, copy: Copy, kinds: dict[str, DuckDBPyType], key: list[str]) -> bool:
    differences = [
        each for column, kind in kinds.items() for each in _differences(identifier(column), kind, copy.tolerance)
    ]
    query = f"""
        {CURRENT_SETS}
        from (from {copy.table} semi join copied using (feature_set)) as stored
        full join {copy.macro}('copied') as scored
            on {" and ".join(f"stored.{column} is not distinct from scored.{column}" for column in key)}
        where {" or ".join(differences)}
        limit 1"""
    return bool(con.execute(query).fetchall())


def _differences(path: str, kind: DuckDBPyType, tolerance: float) -> Iterator[str]:
    """Yield a condition for each plain value in a column."""
    if kind.id == "struct":
        for name, child in kind.children:
            yield from _differences(f"{path}.{identifier(name)}", cast(DuckDBPyType, child), tolerance)
        return
    differs = f"stored.{path} is distinct from scored.{path}"
    if kind.id == "double":
        is_near = f"abs(stored.{path} - scored.{path}) <= {tolerance} * (1 + abs(scored.{path}))"
        differs += f" and ({is_near}) is not true"
    yield f"({differs})"
