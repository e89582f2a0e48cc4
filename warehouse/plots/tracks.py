"""Mean time-normalised tracks of any channels, for any grouping of phones or words."""

from enum import StrEnum
from typing import Annotated

import numpy as np
import typer
from duckdb import DuckDBPyConnection
from matplotlib.figure import Figure

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots._measures import (
    Channel,
    Speaker,
    find_channel,
    group_label,
    require_speaker,
    require_vowels,
)
from coartic.warehouse.plots._style import COLOURS

POINTS = 21
_DASHES = ("-", "--", ":")


class TrackScale(StrEnum):
    RAW = "raw"
    BARK = "bark"
    MEL = "mel"
    SEMITONES = "semitones"
    Z = "z"


_SCALES = {
    TrackScale.RAW: ("value", None),
    TrackScale.BARK: ("bark(value)", "Bark"),
    TrackScale.MEL: ("mel(value)", "mel"),
    TrackScale.SEMITONES: ("semitones(value)", "semitones above 100 Hz"),
    TrackScale.Z: ("(value - mean) / deviation", "speaker's deviations"),
}
_CHOOSE = """
    create or replace temp table drawn_spans as
    with chosen as (
        select recording, speaker, start_time, end_time, {label} as label
        from {source} where coalesce(speaker = $speaker, true) and ({where})
    )
    select * from chosen where label in (select label from chosen group by all order by count(*) desc, label limit $top)
"""
_MEANS = """
    with scales as (
        select speaker, mean, deviation from speaker_scales inner join channels using (feature_set, channel_number)
        where feature_set = $set and channel = $channel
    ),
    points as (
        select label, proportion, avg({value}) as level,
            count({value}) as n,
            case when n >= 5 then student_t(n - 1) * stddev_samp({value}) / sqrt(n) end as margin
        from tracks('drawn_spans', $channel, points := {points}, feature_set := $set) left join scales using (speaker)
        group by label, proportion
    )
    select label, list([proportion, level, margin] order by proportion)
    from points group by label having count(level) > 0
"""


def draw(
    con: DuckDBPyConnection,
    figure: Figure,
    channel: Annotated[str, typer.Option(metavar="LIST", help="The channels, each in its own panel.")] = "f1,f2",
    by: Annotated[
        str | None, typer.Option(metavar="SQL", help='The groups, such as "phone, stress"; by default phone or word.')
    ] = None,
    where: Annotated[
        str | None, typer.Option(metavar="SQL", help="A condition on tokens or words; by default, the stressed vowels.")
    ] = None,
    words: Annotated[bool, typer.Option("--words", help="Draw words, not phones.")] = False,
    speaker: Speaker = None,
    scale: Annotated[TrackScale, typer.Option(help="z normalises each speaker.")] = TrackScale.RAW,
    feature_set: Annotated[str | None, typer.Option(help="The feature set, where several have the channel.")] = None,
    top: Annotated[int, typer.Option(min=1, max=24, help="How many of the largest groups to draw.")] = 16,
) -> None:
    channels = [find_channel(con, name.strip(), feature_set) for name in channel.split(",")]
    if scale not in (TrackScale.RAW, TrackScale.Z) and (
        other := next((one for one in channels if one.unit != "Hz"), None)
    ):
        raise CoarticError(f"{other.name} is not in Hz, so it has no {scale} scale; choose raw or z")
    require_speaker(con, speaker)
    if where is None and not words:
        require_vowels(con)
        where = "is_vowel and is_stressed is not false"
    by, source = by or ("word" if words else "phone"), "words" if words else "(from tokens where is_pooled)"
    choose = _CHOOSE.format(label=group_label(by), source=source, where=where or "true")
    con.execute(choose, {"speaker": speaker, "top": top})
    try:
        groups = con.execute("select label, count(*) from drawn_spans group by all order by label").fetchall()
        means = [_mean_tracks(con, one, TrackScale(scale)) for one in channels]
    finally:
        con.execute("drop table drawn_spans")
    if not groups:
        raise CoarticError(f"no {'word' if words else 'phone'} is left to draw; widen --where, or check the tiers")
    if not any(means):
        raise CoarticError(f"{channel} is undefined in all of those, as formants are in obstruents; change --where")

    figure.set_size_inches(3.6 * len(channels) + 2.4, max(4.5, 0.22 * len(groups) + 1))
    lines = {}
    for axes, one, tracks in zip(figure.subplots(1, len(channels), squeeze=False)[0], channels, means, strict=True):
        for index, (label, count) in enumerate(groups):
            if label in tracks:
                proportion, level, margin = tracks[label].T
                colour, dash = f"C{index}", _DASHES[index // len(COLOURS)]
                axes.fill_between(proportion, level - margin, level + margin, color=colour, alpha=0.2, linewidth=0)
                [lines[index, f"{label} ({count:,})"]] = axes.plot(proportion, level, dash, color=colour)
        axes.set(xlabel="Share of the duration", ylabel=one.label(_SCALES[TrackScale(scale)][1]), xlim=(0, 1))
    # Labels are set afterwards, since a legend drops those that start with an underscore.
    legend = figure.legend([lines[key] for key in sorted(lines)], [" "] * len(lines), loc="outside right center")
    legend.set_title(by)
    for text, (_, label) in zip(legend.get_texts(), sorted(lines), strict=True):
        text.set_text(label)
    figure.suptitle("Mean tracks, with 95% intervals over tokens")


def _mean_tracks(con: DuckDBPyConnection, channel: Channel, scale: TrackScale) -> dict[str, np.ndarray]:
    sql = _MEANS.format(value=_SCALES[scale][0], points=POINTS)
    rows = con.execute(sql, {"channel": channel.name, "set": channel.feature_set}).fetchall()
    return {label: np.array(points, float) for label, points in rows}
