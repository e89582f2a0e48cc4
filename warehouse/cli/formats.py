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
from itertools import chain, count, islice
from typing import TYPE_CHECKING, Annotated, Any

from coartic.ingest.errors import Problems
from coartic.warehouse.runtime.cells import cell_text
from coartic.warehouse.runtime.progress import warn
from coartic.warehouse.runtime.signatures import Option

if TYPE_CHECKING:
    import polars as pl

Row = Sequence[Any]
_MEASURED_ROWS = 2000  # column widths come from the first rows, so that any result streams
_LATEX_ESCAPES = {character: f"\\{character}" for character in "&%$#_{}"} | {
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
_LATEX_TRANSLATION = str.maketrans(_LATEX_ESCAPES)
# An underscore between two letters or digits, as in `mse_mean`, is no markup.
_MARKDOWN_MARKUP = re.compile(r"[\\`*\[\]<>|~&$]|(?<![^\W_])_|_(?![^\W_])")


class Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"
    MARKDOWN = "markdown"
    LATEX = "latex"


# What comes before, between and after the cells of a line.
_BORDERS = {Format.TABLE: ("", "  ", ""), Format.MARKDOWN: ("| ", " | ", " |"), Format.LATEX: ("", " & ", r" \\")}

RowFormat = Annotated[Format, Option("How to print the rows.", flags=("--format",))]


def print_frame(frame: "pl.DataFrame", form: Format) -> None:
    print_rows(frame.columns, frame.iter_rows(), form)


def print_rows(names: Sequence[str], rows: Iterable[Row], form: Format) -> None:
    if form == Format.CSV:
        csv.writer(sys.stdout, lineterminator="\n").writerows(chain([names], rows))
    elif form == Format.JSON:
        sys.stdout.writelines(_json(names, rows))
    else:
        sys.stdout.writelines(f"{line}\n" for line in _grid(names, iter(rows), form))


def print_other_problems(problems: Problems) -> None:
    """Show those after the first few, which have been shown, for a command that has no warehouse to keep them."""
    for problem in problems[problems.SHOWN :]:
        warn(f"  {problem}")


def _json(names: Sequence[str], rows: Iterable[Row]) -> Iterator[str]:
    keys = _distinct(names)
    yield "["
    separator = ""
    for row in rows:
        record = json.dumps(_json_value(dict(zip(keys, row, strict=True))), ensure_ascii=False, default=str)
        yield f"{separator}\n{record}"
        separator = ","
    yield "\n]\n"


def _distinct(names: Sequence[str]) -> list[str]:
    """Number the names that repeat, since a repeated key would lose a column."""
    keys: list[str] = []
    for name in names:
        if name in keys:
            numbered = (f"{name}_{number}" for number in count(1))
            keys.append(next(key for key in numbered if key not in names and key not in keys))
        else:
            keys.append(name)
    return keys


def _json_value(value: Any) -> Any:
    """JSON has no decimals, infinities or NaN."""
    if isinstance(value, dict):
        return {key: _json_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_json_value(item) for item in value]
    if isinstance(value, float | Decimal):
        return float(value) if math.isfinite(value) else None
    return value


def _grid(names: Sequence[str], rows: Iterator[Row], form: Format) -> Iterator[str]:
    """Yield the lines of a table whose columns line up, with numbers to the right."""
    first_rows = list(islice(rows, _MEASURED_ROWS))
    is_numeric = [any(type(row[column]) in (int, float, Decimal) for row in first_rows) for column in range(len(names))]
    first_cells = [_cells(row, form) for row in (names, *first_rows)]
    widths = [max(3, *map(_width, column)) for column in zip(*first_cells, strict=True)]
    left, between, right = _BORDERS[form]

    def line(cells: Sequence[str]) -> str:
        return (left + between.join(map(_padded, cells, widths, is_numeric)) + right).rstrip()

    if form == Format.LATEX:
        yield r"\begin{tabular}{" + "".join("r" if numeric else "l" for numeric in is_numeric) + "}"
    yield line(_cells(names, form))
    ends = [":" if numeric and form == Format.MARKDOWN else "-" for numeric in is_numeric]
    rule = ["-" * (width - 1) + end for width, end in zip(widths, ends, strict=True)]
    yield r"\hline" if form == Format.LATEX else line(rule)
    for row in chain(first_rows, rows):
        yield line(_cells(row, form))
    if form == Format.LATEX:
        yield r"\end{tabular}"


def _cells(row: Row, form: Format) -> list[str]:
    texts = [cell_text(value) for value in row]
    if form == Format.LATEX:
        return [text.translate(_LATEX_TRANSLATION) for text in texts]
    if form == Format.MARKDOWN:
        return [_MARKDOWN_MARKUP.sub(r"\\\g<0>", text) for text in texts]
    return texts


def _padded(text: str, width: int, to_the_right: bool) -> str:
    padding = " " * (width - _width(text))
    return padding + text if to_the_right else text + padding


def _width(text: str) -> int:
    """Return the columns that text takes on a terminal: none for a combining accent, and two for a Chinese sign."""
    if text.isascii():
        return len(text)
    spacing = (character for character in text if unicodedata.category(character) != "Mn")
    return sum(2 if unicodedata.east_asian_width(character) in ("W", "F") else 1 for character in spacing)
