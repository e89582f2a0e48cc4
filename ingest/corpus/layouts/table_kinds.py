"""Tells what each of a corpus's tables is, by its name or its columns, and has it read."""

import re
from collections import defaultdict
from functools import cached_property
from typing import TYPE_CHECKING

from coartic.ingest.corpus.folder_names import kind_of_folder
from coartic.ingest.corpus.layouts import columns
from coartic.ingest.corpus.layouts.catalogue import Catalogue
from coartic.ingest.corpus.layouts.elan_tables import ElanLayout, read_elan_table, tiers_in_columns, tiers_in_rows
from coartic.ingest.corpus.layouts.manifest import manifest_columns, read_manifest, speaker_attributes
from coartic.ingest.corpus.layouts.pairing import AUDIO_SUFFIXES, stem_of
from coartic.ingest.corpus.layouts.prompts import read_lj_speech
from coartic.ingest.corpus.layouts.walk import Entry, entry_of
from coartic.ingest.corpus.tiers.names import names_a_version, parse_name
from coartic.ingest.errors import InputError, Problem
from coartic.ingest.tables import WORKBOOK_SUFFIXES, Row, Sheet, TextSheet, column_name, has_columns, open_sheets
from coartic.ingest.text import first_few

if TYPE_CHECKING:
    import polars as pl

TABLE_SUFFIXES = (".csv", ".tsv", ".parquet", *WORKBOOK_SUFFIXES)

_SPEAKER_TABLE = re.compile(r"(?:speaker|participant)s?(?:[-_ ]?(?:info|attributes|metadata))?", re.IGNORECASE)
_NO_PERSON = re.compile(
    r"^(?:sheet|tabelle|feuil|hoja|foglio|blad|planilha|лист)\s?\d|\(\d+\)|vowel|consonant|stops|fricative|nasal"
    r"|annotator|coder|rater|version",
    re.IGNORECASE,
)
_SPLITS = {"train", "training", "dev", "devel", "development", "val", "valid", "validation", "eval", "test"}
# Common Voice's validated.tsv names no split, since it holds train, dev and test.
_COMMON_VOICE_SPLITS = ("other", "invalidated")
_COMMON_VOICE_EXTRAS = ("clip_durations", "reported", "validated_sentences", "unvalidated_sentences")
_NOT_OURS = (
    "a table has the columns recording, start, end and label for intervals, or recording and one of speaker, text and "
    "labels for a manifest, and names recordings of the corpus"
)


class TableReader:
    """Reads a corpus's tables one by one. `finish` then settles what they say together."""

    def __init__(self, catalogue: Catalogue) -> None:
        self.catalogue = catalogue
        self.paths_by_unit: defaultdict[str, list[str]] = defaultdict(list)
        self.splits: defaultdict[str, set[str]] = defaultdict(set)  # by recording, from the manifests' names
        self.accepted: set[str] = set()  # the recordings of every manifest but that of rejected clips

    def read(self, entry: Entry) -> None:
        catalogue = self.catalogue
        if entry.stem in _COMMON_VOICE_EXTRAS and catalogue.file(entry.folder, "validated.tsv"):
            return
        path = catalogue.locate(entry.path)
        with catalogue.reading():
            if _SPEAKER_TABLE.fullmatch(entry.stem):
                catalogue.add_attributes(speaker_attributes(path, open_sheets(path, catalogue.encoding)))
            elif entry.suffix in WORKBOOK_SUFFIXES:
                self._read_workbook(entry)
            else:
                [sheet] = open_sheets(path, catalogue.encoding)
                if not self._read_sheet(sheet, entry) and entry.suffix != ".parquet":  # those may be frames
                    self._pass_over(entry, _NOT_OURS)

    def finish(self) -> None:
        rejected = self.catalogue.rejected
        if not self.accepted:  # rejected clips that are all there is were picked on purpose
            rejected.clear()
        for name in self.accepted:
            rejected.pop(name, None)
        for name, splits in self.splits.items():
            source = self.catalogue.sources[name]
            if source.split is None and len(splits) == 1:
                source.split = splits.pop()
        if shared := [name for name, splits in self.splits.items() if len(splits) > 1]:
            self.catalogue.notes.append(
                f"put {first_few(shared, 3)} in no split, as the manifests of several list them"
            )
        for unit, paths in self.paths_by_unit.items():
            note = f"read the times in {first_few(paths, 3)} as {unit}, since they are too large for seconds"
            self.catalogue.notes.append(f"{note}; a header such as start_s overrules that")

    def _read_workbook(self, entry: Entry) -> None:
        """Read each sheet as a table of its own. A workbook may be anything, so an unreadable one is no error."""
        path = self.catalogue.locate(entry.path)
        try:
            sheets = [sheet for sheet in open_sheets(path) if any(any(row.cells) for row in sheet.top)]
        except InputError as error:
            self._pass_over(entry, f"it {error.message}")
            return
        unread = []
        speakers = self._speakers_sheets(sheets, entry)
        if speakers:
            self.catalogue.notes.append(f"took the sheets {first_few(speakers, 3)} of {entry.path} for speakers")
        for sheet in sheets:
            # A sheet may be named for its recording or its split, in place of the file.
            is_named = self._is_recording(sheet.name) or _is_split(sheet.name)
            speaker = sheet.name if sheet.name in speakers else None
            with self.catalogue.reading():
                if _SPEAKER_TABLE.fullmatch(sheet.name):
                    self.catalogue.add_attributes(speaker_attributes(path, [sheet]))
                elif not self._read_sheet(sheet, entry._replace(stem=sheet.name) if is_named else entry, speaker):
                    unread.append(sheet.name)
        if len(unread) == len(sheets):
            self._pass_over(entry, _NOT_OURS)
        elif unread:
            self.catalogue.notes.append(f"passed over the sheets {first_few(unread, 3)} of {entry.path}")

    def _speakers_sheets(self, sheets: list[Sheet], entry: Entry) -> list[str]:
        """Return the names of sheets that are like people's, and give one recording the same kind of intervals."""
        rivals = defaultdict(list)
        for sheet in sheets:
            header = _interval_header(sheet) if _may_be_a_person(sheet.name) else None
            if not header or self._is_recording(sheet.name) or has_columns(header.cells, [columns.SPEAKER]):
                continue
            for recording in set(_first_recordings(sheet, header, entry)) - {""}:
                rivals[recording, *map(column_name, header.cells)].append(sheet.name)
        return sorted({name for names in rivals.values() if len(names) > 1 for name in names})

    def _read_sheet(self, sheet: Sheet, entry: Entry, speaker: str | None = None) -> bool:
        """Read a table, and return whether it was of any known kind."""
        is_workbook = entry.suffix in WORKBOOK_SUFFIXES
        if layout := tiers_in_columns(sheet):
            self._read_intervals(sheet, entry, layout.header, layout)
        elif header := _interval_header(sheet):
            if is_workbook and not self._is_about_corpus(sheet, header, entry):
                return False
            self._read_intervals(sheet, entry, header, speaker=speaker)
        elif (layout := tiers_in_rows(sheet)) and self._is_elan_export(sheet, layout, entry):
            self._read_intervals(sheet, entry, layout.header, layout)
        elif header := sheet.header(columns.MANIFEST):
            if is_workbook and not self._is_about_corpus(sheet, header, entry):
                return False
            table = manifest_columns(sheet.read(header))
            if is_workbook and table["recording"].is_duplicated().sum() > table.height / 2:  # measurements of tokens
                return False
            self._read_manifest(table, entry)
        elif isinstance(sheet, TextSheet) and entry.stem == "metadata" and "|" in sheet.text[:200]:
            read_lj_speech(self.catalogue, entry)
        else:
            return False
        return True

    def _read_intervals(
        self, sheet: Sheet, entry: Entry, header: Row, layout: ElanLayout | None = None, speaker: str | None = None
    ) -> None:
        import polars as pl

        from coartic.ingest.corpus.layouts.interval_tables import check_size, read_intervals
        from coartic.ingest.corpus.layouts.table_shapes import filled_down, with_own_times

        check_size(sheet, header, entry)
        if layout:
            table = read_elan_table(sheet, layout)
        else:
            table = filled_down(sheet.read(header), self.catalogue, entry, [columns.RECORDING, columns.SPEAKER])
            table = with_own_times(table, entry)
        if speaker:
            table = table.with_columns(speaker=pl.lit(speaker))
        if unit := read_intervals(self.catalogue, entry, table, is_elan=layout is not None):
            self.paths_by_unit[unit].append(entry.path)

    def _read_manifest(self, table: "pl.DataFrame", entry: Entry) -> None:
        from coartic.ingest.corpus.layouts.table_shapes import filled_down

        listed = read_manifest(self.catalogue, entry, filled_down(table, self.catalogue, entry, [columns.SPEAKER]))
        is_set_aside = "up_votes" in table.columns and entry.stem in _COMMON_VOICE_SPLITS
        if is_set_aside and entry.stem == "invalidated":
            self.catalogue.rejected.update((source.name, entry.path) for source in listed)
        else:
            self.accepted.update(source.name for source in listed)
        if "split" not in table.columns and (_is_split(entry.stem) or is_set_aside):
            for source in listed:
                self.splits[source.name].add(entry.stem)

    def _is_elan_export(self, sheet: Sheet, layout: ElanLayout, entry: Entry) -> bool:
        """With no header to go by, a table must name ELAN's files, or be named after its recording."""
        names_files = any(cell.endswith(".eaf") for row in sheet.top for cell in row.cells)
        has_no_recordings = not self.catalogue.sources and "speaker" in layout.names
        return names_files or self._is_recording(entry.stem) or has_no_recordings

    def _is_about_corpus(self, sheet: Sheet, header: Row, entry: Entry) -> bool:
        """Tell labels from, say, a timetable of sessions, which has a start, an end and a participant too."""
        if has_columns(header.cells, [columns.PHONE + columns.WORD + columns.TEXT + columns.TIER[:2]]):
            return True
        names = _first_recordings(sheet, header, entry)
        return any(self._is_recording(name) or name.lower().endswith(AUDIO_SUFFIXES) for name in names)

    @cached_property
    def _stems(self) -> set[str]:
        return {stem_of(name).casefold() for name in [*self.catalogue.sources, *self.catalogue.places]}

    def _is_recording(self, written: str) -> bool:
        path = written.replace("\\", "/").casefold()
        return stem_of(path) in self._stems or entry_of(path, "").stem in self._stems

    def _pass_over(self, entry: Entry, cause: str) -> None:
        self.catalogue.problems.append(Problem(entry.path, None, "warning", f"was not read: {cause}"))


def _interval_header(sheet: Sheet) -> Row | None:
    return next(filter(None, map(sheet.header, (columns.INTERVALS, columns.UNIT_INTERVALS, columns.MAUS))), None)


def _first_recordings(sheet: Sheet, header: Row, entry: Entry) -> list[str]:
    places = [place for place, cell in enumerate(header.cells) if column_name(cell) in columns.RECORDING]
    return [row.cells[place] for row in sheet.top[header.line :] for place in places] or [entry.stem]


def _may_be_a_person(sheet_name: str) -> bool:
    kind = kind_of_folder(sheet_name, ())
    is_plain = not (_NO_PERSON.search(sheet_name) or names_a_version(sheet_name) or parse_name(sheet_name).role)
    is_like_a_name = sheet_name[:1].isalpha() and not sheet_name.islower()
    return kind in ("person", "seat") or (kind is None and is_plain and is_like_a_name)


def _is_split(name: str) -> bool:
    """Tell whether a manifest is named like `train`, `dev-clean` or `cv_test`."""
    parts = column_name(name).split("_")
    return parts[0] in _SPLITS or parts[-1] in _SPLITS
