"""A heat map of the error of the transitions from each broad class to each other."""

from typing import Annotated

import numpy as np
import typer
from duckdb import DuckDBPyConnection
from matplotlib.figure import Figure

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots._study import FeatureSet, require
from coartic.warehouse.store.feature_sets import choose_feature_set
from coartic.warehouse.store.quoting import literal

LEVELS = ("none", "triphone", "tree", "biphone", "monophone", "broad_class")
BY_SONORITY = ("pause", "stop", "affricate", "fricative", "nasal", "trill", "approximant", "diphthong", "vowel")
MIN_TRANSITIONS = 10


def draw(
    con: DuckDBPyConnection,
    figure: Figure,
    level: Annotated[str, typer.Option(help="The level whose error is shown.")] = "biphone",
    feature_set: FeatureSet = None,
) -> None:
    pairs = con.execute(
        f"""select first_class, second_class, mse, n_transitions from class_pair_errors
        where level = {literal(require(level, LEVELS, "level"))} and feature_set = ?""",
        [choose_feature_set(con, feature_set)],
    ).fetchall()
    if not pairs:
        raise CoarticError("this feature set has no fitted transitions to draw")
    present = {name for pair in pairs for name in pair[:2]}
    classes = [name for name in BY_SONORITY if name in present] + sorted(present - set(BY_SONORITY))
    errors = np.full((len(classes), len(classes)), np.nan)
    for first, second, mse, count in pairs:
        errors[classes.index(first), classes.index(second)] = mse if count >= MIN_TRANSITIONS else np.nan

    side = max(4.5, 1.6 + 0.55 * len(classes))
    figure.set_size_inches(side + 1.2, side)
    axes = figure.subplots()
    image = axes.imshow(errors, cmap="Blues")
    for first, second, mse, count in pairs:
        is_shown = count >= MIN_TRANSITIONS
        colour = "#777777" if not is_shown else "white" if mse > np.dot(image.get_clim(), [0.4, 0.6]) else "black"
        place = (classes.index(second), classes.index(first))
        axes.text(*place, f"{mse:.2f}\n({count:,})", ha="center", va="center", fontsize=7, color=colour)
    axes.set_xticks(range(len(classes)), classes, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(classes)), classes)
    axes.set(xlabel="to", ylabel="from", title=f"Error at the {level} level (transitions)")
    axes.spines[:].set_visible(False)
    figure.colorbar(image, label=f"MSE, where there are {MIN_TRANSITIONS} transitions or more", shrink=0.8)
