"""The plots. `catalogue` lists them, `drawing` and `files` give them out, and modules named `_...` are what they share.

Each other module is one plot. Its function `draw(con, figure, *, ...)` fills a Matplotlib figure, and its keywords
are the plot's options.
"""

from typing import TYPE_CHECKING

from coartic.warehouse.runtime.lazy import lazy_names

if TYPE_CHECKING:
    from coartic.warehouse.plots.catalogue import describe_plot, plot_names, plot_parameters
    from coartic.warehouse.plots.files import plot, render_plot

_HOMES = {
    "plot_names": ".catalogue",
    "describe_plot": ".catalogue",
    "plot_parameters": ".catalogue",
    "plot": ".files",
    "render_plot": ".files",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:
    __getattr__, __dir__ = lazy_names(__name__, _HOMES)
