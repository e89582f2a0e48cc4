"""The plot `class-errors`: a heat map of broad class against broad class."""

from typing import Annotated, Literal

import numpy as np
from duckdb import DuckDBPyConnection
from matplotlib.figure import Figure

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots._choices import DrawnSet
from coartic.warehouse.runtime.options import StudiedChannels
from coartic.warehouse.runtime.signatures import Option
from coartic.warehouse.store.cautions import warn_of_stale_study
from coartic.warehouse.store.feature_sets import choose_feature_set
from coartic.warehouse.store.quoting import literal
from coartic.warehouse.store.study_scope import studying

Level = Literal["none", "triphone", "tree", "biphone", "monophone", "broad_class"]
BY_SONORITY = ("pause", "stop", "affricate", "fricative", "nasal", "trill", "approximant", "diphthong", "vowel")
MIN_TRANSITIONS = 10


def draw(
    con: DuckDBPyConnection,
    figure: Figure,
    *,
    level: Annotated[Level, Option("The level whose error is shown.")] = "biphone",
    feature_set: DrawnSet = None,
    channels: StudiedChannels = None,
) -> None:
    feature_set = choose_feature_set(con, feature_set)
    with studying(con, feature_set, channels):
        pairs = con.execute(
            f"""select first_class, second_class, mse, n_transitions from class_pair_errors
            where level = {literal(level)} and feature_set = ? order by first_class, second_class""",
            [feature_set],
        ).fetchall()
    if not pairs:
        raise CoarticError("this feature set has no fitted transitions to draw")
    if level == "tree":
        warn_of_stale_study(con, ["class_pair_errors"])
    present = {name for first, second, _, _ in pairs for name in (first, second)}
    classes = [name for name in BY_SONORITY if name in present] + sorted(present - set(BY_SONORITY))
    errors = np.full((len(classes), len(classes)), np.nan)
    for first, second, mse, count in pairs:
        if count >= MIN_TRANSITIONS:
            errors[classes.index(first), classes.index(second)] = mse

    side = max(4.5, 1.6 + 0.55 * len(classes))
    figure.set_size_inches(side + 1.2, side)
    axes = figure.subplots()
    image = axes.imshow(errors, cmap="Blues")
    lowest, highest = image.get_clim()
    dark_from = 0.4 * lowest + 0.6 * highest
    for first, second, mse, count in pairs:
        colour = "white" if mse > dark_from else "black"
        if count < MIN_TRANSITIONS:
            colour = "#777777"
        place = (classes.index(second), classes.index(first))
        axes.text(*place, f"{mse:.2f}\n({count:,})", ha="center", va="center", fontsize=7, color=colour)
    axes.set_xticks(range(len(classes)), classes, rotation=40, ha="right", rotation_mode="anchor")
    axes.set_yticks(range(len(classes)), classes)
    axes.set(xlabel="to", ylabel="from", title=f"Error at the {level} level (transitions)")
    axes.spines[:].set_visible(False)
    figure.colorbar(image, label=f"MSE, where there are {MIN_TRANSITIONS} transitions or more", shrink=0.8)
