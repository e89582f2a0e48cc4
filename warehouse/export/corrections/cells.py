"""A token's corrections as the cells of a sheet's row, and the mark that says what the row held when exported.

With the mark, an import tells what was typed in the sheet from what has changed in the warehouse since.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection
from contextlib import AbstractContextManager
from typing import NamedTuple

import numpy as np
from duckdb import DuckDBPyConnection

from coartic.ingest.stamps import content_stamp
from coartic.warehouse.store.arrow import arrow_table, lent
from coartic.warehouse.store.corrections import AT_FAVE_POINT, EXCLUDED, MEASURES, NOTE

Cell = float | str | None
Cells = dict[str, Cell]  # by heading

ID_PREFIX = "id"  # makes an id text, of which a spreadsheet keeps every digit
MARK = "as_exported"
TICK = "x"
DECIMALS = 5  # a spreadsheet shows and saves this many
CONTEXT = ("recording", "speaker", "phone", "word", "start_time", "end_time")
NOT_APPLIED = "not_applied"
QUERY_PREFIX = "query_"
RAW_SUFFIX = "_raw"

_DIGEST_LENGTH = 8
_MARK = re.compile(r"w(\w+)-(\w+) p(\w+) r(\w+)( lapsed)?((?: \w+:\w+)*)")
# Each query names its columns after the measures. Only FAVE's leaves out the excluded tokens.
_MIDPOINT_VALUES = """with spans as (from phones semi join sheet_tokens using (phone_id))
    select phone_id, _value1 as {channel} from point_frames('spans', '{channel}', 0.5)"""
_STOP_VALUES = """select phone_id, seconds(voicing_tick - burst_tick) as vot, seconds(burst_tick) as burst_time
    from stored_stops semi join sheet_tokens using (phone_id)"""
_FAVE_VALUES = """select phone_id, f1_raw as fave_f1, f2_raw as fave_f2, f3_raw as fave_f3
    from fave_vowels semi join sheet_tokens using (phone_id)"""
_OTHER_VALUES = dict.fromkeys(("vot", "burst_time"), _STOP_VALUES) | dict.fromkeys(AT_FAVE_POINT, _FAVE_VALUES)


def note_heading(measure: str) -> str:
    return NOTE if measure == NOTE else f"{measure}_{NOTE}"


# What each heading that can be typed under belongs to.
MEASURE_OF = {heading: name for name in (*MEASURES, EXCLUDED, NOTE) for heading in (name, note_heading(name))}


class RowMark(NamedTuple):
    """Each text is a digest. `has_lapsed` says that some correction of the token was not in force."""

    warehouse: str
    export: str
    phone: str
    raw: str
    has_lapsed: bool
    cells: dict[str, str]

    def __str__(self) -> str:
        lapsed = " lapsed" if self.has_lapsed else ""
        cells = "".join(f" {heading}:{digest}" for heading, digest in self.cells.items())
        return f"w{self.warehouse}-{self.export} p{self.phone} r{self.raw}{lapsed}{cells}"

    @classmethod
    def parse(cls, text: str) -> "RowMark | None":
        found = _MARK.fullmatch(text)
        if found is None:
            return None
        warehouse, export, phone, raw, lapsed, cells = found.groups()
        return cls(warehouse, export, phone, raw, bool(lapsed), dict(cell.split(":") for cell in cells.split()))


def digest(cell: Cell) -> str:
    """Digest a cell as a spreadsheet keeps it. That of an empty cell is empty."""
    if cell is None:
        return ""
    if isinstance(cell, str):
        return content_stamp(" ".join(unicodedata.normalize("NFC", cell).split()))[:_DIGEST_LENGTH]
    return content_stamp(f"{cell:z.{DECIMALS}f}")[:_DIGEST_LENGTH]


def raw_digest(raw: Cells) -> str:
    return digest(" ".join(sorted(name + digest(value) for name, value in raw.items() if value is not None)))


def warehouse_digest(con: DuckDBPyConnection) -> str:
    """A warehouse is known by the time of its first build."""
    [(first_build,)] = con.execute("select min(built_at) from stored_builds").fetchall()
    return digest(str(first_build))


def stored_cells(con: DuckDBPyConnection) -> defaultdict[int, Cells]:
    """Return the cells that are not empty, by token."""
    cells: defaultdict[int, Cells] = defaultdict(dict)
    for phone_id, measure, value, note in con.execute("from corrections order by phone_id, measure").fetchall():
        if measure in MEASURES:
            cells[phone_id][measure] = value
        if measure == EXCLUDED and value != 0:
            cells[phone_id][EXCLUDED] = TICK
        if note and note.strip():
            cells[phone_id][note_heading(measure)] = note
    return cells


def lent_tokens(con: DuckDBPyConnection, ids: Collection[int]) -> AbstractContextManager[None]:
    """Let SQL join the relation `sheet_tokens`, which holds these ids as `phone_id`."""
    return lent(con, "sheet_tokens", arrow_table(phone_id=np.fromiter(ids, np.int64)))


def raw_values(con: DuckDBPyConnection, ids: Collection[int], measures: Collection[str]) -> dict[str, dict[int, float]]:
    """Return coartic's own values by measure and token. A measure that applies to none of them is left out."""
    queries = {_OTHER_VALUES.get(measure) or _MIDPOINT_VALUES.format(channel=measure) for measure in measures}
    values = {}
    with lent_tokens(con, ids):
        for query in queries:
            found = con.sql(query)
            rows = found.fetchall()
            for place, measure in enumerate(found.columns):
                if rows and measure in measures:
                    values[measure] = {row[0]: row[place] for row in rows if row[place] is not None}
    return values
