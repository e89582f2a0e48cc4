"""The problems that a build records."""

from collections.abc import Iterable

import pyarrow as pa
from duckdb import DuckDBPyConnection

from coartic.ingest.errors import Problem, Problems
from coartic.warehouse.store.arrow import insert, rows_table

_COLUMNS = ["recording_id", "stage", *Problem._fields]


def problem_table(stage: str, problems: Iterable[tuple[int | None, Problem]]) -> pa.Table:
    """Return rows of `stored_problems`. A problem with no recording id lasts until its stage next runs."""
    return rows_table(_COLUMNS, [(recording_id, stage, *problem) for recording_id, problem in problems])


def replace_problems(con: DuckDBPyConnection, stage: str, problems: Iterable[Problem]) -> None:
    """Store a stage's problems in place of those of its last run."""
    con.execute("delete from stored_problems where stage = ? and recording_id is null", [stage])
    insert(con, "stored_problems", problem_table(stage, [(None, problem) for problem in problems]))


def stored_problems(con: DuckDBPyConnection) -> Problems:
    query = "select path, line, severity, message from stored_problems order by severity, path, line, message"
    return Problems(Problem(*row) for row in con.execute(query).fetchall())
