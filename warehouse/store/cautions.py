"""Says what a query's rows cannot: that a view lacks its feature set, or stands on a stale result."""

import re
from collections.abc import Collection
from contextlib import suppress

from duckdb import CatalogException, DuckDBPyConnection

from coartic.warehouse.runtime.progress import warn
from coartic.warehouse.store.corrections import warn_of_unapplied
from coartic.warehouse.store.definitions import definitions, with_dependencies
from coartic.warehouse.store.feature_sets import how_to_add
from coartic.warehouse.store.results import STUDY_RESULTS, warn_if_stale
from coartic.warehouse.store.schema import object_names
from coartic.warehouse.store.study_scope import describe_unshared, is_study
from coartic.warehouse.store.vowel_rules import warn_of_idle_rules

_SET_OF_CHANNEL = {"f0": "f0", "f1": "formants", "cpp": "voice", "intensity": "intensity"}
# Any client must be able to read every view. So without its channel each of these is empty, and all that stands on it.
_NEEDED_CHANNEL = {"measure_vowels": "f1", "vowel_onsets": "f1", "formant_analyses": "f1", "voice_quality": "cpp"}
_OUTLIER_VIEWS = {"outliers", "outlier_scores"}


def caution_query(con: DuckDBPyConnection, sql: str, write: bool = False) -> None:
    """Warn of what bears on the rows of an analyst's SQL, which has run."""
    words = set(re.findall(r"\w+", sql.lower()))
    names = words & definitions().keys()
    with suppress(CatalogException):  # the SQL may have dropped a view, or turned to another database
        warn_of_channels(con, names)
        if {"vowels", "f0"} <= words:
            has_channel(con, "f0", "`vowels` has no F0")
        if "fave_vowels" in words:
            has_channel(con, "intensity", "`fave_vowels` may measure a diphthong before it grows loud")
        if words & {"vowel_class", "vowel_overlaps", "overlap_scores"} or (write and "vowel_rules" in words):
            warn_of_idle_rules(con)
        warn_of_unshared(con, names)
        warn_of_stale_study(con, names)
        if write and "corrections" in words:
            warn_of_unapplied(con)


def warn_of_channels(con: DuckDBPyConnection, names: Collection[str]) -> None:
    needing = {
        _NEEDED_CHANNEL[used.name]: name
        for name in sorted(names)
        for used in with_dependencies([name])
        if used.name in _NEEDED_CHANNEL
    }
    for channel, name in needing.items():
        has_channel(con, channel, f"`{name}` is empty")
    if "stops" in names:
        _warn_of_unmeasured_stops(con)
    if _OUTLIER_VIEWS.intersection(names):
        has_channel(con, "f0", "`outliers` does not judge F0")
        has_channel(con, "f1", "`outliers` does not judge formants")


def _warn_of_unmeasured_stops(con: DuckDBPyConnection) -> None:
    if "stored_stops" not in object_names(con) or con.execute("from stored_stops limit 1").fetchall():
        return
    if con.execute("from stored_steps where step = 'stops'").fetchall():
        warn("warning: `stops` is empty, as no known stop comes before a vowel; see `coartic report phone-set`")
    else:
        warn("warning: `stops` is empty until this warehouse is built again; run `coartic build`")


def has_channel(con: DuckDBPyConnection, channel: str, consequence: str) -> bool:
    """Tell whether a channel is stored. Warn if it is not, or only in an imported set, where it may mean anything."""
    query = """select feature_set, is_imported from stored_channels inner join stored_feature_sets using (feature_set)
        where channel = ? order by is_imported, length(feature_set), feature_set"""
    sets = con.execute(query, [channel]).fetchall()
    if not sets:
        warn(f"warning: {consequence}, since {how_to_add(con, _SET_OF_CHANNEL[channel])}")
        return False
    serving, is_imported = sets[0]
    if is_imported:
        warn(f'warning: {_SET_OF_CHANNEL[channel]} was not built, so the imported set "{serving}" stands in for it')
    return True


def warn_of_unshared(con: DuckDBPyConnection, names: Collection[str]) -> None:
    if is_study(names) and (note := describe_unshared(con)):
        warn(note)


def warn_of_stale_study(con: DuckDBPyConnection, names: Collection[str]) -> bool:
    """Warn if these views stand on trees or a held-out study made with other exclusions, and tell whether they do."""
    topics = {used.topic for used in with_dependencies(names)}
    verdicts = [warn_if_stale(con, result) for topic, result in STUDY_RESULTS.items() if topic in topics]
    return any(verdicts)


def warn_of_unjudged(con: DuckDBPyConnection) -> None:
    """Say how many tokens `outliers` passed over, lest it read as clean."""
    if "outlier_scores" not in object_names(con):
        return
    counts = con.execute(
        """select measure, count(*) filter (is_outlier is null) as n_unjudged, count(*) from outlier_scores
        group by measure having n_unjudged > 0 order by measure"""
    ).fetchall()
    if counts:
        listed = ", ".join(f"{measure} in {unjudged:,} of {total:,} tokens" for measure, unjudged, total in counts)
        warn(f"Not judged, for lack of a value or of like tokens: {listed}. `outlier_scores` lists them.")
