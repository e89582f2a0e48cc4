"""The plot `time-context`: a panel for each measure of the nets, against the length of their window."""

from duckdb import DuckDBPyConnection
from matplotlib.figure import Figure

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots._stale import mark_if_stale

TITLES = ("Classification rate (%)", "Mean posterior", "Mean rank")
_CURVES = """
    select upper(net), list(window_ms order by window_ms), list(100 * accuracy order by window_ms),
        list(mean_posterior order by window_ms), list(mean_rank order by window_ms)
    from context_scores where net is not null group by net order by net desc
"""


def draw(con: DuckDBPyConnection, figure: Figure) -> None:
    curves = con.execute(_CURVES).fetchall()
    if not curves:
        raise CoarticError("no net has been tested; run `coartic experiment context CORPUS` first")
    mark_if_stale(con, figure, "context")
    figure.set_size_inches(7.5, 2.7)
    panels = figure.subplots(1, len(TITLES))
    for net, windows, *measures in curves:
        for axes, values in zip(panels, measures, strict=True):
            axes.plot(windows, values, "o-" if net == "CI" else "s-", markersize=4, label=net)
    for axes, title in zip(panels, TITLES, strict=True):
        axes.set(title=title, xlabel="Time context (ms)")
        axes.grid(axis="y")
    panels[0].legend(loc="lower right")
