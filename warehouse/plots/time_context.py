"""Classification rate, mean posterior and mean rank of the canonical phones, as the nets' window grows."""

from duckdb import DuckDBPyConnection
from matplotlib.figure import Figure

from coartic.ingest.errors import CoarticError

TITLES = ("Classification rate (%)", "Mean posterior", "Mean rank")


def draw(con: DuckDBPyConnection, figure: Figure) -> None:
    curves = con.execute(
        "select upper(net), list(window_ms order by window_ms), list(100 * accuracy order by window_ms), "
        "list(mean_posterior order by window_ms), list(mean_rank order by window_ms) "
        "from context_scores where net is not null group by net order by net desc"
    ).fetchall()
    if not curves:
        raise CoarticError("no net has been tested; run `coartic experiment context CORPUS` first")
    figure.set_size_inches(7.5, 2.7)
    for measure, (axes, title) in enumerate(zip(figure.subplots(1, 3), TITLES, strict=True)):
        for net, windows, *values in curves:
            axes.plot(windows, values[measure], "o-" if net == "CI" else "s-", markersize=4, label=net)
        axes.set(title=title, xlabel="Time context (ms)")
        axes.grid(axis="y")
    figure.axes[0].legend(loc="lower right")
