"""Prints rows as a table, CSV, JSON, Markdown or LaTeX. Labels stay text in each."""

import csv
import json
import math
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from enum import StrEnum
from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated, Any, TextIO

from coartic.warehouse.runtime.cells import cell_text
from coartic.warehouse.runtime.signatures import Option

if TYPE_CHECKING:
    import polars as pl
    from duckdb import DuckDBPyRelation

Row = Sequence[Any]
_MEASURED_ROWS = 2000  # column widths come from the first rows, so that any result streams
_LATEX = {character: f"\\{character}" for character in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "[": "{[}",
    "*": "{*}",
}


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    MARKDOWN = "markdown"
    LATEX = "latex"


RowFormat = Annotated[Format, Option("How to print the rows.", flags=("--format",))]


def print_frame(frame: "pl.DataFrame", form: Format = Format.TABLE) -> None:
    print_rows(frame.columns, frame.iter_rows(), form)


def print_relation(relation: "DuckDBPyRelation", form: Format = Format.TABLE) -> None:
    print_rows(relation.columns, relation.fetchall(), form)


def print_rows(
    names: Sequence[str], rows: Iterable[Row], form: Format = Format.TABLE, out: TextIO | None = None
) -> None:
    out = out or sys.stdout
    if form == Format.CSV:
        csv.writer(out, lineterminator="\n").writerows(chain([names], rows))
    elif form == Format.JSON:
        out.writelines(_json(names, rows))
    else:
        out.writelines(f"{line}\n" for line in _grid(names, iter(rows), form))


def _json(names: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    def plain(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: plain(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [plain(item) for item in value]
        if isinstance(value, float | Decimal):
            return float(value) if math.isfinite(value) else None
        return value

    # A repeated name would lose a column.
    keys = [f"{name}_{repeats}" if (repeats := names[:i].count(name)) else name for i, name in enumerate(names)]
    yield "["
    for number, row in enumerate(rows):
        record = json.dumps(plain(dict(zip(keys, row, strict=True))), ensure_ascii=False, default=str)
        yield f"{',' if number else ''}\n{record}"
    yield "\n]\n"


def _grid(names: Sequence[str], rows: Iterator[Row], form: Format) -> Iterator[str]:
    def cells(row: Row) -> list[str]:
        texts = [cell_text(value) for value in row]
        if form == Format.LATEX:
            return [text.translate(str.maketrans(_LATEX)) for text in texts]
        if form == Format.MARKDOWN:
            return [re.sub(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", text) for text in texts]
        return texts

    first_rows = list(islice(rows, _MEASURED_ROWS))
    is_numeric = [any(type(row[i]) in (int, float, Decimal) for row in first_rows) for i in range(len(names))]
    widths = [max(3, *map(_width, column)) for column in zip(*map(cells, [names, *first_rows]), strict=True)]
    left, between, right = {Format.MARKDOWN: ("| ", " | ", " |"), Format.LATEX: ("", " & ", r" \\")}.get(
        form, ("", "  ", "")
    )

    def line(texts: Sequence[str]) -> str:
        padded = (
            " " * (width - _width(text)) + text if numeric else text + " " * (width - _width(text))
            for text, width, numeric in zip(texts, widths, is_numeric, strict=True)
        )
        return (left + between.join(padded) + right).rstrip()

    if form == Format.LATEX:
        yield r"\begin{tabular}{" + "".join("r" if numeric else "l" for numeric in is_numeric) + "}"
    yield line(cells(names))
    ends = [":" if numeric and form == Format.MARKDOWN else "-" for numeric in is_numeric]
    rule = ["-" * (width - 1) + end for width, end in zip(widths, ends, strict=True)]
    yield r"\hline" if form == Format.LATEX else line(rule)
    yield from (line(cells(row)) for row in chain(first_rows, rows))
    if form == Format.LATEX:
        yield r"\end{tabular}"


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    return sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in text if unicodedata.category(c) != "Mn")
