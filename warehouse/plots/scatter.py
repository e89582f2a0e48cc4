"""The plot `scatter`: a dot for each diphone, placed by its errors at two levels."""

from typing import Annotated, Any, Literal

import numpy as np
from duckdb import DuckDBPyConnection
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots._choices import DrawnSet
from coartic.warehouse.plots._panels import count_columns, panel_grid
from coartic.warehouse.runtime.options import StudiedChannels
from coartic.warehouse.runtime.signatures import Option
from coartic.warehouse.store.cautions import warn_of_stale_study
from coartic.warehouse.store.feature_sets import choose_feature_set
from coartic.warehouse.store.study_scope import studying

Level = Literal["triphone", "tree", "biphone", "monophone"]
# The level set against biphone, and whether only the diphones where biphone beats tree are shown.
PAPER_FIGURES = {1: ("triphone", False), 2: ("tree", False), 3: ("triphone", True), 4: ("tree", True)}
MAX_NAMED = 4
_DIPHONES = "select * from diphone_levels where is_frequent and feature_set = ? order by first_phone, second_phone"


def draw(
    con: DuckDBPyConnection,
    sheet: Figure,
    *,
    figure: Annotated[int | None, Option("One of the four figures alone.", "N", min=1, max=4)] = None,
    x: Annotated[Level | None, Option("The level across; by default biphone.")] = None,
    y: Annotated[Level | None, Option("The level up; by default triphone.")] = None,
    feature_set: DrawnSet = None,
    channels: StudiedChannels = None,
) -> None:
    if figure and (x or y):
        raise CoarticError("give either --figure, or --x and --y")
    feature_set = choose_feature_set(con, feature_set)
    with studying(con, feature_set, channels):
        diphones = con.sql(_DIPHONES, params=[feature_set]).fetchnumpy()
    if not len(diphones["first_phone"]):
        raise CoarticError("no diphone has the 10 transitions that this plot needs; build a larger corpus")
    warn_of_stale_study(con, ["diphone_levels"])
    sheet.set_size_inches((4.8, 4.8) if figure or x or y else (8.5, 8.5))
    if x or y:
        _scatter(sheet.subplots(), diphones, x or "biphone", y or "triphone", "All frequent diphones")
        return
    numbers = [figure] if figure else list(PAPER_FIGURES)
    wins = {name: column[diphones["is_biphone_win"]] for name, column in diphones.items()}
    for axes, number in zip(panel_grid(sheet, len(numbers), count_columns(len(numbers))), numbers, strict=True):
        level, only_wins = PAPER_FIGURES[number]
        if only_wins:
            _scatter(axes, wins, "biphone", level, f"Figure {number}: where biphone beats tree")
        else:
            _scatter(axes, diphones, "biphone", level, f"Figure {number}: all frequent diphones")


def _scatter(axes: Axes, diphones: dict[str, Any], across: str, up: str, title: str) -> None:
    xs, ys = diphones[across], diphones[up]
    summary = f"{len(xs):,} diphones"
    if len(xs) > 2 and xs.std() > 0 and ys.std() > 0:
        summary += f", r = {np.corrcoef(xs, ys)[0, 1]:.3f}"
    axes.set(title=f"{title}\n{summary}", xlabel=f"{across} MSE", ylabel=f"{up} MSE", aspect="equal")
    if not len(xs):
        return
    axes.scatter(xs, ys, s=11, alpha=0.55, linewidths=0)
    low = 0.9 * min(xs.min(), ys.min())
    high = 1.07 * max(xs.max(), ys.max()) + 1e-6
    axes.plot([low, high], [low, high], color="#999999", linewidth=0.8, zorder=0)
    axes.set(xlim=(low, high), ylim=(low, high))
    for row in _dots_to_name(xs, ys, high - low):
        name = f"{diphones['first_phone'][row]} {diphones['second_phone'][row]}"
        axes.annotate(name, (xs[row], ys[row]), (3, 2), textcoords="offset points", fontsize=8)


def _dots_to_name(xs: np.ndarray, ys: np.ndarray, axis_length: float) -> list[int]:
    """Return the dots furthest from the diagonal, less those whose names would overlap."""
    named: list[int] = []
    for row in np.argsort(-np.abs(xs - ys))[: 3 * MAX_NAMED]:
        is_beside = np.abs(xs[named] - xs[row]) > 0.15 * axis_length
        is_above_or_below = np.abs(ys[named] - ys[row]) > 0.05 * axis_length
        if (is_beside | is_above_or_below).all():
            named.append(row)
    return named[:MAX_NAMED]
