"""Plots, found by folder.

The module `class_errors.py` is the plot `class-errors`, and the first line of its docstring describes it. Its
function `draw(con, figure, ...)` fills a Matplotlib figure; further parameters are the plot's options.
Modules whose names start with an underscore hold what plots share.
"""

from __future__ import annotations

import pkgutil
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from coartic.ingest.errors import CoarticError

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

FORMATS = ("png", "svg", "pdf")


def plot_names() -> list[str]:
    return sorted(found.name.replace("_", "-") for found in pkgutil.iter_modules(__path__) if found.name[0] != "_")


def find_plot(name: str) -> ModuleType:
    if name.replace("_", "-") not in plot_names():
        raise CoarticError(f"there is no plot named {name}; choose from {', '.join(plot_names())}")
    return import_module(f"{__name__}.{name.replace('-', '_')}")


def describe_plot(name: str) -> str:
    return (find_plot(name).__doc__ or "").partition("\n")[0]


def render_plot(con: DuckDBPyConnection, name: str, file_format: str = "png", **options: Any) -> bytes:
    """Return a plot as the content of a PNG, SVG or PDF file."""
    from coartic.warehouse.plots._style import render
    from coartic.warehouse.store.builds import is_synthetic

    draw = find_plot(name).draw
    return render(lambda figure: draw(con, figure, **options), file_format, "Synthetic demo speech" * is_synthetic(con))


def plot(con: DuckDBPyConnection, name: str, out: str | Path, **options: Any) -> Path:
    """Write a plot to a file, in the format that its suffix names."""
    path = Path(out)
    file_format = path.suffix[1:].lower()
    if file_format not in FORMATS:
        raise CoarticError(f"cannot tell a format from the name {path}; end it in .png, .svg or .pdf")
    content = render_plot(con, name, file_format, **options)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path
