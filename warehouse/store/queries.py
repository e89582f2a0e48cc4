"""Runs an analyst's SQL and the named reports."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Unpack

import duckdb
from duckdb import DuckDBPyConnection, DuckDBPyRelation

from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath
from coartic.warehouse.runtime.options import Db, FeatureSetName, Limits, Names, StudiedChannels, names_in
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.runtime.signatures import Argument, Option, public
from coartic.warehouse.store import cautions
from coartic.warehouse.store.connections import is_read_only, one_writer, writable
from coartic.warehouse.store.database import explained, open_warehouse
from coartic.warehouse.store.definitions import SQL_ROOT, SqlFile, with_dependencies
from coartic.warehouse.store.quoting import literal
from coartic.warehouse.store.replacements import require_intact
from coartic.warehouse.store.results import warn_if_stale
from coartic.warehouse.store.study_scope import is_study, studying
from coartic.warehouse.store.vowel_rules import warn_of_idle_rules

if TYPE_CHECKING:
    import polars as pl

Sql = Annotated[str, Argument("The SQL.")]
SqlParameters = Annotated[Sequence[Any] | None, Option("A value for each `?` in the SQL.")]
Write = Annotated[bool, Option("Allow changes, such as a table of your own.")]
ReportName = Annotated[str | None, Argument("The report; leave it out to list them.")]


@public
def query(
    sql: Sql, db: Db = DEFAULT_DB, *, parameters: SqlParameters = None, write: Write = False, **limits: Unpack[Limits]
) -> "pl.DataFrame":
    """Run SQL and return the last statement's rows. The warehouse is read-only unless `write` is set."""
    with analyst_connection(db, write, **limits) as con:
        return run_query(con, Path(db), sql, parameters, write)


@public
def report(
    name: ReportName = None,
    db: Db = DEFAULT_DB,
    *,
    feature_set: FeatureSetName = None,
    channels: StudiedChannels = None,
    **limits: Unpack[Limits],
) -> "pl.DataFrame":
    """Return a report's rows, or with no name the list of reports."""
    import polars as pl

    if name is None:
        return pl.DataFrame(report_list(), schema=["report", "description"], orient="row")
    with open_warehouse(db, **limits) as con, narrowed_report(con, name, feature_set, channels) as sql:
        return con.sql(sql).pl()


@contextmanager
def analyst_connection(db: StrPath, write: bool = False, **limits: Unpack[Limits]) -> Iterator[DuckDBPyConnection]:
    """Yield a connection for SQL that a user wrote, which may call the fitting functions."""
    from coartic.warehouse.store import udfs  # slow to import, and reports do without it

    with open_warehouse(db, read_only=not write, **limits) as con:
        udfs.register_all(con)
        yield con


def run_query(
    con: DuckDBPyConnection, path: Path, sql: str, parameters: Sequence[Any] | None, write: bool
) -> "pl.DataFrame":
    import polars as pl

    turn = one_writer(path) if write else nullcontext()
    with turn, explained(path), writable(con, path) if write else _reading(con):
        rows = con.sql(sql, params=parameters)
        frame = pl.DataFrame() if rows is None else rows.pl()
    cautions.caution_query(con, sql, write)
    return frame


def gives_rows(sql: str, columns: list[str]) -> bool:
    """Tell whether the last statement's result is rows, and not DuckDB's note of what it changed."""
    is_query = duckdb.extract_statements(sql)[-1].type == duckdb.StatementType.SELECT
    return is_query or columns not in ([], ["Count"], ["Success"])


@contextmanager
def _reading(con: DuckDBPyConnection) -> Iterator[None]:
    """Refuse changes, even while another connection in this process has the file attached for writing."""
    if is_read_only(con):
        yield
        return
    con.execute("begin transaction read only")
    try:
        yield
    finally:
        con.commit()  # keeps temporary tables; after an error it rolls back


@cache
def reports() -> dict[str, SqlFile]:
    paths = sorted(SQL_ROOT.glob("reports/*.sql"))
    return {path.stem.replace("_", "-"): SqlFile.read(path, "report") for path in paths}


def report_list() -> list[tuple[str, str]]:
    return [(name, definition.description) for name, definition in reports().items()]


def find_report(name: str) -> SqlFile:
    found = reports().get(name.replace("_", "-"))
    if found is None:
        raise CoarticError(f'there is no report "{name}"; choose among {", ".join(reports())}')
    return found


@contextmanager
def narrowed_report(
    con: DuckDBPyConnection, name: str, feature_set: str | None, channels: Names | None
) -> Iterator[str]:
    """Yield a report's query for one feature set, or for some channels. It must be run inside the block."""
    definition = find_report(name)
    if names_in(channels) and "if_channels" in definition.fields:
        raise CoarticError(f'the report "{name}" takes no --channels, since {definition.fields["if_channels"]}')
    if names_in(channels) and not is_study(definition.uses):
        raise CoarticError(f'the report "{name}" does not add up channels; leave out --channels')
    with studying(con, feature_set, channels):
        sql = _report_sql(con, name)
        if feature_set is not None:
            if "feature_set" not in con.sql(sql).columns:
                raise CoarticError(f'the report "{name}" does not depend on a feature set; leave out --feature-set')
            sql = f"from ({sql}) where feature_set = {literal(feature_set)}"
        yield sql


def report_rows(con: DuckDBPyConnection, name: str) -> DuckDBPyRelation:
    return con.sql(_report_sql(con, name))


def _report_sql(con: DuckDBPyConnection, name: str) -> str:
    """Warn of what bears on a report's rows, and return its query."""
    definition = find_report(name)
    require_intact(con, definition.uses)
    sql = definition.body
    cautions.warn_of_channels(con, definition.uses)
    cautions.warn_of_unshared(con, definition.uses)
    if "outliers" in definition.uses:
        cautions.warn_of_unjudged(con)
    if "vowel_overlaps" in definition.uses:
        warn_of_idle_rules(con)
    if "needs" in definition.fields and not cautions.has_channel(con, definition.fields["needs"], "there are no rows"):
        sql = f"from ({sql}) limit 0"
    is_stale = "result" in definition.fields and warn_if_stale(con, definition.fields["result"])
    if is_stale or cautions.warn_of_stale_study(con, definition.uses):
        sql = f"select *, true as is_stale from ({sql})"  # so that a saved copy says so too
    return sql


def versions_used(con: DuckDBPyConnection, name: str) -> dict[str, int]:
    """Return the version, as this warehouse has it, of each view and macro behind a report."""
    applied = dict(con.execute("select name, version from stored_definitions where is_current").fetchall())
    return {used.name: applied[used.name] for used in with_dependencies(find_report(name).uses) if used.name in applied}
