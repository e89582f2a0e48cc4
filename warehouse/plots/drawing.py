"""Draws a plot by its name."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, overload

from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath
from coartic.ingest.outputs import Outputs
from coartic.warehouse.plots.catalogue import PLOTS, drawing_function, plot_parameters
from coartic.warehouse.runtime.options import Db, MemoryLimit, Overwrite, Threads
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.runtime.signatures import Argument, Option, check_values, chosen, public
from coartic.warehouse.store.builds import is_synthetic
from coartic.warehouse.store.database import open_warehouse
from coartic.warehouse.store.halves import describe_missing_half

if TYPE_CHECKING:
    import polars as pl

    from coartic.warehouse.plots._style import PlotFigure

FORMATS = ("png", "svg", "pdf")

PlotName = Annotated[str | None, Argument("The plot; leave it out to list them.")]
PlotFile = Annotated[StrPath | None, Option("Also write it to a .png, .svg or .pdf file.", "FILE")]


@overload
def plot(name: None = None) -> "pl.DataFrame": ...
@overload
def plot(
    name: str,
    db: StrPath = ...,
    *,
    out: StrPath | None = None,
    overwrite: bool = False,
    threads: int | None = None,
    memory_limit: str | None = None,
    **options: Any,
) -> "PlotFigure": ...
@public
def plot(
    name: PlotName = None,
    db: Db = DEFAULT_DB,
    *,
    out: PlotFile = None,
    overwrite: Overwrite = False,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
    **options: Any,
) -> "PlotFigure | pl.DataFrame":
    """Return a plot as a Matplotlib figure, which a notebook shows, or with no name the list of plots.

    Further keywords are the plot's own options, as in `plot("vowel-space", by="speaker", scale="bark")`.
    """
    if name is None:
        return plot_list(out, options)
    with open_warehouse(db, threads=threads, memory_limit=memory_limit) as con:
        return draw_plot(con, name, options, out, overwrite)


def plot_list(out: StrPath | None, options: Mapping[str, Any]) -> "pl.DataFrame":
    """Return each plot's name and description, unless a file or options show that a plot was meant."""
    import polars as pl

    if out is not None or options:
        raise CoarticError(f"name the plot to draw; choose from {', '.join(PLOTS)}")
    return pl.DataFrame(list(PLOTS.items()), schema=["plot", "description"], orient="row")


def draw_plot(
    con: DuckDBPyConnection, name: str, options: Mapping[str, Any], out: StrPath | None = None, overwrite: bool = False
) -> "PlotFigure":
    """Return a plot's figure, and write it to `out` if that is given. An option that is None takes its default."""
    from coartic.warehouse.plots._style import new_figure  # imports Matplotlib, which the list does without

    file_format = "" if out is None else _format_of(out)
    outputs = Outputs("plot", [] if out is None else [out], overwrite=overwrite)
    if options and not plot_parameters(name):
        raise CoarticError(f"the plot {name} has no options; leave out {', '.join(options)}")
    with new_figure(footnote="Synthetic demo speech" if is_synthetic(con) else "") as figure:
        draw = partial(drawing_function(name), con, figure)
        check_values(draw, options)
        try:
            draw(**chosen(options, options.keys()))
        except CoarticError as error:
            missing = describe_missing_half(con)
            if missing and missing != str(error):
                raise CoarticError(f"{missing} (the plot says: {error})") from None
            raise
    if out is not None:
        with outputs.writing_one(out) as draft:
            draft.write_bytes(figure.to_bytes(file_format))
    return figure


def _format_of(out: StrPath) -> str:
    file_format = Path(out).suffix.removeprefix(".").lower()
    if file_format not in FORMATS:
        raise CoarticError(f"cannot tell a format from the name {out}; end it in .png, .svg or .pdf")
    return file_format
