"""Measures each recording in SQL, and has the measures checked against the rules."""

import os
import warnings
from pathlib import Path
from typing import Annotated, Any, Unpack

from duckdb import DuckDBPyConnection

from coartic.ingest.files import StrPath
from coartic.warehouse.checks.copies import check_copies
from coartic.warehouse.checks.data_docs import check_site, write_site
from coartic.warehouse.checks.rules import RULES, CheckResult
from coartic.warehouse.checks.views import check_definitions
from coartic.warehouse.runtime.options import Db, Limits, Overwrite
from coartic.warehouse.runtime.parallel import thread_pool
from coartic.warehouse.runtime.progress import step
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.runtime.signatures import Option, public
from coartic.warehouse.store.database import open_warehouse
from coartic.warehouse.store.definitions import script
from coartic.warehouse.store.schema import object_names


@public
def check(
    db: Db = DEFAULT_DB,
    *,
    data_docs: Annotated[StrPath | None, Option("Also write the results here, as HTML.", "FOLDER")] = None,
    overwrite: Overwrite = False,
    **limits: Unpack[Limits],
) -> list[CheckResult]:
    """Check a warehouse's tables and stored copies, each view's key, and that the views and macros are coartic's.

    Each result has a `table` (or view, or macro), a `rule`, `passed`, and the `recordings` that break it.
    """
    if data_docs is not None:
        check_site(data_docs, overwrite)
    with open_warehouse(db, **limits) as con, step("Checking the warehouse"), warnings.catch_warnings(action="ignore"):
        tables = object_names(con)  # a file of format 1 lacks some
        measures = {table: _measures(con, table) for table in RULES if f"stored_{table}" in tables}
        with thread_pool(1) as pool:
            validated = pool.submit(_validate, measures)
            others = _check_corrections(con) + check_copies(con) + check_definitions(con)
            results = validated.result() + others
    if data_docs is not None:
        write_site(data_docs, results, Path(db).name, overwrite)
    return results


def _validate(measures: dict[str, Any]) -> list[CheckResult]:
    """Great Expectations takes seconds to import, so this runs beside the other checks."""
    os.environ["GX_ANALYTICS_ENABLED"] = "false"
    from coartic.warehouse.checks.validation import validate

    return validate(measures)


def _check_corrections(con: DuckDBPyConnection) -> list[CheckResult]:
    if "correction_status" not in object_names(con):  # a file of format 1
        return []
    query = "select distinct coalesce(recording, 'id ' || phone_id) from correction_status where fault is not null"
    places = sorted(place for (place,) in con.execute(query).fetchall())
    return [CheckResult("corrections", "each is applied (`correction_status` says why not)", not places, places)]


def _measures(con: DuckDBPyConnection, table: str) -> Any:
    """Return a pandas frame with a row for each recording. One that the warehouse has lost is named by its id."""
    return con.execute(
        f"""select coalesce(recording, 'id ' || recording_id) as recording, measures.* exclude (recording_id)
        from ({script(f"checks/{table}")}) as measures
        left join (select distinct recording_id, recording from stored_recordings) using (recording_id)
        order by 1"""
    ).df()
