"""The plot `context-leads`: how far the CD net leads the CI net, with a line for each way of scoring."""

from duckdb import DuckDBPyConnection
from matplotlib.figure import Figure

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots._stale import mark_if_stale

TITLES = ("Classification rate (points)", "Mean posterior")
LINES = {"summed": "o-", "own_context": "s-", "with_prior": "^-"}
_CURVE = """
    select window_ms, 100 * accuracy_lead, coalesce(100 * accuracy_margin, 0), posterior_lead,
        coalesce(posterior_margin, 0)
    from context_leads where scoring = ? order by window_ms
"""


def draw(con: DuckDBPyConnection, figure: Figure) -> None:
    curves = {scoring: rows for scoring in LINES if (rows := con.execute(_CURVE, [scoring]).fetchall())}
    if not curves:
        raise CoarticError("no window has both nets; run `coartic experiment context CORPUS` without --net")
    mark_if_stale(con, figure, "context")
    figure.set_size_inches(7.5, 2.9)
    panels = figure.subplots(1, len(TITLES))
    for scoring, rows in curves.items():
        windows, *measures = zip(*rows, strict=True)
        for axes, leads, margins in zip(panels, measures[::2], measures[1::2], strict=True):
            axes.errorbar(windows, leads, margins, fmt=LINES[scoring], markersize=4, capsize=2, label=scoring)
    for axes, title in zip(panels, TITLES, strict=True):
        axes.axhline(0, color="black", linewidth=0.6)
        axes.set(title=title, xlabel="Time context (ms)")
        axes.grid(axis="y")
    panels[0].set_ylabel("CD less CI, with 95% interval")
    figure.legend(*panels[0].get_legend_handles_labels(), loc="outside right center")
