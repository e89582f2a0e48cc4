"""The plot `coarticulation`: each neighbour's effect against the point in the phone, and against time."""

from collections import defaultdict
from typing import Annotated

import numpy as np
from duckdb import DuckDBPyConnection
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import PercentFormatter

from coartic.ingest.errors import CoarticError
from coartic.ingest.text import first_few
from coartic.warehouse.plots._choices import TOO_FEW_CONTEXTS, DrawnSet, group_label, require_phones
from coartic.warehouse.plots._panels import add_legend
from coartic.warehouse.plots._style import COLOURS, DIRECTION_COLOURS, DIRECTION_NAMES
from coartic.warehouse.runtime.options import StudiedChannels, names_in
from coartic.warehouse.runtime.signatures import Option
from coartic.warehouse.store.feature_sets import choose_feature_set
from coartic.warehouse.store.replacements import require_intact
from coartic.warehouse.store.study_scope import studying

_DASHES = {"carry_over": "-", "anticipation": "--", "both": ":"}
_GROUPS = "select phone_id, {label} as group_key from (from tokens where is_pooled) where {where}"
_GROUPED = """(
    with stored_drawn_groups as ({groups}) from neighbour_effects('stored_drawn_groups', 'reading_points', false)
)"""
_WHOLE = "(select *, '' as group_key from coarticulation_readings)"
_POINTS = """
    select group_key, direction, n_tokens, position, 1000 * distance, effect, effect_low, effect_high from {effects}
    where feature_set = $set and phone is not distinct from $phone and effect is not null
    order by group_key, direction desc, position, distance
"""

Lines = dict[tuple[str, str], np.ndarray]  # for a group and direction: the last six columns of `_POINTS`


def draw(
    con: DuckDBPyConnection,
    figure: Figure,
    *,
    phone: Annotated[str | None, Option("This phone alone; by default all together.", "PHONE")] = None,
    by: Annotated[str | None, Option('Groups of tokens, such as "stress" or "speech_rate > 5".', "SQL")] = None,
    where: Annotated[str | None, Option('A condition on tokens, such as "is_vowel".', "SQL")] = None,
    feature_set: DrawnSet = None,
    channels: StudiedChannels = None,
) -> None:
    require_intact(con, ["coarticulation_readings"])
    require_phones(con, phone)
    feature_set = choose_feature_set(con, feature_set)
    label = group_label(by) if by else "''"
    grouping = _GROUPS.format(label=label, where=where or "true") if by or where else None
    groups = {key for (key,) in con.execute(f"select distinct group_key from ({grouping})").fetchall()} if by else set()
    if groups == {"NULL"}:
        raise CoarticError(f"{by} is NULL in every token; check its spelling")
    with studying(con, feature_set, channels):
        lines = _lines(con, feature_set, phone, grouping)
    if not lines:
        too_few = f"too few of these tokens have {feature_set} and recur in different contexts; choose more"
        raise CoarticError(too_few if phone or by or where else TOO_FEW_CONTEXTS)
    too_small = sorted(groups - {group for group, _ in lines})
    sizes = {group: points[0].max() for (group, _), points in lines.items()}
    drawn = sorted(sorted(sizes, key=lambda group: -sizes[group])[: len(COLOURS)])

    figure.set_size_inches(10, 4.2)
    through, in_time = figure.subplots(1, 2, sharey=True)
    entries: dict[str, Line2D] = {}
    for (group, direction), points in lines.items():
        if group in drawn:
            position, distance, effects = points[1], points[2], points[3:]
            is_timed = np.isnan(position)
            colour = f"C{drawn.index(group)}" if by else DIRECTION_COLOURS[direction]
            name = f"{group}: {DIRECTION_NAMES[direction]}" if by else DIRECTION_NAMES[direction]
            entries[name] = _draw_line(through, position[~is_timed], effects[:, ~is_timed], colour, direction)
            _draw_line(in_time, distance[is_timed], effects[:, is_timed], colour, direction)
    _label_panels(through, in_time)
    add_legend(figure, by or "", entries)
    subject = ", ".join(filter(None, [phone or "All phones", where, feature_set, " ".join(names_in(channels))]))
    left_out = f"\nThe {len(drawn)} largest of {len(sizes)} groups" if len(drawn) < len(sizes) else ""
    if too_small:
        left_out += f"\nToo few contexts to tell: {first_few(too_small, len(COLOURS))}"
    figure.suptitle(f"{subject}: with 95% intervals{left_out}", size=10)


def _lines(con: DuckDBPyConnection, feature_set: str, phone: str | None, grouping: str | None) -> Lines:
    effects = _GROUPED.format(groups=grouping) if grouping else _WHOLE
    rows = con.execute(_POINTS.format(effects=effects), {"set": feature_set, "phone": phone}).fetchall()
    points = defaultdict(list)
    for group, direction, *values in rows:
        points[group, direction].append(values)
    return {line: np.array(values, float).T for line, values in points.items()}


def _draw_line(axes: Axes, across: np.ndarray, effects: np.ndarray, colour: str, direction: str) -> Line2D:
    effect, low, high = effects
    axes.fill_between(across, low, high, color=colour, alpha=0.18, linewidth=0)
    [line] = axes.plot(across, effect, _DASHES[direction], color=colour, marker="o", markersize=3)
    return line


def _label_panels(through: Axes, in_time: Axes) -> None:
    through.axvspan(0, 1, color="#f2f2f2", zorder=0)
    through.set_xticks(
        [-0.5, 0, 0.5, 1, 1.5], ["middle of\nphone before", "start", "middle", "end", "middle of\nphone after"]
    )
    through.set(ylabel="variance explained", title="Through the phone", xlim=(-0.65, 1.65))
    through.yaxis.set_major_formatter(PercentFormatter(1))
    in_time.axhline(0.05, color="#555555", linewidth=0.8, linestyle=":")
    in_time.set(xlabel="ms from the boundary with the neighbour", title="Reach: until the effect falls below 5%")
    in_time.set_xlim(left=0)
    for axes in (through, in_time):
        axes.axhline(0, color="#999999", linewidth=0.8)
