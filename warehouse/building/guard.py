"""Stops a build whose result the user would not want to keep."""

from collections.abc import Collection
from pathlib import Path

from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.warehouse.store.problems import stored_problems
from coartic.warehouse.store.tables import recording_ids

_REMEDY = "so nothing was changed; give --replace if that is meant, or name another file with --db"


class Guard:
    """`has_moved` says that the corpus's folder is not the last build's."""

    def __init__(self, con: DuckDBPyConnection, root: Path, *, strict: bool, may_drop: bool, has_moved: bool) -> None:
        self.con = con
        self.root = root
        self.strict = strict
        self.may_drop = may_drop
        self.has_moved = has_moved
        self.before = recording_ids(con)
        self.replaced: set[int] = set()

    def dropped(self) -> set[int]:
        """Return the recordings that the warehouse had before this build, and has no more."""
        return self.before - recording_ids(self.con)

    def note_new_sounds(self, retaken: set[int], resounded: set[int]) -> None:
        """In its own folder a corpus may be filtered or resampled. In another, any new sound counts against it."""
        self.replaced = self.before & (resounded if self.has_moved else retaken)

    def check(self, awaited: Collection[int] = ()) -> None:
        """`awaited` are the recordings that are not stored yet, but will be."""
        errors = stored_problems(self.con).errors()
        now = recording_ids(self.con).union(awaited)
        n_dropped = len(self.before - now)
        of_all = f"of the warehouse's {len(self.before):,} recordings"
        if not now:
            cause = f"{self.root} has no usable recording, so nothing was changed"
        elif self.strict and errors:
            cause = "--strict allows no file to be skipped, so nothing was changed"
        elif self.may_drop or 2 * (n_dropped + len(self.replaced)) <= len(self.before):
            return
        elif len(self.replaced) > n_dropped:
            evidence = f"it has other sound for {len(self.replaced):,} {of_all}"
            cause = f"{self.root} seems to be another corpus: {evidence}, {_REMEDY}"
        else:
            cause = f"this build would drop {n_dropped + len(self.replaced):,} {of_all}, {_REMEDY}"
        raise CoarticError(cause + errors.listing())
