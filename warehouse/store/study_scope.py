"""Chooses the feature sets and channels that the study's views cover. The view `studied_channels` reads the choice."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress

import duckdb
from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.ingest.text import first_few
from coartic.warehouse.runtime.options import Names, names_in
from coartic.warehouse.runtime.progress import counted
from coartic.warehouse.store.definitions import with_dependencies
from coartic.warehouse.store.feature_sets import choose_feature_set, feature_set_names
from coartic.warehouse.store.replacements import require_intact

_CHANNELS_SHOWN = 30


def is_study(names: Collection[str]) -> bool:
    """Tell whether any of these views and macros follows the choice."""
    return any(used.name == "studied_channels" for used in with_dependencies(names))


@contextmanager
def studying(
    con: DuckDBPyConnection, feature_sets: str | list[str] | None = None, channels: Names | None = None
) -> Iterator[None]:
    """Narrow the study for the block. What is left out stays as the connection has it."""
    chosen = {}
    sets = [feature_sets] if isinstance(feature_sets, str) else feature_sets
    if sets is not None:
        chosen["study_feature_sets"] = [choose_feature_set(con, name) for name in sets]
    if names := names_in(channels):
        _require_channels(con, names, sets)
        chosen["study_channels"] = names
    before = {name: con.execute("select getvariable(?)", [name]).fetchall()[0][0] for name in chosen}
    try:
        _set_variables(con, chosen)
        yield
    finally:
        with suppress(duckdb.Error):  # a failure has ended the transaction, and is the error to show
            _set_variables(con, before)


def studied_sets(con: DuckDBPyConnection) -> list[str]:
    studied = {name for (name,) in con.execute("select feature_set from studied_channels").fetchall()}
    return [name for name in feature_set_names(con) if name in studied]


def studied_mask(con: DuckDBPyConnection, feature_set: str) -> list[bool]:
    """Tell, for each channel of a feature set, whether it is studied."""
    query = """select slot is not null from stored_channels
        left join studied_channels using (feature_set, channel_number) where feature_set = ? order by channel_number"""
    return [is_studied for (is_studied,) in con.execute(query, [feature_set]).fetchall()]


def layers_by_model(feature_sets: Collection[str]) -> dict[str, dict[int, str]]:
    """Return the feature sets that are layers, such as `wav2vec2-base:6`, in order, for each model with several."""
    models: dict[str, dict[int, str]] = defaultdict(dict)
    for name in feature_sets:
        if layer := re.fullmatch(r"(.*):(\d+)", name):
            models[layer[1]][int(layer[2])] = name
    return {model: dict(sorted(layers.items())) for model, layers in models.items() if len(layers) > 1}


def describe_unshared(con: DuckDBPyConnection) -> str | None:
    """Say how many transitions the feature sets do not share, if any."""
    query = (
        "select count(*) from stored_transitions semi join unshared_transitions using (transition_id) where is_pooled"
    )
    try:
        [(count,)] = con.execute(query).fetchall()
    except duckdb.CatalogException:  # an earlier release's file, whose views leave none out
        return None
    if not count:
        return None
    return (
        f"So that the feature sets compare, all leave out {counted(count, 'transition')} too short for one of them. "
        "--feature-set studies one alone."
    )


def _set_variables(con: DuckDBPyConnection, values: dict[str, list[str]]) -> None:
    for name, value in values.items():
        con.execute(f"set variable {name} = ?::varchar[]", [value])


def _require_channels(con: DuckDBPyConnection, names: list[str], feature_sets: list[str] | None) -> None:
    require_intact(con, ["studied_channels"])
    query = """select channel from stored_channels where coalesce(list_contains(?::varchar[], feature_set), true)
        order by feature_set, channel_number"""
    stored = list(dict.fromkeys(channel for (channel,) in con.execute(query, [feature_sets]).fetchall()))
    for name in names:
        if name not in stored:
            where = f" in {', '.join(feature_sets)}" if feature_sets else ""
            raise CoarticError(
                f'there is no channel "{name}"{where}; choose among {first_few(stored, _CHANNELS_SHOWN)}'
            )
