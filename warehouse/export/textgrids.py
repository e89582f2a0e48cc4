"""A TextGrid for each recording, with its stored tiers and any that a query makes."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby
from pathlib import Path

from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath, replacing
from coartic.ingest.labels.textgrid import write_textgrid
from coartic.ingest.records import Interval, Tier
from coartic.ingest.timing import TICKS_PER_SECOND
from coartic.warehouse.export.tables import rows_of, streamed
from coartic.warehouse.runtime.progress import step
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.store.database import connect
from coartic.warehouse.store.quoting import literal

# Each gives recording_id, speaker, the tier's place in the file, its name, start, end and label.
_STORED_TIERS = [
    "select recording_id, speaker, 1 as place, 'words' as tier, start_tick, end_tick, word as label from stored_words",
    "select recording_id, speaker, 2, 'phones', start_tick, end_tick, label from stored_phones",
    "select states.recording_id, speaker, 3, 'states', states.start_tick, states.end_tick, state::varchar "
    "from stored_states as states inner join stored_phones using (phone_id)",
    "select recording_id, speaker, 4, tier, start_tick, end_tick, label from stored_intervals",
]


def export_textgrids(
    out: StrPath,
    db: StrPath = DEFAULT_DB,
    *,
    recordings: str = "*",
    tiers: Mapping[str, str] | None = None,
    overwrite: bool = False,
    memory_limit: str | None = None,
) -> int:
    """Write the recordings whose names match a glob under a folder, and return their number.

    `tiers` adds a tier for each name, from a view or query with `recording`, `start_time`, `end_time` and `label`.
    """
    with connect(db, memory_limit=memory_limit) as con:
        matches = f"recording glob {literal(recordings)}"
        chosen = con.execute(f"select recording from stored_recordings where {matches}").fetchall()
        paths = _paths(Path(out), [name for (name,) in chosen], overwrite)
        if not paths:
            raise CoarticError(f'no recording matches "{recordings}"; `coartic sql "from recordings"` lists them')
        added = [_query_tier(con, place, *tier) for place, tier in enumerate((tiers or {}).items(), 5)]
        with step("Writing TextGrids", len(paths)) as advance:
            for recording, duration, found in recording_tiers(con, matches, added):
                with replacing(paths[recording]) as partial:
                    write_textgrid(partial, found, duration)
                advance(1)
    return len(paths)


def recording_tiers(
    con: DuckDBPyConnection, condition: str, added: Iterable[str] = ()
) -> Iterator[tuple[str, int, list[Tier]]]:
    """Yield the name, duration and tiers of each recording that meets an SQL condition."""
    rows = con.sql(
        "select recording, duration, speaker, place, tier, start_tick, end_tick, label "
        f"from (from stored_recordings where {condition}) "
        f"left join ({' union all '.join([*_STORED_TIERS, *added])}) using (recording_id) "
        "order by recording, speaker, place, tier, start_tick"
    )
    for (recording, duration), items in groupby(streamed(rows), lambda row: row[:2]):
        yield recording, duration, _tiers(recording, items)


def _paths(folder: Path, recordings: list[str], overwrite: bool) -> dict[str, Path]:
    """Return each recording's file. A name from a list may hold anything, but must stay inside the folder."""
    paths = {}
    for name in recordings:
        parts = [part if part.strip(".") else "_" for part in name.replace("\\", "_").replace("\0", "_").split("/")]
        paths[name] = folder.joinpath(*parts[:-1], parts[-1] + ".TextGrid")
    if repeated := [path for path, uses in Counter(paths.values()).items() if uses > 1]:
        raise CoarticError(f"two recordings would be written to {repeated[0]}; export them apart with --recordings")
    if not overwrite and (existing := next((path for path in paths.values() if path.exists()), None)):
        raise CoarticError(f"{existing} exists, so nothing was written; name another folder, or give --overwrite")
    return paths


def _query_tier(con: DuckDBPyConnection, place: int, name: str, what: str) -> str:
    rows = rows_of(con, what)
    if missing := sorted({"recording", "start_time", "end_time", "label"} - set(rows.columns)):
        raise CoarticError(f'tier "{name}" lacks the column {missing[0]}; select it, or name another with `as`')
    if rows.filter("(start_time between 0 and end_time and isfinite(end_time)) is not true").limit(1).fetchall():
        raise CoarticError(f'tier "{name}" has a time that is missing, negative or reversed; leave such rows out')
    con.register(f"added_tier_{place}", rows)
    speaker = "speaker::varchar" if "speaker" in rows.columns else "null"
    start, end = (f"round(added.{edge}_time::double * {TICKS_PER_SECOND})::bigint" for edge in ("start", "end"))
    return (
        f"select known.recording_id, {speaker}, {place}, {literal(name)}, {start}, {end}, coalesce(label::varchar, '') "
        f"from added_tier_{place} as added inner join stored_recordings as known using (recording)"
    )


def _tiers(recording: str, rows: Iterable[tuple]) -> list[Tier]:
    tiers = []
    uses: Counter[tuple[str | None, str]] = Counter()
    for (speaker, place, name), items in groupby(rows, lambda row: row[2:5]):
        if place is not None:
            tiers.append(Tier(name, [Interval(*row[5:]) for row in items], speaker))
    several = len({tier.speaker for tier in tiers} - {None}) > 1
    for tier in tiers:
        tier.speaker = tier.speaker.removeprefix(recording + "/") if several and tier.speaker else None
        uses[tier.speaker, tier.name] += 1
        if (count := uses[tier.speaker, tier.name]) > 1:
            tier.name += f" {count}"
    return tiers or [Tier("phones", [])]
