"""The vowels in the plane of F1 and F2, each with an ellipse."""

import math
from enum import StrEnum
from typing import Annotated, NamedTuple

import numpy as np
import typer
from duckdb import DuckDBPyConnection
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse
from matplotlib.patheffects import withStroke

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots._measures import (
    Speaker,
    find_channel,
    group_label,
    panels,
    require_speaker,
    require_vowels,
)

MAX_PANELS, MAX_DOTS, FEWEST_FOR_ELLIPSE = 24, 250, 5


class VowelScale(StrEnum):
    HZ = "hz"
    BARK = "bark"
    MEL = "mel"
    LOBANOV = "lobanov"
    NEAREY = "nearey"


class Cloud(NamedTuple):
    """A vowel's tokens in one panel. Points are (F2, F1)."""

    panel: str
    vowel: str
    n_tokens: int
    centre: list[float]
    covariance: list[list[float]]
    dots: list[list[float]]


_SCALES = {
    VowelScale.HZ: ("{}", "Hz"),
    VowelScale.BARK: ("bark({})", "Bark"),
    VowelScale.MEL: ("mel({})", "mel"),
    VowelScale.LOBANOV: ("{}_lobanov", "Lobanov"),
    VowelScale.NEAREY: ("{}_nearey", "Nearey"),
}
# Ids are hashes, so the tokens with the lowest make a sample that is random, yet the same each time.
_CLOUDS = """
    with points as (
        select {panel} as panel, phone || case when stress = 0 then '0' else '' end as vowel,
            {x} as x, {y} as y, phone_id
        from vowels
        where is_pooled and coalesce(speaker = $speaker, true) and ($unstressed or is_stressed is not false)
            and ({where})
            and ($outliers or phone_id not in (select phone_id from outliers where measure in ('f1', 'f2')))
    )
    select panel, vowel, count(*), [avg(x), avg(y)],
        [[var_samp(x), covar_samp(x, y)], [covar_samp(x, y), var_samp(y)]], arg_min([x, y], phone_id, {dots})
    from points where x is not null and y is not null
    group by all order by panel, vowel
"""


def draw(
    con: DuckDBPyConnection,
    figure: Figure,
    scale: Annotated[
        VowelScale | None, typer.Option(help="By default hz for one speaker, and lobanov for several.")
    ] = None,
    speaker: Speaker = None,
    by: Annotated[
        str | None, typer.Option(metavar="SQL", help="A panel for each value, such as speaker or attributes['sex'].")
    ] = None,
    where: Annotated[str, typer.Option(metavar="SQL", help="A condition on the view vowels.")] = "true",
    unstressed: Annotated[bool, typer.Option("--unstressed", help="Also draw the unstressed tokens.")] = False,
    outliers: Annotated[bool, typer.Option("--outliers", help="Keep the tokens whose F1 or F2 is flagged.")] = False,
    coverage: Annotated[
        float, typer.Option(min=0.01, max=0.999, help="The share of a normal distribution inside an ellipse.")
    ] = 0.68,
) -> None:
    find_channel(con, "f1")
    require_vowels(con)
    require_speaker(con, speaker)
    if scale is None:
        several = con.execute("select count(distinct speaker) > 1 from stored_voices").fetchall()[0][0]
        scale = VowelScale.LOBANOV if several and speaker is None else VowelScale.HZ
    column, unit = _SCALES[VowelScale(scale)]
    sql = _CLOUDS.format(
        panel=group_label(by) if by else "''", x=column.format("f2"), y=column.format("f1"), where=where, dots=MAX_DOTS
    )
    options = {"speaker": speaker, "unstressed": unstressed, "outliers": outliers}
    clouds = [Cloud(*row) for row in con.execute(sql, options).fetchall()]
    names, vowels = sorted({cloud.panel for cloud in clouds}), sorted({cloud.vowel for cloud in clouds})
    if not clouds:
        raise CoarticError("no vowel with formants is left to draw; widen --where, or give --unstressed")
    if len(names) > MAX_PANELS:
        raise CoarticError(f"--by makes {len(names):,} panels, over the limit of {MAX_PANELS}; narrow it with --where")

    grid = panels(figure, len(names), 2 if len(names) == 4 else 3, *((6.4, 4.8) if len(names) == 1 else (3.8, 3.2)))
    for cloud in clouds:
        _draw_cloud(grid[names.index(cloud.panel)], cloud, f"C{vowels.index(cloud.vowel)}", coverage)
    for axes, name in zip(grid, names, strict=True):
        axes.set_title(name)
    grid[0].invert_xaxis()
    grid[0].invert_yaxis()
    figure.supxlabel(f"F2 ({unit})")
    figure.supylabel(f"F1 ({unit})")
    left_out = [
        kind for kind, is_kept in (("outliers", outliers), ("tokens marked unstressed", unstressed)) if not is_kept
    ]
    figure.suptitle(
        f"Midpoints of {sum(cloud.n_tokens for cloud in clouds):,} vowels{f' of {speaker}' if speaker else ''}, "
        f"with {coverage:.0%} ellipses" + (f"\nWithout {' or '.join(left_out)}" if left_out else "")
    )


def _draw_cloud(axes: Axes, cloud: Cloud, colour: str, coverage: float) -> None:
    x, y = cloud.centre
    size = 3 if cloud.n_tokens > 100 else 6
    axes.plot(*np.transpose(cloud.dots), ".", color=colour, markersize=size, markeredgewidth=0, alpha=0.4)
    if cloud.n_tokens >= FEWEST_FOR_ELLIPSE:
        variances, directions = np.linalg.eigh(cloud.covariance)
        # The squared distance of a point from the centre has the chi-squared distribution of two degrees.
        height, width = 2 * np.sqrt(-2 * math.log(1 - coverage) * np.maximum(variances, 0))
        angle = math.degrees(math.atan2(directions[1, 1], directions[0, 1]))
        axes.add_patch(Ellipse((x, y), width, height, angle=angle, fill=False, color=colour, linewidth=1.3, zorder=3))
    halo = [withStroke(linewidth=3, foreground="white")]
    axes.text(x, y, cloud.vowel, ha="center", va="center", size=11, weight="bold", color=colour, path_effects=halo,
              zorder=4)  # fmt: skip
