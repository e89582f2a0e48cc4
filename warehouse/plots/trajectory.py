"""The predicted trajectory of any triphone, seen or not."""

from typing import Annotated

import numpy as np
import typer
from duckdb import DuckDBPyConnection
from matplotlib.figure import Figure

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots._study import NO_HELDOUT, Channels, FeatureSet, channel_panels, check_phones
from coartic.warehouse.store.feature_sets import choose_feature_set

# Of the triphones that the corpus lacks, the one whose two diphones are commonest.
_LIKELIEST_UNSEEN = """
    with diphones as (select first_phone, second_phone, count(*) as n from transitions group by all)

    select a.first_phone, a.second_phone, b.second_phone
    from diphones as a inner join diphones as b on a.second_phone = b.first_phone
    left join (select distinct prev_phone, phone, next_phone from phones) as seen
        on (a.first_phone, a.second_phone, b.second_phone) = (prev_phone, phone, next_phone)
    where a.second_phone != 'sil'
        and coalesce(a.first_phone = ?, true) and coalesce(a.second_phone = ?, true)
        and coalesce(b.second_phone = ?, true)
    order by seen.phone is null desc, a.n * b.n desc, 1, 2, 3 limit 1
"""
_POINTS = """
    select channel, 1000 * time, value, 1000 * boundary_time, n_tokens from predicted_trajectory(?, ?, ?)
    where feature_set = ? order by point
"""


def draw(
    con: DuckDBPyConnection,
    figure: Figure,
    left: Annotated[str | None, typer.Option(help="The phone before.")] = None,
    phone: Annotated[str | None, typer.Option(help="The phone.  [default: that of a likely unseen triphone]")] = None,
    right: Annotated[str | None, typer.Option(help="The phone after.")] = None,
    channels: Channels = None,
    feature_set: FeatureSet = None,
) -> None:
    feature_set = choose_feature_set(con, feature_set)
    if not con.execute("select 1 from stored_effects limit 1").fetchall():
        raise CoarticError(NO_HELDOUT)
    check_phones(con, left, phone, right)
    triphone = [left, phone, right]
    if None in triphone:
        triphone = next(map(list, con.execute(_LIKELIEST_UNSEEN, triphone).fetchall()), triphone)
    if not (rows := con.execute(_POINTS, [*triphone, feature_set]).fetchall()):
        raise CoarticError("the corpus has no transition into or out of that phone to predict from; choose another")
    for channel, axes in (panels := channel_panels(con, figure, feature_set, channels)).items():
        time, value, boundary, _ = np.array([row[1:] for row in rows if row[0] == channel]).T
        axes.plot(time, value, color="C1", linewidth=2)
        for edge in np.unique(boundary):
            axes.axvline(edge, color="#999999", linewidth=0.8)
        edges = [time[0], *np.unique(boundary), time[-1]]
        names = [triphone[0]] * bool(boundary.min() < 0) + [triphone[1]] + [triphone[2]] * bool(boundary.max() > 0)
        for name, begin, end in zip(names, edges, edges[1:], strict=False):
            axes.text((begin + end) / 2, 0.98, str(name), transform=axes.get_xaxis_transform(), ha="center", va="top")
        middle, reach = (value.max() + value.min()) / 2, max(0.5, 0.7 * np.ptp(value))
        axes.set_ylim(middle - reach, middle + reach)
    for axes in list(panels.values())[-3:]:
        axes.set_xlabel("ms from the phone's middle")
    tokens = max(row[4] for row in rows)
    figure.suptitle(
        "{}-{}+{} as predicted".format(*triphone) + (f" (tokens: {tokens:,})" if tokens else " (never seen)")
    )
