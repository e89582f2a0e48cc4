"""Problems as rows, and the removal of recordings from every table."""

from collections.abc import Iterable, Sequence

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from coartic.ingest.errors import Problem
from coartic.warehouse.store.arrow import arrow_table, insert, rows_table
from coartic.warehouse.store.quoting import identifier

_COLUMNS = ["recording_id", "stage", *Problem._fields]


def problem_table(stage: str, problems: Iterable[tuple[int | None, Problem]]) -> pa.Table:
    """Return rows of `stored_problems`. A problem with no recording id lasts until its stage next runs."""
    return rows_table(_COLUMNS, [(recording_id, stage, *problem) for recording_id, problem in problems])


def replace_problems(con: DuckDBPyConnection, stage: str, problems: Iterable[Problem]) -> None:
    """Store a step's problems in place of those of its last run."""
    con.execute("delete from stored_problems where stage = ? and recording_id is null", [stage])
    insert(con, "stored_problems", problem_table(stage, [(None, problem) for problem in problems]))


def delete_recordings(
    con: DuckDBPyConnection, ids: Sequence[int], tables: Iterable[str], feature_set: str | None = None
) -> None:
    if not ids:
        return
    con.register("outdated", arrow_table(recording_id=np.array(ids, np.int64)))
    only, parameters = ("and feature_set = ?", [feature_set]) if feature_set else ("", [])
    for table in tables:
        con.execute(f"delete from {identifier(table)} where recording_id in (from outdated) {only}", parameters)
    con.unregister("outdated")
