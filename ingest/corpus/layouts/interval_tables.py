"""Tables with a row for each interval, for one recording or for many."""

import sys
from collections import defaultdict
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
import polars as pl

from coartic.ingest.corpus.layouts import columns
from coartic.ingest.corpus.layouts.catalogue import Catalogue
from coartic.ingest.corpus.layouts.walk import Entry
from coartic.ingest.corpus.sources import LabelSource
from coartic.ingest.errors import InputError, Problem
from coartic.ingest.labels.ctm import channel_number
from coartic.ingest.phonology.labels import role_of_labels
from coartic.ingest.records import LATEST_TICK, RawTier, Role
from coartic.ingest.stamps import content_stamp
from coartic.ingest.tables import LINE, as_number, first_of, read_table
from coartic.ingest.text import quoted
from coartic.ingest.timing import TICKS_PER_MS, TICKS_PER_SECOND

_KEYS = {"recording": columns.RECORDING, "tier": columns.TIER, "speaker": columns.SPEAKER, "channel": columns.CHANNEL}


class _Share(NamedTuple):
    """A tier in a form that stays small until its recording is read."""

    heading: RawTier
    rows: np.ndarray  # start, end and line
    labels: list[str]


def read_intervals(catalogue: Catalogue, entry: Entry) -> None:
    table = read_table(catalogue.locate(entry.path), *columns.INTERVALS, lines=True, rename=False)
    keys = {key: pl.col(found) if (found := first_of(table, names)) else pl.lit("") for key, names in _KEYS.items()}
    is_own = first_of(table, columns.RECORDING) is None  # the table is named after its recording
    start, end = first_of(table, columns.START), first_of(table, columns.END)
    times = [str(start), str(end or first_of(table, columns.DURATION))]
    table = _without_faults(table, times, keys["recording"], catalogue, entry)
    starts, ends = (_ticks(column).round().cast(pl.Int64) for column in times)
    ends = ends if end else starts + ends
    shares: defaultdict[str, list[_Share]] = defaultdict(list)
    for role, rows in _layers(table, table.select(LINE, **keys, start=starts, end=ends)):
        from_zero = "0" in rows["channel"]
        for (key, tier, speaker, channel), part in rows.partition_by(list(_KEYS), as_dict=True).items():
            with catalogue.reading():
                line = part[LINE][0]
                if not is_own and not key:
                    raise InputError(entry.path, "names no recording; fill in that column on every row", line)
                if (number := channel_number(channel, from_zero) if channel else 0) is None:
                    raise InputError(entry.path, f"{quoted(channel)} is no channel; write 1, 2, A or B", line)
                source = catalogue.find_listed(key or entry.stem, entry, line)
                # A speaker column in one recording's own table may hold roles, as tier names do.
                heading = RawTier(tier or role, role=None if tier else role, speaker=speaker or None, listed=not is_own)
                heading.audio_channel = number
                spans = part.select("start", "end", LINE).to_numpy()
                shares[source.name].append(_Share(heading, spans, list(map(sys.intern, part["label"].to_list()))))
    for name, parts in shares.items():
        stamp = content_stamp([(part.heading, part.rows[:, :2].tobytes(), part.labels) for part in parts])
        catalogue.add(name).labels.append(LabelSource(entry.path, stamp, partial(_tiers, parts)))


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


def _layers(table: pl.DataFrame, rows: pl.DataFrame) -> list[tuple[Role, pl.DataFrame]]:
    """Return the rows with their labels, and the role that they have where no column names their tier."""
    phone, word, label, text = (
        first_of(table, names) for names in (columns.PHONE, columns.WORD, columns.LABEL, columns.TEXT)
    )
    if phone:
        rows = rows.with_columns(tier=pl.lit(""))
        phones = rows.with_columns(label=table["label" if label == "label" else phone])  # as written, if both are given
        if word:
            return [("phones", phones), ("words", _runs(rows.with_columns(label=table[word])))]
        return [("phones", phones)]
    chosen = label or word or text
    rows = rows.with_columns(label=table[chosen] if chosen else pl.lit(""))
    sample = rows["label"].head(5000).to_list()
    is_prose = not chosen or (chosen != word and 3 * sum(" " in text for text in sample) > len(sample))
    return [("utterances" if is_prose else "words" if chosen == word else role_of_labels(sample), rows)]


def _runs(rows: pl.DataFrame) -> pl.DataFrame:
    """Return a row for each run of phones that touch and have the same word beside them."""
    rows = rows.sort(*_KEYS, "start")
    continues = pl.all_horizontal(pl.col(*_KEYS, "label") == pl.col(*_KEYS, "label").shift())
    begins = (continues & (pl.col("start") <= pl.col("end").shift() + RawTier("").tolerance)).fill_null(False).not_()
    runs = rows.group_by(begins.cum_sum().alias("run"), maintain_order=True)
    return runs.agg(pl.exclude("end").first(), pl.col("end").last())


def _tiers(shares: list[_Share]) -> list[RawTier]:
    tiers = []
    for heading, rows, labels in shares:
        starts, ends, lines = rows.T.tolist()
        tiers.append(replace(heading, starts=starts, ends=ends, labels=list(labels), lines=lines))
    return tiers
