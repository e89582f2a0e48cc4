"""Runs the rules as Great Expectations suites, inside DuckDB."""

import os
import warnings
from pathlib import Path
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath
from coartic.warehouse.checks.rules import RULES, CheckRule
from coartic.warehouse.runtime.progress import step
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.store.database import open_warehouse
from coartic.warehouse.store.definitions import script


class CheckResult(NamedTuple):
    table: str
    rule: str
    passed: bool
    recordings: list[str]


def check(
    db: StrPath = DEFAULT_DB, *, data_docs: StrPath | None = None, memory_limit: str | None = None
) -> list[CheckResult]:
    """Return each rule's outcome, with the recordings that break it. `data_docs` names a folder for HTML results."""
    site = None if data_docs is None else _site_folder(Path(data_docs))
    with open_warehouse(db, memory_limit=memory_limit) as con, step("Checking the warehouse"):
        for table in RULES:
            con.execute(
                f"""create temp table {table}_by_recording as
                select coalesce(recording, 'id ' || recording_id) as recording, measures.* exclude (recording_id)
                from ({script(f"checks/{table}")}) as measures
                left join (select distinct recording_id, recording from stored_recordings) using (recording_id)"""
            )
        with warnings.catch_warnings(action="ignore"):
            passed = _validate(con, site)
        return [
            CheckResult(table, rule.description, passed[table, rule.measure], _offenders(con, table, rule))
            for table, rules in RULES.items()
            for rule in rules
        ]


def _site_folder(folder: Path) -> Path:
    # Great Expectations deletes pages in its folder that it does not know.
    if folder.exists() and any(folder.iterdir()) and not (folder / "static" / "styles").is_dir():
        raise CoarticError(f"{folder} holds other files; give --data-docs a new or empty folder")
    return folder.absolute()


def _validate(con: DuckDBPyConnection, site: Path | None) -> dict[tuple[str, str], bool]:
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    from coartic.warehouse.checks import context

    gx_context, source = context.over_connection(con, site)
    passed = {}
    for table, rules in RULES.items():
        for result in context.validate(gx_context, source, table, rules):
            measure = result.expectation_config.kwargs["column"]
            if errors := _exceptions(result.exception_info):
                raise CoarticError(f"the check of {table}.{measure} could not run: {errors[0]}")
            passed[table, measure] = bool(result.success)
    if site:
        gx_context.build_data_docs()
    return passed


def _exceptions(info: dict[str, Any]) -> list[str]:
    """Great Expectations reports an exception as an ordinary failure, for the expectation or for each metric."""
    reports = [info] if "raised_exception" in info else info.values()
    return [report["exception_message"] for report in reports if report["raised_exception"]]


def _offenders(con: DuckDBPyConnection, table: str, rule: CheckRule) -> list[str]:
    rows = con.execute(
        f"select recording from {table}_by_recording where {rule.measure} not between ? and ? order by recording",
        [rule.lowest, rule.highest],
    )
    return [name for (name,) in rows.fetchall()]
