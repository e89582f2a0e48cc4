"""Runs an analyst's SQL and the named reports."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.store.database import connect, open_warehouse
from coartic.warehouse.store.definitions import SQL_ROOT, SqlFile, with_dependencies
from coartic.warehouse.store.quoting import literal
from coartic.warehouse.store.schema import object_names

if TYPE_CHECKING:
    import polars as pl


def query(
    sql: str, db: StrPath = DEFAULT_DB, *, parameters: Sequence[Any] | None = None, write: bool = False
) -> "pl.DataFrame":
    """Run SQL and return the last statement's rows. The warehouse is read-only unless `write` is set."""
    import polars as pl

    with connect(db, read_only=not write) as con:
        rows = con.sql(sql, params=parameters)
        return pl.DataFrame() if rows is None else rows.pl()


def report(name: str | None = None, db: StrPath = DEFAULT_DB, *, feature_set: str | None = None) -> "pl.DataFrame":
    """Return a report's rows, or with no name the list of reports."""
    import polars as pl

    if name is None:
        return pl.DataFrame(report_list(), schema=["report", "description"], orient="row")
    with open_warehouse(db) as con:
        return report_rows(con, name, feature_set).pl()


@cache
def reports() -> dict[str, SqlFile]:
    return {
        path.stem.replace("_", "-"): SqlFile.read(path, "report") for path in sorted(SQL_ROOT.glob("reports/*.sql"))
    }


def report_list() -> list[tuple[str, str]]:
    return [(name, definition.description) for name, definition in reports().items()]


def find_report(name: str) -> SqlFile:
    if (found := reports().get(name.replace("_", "-"))) is None:
        raise CoarticError(f'there is no report "{name}"; choose among {", ".join(reports())}')
    return found


def report_rows(con: DuckDBPyConnection, name: str, feature_set: str | None = None) -> DuckDBPyRelation:
    definition = find_report(name)
    needed = {used.name for used in with_dependencies(definition.uses) if used.kind == "view"}
    if missing := sorted(needed - object_names(con)):
        raise CoarticError(f"this warehouse lacks the view {missing[0]}; run `coartic upgrade` to add it")
    rows = con.sql(definition.body)
    if feature_set is None:
        return rows
    if "feature_set" not in rows.columns:
        raise CoarticError(f'the report "{name}" does not depend on a feature set; leave out --feature-set')
    return rows.filter(f"feature_set = {literal(choose_feature_set(con, feature_set))}")


def versions_used(con: DuckDBPyConnection, name: str) -> dict[str, int]:
    """Return the version, as this warehouse has it, of each view and macro behind a report."""
    applied = dict(con.execute("select name, version from stored_definitions where is_current").fetchall())
    return {used.name: applied[used.name] for used in with_dependencies(find_report(name).uses) if used.name in applied}


def feature_set_names(con: DuckDBPyConnection) -> list[str]:
    return [name for (name,) in con.execute("select feature_set from stored_feature_sets order by 1").fetchall()]


def choose_feature_set(con: DuckDBPyConnection, name: str | None = None) -> str:
    """Check that a feature set is stored. With no name, choose `mfcc`, or else the first."""
    stored = feature_set_names(con)
    if not stored:
        raise CoarticError("this warehouse has no frames yet; run `coartic build CORPUS`")
    if name is None:
        return "mfcc" if "mfcc" in stored else stored[0]
    if name not in stored:
        raise CoarticError(
            f'this warehouse has no feature set "{name}", only {", ".join(stored)}; add it with `coartic build '
            f"CORPUS --features {','.join([*stored, name])}`"
        )
    return name
