"""What every experiment does around its own work: check the warehouse, gather results, store them and report."""

import json
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import duckdb
import pyarrow as pa
from duckdb import DuckDBPyConnection

from coartic.ingest.corpus.finding import Corpus, find_corpus
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.errors import Problem, Problems
from coartic.ingest.files import StrPath
from coartic.warehouse.analyses.provenance import Provenance
from coartic.warehouse.models.search.errors import edit_pairs
from coartic.warehouse.runtime.options import Limits
from coartic.warehouse.runtime.parallel import thread_count
from coartic.warehouse.runtime.progress import warn_of
from coartic.warehouse.runtime.release import RELEASE
from coartic.warehouse.store import queries
from coartic.warehouse.store.arrow import Column, insert, rows_table
from coartic.warehouse.store.database import check_writable, result_transaction
from coartic.warehouse.store.waiting import SYSTEM_TABLES, find_run, next_run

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

    If one still has it open then, the results wait in a file beside it.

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
        check_writable(db, **limits)
        self.db = db
        self.experiment = experiment
        self.settings = dict(settings)
        self.metrics = metrics
        self.limits = limits
        self.threads = thread_count(limits.get("threads"))
        self.problems = Problems()
        self.provenance: Provenance | None = None
        self.number: int | None = None  # in the file that it was last saved to
        self._run_at: int | None = None  # in microseconds; it names the run in any file
        self._writes: list[Callable[[DuckDBPyConnection], object]] = []
        self._n_saved = 0

    def note_inputs(self, function: Callable[..., Any], found: Corpus | None = None, **further: object) -> None:
        """Record the inputs that the settings name, before reading them. `function` is the experiment's own."""
        self.provenance = Provenance.of(f"experiment {self.experiment}", function, self.settings | further, found)

    def find_inputs(
        self, function: Callable[..., Any], corpus: StrPath, reading: CorpusOptions, **further: object
    ) -> Corpus:
        """Find a corpus's recordings, note the inputs, and keep the faults that the search met."""
        found = find_corpus(corpus, reading)
        self.note_inputs(function, found, **further)
        self.problems += found.problems
        return found

    def resume(self, con: DuckDBPyConnection, number: int) -> None:
        """Continue a stored run. Its rows are read now, since the file may be in use when they are next needed."""
        query = "select epoch_us(run_at) from stored_experiment_runs where run = ?"
        [(self._run_at,)] = con.execute(query, [number]).fetchall()
        for table in ("stored_phone_tokens", *SYSTEM_TABLES):
            rows = con.sql(f"select * exclude (run) from {table} where run = {number}").to_arrow_table()
            self.add_rows(table, rows)
        self._n_saved = len(self._writes)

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
        self._writes.append(write)

    def save(self) -> None:
        """Store all that was added since the last save, in one transaction."""
        with self._saving():
            pass

    def finish(self, report: str) -> "pl.DataFrame":
        """Save, warn of the files that were skipped or repaired, and return the experiment's report."""
        try:
            with self._saving() as con:
                rows = queries.report_rows(con, report).pl()
        except duckdb.Error:
            self.save()  # a report that fails must not take the results with it
            raise
        warn_of(self.problems, 'coartic sql "from experiment_problems"')
        return rows

    @contextmanager
    def _saving(self) -> Iterator[DuckDBPyConnection]:
        if self.provenance:
            self.provenance = self.provenance.checked()  # the corpus may have been edited during the training
        self._run_at = self._run_at or time.time_ns() // 1000
        with result_transaction(self.db, **self.limits) as con:
            number = find_run(con, self.experiment, self._run_at)
            self.number = number or self._start(con)
            # A file that lacks the run gets all of it.
            for write in self._writes[self._n_saved if number else 0 :]:
                write(con)
            if self.provenance:
                self.provenance.store(con, self.number)
            yield con
        self._n_saved = len(self._writes)

    def _start(self, con: DuckDBPyConnection) -> int:
        number = next_run(con)
        settings = json.dumps(self.settings, default=str, sort_keys=True)
        con.execute(
            "insert into stored_experiment_runs values (?, ?, ?, ?, ?, make_timestamptz(?::bigint))",
            [number, self.experiment, settings, list(self.metrics), RELEASE, self._run_at],
        )
        insert(con, "stored_run_problems", rows_table(Problem._fields, self.problems.distinct()), run=number)
        return number
