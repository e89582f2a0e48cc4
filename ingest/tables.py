"""Tables from programs and spreadsheets: CSV with any usual separator, and Parquet.

Polars is slow to load and most corpora have no table, so each function imports it.
"""

import csv
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from coartic.ingest.errors import InputError
from coartic.ingest.files import StrPath
from coartic.ingest.text import quoted, read_text

if TYPE_CHECKING:
    import polars as pl

LINE = "#line"
SEPARATORS = "\t;,|"
ROWS_ABOVE_HEADER = 20
BATCH_ROWS = 50_000

# A column's name, or several names for it. The result uses the first.
Column = str | Sequence[str]


class CsvHeader(NamedTuple):
    separator: str
    line: int
    cells: list[str]


def column_name(header: str) -> str:
    """Return a header in lower case, with `_` for spaces and punctuation: `Start (s)` is `start_s`."""
    return re.sub(r"[\W_]+", "_", header.casefold()).strip("_")


def read_table(
    path: StrPath,
    *required: Column,
    optional: Sequence[Column] = (),
    lines: bool = False,
    rename: bool = True,
    encoding: str | None = None,
) -> "pl.DataFrame":
    """Return a table's cells as stripped text, `""` where empty, under names made by `column_name`.

    The header is the first row that has the required columns. With `lines`, column `LINE` has each row's line.
    Without `rename`, required columns keep the name under which they were found.
    """
    import polars as pl

    suffix = Path(path).suffix.lower()
    if suffix in (".xlsx", ".xls", ".ods"):
        raise InputError(path, 'is a workbook; save the sheet as "CSV UTF-8"')
    table = _read_parquet(path, required) if suffix == ".parquet" else _read_csv(path, required, encoding)
    cells = pl.exclude(LINE)
    table = table.with_columns(cells.fill_null("").str.strip_chars().str.normalize("NFC"))
    table = table.filter(pl.any_horizontal(cells != ""))
    renamed = (*required, *optional) if rename else optional
    for names in map(_names, renamed):
        if found := first_of(table, names):
            table = table.rename({found: names[0]})
    return table if lines else table.drop(LINE)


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


def find_header(text: str, required: Sequence[Column]) -> CsvHeader | None:
    """Return the first row with the required columns, split at whichever separator gives it the most cells."""
    top = text[:1_000_000].split("\n", ROWS_ABOVE_HEADER)[:ROWS_ABOVE_HEADER]
    readings = (
        CsvHeader(separator, line, next(csv.reader([row], delimiter=separator, skipinitialspace=True)))
        for line, row in enumerate(top, 1)
        if len(row) < csv.field_size_limit()
        for separator in SEPARATORS
    )
    found = [header for header in readings if any(header.cells) and has_columns(header.cells, required)]
    # A title may be one of the column names; the header then is the first row with several.
    several = [header for header in found if len(header.cells) - header.cells.count("") > 1]
    return min(several or found, key=lambda header: (header.line, -len(header.cells)), default=None)


def _names(column: Column) -> Sequence[str]:
    return [column] if isinstance(column, str) else column


def _missing_columns(path: StrPath, required: Sequence[Column], header: str) -> InputError:
    wanted = ", ".join(_names(column)[0] for column in required)
    return InputError(path, f"needs a header row with the columns {wanted}, but starts with {quoted(header)}", 1)


def _distinct_names(header: Sequence[str], path: StrPath, line: int | None) -> list[str]:
    names = [column_name(cell) or f"column_{number}" for number, cell in enumerate(header, 1)]
    if len(set(names)) < len(names):
        raise InputError(path, f"has two columns named {max(names, key=names.count)}; rename one", line)
    return names


def _read_parquet(path: StrPath, required: Sequence[Column]) -> "pl.DataFrame":
    import polars as pl

    table = read_parquet(path)
    if not has_columns(table.columns, required):
        raise _missing_columns(path, required, ", ".join(table.columns))
    table.columns = _distinct_names(table.columns, path, None)
    plain = [name for name, kind in table.schema.items() if not kind.is_nested() and kind != pl.Binary]
    if not has_columns(plain, required):
        raise _missing_columns(path, required, ", ".join(plain))
    return table.select(pl.col(plain).cast(pl.String)).with_row_index(LINE, 1)


def parquet_columns(path: StrPath) -> list[str]:
    return read_parquet(path, rows=0).columns


def read_parquet(path: StrPath, rows: int | None = None) -> "pl.DataFrame":
    import polars as pl

    try:
        return pl.read_parquet(Path(path).absolute(), n_rows=rows, glob=False)
    except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException) as error:
        raise InputError(path, f"cannot be read as Parquet ({quoted(str(error), 100)}); write it again") from None


def _read_csv(path: StrPath, required: Sequence[Column], encoding: str | None) -> "pl.DataFrame":
    import polars as pl

    text = read_text(path, encoding)
    header = find_header(text, required)
    if header is None:
        raise _missing_columns(path, required, text[:200].partition("\n")[0])
    names = _distinct_names(header.cells, path, header.line)
    rows = _rows(text, header, path)
    schema = {**dict.fromkeys(names, pl.String), LINE: pl.UInt32}
    batches = [pl.DataFrame(schema=schema)]
    while batch := list(islice(rows, BATCH_ROWS)):
        batches.append(pl.DataFrame(list(zip(*batch, strict=True)), schema=schema, orient="col"))
    table = pl.concat(batches)
    unnamed = [name for name, cell in zip(names, header.cells, strict=True) if not cell]
    return table.drop(name for name in unnamed if (table[name] == "").all())


def _rows(text: str, header: CsvHeader, path: StrPath) -> Iterator[list]:
    """Yield each row below the header, at the header's width and followed by its line."""
    separator = header.separator
    lines = (match[0] for match in re.finditer(r".*\n|.+", text))
    reader = csv.reader(islice(lines, header.line, None), delimiter=separator, skipinitialspace=True, strict=True)
    width = len(header.cells)
    line = header.line + 1
    try:
        for cells in reader:
            if len(cells) != width:
                if "".join(cells[width:]).strip():
                    message = f"has {len(cells)} cells under {width} headers; quote cells that hold {separator!r}"
                    raise InputError(path, message, line)
                cells = (cells + [""] * width)[:width]
            if cells != header.cells:  # files joined end to end repeat it
                yield [*cells, line]
            line = header.line + reader.line_num + 1
    except csv.Error:
        raise InputError(path, 'has a stray quote; put the cell in quotes and double the " inside', line) from None
