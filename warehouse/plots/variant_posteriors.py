"""The plot `variant-posteriors`: a panel for each class of variant, with a line for each net."""

from typing import Annotated, NamedTuple

import numpy as np
from duckdb import DuckDBPyConnection
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots._panels import count_rows, panel_grid
from coartic.warehouse.plots._stale import mark_if_stale
from coartic.warehouse.runtime.signatures import Option

COLUMNS = 4
_CURVES = """
    select variant_class, n_tokens, is_automatic, upper(net), list(window_ms order by window_ms),
        list(mean_posterior order by window_ms), list(coalesce(posterior_error, 0) order by window_ms)
    from context_scores_by_class where n_tokens >= ? and variant_class != 'unexplained'
    group by variant_class, n_tokens, is_automatic, net order by n_tokens desc, variant_class, net desc
"""


class PosteriorCurve(NamedTuple):
    variant_class: str
    n_tokens: int
    is_automatic: bool
    net: str
    windows: list[int]
    means: list[float]
    errors: list[float]


def draw(
    con: DuckDBPyConnection,
    figure: Figure,
    *,
    min_tokens: Annotated[int, Option("Leave out classes with fewer tokens.", "N")] = 10,
) -> None:
    curves = [PosteriorCurve(*row) for row in con.execute(_CURVES, [min_tokens]).fetchall()]
    if not curves:
        raise CoarticError(
            f"no class of variant has {min_tokens} tested tokens; run `coartic experiment context` with --lexicon "
            "and --rules, or give a lower --min-tokens"
        )
    mark_if_stale(con, figure, "context")
    classes = list(dict.fromkeys(curve.variant_class for curve in curves))
    figure.set_size_inches(7.5, 0.7 + 1.6 * count_rows(len(classes), COLUMNS))
    panels = panel_grid(figure, len(classes), COLUMNS)
    for curve in curves:
        _draw_curve(panels[classes.index(curve.variant_class)], curve)
    panels[0].legend()
    figure.supxlabel("Time context (ms)", fontsize=9)
    figure.supylabel("Mean posterior, with its standard error", fontsize=9)
    if curves[0].is_automatic:
        figure.suptitle(
            "Variants chosen by an aligner: these are tokens that fit their canonical phone badly", fontsize=9
        )


def _draw_curve(axes: Axes, curve: PosteriorCurve) -> None:
    [line] = axes.plot(curve.windows, curve.means, "o-" if curve.net == "CI" else "s-", markersize=3, label=curve.net)
    low = np.subtract(curve.means, curve.errors)
    high = np.add(curve.means, curve.errors)
    axes.fill_between(curve.windows, low, high, color=line.get_color(), alpha=0.15, linewidth=0)
    axes.set_title(f"{curve.variant_class} ({curve.n_tokens:,})", fontsize=8)
    axes.set_ylim(0, 1)
    axes.grid(axis="y")
