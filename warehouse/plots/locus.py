"""Locus equations: F2 at the onset of one speaker's vowels against F2 at their midpoints, for each consonant."""

from typing import Annotated

import numpy as np
import typer
from duckdb import DuckDBPyConnection
from matplotlib.figure import Figure

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots._measures import find_channel, panels, require_speaker, require_vowels

MAX_DOTS = 1000
_EQUATIONS = """
    select speaker, consonant, locus_equations.n_tokens, slope, intercept, r_squared, locus
    from locus_equations left join phone_classes on consonant = phone
    where coalesce(speaker = ?, true) and isfinite(slope)
    order by sum(locus_equations.n_tokens) over (partition by speaker) desc, speaker, broad_class != 'stop',
        locus_equations.n_tokens desc, consonant
"""
_DOTS = f"""
    select consonant, arg_min([f2, f2_onset], phone_id, {MAX_DOTS}) from vowel_onsets
    where speaker = ? and is_pooled and f2 is not null and f2_onset is not null group by all
"""


def draw(
    con: DuckDBPyConnection,
    figure: Figure,
    consonant: Annotated[
        list[str] | None, typer.Option(help="A consonant; repeat it for more. By default the commonest, stops first.")
    ] = None,
    speaker: Annotated[str | None, typer.Option(help="The speaker; by default the one with most tokens.")] = None,
    top: Annotated[int, typer.Option(min=1, max=48, help="How many consonants to draw, if none is named.")] = 6,
) -> None:
    find_channel(con, "f2")
    require_vowels(con)
    require_speaker(con, speaker)
    rows = con.execute(_EQUATIONS, [speaker]).fetchall()
    if not rows:
        raise CoarticError("no consonant comes before enough vowels; an equation needs 5 tokens, of 2 vowels or more")
    speaker = rows[0][0]
    equations = {row[1]: row[2:] for row in rows if row[0] == speaker}
    chosen = consonant or sorted(list(equations)[:top])
    if missing := [name for name in chosen if name not in equations]:
        raise CoarticError(f'{speaker} has no equation for "{missing[0]}"; choose among {", ".join(sorted(equations))}')
    dots = dict(con.execute(_DOTS, [speaker]).fetchall())

    for axes, name in zip(panels(figure, len(chosen), 3, 2.7, 2.7), chosen, strict=True):
        n_tokens, slope, intercept, r_squared, locus = equations[name]
        middles, onsets = np.transpose(dots[name])
        ends = np.array([middles.min(), middles.max()])
        axes.plot(middles, onsets, ".", markersize=4, markeredgewidth=0, alpha=0.4)
        axes.plot(ends, intercept + slope * ends, color="C1")
        axes.axline((ends[0], ends[0]), slope=1, color="0.7", linewidth=0.8, linestyle=":")
        facts = f"slope {slope:.2f}\nR² {r_squared:.2f}" + ("" if locus is None else f"\nlocus {locus:,.0f} Hz")
        axes.text(0.97, 0.03, facts, transform=axes.transAxes, ha="right", va="bottom", size=8)
        axes.set_title(f"{name} ({n_tokens:,})")
    figure.suptitle(f"Locus equations of {speaker}")
    figure.supxlabel("F2 at the vowel's midpoint (Hz)")
    figure.supylabel("F2 at its onset (Hz)")
