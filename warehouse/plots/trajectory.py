"""The plot `trajectory`: what the held-out study's predictor expects of a triphone."""

from itertools import pairwise
from typing import Annotated, NamedTuple

from duckdb import DuckDBPyConnection
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots._choices import NO_HELDOUT, DrawnChannels, DrawnSet, channels_to_draw, require_phones
from coartic.warehouse.plots._panels import channel_panels
from coartic.warehouse.runtime.signatures import Option
from coartic.warehouse.store.cautions import warn_of_stale_study
from coartic.warehouse.store.definitions import script
from coartic.warehouse.store.feature_sets import choose_feature_set

_POINTS = """
    select channel, 1000 * time, value, 1000 * boundary_time, n_tokens from predicted_trajectory($left, $phone, $right)
    where feature_set = $feature_set order by point
"""


class DrawnTriphone(NamedTuple):
    """None stands for the average context."""

    left: str | None
    phone: str | None
    right: str | None


class PredictedPoint(NamedTuple):
    """Times are milliseconds from the middle of the phone."""

    channel: str
    time: float
    value: float
    boundary_time: float
    n_tokens: int


def draw(
    con: DuckDBPyConnection,
    figure: Figure,
    *,
    left: Annotated[str | None, Option("The phone before.", "PHONE")] = None,
    phone: Annotated[str | None, Option("The phone; by default that of a likely unseen triphone.", "PHONE")] = None,
    right: Annotated[str | None, Option("The phone after.", "PHONE")] = None,
    channels: DrawnChannels = None,
    feature_set: DrawnSet = None,
) -> None:
    feature_set = choose_feature_set(con, feature_set)
    if not con.execute("select 1 from stored_effects limit 1").fetchall():
        raise CoarticError(NO_HELDOUT)
    require_phones(con, left, phone, right)
    triphone = _completed(con, DrawnTriphone(left, phone, right))
    rows = con.execute(_POINTS, triphone._asdict() | {"feature_set": feature_set}).fetchall()
    if not rows:
        raise CoarticError("the corpus has no transition into or out of that phone to predict from; choose another")
    warn_of_stale_study(con, ["predicted_trajectory"])
    points = [PredictedPoint(*row) for row in rows]

    names = channels_to_draw(con, channels, feature_set)
    for channel, axes in channel_panels(figure, names, "ms from the phone's middle").items():
        _draw_channel(axes, triphone, [point for point in points if point.channel == channel])
    n_tokens = max(point.n_tokens for point in points)
    seen = f"tokens: {n_tokens:,}" if n_tokens else "never seen"
    figure.suptitle(f"{triphone.left}-{triphone.phone}+{triphone.right} as predicted ({seen})")


def _completed(con: DuckDBPyConnection, triphone: DrawnTriphone) -> DrawnTriphone:
    """Choose the phones that were not named."""
    if None not in triphone:
        return triphone
    row = con.execute(script("plots/likeliest_unseen"), triphone._asdict()).fetchone()
    return triphone if row is None else DrawnTriphone(*row)


def _draw_channel(axes: Axes, triphone: DrawnTriphone, points: list[PredictedPoint]) -> None:
    times = [point.time for point in points]
    values = [point.value for point in points]
    boundaries = sorted({point.boundary_time for point in points})
    axes.plot(times, values, color="C1", linewidth=2)
    for boundary in boundaries:
        axes.axvline(boundary, color="#999999", linewidth=0.8)

    # A phone that the corpus only enters, or only leaves, has one boundary.
    phones = [triphone.phone]
    if boundaries[0] < 0:
        phones.insert(0, triphone.left)
    if boundaries[-1] > 0:
        phones.append(triphone.right)
    for name, (start, end) in zip(phones, pairwise([times[0], *boundaries, times[-1]]), strict=False):
        axes.text((start + end) / 2, 0.98, str(name), transform=axes.get_xaxis_transform(), ha="center", va="top")

    middle = (max(values) + min(values)) / 2
    reach = max(0.5, 0.7 * (max(values) - min(values)))
    axes.set_ylim(middle - reach, middle + reach)
