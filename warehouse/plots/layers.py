"""The plot `layers`: how much each layer of a neural model depends on a phone's context."""

from typing import Annotated

import numpy as np
from duckdb import DuckDBPyConnection
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots._choices import TOO_FEW_CONTEXTS, require
from coartic.warehouse.runtime.signatures import Option
from coartic.warehouse.store.cautions import warn_of_stale_study
from coartic.warehouse.store.replacements import require_intact
from coartic.warehouse.store.study_scope import layers_by_model, studied_sets

# Each query gives a feature set, the name of a line, and a value with its interval.
_EFFECTS = """
    select
        feature_set,
        case when position = 0.5 then '' else 'second ' end
        || case direction when 'carry_over' then 'phone before' else 'phone after' end as line,
        effect, effect_low, effect_high
    from coarticulation_points
    where phone is null and position in (-0.5, 0.5, 1.5) and direction != 'both' and effect is not null
"""
_GAINS = "select feature_set, level, gain, gain_low, gain_high from context_gains"
_EFFECT_STYLES = {
    "phone before": ("C0", "-"),
    "phone after": ("C1", "-"),
    "second phone before": ("C0", "--"),
    "second phone after": ("C1", "--"),
}
_GAIN_STYLES = {"triphone": ("C2", "-"), "tree": ("C3", "-")}


def draw(
    con: DuckDBPyConnection,
    figure: Figure,
    *,
    model: Annotated[str | None, Option("The model, where several were built.", "NAME")] = None,
) -> None:
    require_intact(con, ["coarticulation_points", "context_gains"])
    names = studied_sets(con)
    models = layers_by_model(names)
    if not models:
        raise CoarticError("this plot needs two or more layers of a model; add them with `--features MODEL:0-12`")
    if model is None and len(models) > 1:
        raise CoarticError(f"several models were built; choose among {', '.join(models)} with --model")
    model = model or next(iter(models))
    require(model, models, "model")
    others = [name for name in names if not any(name in layers.values() for layers in models.values())]
    effects = con.execute(_EFFECTS).fetchall()
    if not effects:
        raise CoarticError(TOO_FEW_CONTEXTS)
    warn_of_stale_study(con, ["context_gains"])
    panels = [(effects, _EFFECT_STYLES, "Variance explained at a phone's midpoint")]
    if gains := con.execute(_GAINS).fetchall():
        panels.append((gains, _GAIN_STYLES, "Held-out error removed, against biphones"))

    figure.set_size_inches(5.4 * len(panels), 4.2)
    for axes, (rows, styles, title) in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
        values = {(feature_set, line): interval for feature_set, line, *interval in rows}
        _draw_panel(axes, values, styles, models[model], others)
        axes.set(title=title, xlabel=f"layer of {model}")
    figure.suptitle("With 95% intervals" + ("" if gains else "; `build --heldout` adds the context sizes"), size=10)


def _draw_panel(
    axes: Axes,
    values: dict[tuple[str, str], list[float]],
    styles: dict[str, tuple[str, str]],
    layers: dict[int, str],
    others: list[str],
) -> None:
    """The other feature sets stand to the left of the first layer."""
    other_places = min(layers) - 2 * np.arange(len(others), 0, -1)
    for line, (colour, dashes) in styles.items():
        found = [values.get((name, line), [None] * 3) for name in (*others, *layers.values())]
        intervals = np.array(found, float).T
        value, low, high = intervals[:, len(others) :]
        axes.plot(list(layers), value, dashes, color=colour, marker="o", markersize=3, label=line)
        axes.fill_between(list(layers), low, high, color=colour, alpha=0.18, linewidth=0)
        value, low, high = intervals[:, : len(others)]
        axes.plot(other_places, value, "o", color=colour, markersize=4, fillstyle="full" if dashes == "-" else "none")
        axes.vlines(other_places, low, high, color=colour, linewidth=0.8)
    axes.set_xticks([*other_places, *layers], [*others, *map(str, layers)])
    axes.axhline(0, color="#999999", linewidth=0.8)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(loc="upper center", bbox_to_anchor=(0.5, -0.14), ncols=2)
