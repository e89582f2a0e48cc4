"""Time-normalised tracks in long form, for mixed models."""

import re
from typing import Annotated, NamedTuple, Unpack

from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.warehouse.export.attributes import attribute_columns, free_names
from coartic.warehouse.export.options import DEFAULT_POINTS, Channels, Points, TableFile, TrackedSet
from coartic.warehouse.export.rows import keep_rows, rows_of
from coartic.warehouse.export.scratch import in_small_groups
from coartic.warehouse.export.spans import require_known_spans, require_span_columns
from coartic.warehouse.export.tables import check_table_file, is_text_table, write_table
from coartic.warehouse.runtime.options import Db, Limits, Overwrite, names_in
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.runtime.signatures import Argument, public
from coartic.warehouse.store.feature_sets import choose_feature_set
from coartic.warehouse.store.frames import channels_of
from coartic.warehouse.store.queries import analyst_connection
from coartic.warehouse.store.quoting import identifier, literal
from coartic.warehouse.store.replacements import require_intact

_FORMANTS = ("f1", "f2", "f3")
_TOKEN_MEASURE = re.compile(r"[fb][0-4](_raw|_lobanov|_nearey)?")
_TRACK = """
    create temp table asked_{track} as
    with spans as (select recording, speaker, start_time, end_time, rowid as number from asked_tokens)
    select number, list_sort(list({{proportion: _proportion, time: _time, {values}}})) as {track}
    from corrected_points('spans', {channel}, even_proportions({points}), feature_set := {feature_set})
    group by number
"""
_VALUE = "channel_{place}: corrected_value(_corrected, {channel}, interpolated(_near[{place}], _far[{place}], _share))"
# Tokens are sorted before their lists of points are opened, since a row for each point would fill gigabytes.
_SORTED = """
    select token, attributes, scales, {lists}
    from (
        select rowid as number, recording, start_time, speaker, struct_pack({fields}) as token from asked_tokens
    )
    {joins}
    left join stored_speakers using (speaker)
    left join asked_scales as scales using (speaker)
    order by recording, start_time, speaker, number
"""
_POINTS = "select {columns} from (select token, attributes, scales, {points} from {table})"


class _TrackPlace(NamedTuple):
    """Where a channel is read: the channels of one feature set share a track, and so one look-up of the frames."""

    track: str
    place: int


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
        require_intact(con, ["corrected_points", "even_proportions", "applied_corrections"])
        channels = list(dict.fromkeys(names_in(channel))) or _default_channels(con, feature_set)
        own_columns = _keep_tokens(con, what)
        normalised = [name for name in channels if name in _FORMANTS and feature_set is None]
        sources = _sources(con, channels, feature_set)
        measures = _measures(sources, normalised)
        names = _token_names(own_columns, measures)
        columns = [f"token.{identifier(own)} as {identifier(names[own])}" for own in own_columns]
        columns += [f"{value} as {identifier(name)}" for name, value in measures.items()]
        columns += attribute_columns(con, "attributes", [*names.values(), *measures])
        scales = "vowel_scales" if normalised else "(select null::varchar as speaker)"
        con.execute(f"create temp table asked_scales as from {scales}")
        tracks = _keep_tracks(con, sources, points or DEFAULT_POINTS, feature_set)
        with in_small_groups(con, _sorted_tokens(own_columns, tracks, is_text_table(out))) as table:
            opened = ", ".join(f"unnest({track}) as {track}" for track in tracks)
            rows = con.sql(_POINTS.format(columns=", ".join(columns), points=opened, table=table))
            return write_table(con, rows, out, overwrite)


def _default_channels(con: DuckDBPyConnection, feature_set: str | None) -> list[str]:
    """Return a named set's channels; or F0 to F3, as far as they are stored; or F1, whose absence is explained."""
    if feature_set:
        return channels_of(con, choose_feature_set(con, feature_set))
    stored = {name for (name,) in con.execute("select channel from stored_channels").fetchall()}
    return [name for name in ("f0", *_FORMANTS) if name in stored] or ["f1"]


def _keep_tokens(con: DuckDBPyConnection, what: str) -> list[str]:
    """Run the query once into the temporary table `asked_tokens`, and return the columns to export."""
    rows = rows_of(con, what)
    require_span_columns(rows)
    keep_rows(con, rows, "asked_tokens")
    kept = con.table("asked_tokens")
    if not len(kept):
        raise CoarticError("there are no such tokens, so nothing was written")
    require_known_spans(con, "asked_tokens")
    return [name for name in kept.columns if name != "attributes" or not _has_speakers_attributes(con)]


def _has_speakers_attributes(con: DuckDBPyConnection) -> bool:
    """Tell whether the tokens' `attributes` are their speakers', which get a column each, or are the user's own."""
    differing = """from asked_tokens as own left join stored_speakers as known on own.speaker = known.speaker
        where own.attributes::varchar is distinct from known.attributes::varchar limit 1"""
    return not con.execute(differing).fetchall()


def _sources(con: DuckDBPyConnection, channels: list[str], feature_set: str | None) -> dict[str, _TrackPlace]:
    tracks: dict[str, str] = {}
    sources = {}
    for name in channels:
        asked = f"{literal(name)}, {_nullable(feature_set)}"
        con.execute(f"select require_channel({asked})").fetchall()
        [(serving, place)] = con.execute(f"select feature_set, place from channel_grid({asked})").fetchall()
        sources[name] = _TrackPlace(tracks.setdefault(serving, f"track_{len(tracks)}"), place)
    return sources


def _measures(sources: dict[str, _TrackPlace], normalised: list[str]) -> dict[str, str]:
    """Return the name and SQL of each column that changes along a track."""
    values = {name: f"{track}.channel_{place}" for name, (track, place) in sources.items()}
    scores = {}
    for name in normalised:
        hz = values[name]
        scores[f"{name}_lobanov"] = f"({hz} - scales.{name}_mean) / scales.{name}_deviation"
        scores[f"{name}_nearey"] = f"case when {hz} > 0 then ln({hz}) end - scales.log_mean"
    point = {"proportion": "track_0.proportion", "time": "track_0.time"}
    names = free_names(values, [*point, *scores], "channel_")
    return point | {names[name]: value for name, value in values.items()} | scores


def _token_names(columns: list[str], measures: dict[str, str]) -> dict[str, str]:
    """Return the exported name of each of the tokens' columns. A token's one F0 must not pass for a track."""
    return free_names(columns, [*measures, *filter(_TOKEN_MEASURE.fullmatch, columns)], "token_")


def _keep_tracks(
    con: DuckDBPyConnection, sources: dict[str, _TrackPlace], points: int, feature_set: str | None
) -> list[str]:
    """Measure each track into a temporary table, and return their names. One query would hold all its joins at once."""
    tracks = list(dict.fromkeys(source.track for source in sources.values()))
    for track in tracks:
        places = {literal(name): source.place for name, source in sources.items() if source.track == track}
        statement = _TRACK.format(
            track=track,
            values=", ".join(_VALUE.format(channel=channel, place=place) for channel, place in places.items()),
            channel=next(iter(places)),
            points=points,
            feature_set=_nullable(feature_set),
        )
        con.execute(statement)
    return tracks


def _sorted_tokens(columns: list[str], tracks: list[str], as_text: bool) -> str:
    """Return the query for the tokens with their lists. For a text file, a token's numbers are spelled only once."""
    cast = "::varchar" if as_text else ""
    return _SORTED.format(
        fields=", ".join(f"{name} := asked_tokens.{name}{cast}" for name in map(identifier, columns)),
        lists=", ".join(tracks),
        joins=" ".join(f"inner join asked_{track} using (number)" for track in tracks),
    )


def _nullable(text: str | None) -> str:
    return literal(text) if text else "null"
