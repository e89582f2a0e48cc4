"""Tables with a row for each recording, or for each speaker."""

import re
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from coartic.ingest.corpus.layouts import columns
from coartic.ingest.corpus.layouts.catalogue import Catalogue
from coartic.ingest.corpus.layouts.pairing import AUDIO_SUFFIXES
from coartic.ingest.corpus.layouts.prompts import add_transcript
from coartic.ingest.corpus.layouts.speaker_settings import settings_in
from coartic.ingest.corpus.layouts.walk import Entry
from coartic.ingest.corpus.sources import LabelSource, Source
from coartic.ingest.errors import CoarticError, InputError, Problem
from coartic.ingest.files import StrPath
from coartic.ingest.labels.ctm import channel_number, no_channel
from coartic.ingest.tables import LINE, Sheet, join_sheets, open_sheets, renamed
from coartic.ingest.text import quoted

if TYPE_CHECKING:
    import polars as pl

_DECIMAL_COMMA = re.compile(r"^(-?\d+),(\d{1,2}|\d{4,})$")  # 1,234 could be either, and stays as written


class _SpeakerRow(NamedTuple):
    """A row that was the first to give a recording its speaker."""

    written: str
    source: Source
    line: int


def manifest_columns(table: "pl.DataFrame") -> "pl.DataFrame":
    """Give a manifest's columns the names under which `read_manifest` takes them."""
    text = columns.TEXT + columns.WORD + columns.LABEL
    return renamed(
        table, [columns.RECORDING, columns.SPEAKER, text, columns.LABEL_FILE, columns.SPLIT, columns.CHANNEL]
    )


def read_manifest(catalogue: Catalogue, entry: Entry, table: "pl.DataFrame") -> list[Source]:
    """Give each recording what its row says: its speaker, split, channel, transcript or label file. Return them."""
    listed = []
    from_zero = "channel" in table.columns and "0" in table["channel"]
    speaker_rows = []
    for row in table.iter_rows(named=True):
        with catalogue.reading():
            line = row[LINE]
            if not row["recording"]:
                raise InputError(entry.path, "names no recording; fill in that column on every row", line)
            source = catalogue.find_listed(row["recording"], entry, line)
            listed.append(source)
            if row.get("speaker") and source.speaker not in (None, row["speaker"]):
                message = f"gives {source.name} a second speaker; add start and end columns to say who speaks when"
                raise InputError(entry.path, message, line)
            if row.get("speaker") and source.speaker is None:
                speaker_rows.append(_SpeakerRow(row["recording"], source, line))
            source.speaker = row.get("speaker") or source.speaker
            source.split = row.get("split") or source.split
            if row.get("channel"):
                channel = channel_number(row["channel"], from_zero)
                if channel is None:
                    raise no_channel(row["channel"], entry.path, line)
                source.audio_channel = channel
            if row.get("text") and not _has_transcript(source, row["text"]):
                add_transcript(source, row["text"], entry.path)
            if row.get("labels"):
                _add_label_file(catalogue, source, catalogue.require(row["labels"], entry, line))
    if {"text", "labels", "channel", "split"}.isdisjoint(table.columns):
        _review_speakers(catalogue, entry, speaker_rows)
    return listed


def _has_transcript(source: Source, text: str) -> bool:
    """Lists may overlap, as Common Voice's do, and not all write quotes alike. A transcript's stamp is its text."""
    return any(label.load and label.stamp.replace('"', "") == text.replace('"', "") for label in source.labels)


def _review_speakers(catalogue: Catalogue, entry: Entry, rows: list[_SpeakerRow]) -> None:
    """Let a table of recordings' names and speakers rename nobody in silence: it may be an old query's result."""
    by_folder = defaultdict(list)
    for row in rows:
        folder = _folder_of(row.source.name)
        if folder and not row.written.lower().endswith(AUDIO_SUFFIXES):
            by_folder[folder].append(row)
    renames_any = False
    for folder, own in by_folder.items():
        if _is_renamed_folder(own):
            message = f"has {own[0].written}, whose folder is now {folder}, so its speaker was not taken; "
            message += "correct the names, or remove the table"
            catalogue.problems.append(Problem(entry.path, own[0].line, "warning", message))
            for row in own:
                row.source.speaker = None
        elif any(row.source.speaker != folder for row in own):
            renames_any = True
    if renames_any:
        catalogue.notes.append(f"took speakers from {entry.path}, and not from the folders' names")


def _is_renamed_folder(rows: list[_SpeakerRow]) -> bool:
    """Tell whether the rows of one folder's recordings only repeat a name that it no longer has."""
    speaker = rows[0].source.speaker
    repeat_it = all(_folder_of(row.written) == row.source.speaker == speaker for row in rows)
    return repeat_it and speaker not in rows[0].source.name.split("/")


def _folder_of(name: str) -> str:
    return name.rpartition("/")[0].rpartition("/")[2]


def _add_label_file(catalogue: Catalogue, source: Source, file: Entry) -> None:
    """The manifest overrules the pairing by name."""
    label = LabelSource(file.path, file.stamp)
    owner = catalogue.label_owners.pop(file.path, None)
    if owner and label in owner.labels:
        owner.labels.remove(label)
    kind = file.path.rpartition(".")[2].lower()
    source.labels = [label, *(other for other in source.labels if other.path.rpartition(".")[2].lower() != kind)]


def read_speaker_table(path: StrPath, encoding: str | None) -> dict[str, dict[str, str]]:
    return speaker_attributes(path, open_sheets(path, encoding))


def speaker_attributes(path: StrPath, sheets: Sequence[Sheet]) -> dict[str, dict[str, str]]:
    """Return each speaker's attributes, as text. Empty cells are left out."""
    keys = (columns.SPEAKER, ("id",), ("name",))
    key = next((names for names in keys if any(sheet.header([names]) for sheet in sheets)), columns.SPEAKER)
    attributes: dict[str, dict[str, str]] = {}
    for row in join_sheets(path, sheets, [key]).iter_rows(named=True):
        speaker = row.pop(key[0])
        line = row.pop(LINE)
        values = {name: _DECIMAL_COMMA.sub(r"\1.\2", value) for name, value in row.items() if value}
        if not speaker:
            raise _bad_key(path, key[0], "is empty here", "fill it in, or remove a row that is no speaker's", line)
        known = attributes.setdefault(speaker, {})
        for name, value in values.items():
            if known.setdefault(name, value) != value:
                fault = f"has {quoted(speaker)} on two rows that differ in {name}"
                raise _bad_key(path, key[0], fault, "give each person one row, and a name of their own", line)
        try:
            settings_in(known)
        except CoarticError as error:
            raise InputError(path, str(error), line) from None
    return attributes


def _bad_key(path: StrPath, column: str, fault: str, remedy: str, line: int) -> InputError:
    if column == "speaker":
        return InputError(path, f"its column speaker {fault}; {remedy}", line)
    message = f"has no column speaker, and {column} cannot stand for one, as it {fault}; add a column speaker, "
    return InputError(path, message + "with the names that `coartic report speakers` gives", line)
