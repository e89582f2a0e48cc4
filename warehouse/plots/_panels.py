"""Lays out a figure's panels and legend. Sizes are in inches."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

MAX_COLUMNS = 3


def count_columns(n_panels: int) -> int:
    """Four panels make a square, a few others make rows, and many make a page."""
    return 2 if n_panels == 4 else max(min(MAX_COLUMNS, n_panels), math.ceil(math.sqrt(n_panels) * 0.85))


def count_rows(n_panels: int, columns: int) -> int:
    return math.ceil(n_panels / columns)


def panel_grid(figure: Figure, n_panels: int, columns: int, *, same_scales: bool = False) -> list[Axes]:
    """Return panels in reading order. The last row may be left part empty."""
    grid = figure.subplots(
        count_rows(n_panels, columns), columns, sharex=same_scales, sharey=same_scales, squeeze=False
    )
    cells = list(grid.flat)
    for spare in cells[n_panels:]:
        spare.remove()
    return cells[:n_panels]


def matching_panels(figure: Figure, n_panels: int, columns: int, *, width: float, height: float) -> list[Axes]:
    """Return panels with the same scales, in a figure that gives each about this size."""
    figure.set_size_inches(max(6, width * columns + 0.6), height * count_rows(n_panels, columns) + 0.9)
    panels = panel_grid(figure, n_panels, columns, same_scales=True)
    for lowest in panels[-columns:]:
        lowest.tick_params(labelbottom=True)
    return panels


def channel_panels(figure: Figure, channels: Sequence[str], time_label: str) -> dict[str, Axes]:
    """Return a panel for each channel, for its normalised values against time."""
    columns = count_columns(len(channels))
    figure.set_size_inches(max(7, 3 * columns), 1.3 + 2.2 * count_rows(len(channels), columns))
    panels = panel_grid(figure, len(channels), columns)
    for channel, axes in zip(channels, panels, strict=True):
        axes.set_title(channel)
    for axes in panels[::columns]:
        axes.set_ylabel("speaker's deviations")
    for axes in panels[-columns:]:
        axes.set_xlabel(time_label)
    return dict(zip(channels, panels, strict=True))


def add_legend(figure: Figure, title: str, entries: dict[str, Line2D]) -> None:
    # Labels are set afterwards, since a legend drops those that start with an underscore.
    legend = figure.legend(entries.values(), [" "] * len(entries), loc="outside right center")
    legend.set_title(title)
    for text, label in zip(legend.get_texts(), entries, strict=True):
        text.set_text(label)
