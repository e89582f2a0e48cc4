"""The plot `tracks`: a panel for each channel, with a line for each group of tokens."""

from typing import Annotated, Literal

import numpy as np
from duckdb import DuckDBPyConnection
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots._choices import (
    Channel,
    OneSpeaker,
    SetOfChannel,
    find_channels,
    group_label,
    require_speaker,
    require_vowels,
)
from coartic.warehouse.plots._fitting import FEWEST_FOR_MEAN
from coartic.warehouse.plots._mean_track import mean_track
from coartic.warehouse.plots._panels import add_legend, panel_grid
from coartic.warehouse.plots._style import COLOURS
from coartic.warehouse.runtime.options import Names
from coartic.warehouse.runtime.progress import counted
from coartic.warehouse.runtime.signatures import Option

POINTS = 21
_DASHES = ("-", "--", ":")  # the next is taken when the colours run out

TrackScale = Literal["raw", "bark", "mel", "semitones", "z"]
# Each scale's SQL, and its unit where that is not the channel's own.
_SCALES = {
    "raw": ("value", None),
    "bark": ("bark(value)", "Bark"),
    "mel": ("mel(value)", "mel"),
    "semitones": ("semitones(value)", "semitones above 100 Hz"),
    "z": ("(value - mean) / deviation", "speaker's deviations"),
}
_SPANS = "stored_drawn_spans"  # named like our own tables, so that it takes the place of none of the user's
_CHOOSE = """
    select recording, speaker, start_time, end_time, {token_id} as phone_id, {label} as label,
        row_number() over () as token
    from {source} where coalesce(speaker = $speaker, true) and ({where})
"""
_SIZES = f"select label, count(*) from {_SPANS} group by all order by count(*) desc, label"
# A correction holds at the midpoint, and says that the rest of that track is not to be trusted.
_TRACKS = """
    with scales as (
        select speaker, mean, deviation from speaker_scales inner join channels using (feature_set, channel_number)
        where feature_set = $set and channel = $channel
    ),
    corrected as (select phone_id from applied_corrections where measure = $channel)
    select
        list_position($groups::varchar[], label) - 1 as line, token, round(proportion * {last})::integer as point,
        {value}::double as level
    from tracks('{spans}', $channel, points := {last} + 1, feature_set := $set) left join scales using (speaker)
    where proportion = 0.5 or phone_id is null or phone_id not in (from corrected)
"""
_FACTORS = "select [if(n >= 5, student_t(n - 1), null) for n in ?::integer[]]"  # from a standard error to 95%


def draw(
    con: DuckDBPyConnection,
    figure: Figure,
    *,
    channel: Annotated[Names, Option("The channels, each in its own panel.", "LIST")] = ("f1", "f2"),
    by: Annotated[str | None, Option('The groups, such as "phone, stress"; by default phone or word.', "SQL")] = None,
    where: Annotated[
        str | None, Option("A condition on tokens or words; by default, the stressed vowels.", "SQL")
    ] = None,
    words: Annotated[bool, Option("Draw words, not phones.")] = False,
    speaker: OneSpeaker = None,
    scale: Annotated[TrackScale, Option("The values' scale; z normalises each speaker.")] = "raw",
    feature_set: SetOfChannel = None,
    top: Annotated[int, Option("How many of the largest groups to draw.", "N", min=1, max=24)] = 16,
    min_tokens: Annotated[int, Option("The fewest tokens that make a mean.", "N", min=1)] = FEWEST_FOR_MEAN,
) -> None:
    channels = find_channels(con, channel, feature_set)
    _check_channels(channels, scale)
    require_speaker(con, speaker)
    if where is None and not words:
        require_vowels(con)
        where = "is_vowel and is_stressed is not false"
    token_kind = "word" if words else "phone"
    source = "words" if words else "(from tokens where is_pooled)"
    by = by or token_kind
    value_sql, unit = _SCALES[scale]

    token_id = "null::bigint" if words else "phone_id"
    spans = _CHOOSE.format(token_id=token_id, label=group_label(by), source=source, where=where or "true")
    con.execute(f"create or replace temp table {_SPANS} as {spans}", {"speaker": speaker})
    try:
        sizes = dict(con.execute(_SIZES).fetchall())
        largest = [group for group, size in sizes.items() if size >= min_tokens][:top]
        con.execute(f"delete from {_SPANS} where not list_contains(?::varchar[], label)", [largest])
        means = {drawn: _mean_tracks(con, drawn, largest, value_sql, min_tokens) for drawn in channels}
    finally:
        con.execute(f"drop table {_SPANS}")
    if not sizes:
        raise CoarticError(f"no {token_kind} is left to draw; widen --where, or check the tiers")
    if not largest:
        raise CoarticError(f"no group has {min_tokens} tokens; widen --by, or draw single ones with --min-tokens 1")
    groups = sorted({group for tracks in means.values() for group in tracks})
    if not groups:
        names = ",".join(drawn.name for drawn in channels)
        raise CoarticError(
            f"{names} is undefined in nearly all of those, as formants are in obstruents; change --where"
        )

    figure.set_size_inches(3.6 * len(channels) + 2.4, max(4.5, 0.22 * len(groups) + 1))
    lines: dict[str, Line2D] = {}
    for axes, drawn in zip(panel_grid(figure, len(channels), columns=len(channels)), channels, strict=True):
        for number, group in enumerate(groups):
            if group in means[drawn]:
                lines[group] = _draw_mean(axes, means[drawn][group], number)
        axes.set(xlabel="Share of the duration", ylabel=drawn.label(unit), xlim=(0, 1))
        _fit_to_means(axes, list(means[drawn].values()))
    add_legend(figure, by, {f"{group} ({sizes[group]:,})": lines[group] for group in groups})
    n_small = sum(size < min_tokens for size in sizes.values())
    omitted = {
        f"of under {min_tokens} tokens": n_small,
        "with too few values": len(largest) - len(groups),
        "past --top": len(sizes) - n_small - len(largest),
    }
    notes = ", ".join(f"{counted(count, 'group')} {omission}" for omission, count in omitted.items() if count)
    figure.suptitle("Mean tracks, with 95% intervals over tokens" + (notes and f"\nLeft out: {notes}"), size=10)


def _check_channels(channels: list[Channel], scale: TrackScale) -> None:
    if not channels:
        raise CoarticError("--channel names none; give a list such as f1,f2")
    for channel in channels:
        if channel.unit != "Hz" and scale not in ("raw", "z"):
            raise CoarticError(f"{channel.name} is not in Hz, so it has no {scale} scale; choose raw or z")


def _mean_tracks(
    con: DuckDBPyConnection, channel: Channel, groups: list[str], value_sql: str, fewest: int
) -> dict[str, np.ndarray]:
    """Return each group's points, as rows of the share of the duration, the mean and its interval's half-width."""
    sql = _TRACKS.format(value=value_sql, spans=_SPANS, last=POINTS - 1)
    columns = con.execute(sql, {"channel": channel.name, "set": channel.feature_set, "groups": groups}).fetchnumpy()
    tracks = {}
    for line, group in enumerate(groups):
        own = {name: column[columns["line"] == line] for name, column in columns.items()}
        tokens, rows = np.unique(own["token"], return_inverse=True)
        values = np.full((len(tokens), POINTS), np.nan)
        values[rows, own["point"]] = np.ma.filled(own["level"], np.nan)
        track = mean_track(values, fewest)
        if not np.isnan(track.level).all():
            [(factors,)] = con.execute(_FACTORS, [track.n_tokens.tolist()]).fetchall()
            margins = np.array(factors, float) * track.standard_error
            tracks[group] = np.column_stack([np.linspace(0, 1, POINTS), track.level, margins])
    return tracks


def _draw_mean(axes: Axes, points: np.ndarray, group_number: int) -> Line2D:
    proportion, mean, margin = points.T
    colour = f"C{group_number}"
    axes.fill_between(proportion, mean - margin, mean + margin, color=colour, alpha=0.2, linewidth=0)
    [line] = axes.plot(proportion, mean, _DASHES[group_number // len(COLOURS)], color=colour)
    return line


def _fit_to_means(axes: Axes, tracks: list[np.ndarray]) -> None:
    """Leave room for each group's usual interval, but not for its widest."""
    edges = []
    for _, mean, margin in map(np.transpose, tracks):
        usual = np.median(np.nan_to_num(margin))
        edges += [np.nanmin(mean) - usual, np.nanmax(mean) + usual]
    if edges and (padding := 0.06 * np.ptp(edges)):
        axes.set_ylim(min(edges) - padding, max(edges) + padding)
