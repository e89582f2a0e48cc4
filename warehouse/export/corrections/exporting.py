"""Tokens and their corrections as a sheet, with a row for each token."""

import math
import time
from collections import defaultdict
from collections.abc import Collection
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Unpack

from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath
from coartic.warehouse.export.corrections import cells, files
from coartic.warehouse.export.corrections.cells import CONTEXT, Cell, Cells, RowMark, digest
from coartic.warehouse.export.corrections.points import are_at_faves_point
from coartic.warehouse.export.rows import rows_of
from coartic.warehouse.export.tables import table_outputs
from coartic.warehouse.runtime.options import Db, Limits, Overwrite
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.runtime.signatures import Argument, Option, public
from coartic.warehouse.store.corrections import AT_FAVE_POINT, EXCLUDED, MEASURES, NOTE
from coartic.warehouse.store.definitions import script
from coartic.warehouse.store.queries import analyst_connection
from coartic.warehouse.store.replacements import require_intact

MAX_ROWS = 200_000
_WRITERS = {".csv": files.write_csv, ".xlsx": files.write_workbook}
_RAW_MEASURES = [name + cells.RAW_SUFFIX for name in MEASURES]
_USUAL_MEASURES = ("f0", "f1", "f2", "f3", "vot", "burst_time")


@public
def export_corrections(
    what: Annotated[
        str | None, Argument("A view or query with `phone_id`; by default the tokens that have corrections.")
    ] = None,
    db: Db = DEFAULT_DB,
    *,
    out: Annotated[StrPath, Option("A .xlsx or .csv file.", "FILE")],
    overwrite: Overwrite = False,
    **limits: Unpack[Limits],
) -> int:
    """Write tokens to a sheet in which to correct them, and return their number.

    A row has a token's raw values, and beside them its corrections so far. `import_corrections` reads it back.
    """
    write = _WRITERS.get(Path(out).suffix.lower())
    if write is None:
        raise CoarticError(f"{out} must be a file that ends in .xlsx or .csv; change --out")
    with analyst_connection(db, **limits) as con:
        require_intact(con, ["correction_status"])
        outputs = table_outputs(con, out, overwrite)
        tokens = _queried(con, what) if what is not None else _corrected(con)
        headings, rows = _sheet(con, tokens, AT_FAVE_POINT if are_at_faves_point(con, tokens) else _USUAL_MEASURES)
    with outputs.writing_one(out) as draft:
        write(headings, rows, draft)
    return len(rows)


def _corrected(con: DuckDBPyConnection) -> dict[int, Cells]:
    rows = con.execute("select phone_id from correction_status order by recording, start_time, phone_id").fetchall()
    return {phone_id: {} for (phone_id,) in rows}


def _queried(con: DuckDBPyConnection, what: str) -> dict[int, Cells]:
    """Return a query's tokens in its order, each with the columns that the sheet does not have anyway.

    Measures are among them, since the query's may be taken at another point.
    """
    relation = rows_of(con, what)
    names = relation.columns
    if "phone_id" not in names:
        raise CoarticError("the query must return `phone_id`, as `tokens`, `vowels`, `stops` and `outliers` do")
    rows = relation.limit(MAX_ROWS + 1).fetchall()
    if len(rows) > MAX_ROWS:
        raise CoarticError(f"a sheet of corrections holds {MAX_ROWS:,} rows; select fewer")
    further = [name for name in names if name not in ("phone_id", *CONTEXT, *_RAW_MEASURES)]
    by_token = defaultdict(list)
    for row in rows:
        named = dict(zip(names, row, strict=True))
        if not isinstance(named["phone_id"], int):
            raise CoarticError(f"the query gives {named['phone_id']!r} as a `phone_id`; each must be a token's id")
        by_token[named["phone_id"]].append(named)
    return {
        phone_id: {cells.QUERY_PREFIX + name: _joined([row[name] for row in own]) for name in further}
        for phone_id, own in by_token.items()
    }


def _joined(values: list[object]) -> Cell:
    """A token may have several rows in a query, as in `outliers`."""
    shown = [_shown(value) for value in values]
    return shown[0] if len(set(shown)) == 1 else "; ".join("" if cell is None else str(cell) for cell in shown)


def _shown(value: object) -> Cell:
    if isinstance(value, float | Decimal) and math.isfinite(value):
        return round(float(value), cells.DECIMALS)
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return value if abs(value) < 10**15 else f"{cells.ID_PREFIX}{value}"
    return None if value is None else str(value)


def _sheet(
    con: DuckDBPyConnection, tokens: dict[int, Cells], offered: Collection[str]
) -> tuple[list[str], list[list[Cell]]]:
    """The sheet has a column for each measure that is `offered`, or that any of the tokens has corrected."""
    stored = cells.stored_cells(con)
    filled = {heading for phone_id in tokens for heading in stored[phone_id]}
    raw = cells.raw_values(con, tokens, [name for name in MEASURES if name in offered or name in filled])
    contexts = _contexts(con, tokens)
    warehouse = cells.warehouse_digest(con)
    export = digest(str(time.time_ns()))
    rows: list[Cells] = []
    for phone_id, queried in tokens.items():
        context = contexts[phone_id]
        ours: Cells = {name: _rounded(name, values[phone_id]) for name, values in raw.items() if phone_id in values}
        digests = {heading: digest(cell) for heading, cell in stored[phone_id].items()}
        has_lapsed = context[cells.NOT_APPLIED] is not None
        mark = RowMark(warehouse, export, digest(context["phone"] or ""), cells.raw_digest(ours), has_lapsed, digests)
        row = {"phone_id": f"{cells.ID_PREFIX}{phone_id}", **context, **queried, cells.MARK: str(mark)}
        row |= {heading: _shown(cell) for heading, cell in stored[phone_id].items()}
        row |= {name + cells.RAW_SUFFIX: value for name, value in ours.items()}
        rows.append(row)
    headings = ["phone_id", *CONTEXT, *_typing_headings(raw, filled)]
    if any(context[cells.NOT_APPLIED] for context in contexts.values()):
        headings.append(cells.NOT_APPLIED)
    headings += [heading for heading in next(iter(tokens.values()), {}) if _adds_to_sheet(heading, rows)]
    headings.append(cells.MARK)
    return headings, [[row.get(heading) for heading in headings] for row in rows]


def _adds_to_sheet(heading: str, rows: list[Cells]) -> bool:
    """Tell whether a query's column is more than a measure that the sheet shows anyway, or leaves out."""
    measure = heading.removeprefix(cells.QUERY_PREFIX)
    if measure not in MEASURES:
        return True
    last_digit = 1 if MEASURES[measure].unit == "Hz" else 1e-4
    pairs = ((row[heading], row.get(measure) or row.get(measure + cells.RAW_SUFFIX)) for row in rows)
    return any(
        isinstance(queried, int | float) and isinstance(own, int | float) and abs(queried - own) > last_digit
        for queried, own in pairs
    )


def _rounded(measure: str, value: float) -> float:
    return round(value) if MEASURES[measure].unit == "Hz" else round(value, 4)


def _typing_headings(measured: Collection[str], filled: Collection[str]) -> list[str]:
    """Each measure follows its raw value."""
    measures = [name for name in MEASURES if name in measured or name in filled]
    notes = [heading for name in (*MEASURES, EXCLUDED) if (heading := cells.note_heading(name)) in filled]
    paired = [heading for name in measures for heading in (name + cells.RAW_SUFFIX, name)]
    return [*paired, EXCLUDED, NOTE, *notes]


def _contexts(con: DuckDBPyConnection, ids: Collection[int]) -> dict[int, Cells]:
    with cells.lent_tokens(con, ids):
        rows = con.execute(script("export/sheet_tokens")).fetchall()
    names = (*CONTEXT, cells.NOT_APPLIED)
    return {phone_id: dict(zip(names, map(_shown, row), strict=True)) for phone_id, *row in rows}
