"""What one system of an experiment took each phone or word for."""

from typing import Annotated

import numpy as np
import typer
from duckdb import DuckDBPyConnection
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure
from matplotlib.ticker import LogFormatter

from coartic.ingest.errors import CoarticError

MAX_NUMBERED = 25
_SYSTEMS = """
    select experiment, system from error_rates inner join experiment_runs using (experiment)
    where is_latest order by run desc, word_error, system
"""
_ERRORS = """
    select reference, hypothesis, n_tokens from confusions where experiment = ? and system = ? and outcome != 'hit'
"""


def draw(
    con: DuckDBPyConnection,
    figure: Figure,
    experiment: Annotated[str | None, typer.Option(help="The experiment; by default the last one run.")] = None,
    system: Annotated[str | None, typer.Option(help="The system; by default the one with fewest errors.")] = None,
    top: Annotated[int, typer.Option(min=1, max=100, help="How many labels to show, by their errors.")] = 24,
) -> None:
    stored = con.execute(_SYSTEMS).fetchall()
    chosen = next((pair for pair in stored if experiment in (None, pair[0]) and system in (None, pair[1])), None)
    if chosen is None:
        choices = ", ".join(" ".join(pair) for pair in sorted(stored))
        raise CoarticError(f"no such results; choose among {choices}" if stored else "run `coartic experiment` first")
    errors = con.execute(_ERRORS, chosen).fetchall()
    if not errors:
        raise CoarticError(f"{chosen[1]} made no errors to draw; choose another with --system")
    involved: dict[str, int] = {}
    for *pair, count in sorted(errors, key=str):
        involved.update({label: involved.get(label, 0) + count for label in pair if label is not None})
    labels: list[str | None] = [*sorted(sorted(involved, key=lambda label: -involved[label])[:top])]
    if any(None in error for error in errors):
        labels.append(None)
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
    axes.set(xlabel="Recognised", ylabel="Said", title=f"Errors of {chosen[1]} in the experiment {chosen[0]}")
    axes.grid(False)
    if len(labels) > MAX_NUMBERED:
        figure.colorbar(image, label="Tokens", shrink=0.6, format=LogFormatter(minor_thresholds=(0, 0)))
        return
    for row, column in np.argwhere(counts):
        colour = "white" if shade(counts[row, column]) > 0.6 else "black"
        axes.text(column, row, str(counts[row, column]), ha="center", va="center", color=colour, fontsize=8)
