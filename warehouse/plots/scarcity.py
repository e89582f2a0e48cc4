"""The plot `scarcity`: phone accuracy against minutes of training speech."""

import numpy as np
from duckdb import DuckDBPyConnection
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, NullLocator, PercentFormatter

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots._stale import mark_if_stale

# Each kind's colour, and its marker and line, as in `learning-curves`.
_LINES = {
    "monophone": ("C7", "o-"),
    "biphone": ("C2", "s-"),
    "tree": ("C3", "D-"),
    "smoothed": ("C0", "^-"),
    "predicted": ("C1", "o-"),
}
_POINTS = """
    select kind, minutes, accuracy, coalesce(reduction, 0), coalesce(reduction_margin, 0)
    from scarcity_accuracy order by minutes
"""


def draw(con: DuckDBPyConnection, figure: Figure) -> None:
    rows = con.execute(_POINTS).fetchall()
    if not rows:
        raise CoarticError("there are no accuracies to draw; run `coartic experiment scarcity` first")
    mark_if_stale(con, figure, "scarcity")
    figure.set_size_inches(8, 4)
    accuracies, reductions = figure.subplots(1, 2)
    for kind, (colour, style) in _LINES.items():
        minutes, accuracy, reduction, margin = np.array([point for name, *point in rows if name == kind], float).T
        accuracies.plot(minutes, accuracy, style, color=colour, markersize=4, label=kind)
        reductions.errorbar(minutes, reduction, margin, fmt=style, color=colour, markersize=4, capsize=2)
    accuracies.set_title("Phone accuracy")
    reductions.set_title("The tree's errors removed (95% intervals)")
    for axes in (accuracies, reductions):
        axes.set(xscale="log", xlabel="minutes of training speech")
        axes.set_xticks(minutes, [f"{size:g}" for size in minutes])
        axes.xaxis.set_minor_locator(NullLocator())
        axes.yaxis.set_major_locator(MaxNLocator(6, steps=[1, 2, 5, 10]))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="y")
    figure.legend(loc="outside lower center", ncols=len(_LINES))
