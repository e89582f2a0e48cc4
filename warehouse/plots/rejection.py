"""The plot `rejection`: what is gained by rejecting the strings of lowest confidence."""

from typing import Annotated, Literal

from duckdb import DuckDBPyConnection
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots._stale import mark_if_stale
from coartic.warehouse.runtime.signatures import Option

_CURVES = """
    select system, measure, list(rejected order by rejected), list(string_error order by rejected)
    from rejection_curve where starts_with(system, ?) group by all order by system, measure
"""


def draw(
    con: DuckDBPyConnection,
    figure: Figure,
    *,
    models: Annotated[Literal["uniphone", "triphone", "adapted"], Option("The kind of HMM.")] = "uniphone",
) -> None:
    curves = con.execute(_CURVES, [models]).fetchall()
    if not curves:
        raise CoarticError("there are no confidences to draw; run `coartic experiment digits` first")
    mark_if_stale(con, figure, "digits")
    axes = figure.subplots()
    for (system, measure, rejected, errors), marker in zip(curves, "os^", strict=False):
        axes.plot(rejected, errors, marker=marker, markersize=4, label=f"{system}, by {measure.replace('_', ' ')}")
    axes.set(xlabel="Strings rejected", ylabel="Wrong among those accepted", xlim=(0, 1), ylim=(0, None))
    axes.set_title("Rejecting results of low confidence")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend()
