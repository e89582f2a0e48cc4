"""Tables with a row for each interval, for one recording or for many."""

import re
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
from coartic.ingest.corpus.layouts.elan_tables import TIER_COLUMN
from coartic.ingest.corpus.layouts.neighbours import lending_note, may_be_two_speakers
from coartic.ingest.corpus.layouts.pairing import recording_name
from coartic.ingest.corpus.layouts.table_times import WHISPER_COLUMNS, Unit, timed_rows
from coartic.ingest.corpus.layouts.walk import Entry
from coartic.ingest.corpus.sources import LabelSource
from coartic.ingest.errors import InputError, Problem
from coartic.ingest.labels.ctm import channel_number, no_channel
from coartic.ingest.labels.sizes import too_many
from coartic.ingest.labels.table_words import TableWords, join_tier_columns, join_words, timed_words
from coartic.ingest.phonology.labels import is_pause_word, role_of_labels
from coartic.ingest.records import RawTier, Role
from coartic.ingest.stamps import content_stamp
from coartic.ingest.tables import LINE, ParquetSheet, Row, Sheet, TextSheet, column_name, first_of
from coartic.ingest.text import quoted
from coartic.ingest.timing import TICKS_PER_MS

_KEYS = {"recording": columns.RECORDING, "tier": columns.TIER, "speaker": columns.SPEAKER, "channel": columns.CHANNEL}
_SAMPLE_ROWS = 5000
_LONGEST_USUAL_PHONE = 300 * TICKS_PER_MS  # as a median
_SENTENCE = re.compile(r"\w{2,}[.!?]|.*[。！？]")  # of one word, or written with no spaces


class _PackedTier(NamedTuple):
    """A tier in a form that stays small until its recording is read."""

    heading: RawTier  # with no intervals
    rows: np.ndarray  # start, end and line
    labels: list[str]


def read_intervals(catalogue: Catalogue, entry: Entry, table: pl.DataFrame, is_elan: bool) -> Unit | None:
    """Give each recording its rows of a table, as a tier for each tier name, speaker and channel.

    Return the unit of its times, if that is not seconds and the header does not state it.
    """
    names_recordings = first_of(table, columns.RECORDING) is not None  # else it is named after its only recording
    is_like_whispers = entry.suffix == ".tsv" and table.columns == WHISPER_COLUMNS
    table, rows, unit = timed_rows(table, catalogue, entry)
    rows = rows.hstack(table.select(LINE, **{key: _column_or_blank(table, names) for key, names in _KEYS.items()}))
    has_tier_columns = any(name.startswith(TIER_COLUMN) for name in table.columns)
    label_rows = _tier_columns if has_tier_columns else _labelled_rows
    tiers: defaultdict[str, list[_PackedTier]] = defaultdict(list)
    with_speakers = set(rows.filter(pl.col("speaker") != "")["recording"].unique())
    for role, labelled in label_rows(table, rows, catalogue, entry):
        if is_like_whispers and unit == "milliseconds" and (role == "words" or _outlast_phones(labelled)):
            role = "utterances"  # of one word each
        from_zero = "0" in labelled["channel"]
        for (key, tier, speaker, channel), part in labelled.partition_by(list(_KEYS), as_dict=True).items():
            if not speaker and key in with_speakers and all(map(is_pause_word, part["label"].unique())):
                continue  # the pauses between turns are nobody's
            with catalogue.reading():
                line = part[LINE][0]
                if names_recordings and not key:
                    raise InputError(entry.path, "names no recording; fill in that column on every row", line)
                audio_channel = channel_number(channel, from_zero) if channel else 0
                if audio_channel is None:
                    raise no_channel(channel, entry.path, line)
                source = catalogue.find_listed(key or entry.stem, entry, line, is_timed=True)
                heading = RawTier(
                    tier or role,
                    role=None if tier else role,
                    speaker=speaker or None,
                    listed=names_recordings and not is_elan,  # else "Interviewer" may be several people
                    audio_channel=audio_channel,
                    may_linger=is_like_whispers and role == "utterances",
                )
                spans = part.select("start", "end", LINE).to_numpy()
                labels = list(map(sys.intern, part["label"].to_list()))
                tiers[source.name].append(_PackedTier(heading, spans, labels))
    for name, packed in tiers.items():
        if not names_recordings and may_be_two_speakers(recording_name(entry), name):
            note = lending_note(entry.folder, name.rpartition("/")[0])
            if note not in catalogue.notes:
                catalogue.notes.append(note)
        stamp = content_stamp([(tier.heading, tier.rows[:, :2].tobytes(), tier.labels) for tier in packed])
        catalogue.add(name).labels.append(LabelSource(entry.path, stamp, partial(_unpack, packed)))
    return unit


def check_size(sheet: Sheet, header: Row, entry: Entry) -> None:
    """Refuse a table that gives one recording too many rows, having read only the column that names them."""
    with suppress(pl.exceptions.PolarsError):  # reading it in full will name the fault
        keys = _recording_keys(sheet, header)
        if keys is None:
            return
        for key, count in keys.group_by("key").len().collect(engine="streaming").iter_rows():
            if count >= limits.RECORDING_INTERVALS:
                raise too_many(entry.path, count, quoted(str(key or entry.stem)))


def _recording_keys(sheet: Sheet, header: Row) -> pl.LazyFrame | None:
    """Return each row's recording as the column `key`, or None for a table that is plainly small enough."""
    if isinstance(sheet, ParquetSheet):
        rows = pl.scan_parquet(str(sheet.path), glob=False)
        names = rows.collect_schema().names()
    elif isinstance(sheet, TextSheet) and sheet.text.count("\n") >= limits.RECORDING_INTERVALS:
        names = header.cells
        rows = pl.scan_csv(
            sheet.text.encode(),
            separator=header.separator,
            quote_char=None if header.separator == "\t" else '"',
            skip_lines=max(header.line - 1, 0),
            infer_schema=False,
            truncate_ragged_lines=True,
        )
    else:
        return None
    plain_names = list(map(column_name, names))
    positions = [plain_names.index(name) for name in columns.RECORDING if name in plain_names]
    if positions:
        return rows.select(key=pl.nth(positions[0]))
    return rows.select(pl.first()).with_columns(key=pl.lit(""))


def _column_or_blank(table: pl.DataFrame, names: tuple[str, ...]) -> pl.Expr:
    found = first_of(table, names)
    return pl.col(found) if found else pl.lit("")


def _tier_columns(
    table: pl.DataFrame, rows: pl.DataFrame, catalogue: Catalogue, entry: Entry
) -> list[tuple[Role, pl.DataFrame]]:
    """Return the tiers of a table that has a column for each."""
    labels = table.select(name for name in table.columns if name.startswith(TIER_COLUMN))
    return [
        ("other", _reported(joined, catalogue, entry).with_columns(tier=pl.lit(name.removeprefix(TIER_COLUMN))))
        for name, joined in join_tier_columns(labels, rows, list(_KEYS)).items()
    ]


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
            words = timed_words(rows, list(_KEYS)) or join_words(rows, list(_KEYS))
            return [("phones", phones), ("words", _reported(words, catalogue, entry))]
        return [("phones", phones)]
    chosen = label or word or first_of(table, columns.TEXT)
    if chosen is None:  # only who speaks when
        return [("utterances", rows.with_columns(label=pl.lit("")))]
    rows = rows.with_columns(label=table[chosen])
    if chosen == word:
        return [("words", rows)]
    return [(_guess_role(rows["label"].head(_SAMPLE_ROWS).to_list()), rows)]


def _guess_role(labels: list[str]) -> Role:
    phrases = sum(" " in label or _SENTENCE.fullmatch(label) is not None for label in labels)
    return "utterances" if phrases > len(labels) / 3 else role_of_labels(labels)


def _reported(joined: TableWords, catalogue: Catalogue, entry: Entry) -> pl.DataFrame:
    catalogue.problems += (Problem(entry.path, line, "warning", message) for line, message in joined.warnings)
    return joined.words


def _outlast_phones(rows: pl.DataFrame) -> bool:
    return rows.select((pl.col("end") - pl.col("start")).median() > _LONGEST_USUAL_PHONE).item() is True


def _unpack(packed: list[_PackedTier]) -> list[RawTier]:
    tiers = []
    for heading, rows, labels in packed:
        starts, ends, lines = rows.T.tolist()
        tiers.append(replace(heading, starts=starts, ends=ends, labels=list(labels), lines=lines))
    return tiers
