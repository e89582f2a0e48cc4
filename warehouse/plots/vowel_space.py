"""The plot `vowel-space`: a cloud of dots and an ellipse for each vowel."""

import math
from typing import Annotated, Literal, NamedTuple

import numpy as np
from duckdb import DuckDBPyConnection
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Ellipse
from matplotlib.patheffects import withStroke

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots._choices import OneSpeaker, find_channels, group_label, require_speaker, require_vowels
from coartic.warehouse.plots._panels import count_columns, matching_panels
from coartic.warehouse.runtime.signatures import Option

MAX_PANELS = 24
MAX_DOTS = 250
FEWEST_FOR_ELLIPSE = 5

VowelScale = Literal["hz", "bark", "mel", "lobanov", "nearey"]
# Each scale's SQL, with {} for the formant, and its unit.
_SCALES = {
    "hz": ("{}", "Hz"),
    "bark": ("bark({})", "Bark"),
    "mel": ("mel({})", "mel"),
    "lobanov": ("{}_lobanov", "Lobanov"),
    "nearey": ("{}_nearey", "Nearey"),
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


class Cloud(NamedTuple):
    """A vowel's tokens in one panel. Points are (F2, F1)."""

    panel: str
    vowel: str
    n_tokens: int
    centre: list[float]
    covariance: list[list[float]]
    dots: list[list[float]]


def draw(
    con: DuckDBPyConnection,
    figure: Figure,
    *,
    scale: Annotated[VowelScale | None, Option("By default hz for one speaker, and lobanov for several.")] = None,
    speaker: OneSpeaker = None,
    by: Annotated[str | None, Option("A panel for each value, such as speaker or attributes['sex'].", "SQL")] = None,
    where: Annotated[str, Option("A condition on the view vowels.", "SQL")] = "true",
    unstressed: Annotated[bool, Option("Also draw the unstressed tokens.")] = False,
    outliers: Annotated[bool, Option("Keep the tokens whose F1 or F2 is flagged.")] = False,
    coverage: Annotated[
        float, Option("The share of a normal distribution inside an ellipse.", "SHARE", min=0.01, max=0.999)
    ] = 0.68,
) -> None:
    find_channels(con, "f1")
    require_vowels(con)
    require_speaker(con, speaker)
    column, unit = _SCALES[scale or _default_scale(con, speaker)]
    sql = _CLOUDS.format(
        panel=group_label(by) if by else "''", x=column.format("f2"), y=column.format("f1"), where=where, dots=MAX_DOTS
    )
    parameters = {"speaker": speaker, "unstressed": unstressed, "outliers": outliers}
    clouds = [Cloud(*row) for row in con.execute(sql, parameters).fetchall()]
    if not clouds:
        raise CoarticError("no vowel with formants is left to draw; widen --where, or give --unstressed")

    panels = _titled_panels(figure, sorted({cloud.panel for cloud in clouds}))
    vowels = sorted({cloud.vowel for cloud in clouds})
    for cloud in clouds:
        _draw_cloud(panels[cloud.panel], cloud, f"C{vowels.index(cloud.vowel)}", coverage)
    first_panel = figure.axes[0]  # the others share its scales
    first_panel.invert_xaxis()
    first_panel.invert_yaxis()
    figure.supxlabel(f"F2 ({unit})")
    figure.supylabel(f"F1 ({unit})")

    whose = f" of {speaker}" if speaker else ""
    title = f"Midpoints of {sum(cloud.n_tokens for cloud in clouds):,} vowels{whose}, with {coverage:.0%} ellipses"
    is_kept = {"outliers": outliers, "tokens marked unstressed": unstressed}
    left_out = [kind for kind in is_kept if not is_kept[kind]]
    if left_out:
        title += f"\nWithout {' or '.join(left_out)}"
    figure.suptitle(title)


def _default_scale(con: DuckDBPyConnection, speaker: str | None) -> VowelScale:
    [(n_speakers,)] = con.execute("select count(distinct speaker) from stored_voices").fetchall()
    return "lobanov" if n_speakers > 1 and speaker is None else "hz"


def _titled_panels(figure: Figure, titles: list[str]) -> dict[str, Axes]:
    if len(titles) > MAX_PANELS:
        raise CoarticError(f"--by makes {len(titles):,} panels, over the limit of {MAX_PANELS}; narrow it with --where")
    width, height = (6.4, 4.8) if len(titles) == 1 else (3.8, 3.2)
    panels = matching_panels(figure, len(titles), count_columns(len(titles)), width=width, height=height)
    for axes, title in zip(panels, titles, strict=True):
        axes.set_title(title)
    return dict(zip(titles, panels, strict=True))


def _draw_cloud(axes: Axes, cloud: Cloud, colour: str, coverage: float) -> None:
    x, y = cloud.centre
    size = 3 if cloud.n_tokens > 100 else 6
    axes.plot(*np.transpose(cloud.dots), ".", color=colour, markersize=size, markeredgewidth=0, alpha=0.4)
    if cloud.n_tokens >= FEWEST_FOR_ELLIPSE:
        variances, directions = np.linalg.eigh(cloud.covariance)  # the short axis, then the long one
        # The squared distance of a point from the centre has the chi-squared distribution of two degrees.
        squared_radius = -2 * math.log(1 - coverage)
        height, width = 2 * np.sqrt(squared_radius * np.maximum(variances, 0))
        long_x, long_y = directions[:, 1]
        angle = math.degrees(math.atan2(long_y, long_x))
        axes.add_patch(Ellipse((x, y), width, height, angle=angle, fill=False, color=colour, linewidth=1.3, zorder=3))
    label = axes.text(x, y, cloud.vowel, ha="center", va="center", size=11, weight="bold", color=colour, zorder=4)
    label.set_path_effects([withStroke(linewidth=3, foreground="white")])
