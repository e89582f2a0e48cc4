"""What the plots of the context-size study share."""

import math
from collections.abc import Iterable
from typing import Annotated

import typer
from duckdb import DuckDBPyConnection
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coartic.ingest.errors import CoarticError

FeatureSet = Annotated[str | None, typer.Option(metavar="NAME", help="The feature set.  [default: mfcc]")]
Channels = Annotated[str | None, typer.Option(metavar="A,B", help="The channels.  [default: the first six]")]
NO_HELDOUT = "this warehouse has no held-out study; add it with `coartic build CORPUS --heldout`"


def require(value: str, choices: Iterable[str], what: str) -> str:
    if value not in (choices := list(choices)):
        raise CoarticError(f'there is no {what} "{value}"; choose among {", ".join(choices)}')
    return value


def check_phones(con: DuckDBPyConnection, *phones: str | None) -> None:
    known = [row[0] for row in con.execute("select phone from context_classes order by phone").fetchall()]
    for phone in phones:
        if phone is not None:
            require(phone, known, "phone")


def channel_panels(con: DuckDBPyConnection, figure: Figure, feature_set: str, channels: str | None) -> dict[str, Axes]:
    """Return a panel for each channel that is asked for."""
    query = "select channel from channels where feature_set = ? order by channel_number"
    stored = [row[0] for row in con.execute(query, [feature_set]).fetchall()]
    asked = dict.fromkeys(name.strip() for name in channels.split(",")) if channels else stored[:6]
    names = [require(name, stored, "channel") for name in asked]
    columns = 2 if len(names) == 4 else min(3, len(names))
    rows = math.ceil(len(names) / columns)
    figure.set_size_inches(max(7, 3 * columns), 1.3 + 2.2 * rows)
    panels = {name: figure.add_subplot(rows, columns, place) for place, name in enumerate(names, 1)}
    for place, (name, axes) in enumerate(panels.items()):
        axes.set_title(name)
        if place % columns == 0:
            axes.set_ylabel("speaker's deviations")
    return panels
