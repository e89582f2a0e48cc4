"""The plot `confusions`: a table of what was said against what was recognised."""

from collections import Counter
from typing import Annotated

import numpy as np
from duckdb import DuckDBPyConnection
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots._stale import mark_if_stale
from coartic.warehouse.runtime.signatures import Option

MAX_NUMBERED = 25  # with more labels, a colour bar replaces the counts
_SYSTEMS = """
    select experiment, system from error_rates inner join experiment_runs using (experiment)
    where is_latest order by run desc, word_error, system
"""
_ERRORS = """
    select reference, hypothesis, n_tokens from confusions where experiment = ? and system = ? and outcome != 'hit'
"""
# What was said, what was heard, and how often. Nothing is said in an insertion, and nothing heard in a deletion.
Confusion = tuple[str | None, str | None, int]


def draw(
    con: DuckDBPyConnection,
    figure: Figure,
    *,
    experiment: Annotated[str | None, Option("The experiment; by default the last one run.", "NAME")] = None,
    system: Annotated[str | None, Option("The system; by default the one with fewest errors.", "NAME")] = None,
    top: Annotated[int, Option("How many labels to show, by their errors.", "N", min=1, max=100)] = 24,
) -> None:
    experiment, system = _choose_system(con, experiment, system)
    mark_if_stale(con, figure, experiment)
    errors = con.execute(_ERRORS, [experiment, system]).fetchall()
    if not errors:
        raise CoarticError(f"{system} made no errors to draw; choose another with --system")
    labels = _most_confused(errors, top)
    counts = np.zeros((len(labels), len(labels)), int)
    for said, heard, count in errors:
        if said in labels and heard in labels:
            counts[labels.index(said), labels.index(heard)] = count

    side = max(5, 2 + 0.27 * len(labels))
    figure.set_size_inches(side + 1, side)
    axes = figure.subplots()
    shade = LogNorm(0.5, max(2, counts.max()))
    image = axes.imshow(np.ma.masked_equal(counts, 0), cmap="Blues", norm=shade)
    axes.set_xticks(range(len(labels)), [label or "(deleted)" for label in labels], rotation=90)
    axes.set_yticks(range(len(labels)), [label or "(inserted)" for label in labels])
    axes.set(xlabel="Recognised", ylabel="Said", title=f"Errors of {system} in the experiment {experiment}")
    axes.grid(False)
    if len(labels) > MAX_NUMBERED:
        figure.colorbar(image, label="Tokens", shrink=0.6, format=LogFormatter(minor_thresholds=(0, 0)))
        return
    for row, column in np.argwhere(counts):
        colour = "white" if shade(counts[row, column]) > 0.6 else "black"
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour, fontsize=8)


def _choose_system(con: DuckDBPyConnection, experiment: str | None, system: str | None) -> tuple[str, str]:
    stored = con.execute(_SYSTEMS).fetchall()
    if not stored:
        raise CoarticError("run `coartic experiment` first")
    for stored_experiment, stored_system in stored:
        if experiment in (None, stored_experiment) and system in (None, stored_system):
            return stored_experiment, stored_system
    raise CoarticError(f"no such results; choose among {', '.join(' '.join(pair) for pair in sorted(stored))}")


def _most_confused(errors: list[Confusion], top: int) -> list[str | None]:
    """Return the labels with most errors in alphabetical order, then None if anything was inserted or deleted."""
    n_errors: Counter[str] = Counter()
    for said, heard, count in sorted(errors, key=str):  # sorted, so that ties fall the same way each time
        for label in (said, heard):
            if label is not None:
                n_errors[label] += count
    labels: list[str | None] = [*sorted(label for label, _ in n_errors.most_common(top))]
    if any(None in error for error in errors):
        labels.append(None)
    return labels
