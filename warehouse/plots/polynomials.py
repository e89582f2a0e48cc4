"""The polynomial trajectory of one channel for each phone or word: with F0, the tones."""

import math
from typing import Annotated

import typer
from duckdb import DuckDBPyConnection
from matplotlib.figure import Figure

from coartic.ingest.errors import CoarticError

COLUMNS = 4
_CHOOSE = """
    select feature_set, tier, channel, degree from trajectories
    where coalesce(feature_set = ?, true) and coalesce(tier = ?, true)
        and coalesce(channel = ?, true) and coalesce(degree = ?, true)
    group by feature_set, tier, channel, degree
    order by channel != 'f0', channel, tier desc, degree desc, feature_set limit 1
"""
_CURVES = """
    select label, max(n_tokens), list(time order by time), list(lower order by time), list(median order by time),
        list(upper order by time)
    from trajectory_curves where feature_set = ? and tier = ? and channel = ? and degree = ?
    group by label order by max(n_tokens) desc, label limit ?
"""


def draw(
    con: DuckDBPyConnection,
    figure: Figure,
    channel: Annotated[str | None, typer.Option(help="The channel; by default f0, or else the first.")] = None,
    tier: Annotated[str | None, typer.Option(help="phones or words, where both were fitted.")] = None,
    degree: Annotated[int | None, typer.Option(help="The degree, where several were fitted.")] = None,
    feature_set: Annotated[str | None, typer.Option(help="The feature set, where several have the channel.")] = None,
    top: Annotated[int, typer.Option(min=1, max=100, help="How many of the commonest labels to draw.")] = 12,
) -> None:
    chosen = con.execute(_CHOOSE, [feature_set, tier, channel, degree]).fetchone()
    curves = con.execute(_CURVES, [*chosen, top]).fetchall() if chosen else []
    if not chosen or not curves:
        raise CoarticError("no such polynomials have been fitted; run `coartic trajectories` first")
    columns, rows = min(COLUMNS, len(curves)), math.ceil(len(curves) / COLUMNS)
    figure.set_size_inches(max(6, 2.2 * columns), 1.8 * rows + 1)
    panels = figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel()
    for axes, (label, n_tokens, times, lower, median, upper) in zip(panels, sorted(curves), strict=False):
        axes.fill_between(times, lower, upper, alpha=0.25, linewidth=0)
        axes.plot(times, median)
        axes.set_title(f"{label} ({n_tokens:,})")
    for axes in panels[len(curves) :]:
        axes.set_visible(False)
    figure.suptitle(f"Polynomials of degree {chosen[3]}: median and quartiles over {chosen[1]}")
    figure.supxlabel("Share of the token's duration")
    figure.supylabel(chosen[2])
