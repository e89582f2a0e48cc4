"""Brings tables to the plain shape, in which `start` and `end` are each row's own, and no cell is left understood."""

import polars as pl

from coartic.ingest.corpus.layouts import columns
from coartic.ingest.corpus.layouts.catalogue import Catalogue
from coartic.ingest.corpus.layouts.walk import Entry
from coartic.ingest.errors import InputError
from coartic.ingest.tables import LINE, as_number, first_of, has_columns

_TIMES = columns.START + columns.END + columns.DURATION


def with_own_times(table: pl.DataFrame, entry: Entry) -> pl.DataFrame:
    """Give the plain names to the times of the smallest unit that has any, such as `phone_start` and `phone_end`."""
    if has_columns(table.columns, columns.MAUS):
        return _from_maus(table)
    has_plain_start = first_of(table, columns.START) is not None
    for unit in columns.TIMED_UNITS:
        if label := _label_of(unit, table, has_plain_start):
            return _checked(_timed_by(unit, label, table, has_plain_start), entry)
    return _checked(table, entry)


def _timed_by(unit: str, label: str, table: pl.DataFrame, has_plain_start: bool) -> pl.DataFrame:
    """Return the table with a unit's times as the rows' own. `label` is the column of that unit's labels."""
    own = _own_times(unit, table)
    plain = [name for name in table.columns if name in _TIMES and (has_plain_start or name in own.values())]
    if not first_of(table, columns.WORD_START):
        table = table.with_columns(pl.col(plain).name.prefix("word_"))
    table = table.drop(plain).rename(own)
    if unit != "word":
        return table.with_columns(phone=pl.col(label))
    table = table.drop(columns.PHONE, strict=False)  # with no times, they only repeat their word's row
    identity = [name for name in table.columns if name in (*columns.RECORDING, *columns.SPEAKER, *_TIMES, label)]
    return table.unique(identity, keep="first", maintain_order=True)


def _own_times(unit: str, table: pl.DataFrame) -> dict[str, str]:
    """Return the plain name of each of a unit's times, by its column."""
    found = {name: columns.UNIT_TIMES[name] for name in table.columns if name in columns.UNIT_TIMES}
    by_time = {time: name for name, (owner, time) in found.items() if owner == unit}
    return {name: time for time, name in by_time.items()}


def _label_of(unit: str, table: pl.DataFrame, has_plain_start: bool) -> str | None:
    """Return the column that labels a unit, if the rows are to have that unit's times."""
    times = list(_own_times(unit, table).values())
    if not has_columns(times, [columns.START]):
        return None
    if unit == "word":
        return None if has_plain_start else first_of(table, columns.WORD)
    if unit in ("segment", "vowel") and has_plain_start:  # beside a phone, it is its utterance or its neighbour
        is_the_phone = has_columns(times, columns.INTERVALS[:2]) and first_of(table, columns.PHONE) in (None, unit)
        return first_of(table, [unit]) if is_the_phone else None
    return first_of(table, (*columns.PHONE[:3], unit, "segment"))


def _checked(table: pl.DataFrame, entry: Entry) -> pl.DataFrame:
    if not has_columns(table.columns, columns.INTERVALS[:2]):
        message = "does not say where each row starts and ends; name the columns like phone_start and phone_end"
        raise InputError(entry.path, message)
    return table


def _from_maus(table: pl.DataFrame) -> pl.DataFrame:
    """WebMAUS counts samples, and its duration of `n` spans `n + 1` of them."""
    speakers = [name for name in ("spk", "spd") if name in table.columns and (table[name] != "").any()]
    optional = {"word": first_of(table, ["ort"]), "speaker": first_of(table, speakers)}
    return table.select(
        LINE,
        start_samples="begin",
        duration_samples=pl.coalesce((as_number("duration") + 1).cast(pl.String), "duration"),
        phone="mau",
        word_id="token",
        **{name: found for name, found in optional.items() if found},
    )


def filled_down(table: pl.DataFrame, catalogue: Catalogue, entry: Entry, wanted: list[tuple[str, ...]]) -> pl.DataFrame:
    """Fill in those of these columns that were typed only where they change."""
    recording = first_of(table, columns.RECORDING)
    tier = first_of(table, columns.TIER[:2])
    for name in filter(None, [first_of(table, names) for names in wanted]):
        cells = table[name].replace("", None)
        blanks = cells.null_count()
        repeats = (cells == cells.shift()).sum()
        if not blanks or 10 * repeats > cells.count():
            continue
        # A few recordings with no speaker are unknown people's, and not the last one's.
        spans_recordings = blanks > cells.count() and cells[0] is not None
        scope = []  # the columns within whose groups a cell holds
        if tier and name != recording:
            scope.append(tier)
        if recording and name != recording and not spans_recordings:
            scope.append(recording)
        above = pl.col(name).replace("", None).forward_fill()
        filled = table.with_columns((above.over(scope) if scope else above).fill_null(""))
        if not filled[name].equals(table[name]):
            catalogue.notes.append(f"took each empty {name} in {entry.path} to be the one above it")
        table = filled
    return table
