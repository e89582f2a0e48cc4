"""Recognises the files that describe many recordings, and has each read."""

import re
from collections.abc import Callable

from coartic.ingest.corpus.layouts import columns
from coartic.ingest.corpus.layouts.catalogue import Catalogue
from coartic.ingest.corpus.layouts.kaldi import read_kaldi_directories
from coartic.ingest.corpus.layouts.label_lists import read_ctm, read_mlf
from coartic.ingest.corpus.layouts.manifest import read_manifest, read_speaker_table
from coartic.ingest.corpus.layouts.prompts import read_festival, read_librispeech, read_lj_speech, read_sphinx
from coartic.ingest.corpus.layouts.walk import Entry
from coartic.ingest.errors import Problem
from coartic.ingest.tables import find_header, has_columns, parquet_columns
from coartic.ingest.text import read_text

Reader = Callable[[Catalogue, Entry], None]

_TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", ".xlsx")
_SPEAKER_TABLE = re.compile(r"(?:speaker|participant)s?(?:[-_ ]?(?:info|attributes|metadata))?", re.IGNORECASE)


def read_lists(catalogue: Catalogue) -> None:
    """Read every list in the corpus: Kaldi's directories first, since other lists use their ids."""
    read_kaldi_directories(catalogue)
    for entry in catalogue.entries:
        if reader := _reader_of(entry):
            with catalogue.reading():
                reader(catalogue, entry)


def _reader_of(entry: Entry) -> Reader | None:
    match entry.suffix:
        case ".ctm":
            return read_ctm
        case "" if entry.stem == "ctm":
            return read_ctm
        case ".mlf":
            return read_mlf
        case ".transcription":
            return read_sphinx
        case ".data" if entry.stem == "txt.done":
            return read_festival
        case ".txt" if entry.stem.endswith(".trans"):
            return read_librispeech
    return _read_table if entry.suffix in _TABLE_SUFFIXES else None


def _read_table(catalogue: Catalogue, entry: Entry) -> None:
    path = catalogue.locate(entry.path)
    if _SPEAKER_TABLE.fullmatch(entry.stem):
        catalogue.add_attributes(read_speaker_table(path, catalogue.encoding))
        return
    # A table's columns tell what it is. Text may have a title above them, and Parquet cannot.
    text = read_text(path, catalogue.encoding) if entry.suffix in (".csv", ".tsv") else ""
    header = parquet_columns(path) if entry.suffix == ".parquet" else []
    if has_columns(header, columns.INTERVALS) or find_header(text, columns.INTERVALS):
        from coartic.ingest.corpus.layouts.interval_tables import read_intervals

        del text  # it may be large, and is read again
        read_intervals(catalogue, entry)
    elif has_columns(header, columns.MANIFEST) or find_header(text, columns.MANIFEST):
        read_manifest(catalogue, entry)
    elif entry.stem == "metadata" and "|" in text[:200]:
        read_lj_speech(catalogue, entry)
    elif entry.suffix != ".parquet":  # those may be frames
        message = "was not read: a table is CSV or Parquet, with the columns recording, start, end and label for "
        message += "intervals, or recording and one of speaker, text and labels for a manifest"
        catalogue.problems.append(Problem(entry.path, None, "warning", message))
