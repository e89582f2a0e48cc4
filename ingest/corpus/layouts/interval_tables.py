"""Tables with a row for each interval, for one recording or for many."""

import sys
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from coartic.ingest import limits
from coartic.ingest.corpus.layouts import columns
from coartic.ingest.corpus.layouts.catalogue import Catalogue
from coartic.ingest.corpus.layouts.table_words import join_words
from coartic.ingest.corpus.layouts.walk import Entry
from coartic.ingest.corpus.sources import LabelSource
from coartic.ingest.errors import InputError, Problem
from coartic.ingest.labels.ctm import channel_number
from coartic.ingest.labels.sizes import too_many
from coartic.ingest.phonology.labels import role_of_labels
from coartic.ingest.records import LATEST_TICK, RawTier, Role
from coartic.ingest.stamps import content_stamp
from coartic.ingest.tables import LINE, as_number, column_name, find_header, first_of, read_table
from coartic.ingest.text import quoted, read_text
from coartic.ingest.timing import TICKS_PER_MS, TICKS_PER_SECOND

_KEYS = {"recording": columns.RECORDING, "tier": columns.TIER, "speaker": columns.SPEAKER, "channel": columns.CHANNEL}
_SAMPLE_ROWS = 5000


class _PackedTier(NamedTuple):
    """A tier in a form that stays small until its recording is read."""

    heading: RawTier  # with no intervals
    rows: np.ndarray  # start, end and line
    labels: list[str]


def read_intervals(catalogue: Catalogue, entry: Entry) -> None:
    """Give each recording its rows of a table, as a tier for each tier name, speaker and channel."""
    _check_size(catalogue, entry)
    table = read_table(
        catalogue.locate(entry.path), *columns.INTERVALS, lines=True, rename=False, encoding=catalogue.encoding
    )
    names_recordings = first_of(table, columns.RECORDING) is not None  # else it is named after its only recording
    table, rows = _timed_rows(table, catalogue, entry)
    tiers: defaultdict[str, list[_PackedTier]] = defaultdict(list)
    for role, labelled in _labelled_rows(table, rows, catalogue, entry):
        from_zero = "0" in labelled["channel"]
        for (key, tier, speaker, channel), part in labelled.partition_by(list(_KEYS), as_dict=True).items():
            with catalogue.reading():
                line = part[LINE][0]
                if names_recordings and not key:
                    raise InputError(entry.path, "names no recording; fill in that column on every row", line)
                audio_channel = channel_number(channel, from_zero) if channel else 0
                if audio_channel is None:
                    raise InputError(entry.path, f"{quoted(channel)} is no channel; write 1, 2, A or B", line)
                source = catalogue.find_listed(key or entry.stem, entry, line)
                heading = RawTier(
                    tier or role,
                    role=None if tier else role,
                    speaker=speaker or None,
                    listed=names_recordings,  # one recording's own table may call a speaker "Interviewer"
                    audio_channel=audio_channel,
                )
                spans = part.select("start", "end", LINE).to_numpy()
                labels = list(map(sys.intern, part["label"].to_list()))
                tiers[source.name].append(_PackedTier(heading, spans, labels))
    for name, packed in tiers.items():
        stamp = content_stamp([(tier.heading, tier.rows[:, :2].tobytes(), tier.labels) for tier in packed])
        catalogue.add(name).labels.append(LabelSource(entry.path, stamp, partial(_unpack, packed)))


def _check_size(catalogue: Catalogue, entry: Entry) -> None:
    """Refuse a table that gives one recording too many rows, having read only the column that names them."""
    with suppress(pl.exceptions.PolarsError):  # reading it in full will name the fault
        keys = _recording_keys(catalogue.locate(entry.path), entry.suffix, catalogue.encoding)
        if keys is None:
            return
        for key, count in keys.group_by("key").len().collect(engine="streaming").iter_rows():
            if count >= limits.RECORDING_INTERVALS:
                raise too_many(entry.path, count, quoted(str(key or entry.stem)))


def _recording_keys(path: str, suffix: str, encoding: str | None) -> pl.LazyFrame | None:
    """Return each row's recording as the column `key`, or None for a table that is plainly small enough."""
    if suffix == ".parquet":
        rows = pl.scan_parquet(path, glob=False)
        names = rows.collect_schema().names()
    else:
        text = read_text(path, encoding)
        header = find_header(text, columns.INTERVALS) if text.count("\n") >= limits.RECORDING_INTERVALS else None
        if header is None:
            return None
        names = header.cells
        rows = pl.scan_csv(
            text.encode(),
            separator=header.separator,
            skip_lines=header.line - 1,
            infer_schema=False,
            truncate_ragged_lines=True,
        )
    plain_names = list(map(column_name, names))
    positions = [plain_names.index(name) for name in columns.RECORDING if name in plain_names]
    return rows.select(key=pl.nth(positions[0])) if positions else rows.select(pl.first()).with_columns(key=pl.lit(""))


def _timed_rows(table: pl.DataFrame, catalogue: Catalogue, entry: Entry) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Return the table's usable rows, and the same rows as their line, `_KEYS`, and start and end in ticks."""
    keys = {key: _column_or_blank(table, names) for key, names in _KEYS.items()}
    start_column = str(first_of(table, columns.START))
    end_column = first_of(table, columns.END)
    time_columns = [start_column, str(end_column or first_of(table, columns.DURATION))]
    table = _without_faults(table, time_columns, keys["recording"], catalogue, entry)
    start, end_or_duration = (_ticks(column).round().cast(pl.Int64) for column in time_columns)
    end = end_or_duration if end_column else start + end_or_duration
    return table, table.select(LINE, **keys, start=start, end=end)


def _column_or_blank(table: pl.DataFrame, names: tuple[str, ...]) -> pl.Expr:
    found = first_of(table, names)
    return pl.col(found) if found else pl.lit("")


def _ticks(column: str) -> pl.Expr:
    return as_number(column) * (TICKS_PER_MS if column.endswith(("_ms", "_msec")) else TICKS_PER_SECOND)


def _without_faults(
    table: pl.DataFrame, times: list[str], recording: pl.Expr, catalogue: Catalogue, entry: Entry
) -> pl.DataFrame:
    """Report each recording that has a cell which is no time, and return the rows of the others."""
    for column in times:
        table = table.with_columns(recording.alias("#key"))
        is_time = (_ticks(column).abs() <= 1000 * LATEST_TICK).fill_null(False)
        faults = table.filter(~is_time).unique("#key", keep="first", maintain_order=True)
        for cell, line in faults.select(column, LINE).iter_rows():
            message = f"{quoted(cell)} in column {column} is no time, so its recording's rows were left out; correct it"
            catalogue.problems.append(Problem(entry.path, line, "error", message))
        table = table.join(faults, "#key", "anti", maintain_order="left")
    return table


def _labelled_rows(
    table: pl.DataFrame, rows: pl.DataFrame, catalogue: Catalogue, entry: Entry
) -> list[tuple[Role, pl.DataFrame]]:
    """Return the rows with their labels, and the role that they have where no column names their tier."""
    phone = first_of(table, columns.PHONE)
    word = first_of(table, columns.WORD)
    label = first_of(table, columns.LABEL)
    if phone:
        rows = rows.with_columns(tier=pl.lit(""))
        phones = rows.with_columns(label=table["label" if label == "label" else phone])  # as written, if both are given
        if word:
            token_column = first_of(table, columns.WORD_TOKEN)
            token = table[token_column] if token_column else pl.lit("")
            rows = rows.with_columns(label=table[word], phone=phones["label"], token=token)
            return [("phones", phones), ("words", _words(rows, catalogue, entry))]
        return [("phones", phones)]
    chosen = label or word or first_of(table, columns.TEXT)
    if chosen is None:  # only who speaks when
        return [("utterances", rows.with_columns(label=pl.lit("")))]
    rows = rows.with_columns(label=table[chosen])
    return [("words" if chosen == word else _guess_role(rows["label"].head(_SAMPLE_ROWS).to_list()), rows)]


def _guess_role(labels: list[str]) -> Role:
    phrases = sum(" " in label for label in labels)
    return "utterances" if phrases > len(labels) / 3 else role_of_labels(labels)


def _words(rows: pl.DataFrame, catalogue: Catalogue, entry: Entry) -> pl.DataFrame:
    words, repeats = join_words(rows, list(_KEYS))
    if repeats.height:
        message = (
            f"{quoted(repeats['label'][0])} was read as said again here, judging by its phones ({repeats.height:,} in "
            "all); to say where each word begins, add a column word_id"
        )
        catalogue.problems.append(Problem(entry.path, repeats[LINE][0], "warning", message))
    return words


def _unpack(packed: list[_PackedTier]) -> list[RawTier]:
    tiers = []
    for heading, rows, labels in packed:
        starts, ends, lines = rows.T.tolist()
        tiers.append(replace(heading, starts=starts, ends=ends, labels=list(labels), lines=lines))
    return tiers
