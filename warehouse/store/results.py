"""Tells the user when the result of an experiment, or of `coartic variants`, may not follow from its inputs."""

from typing import NamedTuple

from duckdb import DuckDBPyConnection

from coartic.warehouse.runtime.progress import warn
from coartic.warehouse.store.schema import object_names

VARIANTS = "variants"
# The results of a build that exclusions outdate, by the topic of the views that read them.
STUDY_RESULTS = {"clusters": "trees", "heldout": "held-out study"}
# A file of format 1 has no `result_status`, and no record of any inputs.
_UNRECORDED = """
    select experiment, null, null, null from stored_experiment_runs
    union select 'variants', null, null, null from stored_pronunciation_pairs
"""


class DoubtfulResult(NamedTuple):
    """A row of `result_status`. `is_stale` is None where that is unknown."""

    result: str
    is_stale: bool | None
    stale_because: str | None
    command_line: str | None

    def __str__(self) -> str:
        if self.result in STUDY_RESULTS.values():
            return f"{self.stale_because} since the last build made the {self.result}; run again: {self.command_line}"
        name = self.result if self.result == VARIANTS else f"experiment {self.result}"
        if self.is_stale:
            return f"the result of `{name}` is stale, since {self.stale_because}; run again: {self.command_line}"
        return f"the result of `{name}` may be stale, since its inputs were not recorded; run `coartic {name}` again"


def doubtful_results(con: DuckDBPyConnection) -> list[DoubtfulResult]:
    """Return the latest results that are stale, or may be."""
    is_recorded = {"stored_result_inputs", "result_status"} <= object_names(con)
    query = "from result_status where is_stale is not false" if is_recorded else _UNRECORDED
    return [DoubtfulResult(*row) for row in con.execute(f"{query} order by 1").fetchall()]


def stale_study_notes(con: DuckDBPyConnection) -> list[str]:
    """Say which of the trees and the held-out study were made with other exclusions."""
    return [str(doubtful) for doubtful in doubtful_results(con) if doubtful.result in STUDY_RESULTS.values()]


def warn_if_stale(con: DuckDBPyConnection, result: str) -> bool:
    """Warn if a result is stale or may be, and tell whether it is known to be."""
    for doubtful in doubtful_results(con):
        if doubtful.result == result:
            warn(f"warning: {doubtful}")
            return bool(doubtful.is_stale)
    return False
