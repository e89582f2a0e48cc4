"""Plots as files, for a caller that holds a DuckDB connection."""

from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from coartic.ingest.files import StrPath
from coartic.warehouse.plots.drawing import draw_plot


def plot(con: DuckDBPyConnection, name: str, out: StrPath, *, overwrite: bool = False, **options: Any) -> Path:
    """Write a plot to a file, in the format that its suffix names."""
    if name == "scatter" and "number" in options:  # scripts written for release 0.1.0 give `figure` so
        options["figure"] = options.pop("number")
    draw_plot(con, name, options, out, overwrite)
    return Path(out)


def render_plot(con: DuckDBPyConnection, name: str, file_format: str = "png", **options: Any) -> bytes:
    """Return a plot as the content of a PNG, SVG or PDF file."""
    return draw_plot(con, name, options).to_bytes(file_format)
