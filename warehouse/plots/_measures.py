"""What the plots of formants, pitch and tracks share."""

import math
from typing import Annotated, NamedTuple

import typer
from duckdb import DuckDBPyConnection
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coartic.ingest.errors import CoarticError
from coartic.ingest.features.sets import BASE_NAMES, feature_set
from coartic.warehouse.store.feature_sets import choose_feature_set

Speaker = Annotated[str | None, typer.Option(metavar="NAME", help="This speaker alone.")]


class Channel(NamedTuple):
    name: str
    feature_set: str
    unit: str | None

    @property
    def title(self) -> str:
        return self.name.upper() if self.unit == "Hz" and self.name[-1].isdigit() else self.name

    def label(self, unit: str | None = None) -> str:
        return f"{self.title} ({unit or self.unit})" if unit or self.unit else self.title


def stored_channels(con: DuckDBPyConnection, chosen_set: str | None = None) -> dict[str, Channel]:
    """Return each channel in the feature set that the measuring macros take it from."""
    rows = con.execute(
        """select channel, feature_set, unit from channels where coalesce(feature_set = ?, true)
        order by length(feature_set) desc, feature_set desc, channel_number""",
        [chosen_set and choose_feature_set(con, chosen_set)],
    ).fetchall()
    return {row[0]: Channel(*row) for row in rows}


def find_channel(con: DuckDBPyConnection, name: str, chosen_set: str | None = None) -> Channel:
    stored = stored_channels(con, chosen_set)
    if name not in stored:
        if source := next((base for base in BASE_NAMES if name in feature_set(base, 16000).channels), None):
            choose_feature_set(con, source)  # if that set is missing, this says how to add it
        raise CoarticError(f'there is no channel "{name}"; choose among {", ".join(stored)}')
    return stored[name]


def require_vowels(con: DuckDBPyConnection) -> None:
    if not con.execute("select 1 from phone_classes where is_vowel").fetchall():
        raise CoarticError("no phone is known to be a vowel; name the phone set with `coartic build --phone-set`")


def require_speaker(con: DuckDBPyConnection, speaker: str | None) -> None:
    if speaker is not None and not con.execute("select 1 from stored_voices where speaker = ?", [speaker]).fetchall():
        raise CoarticError(f'there is no speaker "{speaker}"; `coartic report speakers` lists them')


def group_label(by: str) -> str:
    """Return SQL for one text made of a user's expressions, which are separated by commas."""
    return f"array_to_string(list_transform(json_array({by})::varchar[], lambda part: coalesce(part, 'NULL')), ', ')"


def panels(figure: Figure, count: int, columns: int, width: float, height: float) -> list[Axes]:
    """Return a grid of panels with shared axes. The sizes are each panel's, in inches."""
    columns = min(columns, count)
    rows = math.ceil(count / columns)
    figure.set_size_inches(max(6, width * columns + 0.6), height * rows + 0.9)
    grid = list(figure.subplots(rows, columns, sharex=True, sharey=True, squeeze=False).ravel())
    for spare in range(count, len(grid)):
        grid[spare].set_visible(False)
        grid[spare - columns].tick_params(labelbottom=True)
    return grid[:count]
