"""Stores the runs and hypotheses that every experiment's views score."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from coartic.warehouse.models.search.errors import edit_pairs
from coartic.warehouse.runtime.release import RELEASE
from coartic.warehouse.store.arrow import insert, rows_table


class Hypothesis(NamedTuple):
    """What was said and what was recognised. `utterance` is unique within a system."""

    utterance: str
    speaker: str | None
    fold: int | None
    reference: Sequence[str]
    hypothesis: Sequence[str]


def start_run(
    con: DuckDBPyConnection, experiment: str, settings: Mapping[str, object], metrics: Sequence[str] = ("accuracy",)
) -> int:
    """Record a new latest run. `metrics` names the columns of `error_rates` that `experiment_scores` shows."""
    [(run,)] = con.execute("select coalesce(max(run), 0) + 1 from stored_experiment_runs").fetchall()
    con.execute(
        "insert into stored_experiment_runs values (?, ?, ?, ?, ?, now())",
        [run, experiment, json.dumps(settings, default=str, sort_keys=True), list(metrics), RELEASE],
    )
    return run


def store_hypotheses(con: DuckDBPyConnection, run: int, system: str, hypotheses: Iterable[Hypothesis]) -> None:
    rows = [
        (utterance, speaker, fold, position, *pair)
        for utterance, speaker, fold, reference, hypothesis in hypotheses
        for position, pair in enumerate(edit_pairs(reference, hypothesis) or [(None, None)])
    ]
    names = ("utterance", "speaker", "fold", "position", "reference", "hypothesis")
    insert(con, "stored_hypothesis_pairs", rows_table(names, rows), run=run, system=system)
