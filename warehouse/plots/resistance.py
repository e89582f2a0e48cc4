"""The plot `resistance`: what the neighbours explain of each phone, and what it explains of them."""

import numpy as np
from duckdb import DuckDBPyConnection
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots._choices import TOO_FEW_CONTEXTS, DrawnSet
from coartic.warehouse.plots._style import DIRECTION_COLOURS, DIRECTION_NAMES
from coartic.warehouse.runtime.options import StudiedChannels, names_in
from coartic.warehouse.store.feature_sets import choose_feature_set
from coartic.warehouse.store.replacements import require_intact
from coartic.warehouse.store.study_scope import studying

MAX_PHONES = 60
_PHONES = f"""
    select phone, 1 - resistance as given, margin, carry_over, anticipation, push, push_margin
    from phone_resistance
    where feature_set = ? and phone is not null and coalesce(resistance, push) is not null
    qualify row_number() over (order by coalesce(margin, push_margin), phone) <= {MAX_PHONES}
    order by resistance desc, push desc, phone
"""


def draw(
    con: DuckDBPyConnection, figure: Figure, *, feature_set: DrawnSet = None, channels: StudiedChannels = None
) -> None:
    require_intact(con, ["phone_resistance"])
    feature_set = choose_feature_set(con, feature_set)
    with studying(con, feature_set, channels):
        rows = con.execute(_PHONES, [feature_set]).fetchall()
    if not rows:
        raise CoarticError(TOO_FEW_CONTEXTS)
    phones = [phone for phone, *_ in rows]
    given, margin, carry_over, anticipation, push, push_margin = np.array([values for _, *values in rows], float).T

    figure.set_size_inches(max(7, 0.2 * len(phones) + 1.5), 5.6)
    giving, pushing = figure.subplots(2, 1, sharex=True)
    _draw_bars(giving, given, margin, DIRECTION_NAMES["both"])
    for direction, shares, marker in (("carry_over", carry_over, "<"), ("anticipation", anticipation, ">")):
        giving.plot(shares, marker, color=DIRECTION_COLOURS[direction], markersize=4, label=DIRECTION_NAMES[direction])
    giving.set(title="What the neighbours explain of each phone: the most resistant first")
    figure.legend(ncols=3, loc="outside lower center")
    _draw_bars(pushing, push, push_margin, "")
    pushing.set(title="Its push: what it explains of its neighbours")
    for axes in (giving, pushing):
        axes.set_xticks(range(len(phones)), phones, rotation=90 if max(map(len, phones)) > 2 else 0, fontsize=8)
        axes.tick_params(labelbottom=True)
    subject = " ".join([feature_set, *names_in(channels)])
    only_some = f"; the {MAX_PHONES} best-measured phones" if len(phones) == MAX_PHONES else ""
    figure.suptitle(f"{subject}: at the midpoint, with 95% intervals{only_some}", size=10)


def _draw_bars(axes: Axes, shares: np.ndarray, margins: np.ndarray, label: str) -> None:
    places = np.arange(len(shares))
    axes.bar(places, shares, color="#d5dde4", label=label)
    axes.vlines(places, shares - margins, shares + margins, color="#777777", linewidth=0.8)
    if not np.isnan(shares).all():  # room for the usual interval, but not for the widest
        room = 2 * np.nanmedian(margins) + 0.01
        axes.set_ylim(min(0, np.nanmin(shares) - 0.01), 1.1 * np.nanmax(np.abs(shares)) + room)
    axes.set(ylabel="variance explained", xlim=(-0.7, len(shares) - 0.3))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
