"""Mean posterior of the canonical phones in each class of variant, as the nets' window grows."""

import math
from typing import Annotated

import numpy as np
import typer
from duckdb import DuckDBPyConnection
from matplotlib.figure import Figure

from coartic.ingest.errors import CoarticError

COLUMNS = 4


def draw(
    con: DuckDBPyConnection,
    figure: Figure,
    min_tokens: Annotated[int, typer.Option(help="Leave out classes with fewer tokens.")] = 10,
) -> None:
    rows = con.execute(
        "select variant_class, n_tokens, is_automatic, upper(net), list(window_ms order by window_ms), "
        "list(mean_posterior order by window_ms), list(coalesce(posterior_error, 0) order by window_ms) "
        "from context_scores_by_class where n_tokens >= ? and variant_class != 'unexplained' "
        "group by variant_class, n_tokens, is_automatic, net order by n_tokens desc, variant_class, net desc",
        [min_tokens],
    ).fetchall()
    if not rows:
        raise CoarticError(
            f"no class of variant has {min_tokens} tested tokens; run `coartic experiment context` with --lexicon "
            "and --rules, or give a lower --min-tokens"
        )
    classes = list(dict.fromkeys(row[0] for row in rows))
    height = math.ceil(len(classes) / COLUMNS)
    figure.set_size_inches(7.5, 0.7 + 1.6 * height)
    panels = {name: figure.add_subplot(height, COLUMNS, place) for place, name in enumerate(classes, 1)}
    for name, n_tokens, _, net, windows, means, errors in rows:
        axes = panels[name]
        [line] = axes.plot(windows, means, "o-" if net == "CI" else "s-", markersize=3, label=net)
        axes.fill_between(
            windows, np.subtract(means, errors), np.add(means, errors), color=line.get_color(), alpha=0.15, lw=0
        )
        axes.set_title(f"{name} ({n_tokens:,})", fontsize=8)
        axes.set_ylim(0, 1)
        axes.grid(axis="y")
    figure.axes[0].legend()
    figure.supxlabel("Time context (ms)", fontsize=9)
    figure.supylabel("Mean posterior, with its standard error", fontsize=9)
    if rows[0][2]:
        figure.suptitle(
            "Variants chosen by an aligner: these are tokens that fit their canonical phone badly", fontsize=9
        )
