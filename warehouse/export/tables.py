"""Any view or query as CSV, TSV, Parquet or an Excel workbook."""

import io
import math
from contextlib import suppress
from decimal import Decimal
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any, Unpack

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath
from coartic.ingest.outputs import Outputs
from coartic.warehouse.export.attributes import attribute_columns
from coartic.warehouse.export.options import TableFile
from coartic.warehouse.export.rows import copy_rows, rows_of, streamed
from coartic.warehouse.runtime.options import Db, Limits, Overwrite
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.runtime.signatures import Argument, public
from coartic.warehouse.store.arrow import lent
from coartic.warehouse.store.builds import last_build
from coartic.warehouse.store.definitions import definitions
from coartic.warehouse.store.queries import analyst_connection
from coartic.warehouse.store.quoting import identifier

_COPY_OPTIONS = {".csv": "format csv", ".tsv": "format csv, delimiter '\t'", ".parquet": "format parquet"}
_SPELLED_TYPES = ("array", "blob", "interval", "list", "map", "struct")
_TABLE_SETTINGS = ("speaker_table", "lexicon", "extra_lexicon", "grapheme_table", "phone_set")

# Excel's limits
SHEET_ROWS = 1_048_575  # beside the header
SHEET_COLUMNS = 16_384
CELL_CHARACTERS = 32_767
_EXACT_BELOW = 10**15  # it keeps 15 digits, and ids have more


@public
def export_table(
    what: Annotated[str, Argument("A view, a table or a query.")],
    out: TableFile,
    db: Db = DEFAULT_DB,
    *,
    overwrite: Overwrite = False,
    **limits: Unpack[Limits],
) -> int:
    """Write a view, table or query to a file in the format of its suffix, and return the number of rows.

    A view that names a speaker, and a query that returns `attributes`, gain a column for each speaker attribute.
    """
    check_table_file(out)
    with analyst_connection(db, **limits) as con:
        return write_table(con, _with_attributes(con, what), out, overwrite)


def check_table_file(out: StrPath) -> None:
    path = Path(out).absolute()
    if path.suffix.lower() not in (*_COPY_OPTIONS, ".xlsx") or path.is_dir():
        raise CoarticError(f"{out} must be a file that ends in .csv, .tsv, .parquet or .xlsx; change --out")


def is_text_table(out: StrPath) -> bool:
    return Path(out).suffix.lower() in (".csv", ".tsv")


def write_table(con: DuckDBPyConnection, rows: DuckDBPyRelation, out: StrPath, overwrite: bool) -> int:
    """Write rows to a file that has passed `check_table_file`, and return their number."""
    suffix = Path(out).suffix.lower()
    if suffix == ".xlsx":
        _check_size(rows)
    with table_outputs(con, out, overwrite).writing_one(out) as draft:
        if suffix == ".xlsx":
            return _write_workbook(_spelled(rows), draft)
        with lent(con, "exported_rows", rows):
            return copy_rows(con, "exported_rows", draft, _COPY_OPTIONS[suffix], out)


def _with_attributes(con: DuckDBPyConnection, what: str) -> DuckDBPyRelation:
    rows = rows_of(con, what)
    types = dict(zip(rows.columns, map(str, rows.types), strict=True))
    if types.get("attributes") == "MAP(VARCHAR, VARCHAR)":
        return rows.project(", ".join(["*", *attribute_columns(con, "attributes", rows.columns)]))
    is_ours = what.lower() in definitions() and "speaker" in types
    if is_ours and (added := attribute_columns(con, "known.attributes", rows.columns)):
        joined = f"{identifier(what)} as own left join stored_speakers as known on own.speaker = known.speaker"
        return con.sql(f"select own.*, {', '.join(added)} from {joined}")
    return rows


def table_outputs(con: DuckDBPyConnection, out: StrPath, overwrite: bool) -> Outputs:
    """No table that the next build would read may be replaced."""
    last = last_build(con)
    settings = last.settings if last else {}
    tables = [settings[name] for name in _TABLE_SETTINGS if settings.get(name)]
    return Outputs("table", [out], overwrite=overwrite, inputs=tables, corpus=last.corpus if last else None)


def _check_size(rows: DuckDBPyRelation) -> None:
    if len(rows.limit(SHEET_ROWS + 1)) > SHEET_ROWS or len(rows.columns) > SHEET_COLUMNS:
        raise CoarticError(f"a sheet holds {SHEET_ROWS:,} rows of {SHEET_COLUMNS:,} columns; select fewer, or use .csv")


def _spelled(rows: DuckDBPyRelation) -> DuckDBPyRelation:
    """Have DuckDB spell the types that Python would show as code."""
    columns = [
        f"#{place}{'::varchar' if kind.id in _SPELLED_TYPES else ''} as {identifier(name)}"
        for place, (name, kind) in enumerate(zip(rows.columns, rows.types, strict=True), 1)
    ]
    return rows.project(", ".join(columns))


def _write_workbook(rows: DuckDBPyRelation, path: Path) -> int:
    import xlsxwriter  # slow to import, and the other formats do without it

    content = io.BytesIO()  # a ZIP archive that fails on the disk fails again, noisily, when it is collected
    with TemporaryDirectory(prefix="coartic-") as scratch:
        book = xlsxwriter.Workbook(content, {"constant_memory": True, "use_zip64": True, "tmpdir": scratch})
        try:
            count = _fill_sheet(book, rows)
            book.close()
        except xlsxwriter.exceptions.FileCreateError as error:
            raise error.args[0] from None  # the OSError that it wraps
        finally:
            for sheet in book.worksheets():
                with suppress(OSError):
                    sheet.row_data_fh.close()
    path.write_bytes(content.getbuffer())
    return count


def _fill_sheet(book: Any, rows: DuckDBPyRelation) -> int:
    """Write the header and the rows, and return the number of rows."""
    sheet = book.add_worksheet()
    sheet.freeze_panes(1, 0)
    as_text = book.add_format({"num_format": "@"})  # so that editing a cell does not turn it into a formula
    for row, values in enumerate(chain([rows.columns], streamed(rows))):
        for column, value in enumerate(values):
            if value is not None:
                _write_cell(sheet, row, column, value, as_text)
    return row


def _is_exact_number(value: object) -> bool:
    if isinstance(value, float):
        return math.isfinite(value)
    return isinstance(value, int | Decimal) and -_EXACT_BELOW < value < _EXACT_BELOW


def _write_cell(sheet: Any, row: int, column: int, value: object, as_text: object) -> None:
    if isinstance(value, bool):
        sheet.write_boolean(row, column, value)
    elif _is_exact_number(value):
        sheet.write_number(row, column, value)
    else:
        _write_text(sheet, row, column, str(value), as_text)


def _write_text(sheet: Any, row: int, column: int, text: str, as_text: object) -> None:
    if len(text) > CELL_CHARACTERS:
        raise CoarticError(f"row {row} has a cell of over {CELL_CHARACTERS:,} characters, Excel's limit; use .csv")
    if text.startswith("<r>") and text.endswith("</r>"):  # xlsxwriter takes this for its own markup, unless in pieces
        sheet.write_rich_string(row, column, text[0], text[1], text[2:], as_text)
    else:
        sheet.write_string(row, column, text, as_text)
