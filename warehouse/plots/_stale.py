"""Marks the plot of a stale result."""

from duckdb import DuckDBPyConnection
from matplotlib.figure import Figure

from coartic.warehouse.store.results import warn_if_stale


def mark_if_stale(con: DuckDBPyConnection, figure: Figure, experiment: str) -> None:
    """The mark goes wherever the figure does, which a warning cannot."""
    if warn_if_stale(con, experiment):
        mark = f"Stale: run `coartic experiment {experiment}` again"
        figure.text(0.5, 0.5, mark, ha="center", va="center", rotation=20, fontsize=13, color="firebrick", alpha=0.6)
