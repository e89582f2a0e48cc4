"""Tables from programs and spreadsheets: CSV with any usual separator, Excel's workbooks, and Parquet.

Polars is slow to load and most corpora have no table, so each function imports it.
"""

import csv
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from coartic.ingest.errors import InputError
from coartic.ingest.files import StrPath
from coartic.ingest.text import quoted, read_text
from coartic.ingest.workbooks import Worksheet, worksheets

if TYPE_CHECKING:
    import polars as pl

LINE = "#line"
SEPARATORS = "\t;,|"
ROWS_ABOVE_HEADER = 20
BATCH_ROWS = 50_000
SHEET_COLUMNS = 256
WORKBOOK_SUFFIXES = (".xlsx", ".xlsm")

_INNER_QUOTE = re.compile(r'"(?<=[^\t\n ] ")[^\t\n]')

# A column's name, or several names for it. The result uses the first.
Column = str | Sequence[str]
_Rows = Iterable[tuple[int, list[str]]]  # each row's line, and its cells


class Row(NamedTuple):
    """A row near the top of a table, which may be its header. In text, it is one way to split a line."""

    separator: str
    line: int
    cells: list[str]


class Sheet(ABC):
    """One table, of which only the top is looked at until it is read. `name` is its worksheet's, or its file's."""

    def __init__(self, path: StrPath) -> None:
        self.path = path
        self.name = Path(path).stem

    @property
    @abstractmethod
    def top(self) -> list[Row]: ...

    @abstractmethod
    def _cells(self, header: Row, names: list[str]) -> "pl.DataFrame": ...

    def header(self, required: Sequence[Column]) -> Row | None:
        """Return the first row with the required columns, split at whichever separator gives it the most cells."""
        found = [row for row in self.top if any(row.cells) and has_columns(row.cells, required)]
        # A title may be one of the column names; the header then is the first row with several.
        several = [row for row in found if len(row.cells) - row.cells.count("") > 1]
        return min(several or found, key=lambda row: (row.line, -len(row.cells)), default=None)

    def read(self, header: Row, names: list[str] | None = None) -> "pl.DataFrame":
        """Return the rows below a header as stripped text, `""` where empty, with each row's line in column `LINE`.

        The columns get `names`, or else those that `column_name` makes of the header.
        """
        import polars as pl

        table = self._cells(header, names or _distinct_names(header, self.path))
        cells = pl.exclude(LINE)
        table = table.with_columns(cells.fill_null("").str.strip_chars().str.normalize("NFC"))
        return table.filter(pl.any_horizontal(cells != ""))


class TextSheet(Sheet):
    def __init__(self, path: StrPath, text: str) -> None:
        super().__init__(path)
        self.text = text

    @cached_property
    def top(self) -> list[Row]:
        lines = self.text[:1_000_000].split("\n", ROWS_ABOVE_HEADER)[:ROWS_ABOVE_HEADER]
        return [
            Row(separator, number, next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
            for number, line in enumerate(lines, 1)
            if len(line) < csv.field_size_limit()
            for separator in SEPARATORS
        ]

    def _cells(self, header: Row, names: list[str]) -> "pl.DataFrame":
        """Quotes enclose cells, as Excel writes them, if that holds throughout. Otherwise each is a character."""
        try:
            return _frame(self._quoted_rows(header), header, names, self.path)
        except _StrayQuoteError as stray:
            if not self._has_bare_quotes(header):
                message = 'has a stray quote; put the cell in quotes and double the " inside'
                raise InputError(self.path, message, stray.line) from None
        lines = enumerate(self._lines(header), header.line + 1)
        rows = ((number, line.rstrip("\n").split(header.separator)) for number, line in lines)
        return _frame(rows, header, names, self.path)

    def _lines(self, header: Row) -> Iterator[str]:
        return (match[0] for match in islice(re.finditer(r".*\n|.+", self.text), header.line, None))

    def _quoted_rows(self, header: Row) -> _Rows:
        reader = csv.reader(self._lines(header), delimiter=header.separator, skipinitialspace=True, strict=True)
        if header.separator == "\t" and '""' not in self.text and _INNER_QUOTE.search(self.text):
            raise _StrayQuoteError(header.line)  # a writer that quotes cells would have doubled it
        width = len(header.cells)
        is_spaced = f"{header.separator} {header.cells[-1]}\n" in self.text[:10_000]
        line = header.line + 1
        try:
            for cells in reader:
                next_line = header.line + reader.line_num + 1
                if (next_line > line + 1 or len(cells) < width) and _swallows(cells, header, is_spaced):
                    raise _StrayQuoteError(line)
                yield line, cells
                line = next_line
        except csv.Error:
            raise _StrayQuoteError(line) from None

    def _has_bare_quotes(self, header: Row) -> bool:
        """Tell whether the file's writer quotes no cells, so that a stray quote is text, such as X-SAMPA's stress."""
        if header.separator == "\t":
            return f'"{header.cells[0]}"\t' not in self.text[:10_000] or not header.line
        edge = re.escape(header.separator) + r"\n"
        has_quoted_cell = re.search(rf'(?<![^{edge}])"(?:[^"\n]|"")*+"(?![^{edge}])', self.text)
        return not has_quoted_cell and self.text.count('"') > 1  # a lone one is a slip, or the file was cut off


class WorkbookSheet(Sheet):
    def __init__(self, worksheet: Worksheet) -> None:
        super().__init__(worksheet.path)
        self.name = worksheet.name
        self.worksheet = worksheet

    @cached_property
    def top(self) -> list[Row]:
        rows = list(islice(self.worksheet.rows(SHEET_COLUMNS), ROWS_ABOVE_HEADER))
        width = max((number for cells in rows for number, cell in enumerate(cells, 1) if cell), default=0)
        return [Row("", line, cells[:width]) for line, cells in enumerate(rows, 1)]

    def _cells(self, header: Row, names: list[str]) -> "pl.DataFrame":
        if any(any(cells[SHEET_COLUMNS:]) for cells in islice(self.worksheet.rows(None), header.line or 1)):
            message = f'has over {SHEET_COLUMNS} columns; remove some, or save the sheet as "CSV UTF-8"'
            raise InputError(self.path, message, header.line or 1)
        rows = enumerate(self.worksheet.filled_rows(len(names), header.line), header.line + 1)
        return _frame(((line, cells) for line, cells in rows if any(cells)), header, names, self.path)


class ParquetSheet(Sheet):
    @cached_property
    def top(self) -> list[Row]:
        import polars as pl

        schema = read_parquet(self.path, rows=0).schema
        return [Row("", 1, [name for name, kind in schema.items() if not kind.is_nested() and kind != pl.Binary])]

    def _cells(self, header: Row, names: list[str]) -> "pl.DataFrame":
        import polars as pl

        table = read_parquet(self.path)
        columns = (table[cell].cast(pl.String).alias(name) for cell, name in zip(header.cells, names, strict=True))
        return pl.DataFrame(list(columns)).with_row_index(LINE, 1)


class _StrayQuoteError(Exception):
    def __init__(self, line: int) -> None:
        self.line = line


def open_sheets(path: StrPath, encoding: str | None = None) -> Sequence[Sheet]:
    """Return the tables of a file: one, unless it is a workbook."""
    suffix = Path(path).suffix.lower()
    if suffix in (".xls", ".ods", ".numbers"):
        raise InputError(path, 'is a kind of workbook that is not read; save it as .xlsx or "CSV UTF-8"')
    if suffix in WORKBOOK_SUFFIXES:
        return list(map(WorkbookSheet, worksheets(path)))
    return [ParquetSheet(path) if suffix == ".parquet" else TextSheet(path, read_text(path, encoding))]


def column_name(header: str) -> str:
    """Return a header in lower case, with `_` for spaces and punctuation: `Start (s)` is `start_s`."""
    return re.sub(r"[\W_]+", "_", header.casefold()).strip("_")


def read_table(
    path: StrPath, *required: Column, optional: Sequence[Column] = (), encoding: str | None = None
) -> "pl.DataFrame":
    """Return a table's cells as stripped text, `""` where empty, under names made by `column_name`.

    The header is the first row that has the required columns. Column `LINE` has each row's line.
    """
    return join_sheets(path, open_sheets(path, encoding), required, optional)


def join_sheets(
    path: StrPath, sheets: Sequence[Sheet], required: Sequence[Column], optional: Sequence[Column] = ()
) -> "pl.DataFrame":
    """Return the rows of every sheet that has the required columns, as one table."""
    import polars as pl

    parts = [
        renamed(sheet.read(header), [*required, *optional]) for sheet in sheets if (header := sheet.header(required))
    ]
    if not parts:
        wanted = ", ".join(_names(column)[0] for column in required)
        rows = (row.cells for sheet in sheets for row in sheet.top if any(row.cells))
        start = quoted(", ".join(filter(None, next(rows, []))))
        raise InputError(path, f"needs a header row with the columns {wanted}, but starts with {start}", 1)
    return pl.concat(parts, how="diagonal").with_columns(pl.exclude(LINE).fill_null(""))


def renamed(table: "pl.DataFrame", columns: Sequence[Column]) -> "pl.DataFrame":
    """Give each of these columns, where the table has it, the first of its names."""
    for names in map(_names, columns):
        if found := first_of(table, names):
            table = table.rename({found: names[0]})
    return table


def first_of(table: "pl.DataFrame", names: Sequence[str]) -> str | None:
    """Return the first of several names that the table has a column of."""
    present = table.columns
    return next((name for name in names if name in present), None)


def as_number(column: str) -> "pl.Expr":
    """Read a column of text as floats, null where it holds no number. A comma is a decimal mark."""
    import polars as pl

    return pl.col(column).str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)


def numbers(table: "pl.DataFrame", column: str, path: StrPath) -> "pl.Series":
    """Return a column of a table read with `lines` as floats, null where empty."""
    values = table.select(as_number(column)).to_series()
    wrong = table.filter(values.is_null() & (table[column] != ""))
    if wrong.height:
        message = f"{quoted(wrong[column][0])} in column {column} is not a number; write it like 1234.5"
        raise InputError(path, message, wrong[LINE][0])
    return values


def has_columns(header: Sequence[str], required: Sequence[Column]) -> bool:
    present = set(map(column_name, header))
    return all(present.intersection(_names(column)) for column in required)


def read_parquet(path: StrPath, rows: int | None = None) -> "pl.DataFrame":
    import polars as pl

    try:
        return pl.read_parquet(Path(path).absolute(), n_rows=rows, glob=False)
    except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(path, f"cannot be read as Parquet ({quoted(str(error), 100)}); write it again") from None


def _names(column: Column) -> Sequence[str]:
    return [column] if isinstance(column, str) else column


def _distinct_names(header: Row, path: StrPath) -> list[str]:
    names = [column_name(cell) or f"column_{number}" for number, cell in enumerate(header.cells, 1)]
    if len(set(names)) < len(names):
        raise InputError(path, f"has two columns named {max(names, key=names.count)}; rename one", header.line)
    return names


def _swallows(cells: list[str], header: Row, is_spaced: bool) -> bool:
    """Tell whether quotes have joined what are whole rows, or the cells of one, without them."""
    separator = header.separator
    lines = separator.join(cells).split("\n")
    if separator == "\t":  # text seldom holds one
        return any(separator in cell and ("\n" in cell or len(lines) == 1) for cell in cells)
    boundary = re.escape(separator) + ("" if is_spaced else "(?! )")  # in prose, a space follows a comma
    ends = (lines[0], lines[-1])
    return len(lines) > 1 and all(len(re.findall(boundary, line)) >= max(len(header.cells) - 1, 1) for line in ends)


def _frame(rows: _Rows, header: Row, names: list[str], path: StrPath) -> "pl.DataFrame":
    import polars as pl

    whole_rows = _at_header_width(rows, header, path)
    schema = {**dict.fromkeys(names, pl.String), LINE: pl.UInt32}
    batches = [pl.DataFrame(schema=schema)]
    while batch := list(islice(whole_rows, BATCH_ROWS)):
        batches.append(pl.DataFrame(list(zip(*batch, strict=True)), schema=schema, orient="col"))
    table = pl.concat(batches)
    unnamed = [name for name, cell in zip(names, header.cells, strict=True) if not cell]
    return table.drop(name for name in unnamed if (table[name] == "").all())


def _at_header_width(rows: _Rows, header: Row, path: StrPath) -> Iterator[list]:
    """Yield each row at the header's width, followed by its line."""
    width = len(header.cells)
    for line, cells in rows:
        if len(cells) != width:
            if "".join(cells[width:]).strip():
                message = f"has {len(cells)} cells under {width} headers; quote cells that hold {header.separator!r}"
                raise InputError(path, message, line)
            cells = (cells + [""] * width)[:width]
        if cells != header.cells:  # files joined end to end repeat it
            yield [*cells, line]
