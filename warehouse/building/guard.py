"""Stops a build whose result the user would not want to keep."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.warehouse.store.problems import stored_problems
from coartic.warehouse.store.tables import recording_ids


class Guard:
    def __init__(self, con: DuckDBPyConnection, root: Path, *, strict: bool, may_drop: bool) -> None:
        self.con = con
        self.root = root
        self.strict = strict
        self.may_drop = may_drop
        self.before = recording_ids(con)

    def dropped(self) -> set[int]:
        """Return the recordings that the warehouse had before this build, and has no more."""
        return self.before - recording_ids(self.con)

    def check(self) -> None:
        errors = stored_problems(self.con).errors()
        now = recording_ids(self.con)
        n_dropped = len(self.before - now)
        if not now:
            cause = f"{self.root} has no usable recording, so nothing was changed"
        elif self.strict and errors:
            cause = "--strict allows no file to be skipped, so nothing was changed"
        elif not self.may_drop and 2 * n_dropped > len(self.before):
            cause = (
                f"this build would drop {n_dropped:,} of the warehouse's {len(self.before):,} recordings, so "
                "nothing was changed; give --replace if that is meant, or name another file with --db"
            )
        else:
            return
        raise CoarticError(cause + errors.listing())
