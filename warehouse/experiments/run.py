"""What every experiment does around its own work: check the warehouse, gather results, store them and report."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, Unpack

import pyarrow as pa
from duckdb import DuckDBPyConnection

from coartic.ingest.errors import Problem, Problems
from coartic.ingest.files import StrPath
from coartic.warehouse.models.search.errors import edit_pairs
from coartic.warehouse.runtime.options import Limits
from coartic.warehouse.runtime.progress import warn_of
from coartic.warehouse.runtime.release import RELEASE
from coartic.warehouse.store import queries
from coartic.warehouse.store.arrow import Column, insert, rows_table
from coartic.warehouse.store.database import check_writable, transaction

if TYPE_CHECKING:
    import polars as pl


class Hypothesis(NamedTuple):
    """What was said and what was recognised. `utterance` is unique within a system."""

    utterance: str
    speaker: str | None
    fold: int | None
    reference: Sequence[str]
    hypothesis: Sequence[str]


class Run:
    """One run of an experiment. The warehouse is opened only to save, so others can use it during the training.

    `settings` are the experiment's keywords, and `metrics` the columns of `error_rates` that `experiment_scores`
    shows for it. The experiment adds the faults of its corpus to `problems`.
    """

    def __init__(
        self,
        db: StrPath,
        experiment: str,
        settings: Mapping[str, object],
        metrics: Sequence[str] = ("accuracy",),
        **limits: Unpack[Limits],
    ) -> None:
        check_writable(db)
        self.db = db
        self.experiment = experiment
        self.settings = dict(settings)
        self.metrics = metrics
        self.limits = limits
        self.problems = Problems()
        self.number: int | None = None  # set by the first save, or to continue an earlier run
        self._unsaved: list[Callable[[DuckDBPyConnection], object]] = []

    def add(self, system: str, hypotheses: Iterable[Hypothesis]) -> None:
        """Add some of a system's hypotheses, each aligned with its reference."""
        rows = [
            (utterance, speaker, fold, position, *pair)
            for utterance, speaker, fold, reference, hypothesis in hypotheses
            for position, pair in enumerate(edit_pairs(reference, hypothesis) or [(None, None)])
        ]
        columns = ("utterance", "speaker", "fold", "position", "reference", "hypothesis")
        self.add_rows("stored_hypothesis_pairs", rows_table(columns, rows), system=system)

    def add_rows(self, table: str, rows: pa.Table | Mapping[str, Column], **constants: object) -> None:
        """Add rows to a table that has a column `run`."""
        self.on_save(lambda con: insert(con, table, rows, run=self.number, **constants))

    def on_save(self, write: Callable[[DuckDBPyConnection], object]) -> None:
        """Make another change in the transaction that saves the results."""
        self._unsaved.append(write)

    def save(self) -> None:
        """Store all that was added since the last save, in one transaction."""
        with transaction(self.db, **self.limits) as con:
            if self.number is None:
                self.number = self._start(con)
            for write in self._unsaved:
                write(con)
        self._unsaved.clear()

    def finish(self, report: str) -> "pl.DataFrame":
        """Save, warn of the files that were skipped or repaired, and return the experiment's report."""
        if self._unsaved:
            self.save()
        warn_of(self.problems, 'coartic sql "from experiment_problems"')
        return queries.report(report, self.db, **self.limits)

    def _start(self, con: DuckDBPyConnection) -> int:
        [(number,)] = con.execute("select coalesce(max(run), 0) + 1 from stored_experiment_runs").fetchall()
        settings = json.dumps(self.settings, default=str, sort_keys=True)
        con.execute(
            "insert into stored_experiment_runs values (?, ?, ?, ?, ?, now())",
            [number, self.experiment, settings, list(self.metrics), RELEASE],
        )
        insert(con, "stored_run_problems", rows_table(Problem._fields, self.problems.distinct()), run=number)
        return number
