"""Each diphone's error at one level against another: the paper's Figures 1 to 4."""

from typing import Annotated, Any

import numpy as np
import typer
from duckdb import DuckDBPyConnection
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots._study import FeatureSet, require
from coartic.warehouse.store.feature_sets import choose_feature_set

LEVELS = ("triphone", "tree", "biphone", "monophone")
# The level set against biphone, and whether only the diphones of Table II are shown.
PAPER_FIGURES = {1: ("triphone", False), 2: ("tree", False), 3: ("triphone", True), 4: ("tree", True)}
NAMED = 4


def draw(
    con: DuckDBPyConnection,
    figure: Figure,
    number: Annotated[int | None, typer.Option("--figure", min=1, max=4, help="One of the four alone.")] = None,
    x: Annotated[str | None, typer.Option(metavar="LEVEL", help="The level across.  [default: biphone]")] = None,
    y: Annotated[str | None, typer.Option(metavar="LEVEL", help="The level up.  [default: triphone]")] = None,
    feature_set: FeatureSet = None,
) -> None:
    if number and (x or y):
        raise CoarticError("give either --figure, or --x and --y")
    across, up = require(x or "biphone", LEVELS, "level"), require(y or "triphone", LEVELS, "level")
    query = "select * from diphone_levels where is_frequent and feature_set = ? order by first_phone, second_phone"
    diphones = con.sql(query, params=[choose_feature_set(con, feature_set)]).fetchnumpy()
    if not len(diphones["first_phone"]):
        raise CoarticError("no diphone has the 10 transitions that this plot needs; build a larger corpus")
    figure.set_size_inches((4.8, 4.8) if number or x or y else (8.5, 8.5))
    if x or y:
        _scatter(figure.subplots(), diphones, across, up, "All frequent diphones")
        return
    numbers = [number] if number else list(PAPER_FIGURES)
    side = 1 if number else 2
    for axes, shown in zip(figure.subplots(side, side, squeeze=False).flat, numbers, strict=True):
        level, only_wins = PAPER_FIGURES[shown]
        chosen = {name: column[diphones["is_biphone_win"]] for name, column in diphones.items()}
        title = f"Figure {shown}: " + ("where biphone beats tree" if only_wins else "all frequent diphones")
        _scatter(axes, chosen if only_wins else diphones, "biphone", level, title)


def _scatter(axes: Axes, diphones: dict[str, Any], across: str, up: str, title: str) -> None:
    xs, ys = diphones[across], diphones[up]
    summary = f"{len(xs):,} diphones"
    if len(xs) > 2 and xs.std() > 0 and ys.std() > 0:
        summary += f", r = {np.corrcoef(xs, ys)[0, 1]:.3f}"
    axes.set(title=f"{title}\n{summary}", xlabel=f"{across} MSE", ylabel=f"{up} MSE", aspect="equal")
    if not len(xs):
        return
    axes.scatter(xs, ys, s=11, alpha=0.55, linewidths=0)
    low, high = 0.9 * min(xs.min(), ys.min()), 1.07 * max(xs.max(), ys.max()) + 1e-6
    axes.plot([low, high], [low, high], color="#999999", linewidth=0.8, zorder=0)
    axes.set(xlim=(low, high), ylim=(low, high))
    labelled: list[int] = []
    for row in np.argsort(-np.abs(xs - ys))[: 3 * NAMED]:
        apart = (np.abs(xs[labelled] - xs[row]) > 0.15 * (high - low)) | (
            np.abs(ys[labelled] - ys[row]) > 0.05 * (high - low)
        )
        if len(labelled) < NAMED and apart.all():
            labelled.append(row)
            name = f"{diphones['first_phone'][row]} {diphones['second_phone'][row]}"
            axes.annotate(name, (xs[row], ys[row]), (3, 2), textcoords="offset points", fontsize=8)
