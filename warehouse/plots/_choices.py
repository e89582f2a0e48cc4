"""Options that several plots take, and checks that the warehouse has what they name."""

from collections.abc import Collection
from typing import Annotated, NamedTuple

from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.ingest.features import sets
from coartic.warehouse.runtime.options import Names, names_in
from coartic.warehouse.runtime.signatures import Option
from coartic.warehouse.store.definitions import with_dependencies
from coartic.warehouse.store.feature_sets import choose_feature_set

DrawnSet = Annotated[str | None, Option("The feature set; by default mfcc, or else the first.", "NAME")]
SetOfChannel = Annotated[str | None, Option("Take the channels from this feature set.", "NAME")]
DrawnChannels = Annotated[Names | None, Option("The channels; by default the first six.", "LIST")]
OneSpeaker = Annotated[str | None, Option("This speaker alone.", "NAME")]

NO_HELDOUT = "this warehouse has no held-out study; add it with `coartic build CORPUS --heldout`"
TOO_FEW_CONTEXTS = "no phone recurs in enough contexts to tell its neighbours' effects; build a larger corpus"
_DEFAULT_CHANNELS = 6


class Channel(NamedTuple):
    name: str
    feature_set: str
    unit: str | None

    def label(self, unit: str | None = None) -> str:
        """Return an axis's label, such as "F1 (Hz)". `unit` replaces the channel's own."""
        is_frequency = self.unit == "Hz" and self.name[-1].isdigit()
        title = self.name.upper() if is_frequency else self.name
        unit = unit or self.unit
        return f"{title} ({unit})" if unit else title


def stored_channels(con: DuckDBPyConnection, feature_set: str | None = None) -> dict[str, Channel]:
    """Return the channels by name. Each is from the set that the measuring macros take: ours before an imported one."""
    rows = con.execute(
        """select channel, feature_set, unit from channels where coalesce(feature_set = ?, true)
        order by is_imported desc, length(feature_set) desc, feature_set desc, channel_number""",
        [feature_set and choose_feature_set(con, feature_set)],
    ).fetchall()
    channels = [Channel(*row) for row in rows]
    return {channel.name: channel for channel in channels}  # the last of a name wins


def find_channels(con: DuckDBPyConnection, names: Names | None, feature_set: str | None = None) -> list[Channel]:
    """Return the channels of these names, each once."""
    stored = stored_channels(con, feature_set)
    asked = dict.fromkeys(names_in(names))
    for name in asked:
        if name not in stored:
            _require_set_that_has(con, name)
        require(name, stored, "channel")
        if feature_set is None:
            _require_one_meaning(con, name)
    return [stored[name] for name in asked]


def channels_to_draw(con: DuckDBPyConnection, names: Names | None, feature_set: str) -> list[str]:
    """Return the channels of one feature set that are named, or else its first few."""
    named = [channel.name for channel in find_channels(con, names, feature_set)]
    return named or list(stored_channels(con, feature_set))[:_DEFAULT_CHANNELS]


def _require_one_meaning(con: DuckDBPyConnection, channel: str) -> None:
    with con.cursor() as own:  # a file of format 1 lacks the macro, and this connection's copy ends with it
        for macro in with_dependencies(["require_channel"]):
            own.execute(macro.body.replace("or replace macro", "temp macro", 1))
        own.execute("select require_channel(?, null)", [channel]).fetchall()


def _require_set_that_has(con: DuckDBPyConnection, channel: str) -> None:
    """If a build could add this channel, say how."""
    for name in sets.BASE_NAMES:
        if channel in sets.feature_set(name, 16000).channels:
            choose_feature_set(con, name)
            return


def require(value: str, choices: Collection[str], what: str) -> None:
    if value not in choices:
        raise CoarticError(f'there is no {what} "{value}"; choose among {", ".join(choices)}')


def require_phones(con: DuckDBPyConnection, *phones: str | None) -> None:
    known = [phone for (phone,) in con.execute("select phone from context_classes order by phone").fetchall()]
    for phone in phones:
        if phone is not None:
            require(phone, known, "phone")


def require_vowels(con: DuckDBPyConnection) -> None:
    if not con.execute("select 1 from phone_classes where is_vowel").fetchall():
        raise CoarticError("no phone is known to be a vowel; name the phone set with `coartic build --phone-set`")


def require_speaker(con: DuckDBPyConnection, speaker: str | None) -> None:
    if speaker is not None and not con.execute("select 1 from stored_voices where speaker = ?", [speaker]).fetchall():
        raise CoarticError(f'there is no speaker "{speaker}"; `coartic report speakers` lists them')


def group_label(by: str) -> str:
    """Return SQL for one text made of a user's expressions, which are separated by commas."""
    return f"array_to_string(list_transform(json_array({by})::varchar[], lambda part: coalesce(part, 'NULL')), ', ')"
