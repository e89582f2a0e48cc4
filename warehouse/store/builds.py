"""The history of a warehouse's builds, and where the last one found its corpus."""

import json
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from coartic.warehouse.runtime.release import RELEASE


class PastBuild(NamedTuple):
    number: int
    corpus: str | None  # None for the synthetic demo
    analysis_rate: int
    settings: dict[str, Any]


def last_build(con: DuckDBPyConnection) -> PastBuild | None:
    query = "select build, corpus, analysis_rate, settings from stored_builds order by build desc limit 1"
    for number, corpus, analysis_rate, settings in con.execute(query).fetchall():
        return PastBuild(number, corpus, analysis_rate, json.loads(settings))
    return None


def record_build(con: DuckDBPyConnection, corpus: str | None, analysis_rate: int, settings: str) -> None:
    con.execute(
        "insert into stored_builds select count(*) + 1, make_timestamp(epoch_us(now())), ?, ?, ?, ? from stored_builds",
        [RELEASE, corpus, analysis_rate, settings],
    )


def is_synthetic(con: DuckDBPyConnection) -> bool:
    """Tell whether the warehouse holds the demo."""
    last = last_build(con)
    return last is not None and last.corpus is None
