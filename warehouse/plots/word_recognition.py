"""The plot `word-recognition`: a bar for each net and lexicon."""

import numpy as np
from duckdb import DuckDBPyConnection
from matplotlib.figure import Figure

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots._stale import mark_if_stale

LEXICONS = ("base", "expanded")
_ACCURACIES = """
    select system, accuracy, n_tokens, json_extract(settings, 'n_words')::integer
    from error_rates inner join experiment_runs using (experiment) where experiment = 'words' and is_latest
"""


def draw(con: DuckDBPyConnection, figure: Figure) -> None:
    rows = con.execute(_ACCURACIES).fetchall()
    if not rows:
        raise CoarticError("no words have been recognised; run `coartic experiment words` first")
    mark_if_stale(con, figure, "words")
    accuracies = {system: accuracy for system, accuracy, _, _ in rows}
    _, _, n_tokens, n_words = rows[0]  # the same for every system
    figure.set_size_inches(4.5, 3)
    axes = figure.subplots()
    places = np.arange(len(LEXICONS))
    for net, shift in (("ci", -0.2), ("cd", 0.2)):
        rates = np.array([accuracies[f"{net}_{lexicon}"] for lexicon in LEXICONS])
        errors = np.sqrt(rates * (1 - rates) / n_tokens)
        bars = axes.bar(places + shift, 100 * rates, width=0.38, yerr=100 * errors, label=net.upper())
        axes.bar_label(bars, fmt="%.1f", padding=2)
    axes.set_xticks(places, [f"{lexicon.capitalize()} lexicon" for lexicon in LEXICONS])
    axes.set(
        title=f"{n_tokens:,} words, each among {n_words:,}", ylabel="Right (%), with standard error", ylim=(0, 108)
    )
    figure.legend(loc="outside right center")
