"""Reads a sheet of corrections: one that was exported, or a table of the user's own with `phone_id`."""

import math
import re
from pathlib import Path
from typing import NamedTuple

from coartic.ingest.errors import InputError
from coartic.ingest.files import StrPath
from coartic.ingest.tables import LINE, WORKBOOK_SUFFIXES, read_table
from coartic.ingest.text import first_few, quoted
from coartic.warehouse.export.corrections import cells
from coartic.warehouse.export.corrections.cells import MEASURE_OF, Cell, Cells, RowMark
from coartic.warehouse.export.corrections.files import unguarded
from coartic.warehouse.runtime.progress import warn
from coartic.warehouse.store.corrections import AT_FAVE_POINT, EXCLUDED, MEASURES, NOTE

_ID = re.compile(rf"(?i)(?:{cells.ID_PREFIX})?(\d{{1,19}})")
_THOUSANDS = re.compile(r"(?<=\d)(?:\s(?=\d{3}\b)|,(?=\d{3}\.)|\.(?=\d{3},))")  # as in 2 400, 2,400.5 and 2.400,5
_YES = {cells.TICK, "1", "1.0", "y", "yes", "true", "\N{MULTIPLICATION SIGN}", "\N{CYRILLIC SMALL LETTER HA}", "✓"}
_NO = {"", "0", "0.0", "n", "no", "false"}
_LONG_FORM = {"measure", "value"}  # the columns of the table `corrections`
_NOT_FOR_TYPING = {"phone_id", *cells.CONTEXT, cells.NOT_APPLIED, cells.MARK, LINE}
_OTHER_POINTS = {"point", "proportion"}  # columns of `fave_vowels`, and of tracks
_AT_MIDPOINT = {name for name, span in MEASURES.items() if span.unit == "Hz"} - AT_FAVE_POINT.keys()
_NAMES_SHOWN = 5


class SheetRow(NamedTuple):
    """`cells` has each heading that the sheet has, with None where it is empty."""

    line: int
    phone_id: int
    mark: RowMark | None
    cells: Cells


class _BadCellError(Exception):
    pass


def read_sheet(path: StrPath, encoding: str | None) -> list[SheetRow]:
    table = read_table(path, "phone_id", encoding=encoding)
    _check_headings(table.columns, path)
    is_guarded = Path(path).suffix.lower() not in WORKBOOK_SUFFIXES
    rows = []
    overtyped = []
    for texts in table.iter_rows(named=True):
        line = texts.pop(LINE)
        if is_guarded:
            texts = {heading: unguarded(text) for heading, text in texts.items()}
        try:
            row = SheetRow(line, _phone_id(texts["phone_id"]), _mark(texts.get(cells.MARK, "")), _cells(texts))
        except _BadCellError as fault:
            raise InputError(path, f"{fault}. Nothing was imported", line) from None
        _drop_notes_of_removed(row)
        rows.append(row)
        if row.mark and row.mark.raw != cells.raw_digest(_raw_cells(texts)):
            overtyped.append(str(line))
    if overtyped:
        warn(
            f"warning: {path}: the raw values differ from the export's on line {first_few(overtyped, _NAMES_SHOWN)}. "
            "They are not read: type a correction in the column beside its raw value"
        )
    return rows


def _drop_notes_of_removed(row: SheetRow) -> None:
    """The note that a value was exported with goes when the value is emptied."""
    exported = row.mark.cells if row.mark else {}
    for measure in exported.keys() & row.cells.keys() & {*MEASURES, EXCLUDED}:
        heading = cells.note_heading(measure)
        if row.cells[measure] is None and cells.digest(row.cells.get(heading)) == exported.get(heading):
            row.cells[heading] = None


def _check_headings(headings: list[str], path: StrPath) -> None:
    is_long = _LONG_FORM.issubset(headings)
    if not is_long and MEASURE_OF.keys().isdisjoint(headings):
        wanted = ", ".join([*MEASURES, EXCLUDED, NOTE])
        raise InputError(path, f"has no column of corrections; name one {wanted}, or give `measure` and `value`")
    if not _OTHER_POINTS.isdisjoint(headings) and not _AT_MIDPOINT.isdisjoint(headings):
        message = "has values from other points than the midpoint, so nothing was imported"
        raise InputError(path, f"{message}; type the corrections in a sheet from `coartic corrections export`")
    known = {*MEASURE_OF, *_NOT_FOR_TYPING, *(name + cells.RAW_SUFFIX for name in MEASURES)}
    if is_long:
        known |= _LONG_FORM
    if unread := [name for name in headings if name not in known and not name.startswith(cells.QUERY_PREFIX)]:
        warn(f"warning: {path}: these columns name no measure, and are not read: {first_few(unread, _NAMES_SHOWN)}")


def _phone_id(text: str) -> int:
    found = _ID.fullmatch(text)
    if found is None or int(found[1]) >= 2**63:
        raise _BadCellError(
            f"{quoted(text)} is no token's id; a spreadsheet rounds long numbers, "
            "so start from `coartic corrections export`, which writes ids as text"
        )
    return int(found[1])


def _mark(text: str) -> RowMark | None:
    mark = RowMark.parse(text)
    if text and mark is None:
        raise _BadCellError(f"the cell under {cells.MARK} was changed; restore it, or empty it")
    return mark


def _cells(texts: dict[str, str]) -> Cells:
    typed = {heading: text for heading, text in texts.items() if heading in MEASURE_OF}
    if _LONG_FORM.issubset(texts):
        note = typed.pop(NOTE, "")
        typed |= _long_form(texts["measure"].lower(), texts["value"], note)
    return {heading: _cell(heading, text) for heading, text in typed.items()}


def _long_form(measure: str, value: str, note: str) -> dict[str, str]:
    if measure in MEASURES and value:
        return {measure: value, cells.note_heading(measure): note}
    if measure == EXCLUDED:
        return {measure: value or cells.TICK, cells.note_heading(measure): note}
    if measure in (NOTE, "") and not value:
        return {NOTE: note}
    raise _BadCellError(
        f"{quoted(measure)} with the value {quoted(value)} is no correction; "
        f"give {EXCLUDED}, {NOTE} with no value, or a value of {', '.join(MEASURES)}"
    )


def _cell(heading: str, text: str) -> Cell:
    if heading == EXCLUDED:
        if text.lower() not in _YES | _NO:
            raise _BadCellError(f"{quoted(text)} is under {EXCLUDED}; type x or nothing, and the reason under {NOTE}")
        return cells.TICK if text.lower() in _YES else None
    if not text or heading not in MEASURES:
        return text or None
    value = _number(text)
    allowed = MEASURES[heading]
    if not allowed.lowest <= value <= allowed.highest:
        raise _BadCellError(f"{quoted(text)} is under {heading}, which takes a plain number {allowed}")
    return value


def _number(text: str) -> float:
    """A lone comma is a decimal mark. What is no number gives NaN."""
    ungrouped = _THOUSANDS.sub("", text)
    try:
        return float(ungrouped.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return math.nan


def _raw_cells(texts: dict[str, str]) -> Cells:
    return {name: _number(text) for name in MEASURES if (text := texts.get(name + cells.RAW_SUFFIX))}
