"""The plot `learning-curves`: held-out error against the amount of training data."""

from typing import Annotated, Literal

import numpy as np
from duckdb import DuckDBPyConnection
from matplotlib.figure import Figure

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots._choices import NO_HELDOUT, DrawnSet
from coartic.warehouse.runtime.signatures import Option
from coartic.warehouse.store.cautions import warn_of_stale_study
from coartic.warehouse.store.feature_sets import choose_feature_set
from coartic.warehouse.store.study_scope import studying

# Each level's colour, and its marker and line.
LINES = {
    "monophone": ("C7", "o-"),
    "biphone": ("C2", "s-"),
    "triphone": ("C0", "^-"),
    "backoff": ("C5", "v-"),
    "tree": ("C3", "D-"),
    "refitted_tree": ("C3", "D--"),
    "predicted_timing": ("C1", "o--"),
    "predicted": ("C1", "o-"),
}
_CURVES = """
    select level, train_share, mse_mean, coalesce(mse_low, mse_mean), coalesce(mse_high, mse_mean)
    from heldout_mse_by_level where feature_set = ? and contexts = ? order by train_share
"""


def draw(
    con: DuckDBPyConnection,
    figure: Figure,
    *,
    contexts: Annotated[
        Literal["all", "seen", "rare", "unseen"], Option("The transitions, by how often training has their triphones.")
    ] = "all",
    feature_set: DrawnSet = None,
) -> None:
    feature_set = choose_feature_set(con, feature_set)
    with studying(con, feature_set):
        rows = con.execute(_CURVES, [feature_set, contexts]).fetchall()
    if not rows:
        has_study = con.execute("select 1 from heldout_errors limit 1").fetchall()
        raise CoarticError(f"no transition has such contexts ({contexts})" if has_study else NO_HELDOUT)
    warn_of_stale_study(con, ["heldout_mse_by_level"])
    axes = figure.subplots()
    for level, (colour, style) in LINES.items():
        points = [point for name, *point in rows if name == level]
        if not points:  # an earlier release stored fewer levels
            continue
        share, mean, low, high = np.array(points).T
        axes.plot(share, mean, style, color=colour, markersize=4, label=level)
        axes.fill_between(share, low, high, color=colour, alpha=0.18, linewidth=0)
    axes.set_xscale("log", base=2)
    axes.set_xticks([1 / 8, 1 / 4, 1 / 2, 1], ["1/8", "1/4", "1/2", "all"])
    axes.set(xlabel="training data", ylabel="held-out MSE", title=f"Learning curves, {contexts} contexts")
    axes.grid(axis="y")
    figure.legend(loc="outside right center")
