"""Stops a build whose result the user would not want to keep."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.warehouse.building.summary import list_problems, stored_problems


class Guard:
    def __init__(self, con: DuckDBPyConnection, root: Path, *, strict: bool, may_drop: bool) -> None:
        self.con, self.root, self.strict, self.may_drop = con, root, strict, may_drop
        self.before = self._recordings()

    def dropped(self) -> set[int]:
        return self.before - self._recordings()

    def check(self) -> None:
        errors = [problem for problem in stored_problems(self.con) if problem.severity == "error"]
        if not self._recordings():
            cause = f"{self.root} has no usable recording, so nothing was changed"
        elif self.strict and errors:
            cause = "--strict allows no file to be skipped, so nothing was changed"
        elif not self.may_drop and 2 * len(dropped := self.dropped()) > len(self.before):
            cause = (
                f"this build would drop {len(dropped):,} of the warehouse's {len(self.before):,} recordings, so "
                "nothing was changed; give --replace if that is meant, or name another file with --db"
            )
        else:
            return
        raise CoarticError(cause + list_problems(errors))

    def _recordings(self) -> set[int]:
        return {key for (key,) in self.con.execute("select recording_id from stored_recordings").fetchall()}
