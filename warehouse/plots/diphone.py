"""A diphone's tracks, with their mean and deviation and the lines fitted to them."""

from typing import Annotated

import numpy as np
import typer
from duckdb import DuckDBPyConnection
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots._study import Channels, FeatureSet, channel_panels, check_phones
from coartic.warehouse.store.definitions import script
from coartic.warehouse.store.feature_sets import choose_feature_set

MAX_TOKENS = 500
PLACES = np.linspace(-1, 1, 41)
_COMMONEST = """
    select first_phone, second_phone, count(*), median(boundary_time - start_time), median(end_time - boundary_time)
    from transitions
    where transition_id in (select transition_id from stored_fits where feature_set = ?) and is_pooled
        and coalesce(first_phone = ?, true) and coalesce(second_phone = ?, true)
    group by all order by count(*) desc, 1, 2 limit 1
"""


def draw(
    con: DuckDBPyConnection,
    figure: Figure,
    first: Annotated[str | None, typer.Option(help="The first phone.  [default: the commonest diphone's]")] = None,
    second: Annotated[str | None, typer.Option(help="The second phone.")] = None,
    channels: Channels = None,
    tracks: Annotated[int, typer.Option(min=0, help="How many single tracks to show.")] = 12,
    feature_set: FeatureSet = None,
) -> None:
    feature_set = choose_feature_set(con, feature_set)
    check_phones(con, first, second)
    if not (found := con.execute(_COMMONEST, [feature_set, first, second]).fetchall()):
        raise CoarticError(f"no fitted transition goes from {first or 'a phone'} to {second or 'a phone'}")
    [(first, second, count, first_half, second_half)] = found

    def milliseconds(places: np.ndarray) -> np.ndarray:
        return 1000 * places * np.where(places < 0, first_half, second_half)

    panels = channel_panels(con, figure, feature_set, channels)
    parameters = {
        "feature_set": feature_set,
        "first": first,
        "second": second,
        "channels": [*panels],
        "most": MAX_TOKENS,
    }
    rows = con.execute(script("analyses/diphone_tracks"), parameters).fetchall()
    times = milliseconds(PLACES)
    legend: dict[str, Artist] = {}
    for channel, axes in panels.items():
        axes.axvline(0, color="#999999", linewidth=0.8)
        if not (own := [row[1:] for row in rows if row[0] == channel]):
            continue
        values = np.array([np.interp(PLACES, places, track) for places, track, _ in own])
        start, start_frames, start_break, end, end_frames, end_break = np.array([row[2] for row in own]).T
        mean, deviation = values.mean(0), values.std(0)
        for track in values[:tracks]:
            [legend["single tracks"]] = axes.plot(times, track, color="#999999", linewidth=0.5, alpha=0.6)
        band = axes.fill_between(times, mean - deviation, mean + deviation, color="C0", alpha=0.2, linewidth=0)
        [legend["mean"]], legend["± 1 deviation"] = axes.plot(times, mean, color="C0", linewidth=2), band
        levels = np.repeat([np.average(start, weights=start_frames), np.average(end, weights=end_frames)], 2)
        knots = milliseconds(np.array([-1, np.median(start_break), np.median(end_break), 1]))
        [legend["fits: mean levels, median breaks"]] = axes.plot(knots, levels, color="C1", linewidth=2)
    for axes in list(panels.values())[-3:]:
        axes.set_xlabel("ms from the boundary")
    figure.suptitle(
        f"{first} → {second}: {min(count, MAX_TOKENS):,} of {count:,} transitions, scaled to median lengths"
    )
    figure.legend(legend.values(), legend, loc="outside lower center", ncols=4)
