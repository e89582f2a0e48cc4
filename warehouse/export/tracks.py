"""Time-normalised tracks in long form, for mixed models."""

import re
from typing import Annotated, Unpack

from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.warehouse.export.attributes import attribute_columns, free_names
from coartic.warehouse.export.options import DEFAULT_POINTS, Channels, Points, TableFile, TrackedSet
from coartic.warehouse.export.rows import keep_rows, rows_of
from coartic.warehouse.export.tables import check_table_file, write_table
from coartic.warehouse.runtime.options import Db, Limits, Overwrite, names_in
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.runtime.signatures import Argument, public
from coartic.warehouse.store.feature_sets import choose_feature_set
from coartic.warehouse.store.frames import channels_of
from coartic.warehouse.store.queries import analyst_connection
from coartic.warehouse.store.quoting import identifier, literal

_SPAN = ("recording", "speaker", "start_time", "end_time")
_FORMANTS = ("f1", "f2", "f3")
_TOKEN_MEASURE = re.compile(r"[fb][0-4](_raw|_lobanov|_nearey)?")
_TRACKS = """
    with spans as (select recording, speaker, start_time, end_time, rowid as number from asked_tokens)
    select {columns}
    from {tracks}
    inner join asked_tokens as token on track_0.number = token.rowid
    left join stored_speakers as speakers on token.speaker = speakers.speaker
    left join {scales} as scales on token.speaker = scales.speaker
    order by token.recording, token.start_time, token.speaker, track_0.number, track_0.proportion
"""


@public
def export_tracks(
    what: Annotated[str, Argument("The view or query that returns the tokens, such as `vowels`.")],
    out: TableFile,
    db: Db = DEFAULT_DB,
    *,
    channel: Channels = None,
    points: Points = None,
    feature_set: TrackedSet = None,
    overwrite: Overwrite = False,
    **limits: Unpack[Limits],
) -> int:
    """Write a row for each token and time point, with a column for each channel, and return the number of rows.

    The tokens need `recording`, `speaker`, `start_time` and `end_time`. Their other columns are repeated in each row.
    """
    check_table_file(out)
    with analyst_connection(db, **limits) as con:
        channels = list(dict.fromkeys(names_in(channel))) or _default_channels(con, feature_set)
        own_columns = _keep_tokens(con, what)
        normalised = [name for name in channels if name in _FORMANTS and feature_set is None]
        measures = _measures(channels, normalised)
        names = _token_names(own_columns, measures)
        columns = [f"token.{identifier(own)} as {identifier(names[own])}" for own in own_columns]
        columns += [f"{value} as {identifier(name)}" for name, value in measures.items()]
        columns += attribute_columns(con, "speakers.attributes", [*names.values(), *measures])
        sql = _TRACKS.format(
            columns=", ".join(columns),
            tracks=_joined_tracks(channels, points or DEFAULT_POINTS, feature_set),
            scales="vowel_scales" if normalised else "(select null as speaker)",
        )
        return write_table(con, con.sql(sql), out, overwrite)


def _default_channels(con: DuckDBPyConnection, feature_set: str | None) -> list[str]:
    """Return a named set's channels; or F0 to F3, as far as they are stored; or F1, whose absence is explained."""
    if feature_set:
        return channels_of(con, choose_feature_set(con, feature_set))
    stored = {name for (name,) in con.execute("select channel from stored_channels").fetchall()}
    return [name for name in ("f0", *_FORMANTS) if name in stored] or ["f1"]


def _keep_tokens(con: DuckDBPyConnection, what: str) -> list[str]:
    """Run the query once into the temporary table `asked_tokens`, and return its columns less `attributes`."""
    rows = rows_of(con, what)
    if not set(_SPAN) <= set(rows.columns):
        raise CoarticError(f"the tokens need the columns {', '.join(_SPAN)}; try `from vowels where ...`")
    keep_rows(con, rows, "asked_tokens")
    kept = con.table("asked_tokens")
    if not len(kept):
        raise CoarticError(
            "there are no such tokens, so nothing was written; `vowels` needs `coartic build --features formants`, "
            "and `from tokens where is_vowel` does not"
        )
    return [name for name in kept.columns if name != "attributes"]


def _measures(channels: list[str], normalised: list[str]) -> dict[str, str]:
    """Return the name and SQL of each column that changes along a track."""
    values = {name: f"track_{place}.value" for place, name in enumerate(channels)}
    measures = {"proportion": "track_0.proportion", "time": "track_0.time"} | values
    for name in normalised:
        hz = values[name]
        measures[f"{name}_lobanov"] = f"({hz} - scales.{name}_mean) / scales.{name}_deviation"
        measures[f"{name}_nearey"] = f"case when {hz} > 0 then ln({hz}) end - scales.log_mean"
    return measures


def _token_names(columns: list[str], measures: dict[str, str]) -> dict[str, str]:
    """Return the exported name of each of the tokens' columns. A token's one F0 must not pass for a track."""
    return free_names(columns, [*measures, *filter(_TOKEN_MEASURE.fullmatch, columns)], "token_")


def _joined_tracks(channels: list[str], points: int, feature_set: str | None) -> str:
    options = f"points := {points}, feature_set := {literal(feature_set) if feature_set else 'null'}"
    first, *others = (
        f"(select number, proportion, time, value from tracks('spans', {literal(name)}, {options})) as track_{place}"
        for place, name in enumerate(channels)
    )
    return first + "".join(f" inner join {other} using (number, proportion)" for other in others)
