"""Tests that no two rows of a view share its key."""

from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from typing import NamedTuple

import duckdb
import numpy as np
from duckdb import DuckDBPyConnection

from coartic.warehouse.store.connections import memory_limit_of
from coartic.warehouse.store.definitions import SqlFile, with_dependencies
from coartic.warehouse.store.quoting import identifier, literal

# These, and what stands on them, repeat the same joins for each frame or channel, which takes most of the time.
_COSTLY = {
    "frame_values",
    "heldout_level_errors",
    "level_fits",
    "neighbour_sums",
    "normalised_frame_values",
    "phone_frames",
    "score_levels",
    "side_references",
}
_SAMPLE_SECONDS = 1800
# A join is likeliest to double rows in a recording with several voices, so those come first.
_SAMPLE = """
    select recording_id from stored_recordings
    inner join (select recording_id, count(*) as n_voices from stored_voices group by all) using (recording_id)
    qualify seconds(sum(duration) over (order by n_voices desc, recording_id) - duration) < ?
"""
# Many views stand on these, and would each score every level again.
_SCORED_ONCE = {"coarticulation_points", "level_scores"}
_N_PARTS = 16
_LIMIT_BYTES_PER_HASH = 64  # a hash has 8, and is copied, so those outside DuckDB add a fraction to its memory limit
_NOT_THE_VIEWS_FAULT = (duckdb.OutOfMemoryException, duckdb.IOException, duckdb.InterruptException)


class KeyTest(NamedTuple):
    """How many of a view's keys repeat, and in which recordings if it names them; or why it could not be read."""

    n_repeated: int = 0
    recordings: tuple[str, ...] = ()
    error: str | None = None
    is_sampled: bool = False

    @property
    def passed(self) -> bool:
        return not self.n_repeated and not self.error


def measure_keys(con: DuckDBPyConnection, names: Collection[str], all_are_ours: bool) -> dict[str, KeyTest]:
    """Test the named views as the file has them, on a connection that is then closed.

    The costly views are tested last, on a sample of the recordings. Their inputs (frames, fits, scales, channels and
    each level's keys) have then been tested whole, and if those hold, two channels show any repeat that all would.
    """
    views = [each for each in with_dependencies(names) if each.name in names]
    tests = {view.name: _test(con, view) for view in views if not _is_costly(view)}
    inputs_hold = all_are_ours and all(test.passed for test in tests.values())
    _take_sample(con, "channel_number <= 2" if inputs_hold else "true")
    for view in filter(_is_costly, views):
        if inputs_hold and view.name in _SCORED_ONCE:
            with suppress(duckdb.OutOfMemoryException):  # it only saves time
                _stand_in(con, "table", view.name)
        tests[view.name] = _test(con, view)._replace(is_sampled=True)
    return dict(sorted(tests.items()))


def _is_costly(view: SqlFile) -> bool:
    return any(used.name in _COSTLY for used in with_dependencies([view.name]))


def _take_sample(con: DuckDBPyConnection, channels: str) -> None:
    ids = [recording_id for (recording_id,) in con.execute(_SAMPLE, [_SAMPLE_SECONDS]).fetchall()]
    in_sample = f"recording_id in (select unnest({ids}::bigint[]))"
    _stand_in(con, "view", "stored_channels", channels)
    _stand_in(con, "table", "stored_fits", f"{channels} and {in_sample}")
    for table in ("stored_frames", "stored_phones", "stored_transitions"):
        _stand_in(con, "view", table, in_sample)


def _stand_in(con: DuckDBPyConnection, kind: str, name: str, condition: str = "true") -> None:
    """Give this connection's views a temporary view or table to read in place of the file's."""
    [(database,)] = con.execute("select current_database()").fetchall()
    con.execute(f"create temp {kind} {name} as from {identifier(database)}.main.{name} where {condition}")


def _test(con: DuckDBPyConnection, view: SqlFile) -> KeyTest:
    try:
        try:
            places = _repeats(con, view, "true")
        except duckdb.OutOfMemoryException:
            places = sum((_repeats(con, view, part) for part in _parts(view)), Counter())
    except _NOT_THE_VIEWS_FAULT:
        raise
    except duckdb.Error as error:
        return KeyTest(error=str(error).splitlines()[0])
    return KeyTest(places.total(), tuple(sorted(filter(None, places))))


def _repeats(con: DuckDBPyConnection, view: SqlFile, condition: str) -> Counter[str | None]:
    """Count the keys that repeat among the rows that meet a condition, by recording where the view names one."""
    name = identifier(view.name)
    rows = f"from {name} where {condition}"
    if not _hashes_repeat(con, f"select hash({_key(view)}) as hashed {rows}"):
        return Counter()
    recording = "recording::varchar" if "recording" in con.sql(rows).columns else "null"
    repeated = f"select min({recording}) as place {rows} group by {_key(view)} having count(*) > 1"
    return Counter(dict(con.execute(f"select place, count(*) from ({repeated}) group by place").fetchall()))


def _hashes_repeat(con: DuckDBPyConnection, hashes: str) -> bool:
    """Hashes take a fraction of the keys' time and memory. Equal keys have equal hashes, so no repeat is missed."""
    most = memory_limit_of(con) // _LIMIT_BYTES_PER_HASH
    found = con.execute(f"{hashes} limit {most}").fetchnumpy()["hashed"]
    if len(found) == most:  # DuckDB's grouping takes six times as long as NumPy's sort, but can spill to the disk
        return bool(con.execute(f"select 1 from ({hashes}) group by hashed having count(*) > 1 limit 1").fetchall())
    ordered = np.sort(found)
    return bool((ordered[1:] == ordered[:-1]).any())


def _parts(view: SqlFile) -> list[str]:
    """Return conditions that share out all the rows by their key, for a view that is too much for the memory limit."""
    levels = sorted(literal(name.removesuffix("_keys")) for name in view.uses if name.endswith("_keys"))
    if not levels or not {"level", "reference"} <= set(view.key):
        return [f"hash({_key(view)}) % {_N_PARTS} = {part}" for part in range(_N_PARTS)]
    # DuckDB then scores one level at a time.
    groups = [*(f"level = {level}" for level in levels), f"coalesce(level not in ({', '.join(levels)}), true)"]
    return [
        f"{group} and reference is {test} from 'static'" for group in groups for test in ("distinct", "not distinct")
    ]


def _key(view: SqlFile) -> str:
    return ", ".join(map(identifier, view.key)) or "1 = 1"
