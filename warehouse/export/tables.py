"""Any view or query as CSV, TSV, Parquet or an Excel workbook."""

import math
import re
from collections.abc import Iterator
from decimal import Decimal
from difflib import get_close_matches
from itertools import chain
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath, replacing
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.store.database import connect
from coartic.warehouse.store.quoting import identifier, literal
from coartic.warehouse.store.schema import object_names

SHEET_ROWS, SHEET_COLUMNS, CELL_CHARACTERS = 1_048_575, 16_384, 32_767  # Excel's limits, less the header
_COPY_OPTIONS = {".csv": "format csv", ".tsv": "format csv, delimiter '\t'", ".parquet": "format parquet"}
_EXACT = 10**15  # a spreadsheet keeps 15 digits, and ids have more


def export_table(what: str, out: StrPath, db: StrPath = DEFAULT_DB, *, memory_limit: str | None = None) -> int:
    """Write a view, table or query to a file in the format of its suffix, and return the number of rows."""
    path, suffix = Path(out).absolute(), Path(out).suffix.lower()
    if suffix not in (*_COPY_OPTIONS, ".xlsx") or path.is_dir():
        raise CoarticError(f"{out} must be a file that ends in .csv, .tsv, .parquet or .xlsx; change --out")
    if path.exists() and Path(db).exists() and path.samefile(db):
        raise CoarticError(f"{out} is the warehouse itself; change --out")
    with connect(db, memory_limit=memory_limit) as con:
        rows = rows_of(con, what)
        with replacing(path) as partial:
            if suffix == ".xlsx":
                return _write_workbook(rows, partial)
            con.register("exported_rows", rows)
            copy = f"copy exported_rows to {literal(str(partial))} ({_COPY_OPTIONS[suffix]})"
            return con.execute(copy).fetchall()[0][0]


def rows_of(con: DuckDBPyConnection, what: str) -> DuckDBPyRelation:
    """Return the rows of a view or table, given by name, or of one query."""
    names = object_names(con)
    if what in names or what.lower() in names:
        return con.sql(f"from {identifier(what)}")
    if re.fullmatch(r"[\w-]*", what):
        near = "".join(f"did you mean {name}? " for name in get_close_matches(what, [*names, "textgrids"], 1))
        raise CoarticError(f'there is no view "{what}"; {near}`coartic sql "from view_catalogue"` lists them')
    if (rows := con.sql(what)) is None:
        raise CoarticError("that statement returns no rows; give a view's name, or a query")
    return rows


def streamed(rows: DuckDBPyRelation) -> Iterator[tuple[Any, ...]]:
    for batch in rows.to_arrow_reader(8192):
        yield from zip(*(column.to_pylist() for column in batch.columns), strict=True)


def _write_workbook(rows: DuckDBPyRelation, path: Path) -> int:
    import xlsxwriter

    count = len(rows.limit(SHEET_ROWS + 1))
    if count > SHEET_ROWS or len(rows.columns) > SHEET_COLUMNS:
        raise CoarticError(f"a sheet holds {SHEET_ROWS:,} rows of {SHEET_COLUMNS:,} columns; select fewer, or use .csv")
    with path.open("wb") as file, xlsxwriter.Workbook(file, {"constant_memory": True, "use_zip64": True}) as book:
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        as_text = book.add_format({"num_format": "@"})  # so that editing a cell does not turn it into a formula
        for row, values in enumerate(chain([rows.columns], streamed(rows))):
            for column, value in enumerate(values):
                if value is not None:
                    _write_cell(sheet, row, column, value, as_text)
    return count


def _is_exact(value: object) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, int | Decimal) and -_EXACT < value < _EXACT


def _write_cell(sheet: Any, row: int, column: int, value: object, as_text: object) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif _is_exact(value):
        sheet.write_number(row, column, value)
    elif len(text := str(value)) > CELL_CHARACTERS:
        raise CoarticError(f"row {row} has a cell of over {CELL_CHARACTERS:,} characters, Excel's limit; use .csv")
    elif text.startswith("<r>") and text.endswith("</r>"):  # xlsxwriter would take this for its own markup
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], as_text)
    else:
        sheet.write_string(row, column, text, as_text)
