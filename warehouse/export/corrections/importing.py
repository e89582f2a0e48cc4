"""Writes a sheet's corrections to the warehouse, all of them or none."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Annotated, Unpack

import pyarrow as pa
from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError, InputError
from coartic.ingest.files import StrPath
from coartic.warehouse.export.corrections.cells import MEASURE_OF, Cell, digest, lent_tokens
from coartic.warehouse.export.corrections.merging import CellChange, SheetMerge
from coartic.warehouse.export.corrections.points import are_at_faves_point
from coartic.warehouse.export.corrections.reading import SheetRow, read_sheet
from coartic.warehouse.export.rows import rows_of
from coartic.warehouse.runtime.options import Db, Limits
from coartic.warehouse.runtime.progress import counted, warn
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.runtime.signatures import Argument, Option, public
from coartic.warehouse.store.arrow import insert, lent, rows_table
from coartic.warehouse.store.corrections import AT_FAVE_POINT, EXCLUDED, MEASURES, NOTE, warn_of_unapplied
from coartic.warehouse.store.database import transaction
from coartic.warehouse.store.definitions import script

if TYPE_CHECKING:
    import polars as pl

_ROW_HEADINGS = {*MEASURES, EXCLUDED, NOTE}  # a cell under one of these makes a row of `corrections`

Places = dict[int, tuple[str, float, str]]  # each token's recording, start and phone


@public
def import_corrections(
    file: Annotated[StrPath, Argument("A sheet from `corrections export`, or any table with `phone_id`.")],
    db: Db = DEFAULT_DB,
    *,
    overrule: Annotated[bool, Option("Let the sheet win over what has changed since it was exported.")] = False,
    encoding: Annotated[str | None, Option("The encoding of a CSV file that is not Unicode.", "NAME")] = None,
    **limits: Unpack[Limits],
) -> "pl.DataFrame":
    """Take in what was typed in a sheet, and return a row for each change. A fault anywhere changes nothing.

    Corrections made in the warehouse since the export are kept.
    """
    rows = read_sheet(file, encoding)
    with transaction(db, create=False, **limits) as con:
        _require_midpoints(con, rows, file)
        merge = SheetMerge(con, file, rows, overrule)
        changes = list(merge.changes.values())
        places = _places(con, {change.row.phone_id for change in changes})
        for change in changes:
            _require_token(change, places, file)
        if changes:
            _write(con, changes, file)
            _require_applied(con, changes, file)
        merge.remember_cells()
        warn_of_unapplied(con)
    if merge.n_kept:
        warn(f"Kept {counted(merge.n_kept, 'change')} made in the warehouse since the export.")
        warn("To restore what the sheet holds, import it again with --overrule.")
    return _listed(changes, places)


@public
def confirm_corrections(
    what: Annotated[str | None, Argument("A view or query with `phone_id`; by default every token.")] = None,
    db: Db = DEFAULT_DB,
    **limits: Unpack[Limits],
) -> int:
    """Apply again the corrections of tokens that have been given another phone, and return their number.

    A burst whose recording was cut or padded moves with its token.
    """
    with transaction(db, create=False, **limits) as con:
        tokens = rows_of(con, what or "corrections")
        if "phone_id" not in tokens.columns:
            raise CoarticError("the query must return `phone_id`, as `correction_status` does")
        with lent(con, "confirmed", tokens.select("phone_id").to_arrow_table()):
            con.execute(script("export/confirm_corrections"))
        [(count,)] = con.execute("select count(*) from renewed").fetchall()
        con.execute("drop table renewed")
        con.execute(script("build/corrected_tokens"))
        warn_of_unapplied(con)
    return count


def _places(con: DuckDBPyConnection, ids: Collection[int]) -> Places:
    query = "select phone_id, recording, start_time, phone from phones semi join sheet_tokens using (phone_id)"
    with lent_tokens(con, ids):
        return {row[0]: row[1:] for row in con.execute(query).fetchall()}


def _require_midpoints(con: DuckDBPyConnection, rows: list[SheetRow], path: StrPath) -> None:
    """A table made from `fave_vowels` has the same headings as one made from `vowels`."""
    unmarked = (row for row in rows if row.mark is None)
    formants = {row.phone_id: {name: row.cells.get(name) for name in AT_FAVE_POINT.values()} for row in unmarked}
    if are_at_faves_point(con, formants):
        message = "has the formants of FAVE's point under the midpoint's names, so nothing was imported"
        raise InputError(path, f"{message}; name those columns {', '.join(AT_FAVE_POINT)}")


def _require_token(change: CellChange, places: Places, file: StrPath) -> None:
    """Whatever has become of a token, its corrections can be removed."""
    row = change.row
    if change.new is None:
        return
    if row.phone_id not in places:
        cause = "it is gone, or is another warehouse's" if row.mark else "it is gone, or a spreadsheet rounded the id"
        raise InputError(file, f"no token has this id: {cause}. Nothing was imported; delete the row", row.line)
    phone = places[row.phone_id][2]
    if row.mark and row.mark.phone != digest(phone):
        message = f'this token has become "{phone}" since the export, so nothing was imported; delete the row'
        raise InputError(file, f"{message}, and export the token again", row.line)


def _write(con: DuckDBPyConnection, changes: list[CellChange], file: StrPath) -> None:
    """A row of `corrections` is two cells of a sheet, a value and its note. Without its value it is removed."""
    stored = con.table("corrections").to_arrow_table()
    rows = {(row["phone_id"], row["measure"]): row for row in stored.to_pylist()}
    for change in sorted(changes, key=lambda change: change.heading not in _ROW_HEADINGS):
        key = change.row.phone_id, MEASURE_OF[change.heading]
        if change.heading in _ROW_HEADINGS and change.new is None:
            del rows[key]
        elif change.heading in _ROW_HEADINGS:
            row = rows.setdefault(key, {"phone_id": key[0], "measure": key[1]})
            column = "note" if change.heading == NOTE else "value"
            row[column] = 1.0 if change.heading == EXCLUDED else change.new
        elif key in rows:
            rows[key]["note"] = change.new
        elif change.new is not None:
            message = f"has a note on {key[1]}, but no value, so nothing was imported; move it under {NOTE}"
            raise InputError(file, message, change.row.line)
    con.execute("delete from corrections")
    insert(con, "corrections", pa.Table.from_pylist(list(rows.values()), stored.schema))
    # What is typed now is meant for the token as it is now.
    retyped = rows_table(("phone_id", "measure"), [(change.row.phone_id, change.heading) for change in changes])
    with lent(con, "retyped", retyped):
        con.execute("delete from stored_corrected_tokens where (phone_id, measure) in (from retyped)")


def _require_applied(con: DuckDBPyConnection, changes: list[CellChange], file: StrPath) -> None:
    rows = con.execute("select phone_id, measure, fault from correction_status where fault is not null").fetchall()
    faults = {(phone_id, measure): fault for phone_id, measure, fault in rows}
    for change in changes:
        if fault := faults.get((change.row.phone_id, change.heading)):
            message = f"{change.heading} cannot be applied, since {fault}. Nothing was imported; mend or empty the cell"
            raise InputError(file, message, change.row.line)


def _listed(changes: list[CellChange], places: Places) -> "pl.DataFrame":
    import polars as pl

    rows = [
        (*places.get(row.phone_id, (None, None, None)), heading, _as_text(old), _as_text(new), row.phone_id)
        for row, heading, old, new in changes
    ]
    names = ("recording", "start_time", "phone", "measure", "old", "new", "phone_id")
    schema = dict.fromkeys(names, pl.String) | {"start_time": pl.Float64, "phone_id": pl.Int64}
    return pl.DataFrame(rows, schema=schema, orient="row")


def _as_text(cell: Cell) -> str | None:
    return f"{cell:.10g}" if isinstance(cell, float) else cell
