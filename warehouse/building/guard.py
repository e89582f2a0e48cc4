"""Stops a build whose result the user would not want to keep."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.warehouse.store.problems import stored_problems
from coartic.warehouse.store.tables import recording_ids

_REMEDY = "so nothing was changed; give --replace if that is meant, or name another file with --db"


class Turnover(NamedTuple):
    """The names of the recordings that a build has `dropped`, `added` and kept; and the new names of the `renamed`."""

    dropped: set[str]
    added: set[str]
    renamed: set[str]
    kept: set[str]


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
        self._sounds_before = self._sounds("stored_recordings")

    def dropped(self) -> set[int]:
        """Return the recordings that the warehouse had before this build, and has no more."""
        return self.before - recording_ids(self.con)

    def note_new_sounds(self, retaken: set[int], resounded: set[int]) -> None:
        """In its own folder a corpus may be filtered or resampled. In another, any new sound counts against it."""
        self.replaced = self.before & (resounded if self.has_moved else retaken)

    def turnover(self, recordings: str = "stored_recordings") -> Turnover:
        """Compare a relation of recordings with the last build's. A sound that has only changed its name is renamed."""
        before = self._sounds_before
        now = self._sounds(recordings)
        left = {name: before[name] for name in before.keys() - now.keys()}
        arrived = {name: now[name] for name in now.keys() - before.keys()}
        renamed = _sharing_a_sound(arrived, left)
        dropped = left.keys() - _sharing_a_sound(left, arrived)
        return Turnover(dropped, arrived.keys() - renamed, renamed, before.keys() & now.keys())

    def check(self, recordings: str = "stored_recordings") -> None:
        errors = stored_problems(self.con).errors()
        turnover = self.turnover(recordings)
        n_dropped = len(turnover.dropped)
        of_all = f"of the warehouse's {len(self.before):,} recordings"
        if not (turnover.kept or turnover.added or turnover.renamed):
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

    def _sounds(self, recordings: str) -> dict[str, str]:
        return dict(self.con.execute(f"select recording, sound from {recordings}").fetchall())


def _sharing_a_sound(sounds: dict[str, str], others: dict[str, str]) -> set[str]:
    """Return the names whose sound is among the others. Each of those serves once."""
    unclaimed = Counter(filter(None, others.values()))
    names = set()
    for name, sound in sorted(sounds.items()):
        if unclaimed[sound]:
            unclaimed[sound] -= 1
            names.add(name)
    return names
