"""Results that wait beside a warehouse, because another program had it open when they were finished.

Each waiting file is a small warehouse with one result, and never changes. Taking one in twice adds nothing.
"""

import re
import time
from collections.abc import Sequence
from pathlib import Path

from duckdb import DuckDBPyConnection

# The tables with a column `run`. A run is known in any file by its experiment and its time.
RUN_TABLES = (
    "stored_experiment_runs",
    "stored_result_inputs",
    "stored_run_problems",
    "stored_phone_tokens",
)
# Those of them to which a continued run adds further systems.
SYSTEM_TABLES = (
    "stored_hypothesis_pairs",
    "stored_confidences",
    "stored_tuned_weights",
    "stored_nets",
    "stored_token_scores",
)
IMPORTED = "imported"  # the origin of a word graph that no experiment made; the others' is their kind of HMM


def new_waiting_file(db: Path) -> Path:
    return Path(f"{db.resolve()}.waiting-{time.time_ns()}")


def waiting_files(db: Path) -> list[Path]:
    """Return the files that wait for a warehouse, oldest first."""
    path = db.resolve()
    name = re.compile(re.escape(path.name) + r"\.waiting-\d+")
    return sorted(file for file in path.parent.glob("*.waiting-*") if name.fullmatch(file.name))


def find_run(con: DuckDBPyConnection, experiment: str, run_at: int) -> int | None:
    """Return the number that a file gives a run. `run_at` is in microseconds since 1970."""
    query = "select max(run) from stored_experiment_runs where experiment = ? and epoch_us(run_at) = ?"
    [(number,)] = con.execute(query, [experiment, run_at]).fetchall()
    return number


def next_run(con: DuckDBPyConnection) -> int:
    [(number,)] = con.execute("select coalesce(max(run), 0) + 1 from stored_experiment_runs").fetchall()
    return number


def take_in(con: DuckDBPyConnection, waiting: DuckDBPyConnection) -> None:
    """Add to a warehouse what it lacks of a waiting file's result."""
    runs = waiting.execute("select experiment, epoch_us(run_at) from stored_experiment_runs").fetchall()
    for experiment, run_at in runs:
        _take_run(con, waiting, find_run(con, experiment, run_at))
    if _compared_at(waiting) > _compared_at(con):
        con.execute("delete from stored_pronunciation_pairs; delete from stored_result_inputs where run is null")
        _copy(con, waiting, "stored_pronunciation_pairs", "from stored_pronunciation_pairs")
        _copy(con, waiting, "stored_result_inputs", "from stored_result_inputs where run is null")


def _take_run(con: DuckDBPyConnection, waiting: DuckDBPyConnection, number: int | None) -> None:
    if number is None:
        number = next_run(con)
        for table in RUN_TABLES:
            _copy(con, waiting, table, f"select * replace ({number} as run) from {table}")
        if waiting.execute("select 1 from stored_word_graph_arcs limit 1").fetchall():
            con.execute("delete from stored_word_graph_arcs where origin != ?", [IMPORTED])
            _copy(con, waiting, "stored_word_graph_arcs", "from stored_word_graph_arcs")
    for table in SYSTEM_TABLES:
        held = con.execute(f"select distinct system from {table} where run = ?", [number]).fetchall()
        lacking = f"select * replace ({number} as run) from {table} where not list_contains(?::varchar[], system)"
        _copy(con, waiting, table, lacking, [[system for (system,) in held]])


def _compared_at(con: DuckDBPyConnection) -> int:
    query = "select coalesce(max(made_at), 0) from stored_result_inputs where run is null"
    [(made_at,)] = con.execute(query).fetchall()
    return made_at


def _copy(
    con: DuckDBPyConnection, waiting: DuckDBPyConnection, table: str, query: str, parameters: Sequence[object] = ()
) -> None:
    from coartic.warehouse.store.arrow import insert  # slow to import, and seldom does anything wait

    insert(con, table, waiting.sql(query, params=parameters).to_arrow_table())
