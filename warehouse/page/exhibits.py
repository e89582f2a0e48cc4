"""A report or a plot as a numbered exhibit of an HTML page."""

import base64
import re
from collections import Counter
from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.warehouse import plots
from coartic.warehouse.runtime.cells import cell_text
from coartic.warehouse.store import queries
from coartic.warehouse.store.quoting import literal

_OPEN_ROWS = 32  # a longer table scrolls


class Exhibit(NamedTuple):
    """A report on all the feature sets, or a plot of one feature set or model."""

    name: str
    option: str | None = None  # the plot's option that names its subject; a report has none
    subject: str | None = None


class Exhibits:
    """Makes each exhibit once, so that a finding can point to one before the page shows it."""

    def __init__(self, con: DuckDBPyConnection, feature_sets: Sequence[str]) -> None:
        self._con = con
        self._feature_sets = feature_sets
        self._html: dict[Exhibit, str] = {}
        self._links: dict[Exhibit, str] = {}
        self._counts: Counter[str] = Counter()

    def html(self, exhibit: Exhibit) -> str:
        if exhibit not in self._html:
            try:
                self._html[exhibit] = self._numbered(exhibit, *self._content(exhibit))
            except CoarticError as error:
                self._html[exhibit] = f'<p class="note">Not shown: {prose(str(error))}.</p>'
        return self._html[exhibit]

    def link(self, exhibit: Exhibit) -> str:
        """Return a link to an exhibit that has been made, or nothing if it could not be."""
        return self._links.get(exhibit, "")

    def _content(self, exhibit: Exhibit) -> tuple[str, str]:
        if exhibit.option is None:
            return queries.find_report(exhibit.name).description, _table(self._con, exhibit.name, self._feature_sets)
        caption = f"{plots.describe_plot(exhibit.name)} In {exhibit.subject}."
        image = base64.b64encode(plots.render_plot(self._con, exhibit.name, "svg", **{exhibit.option: exhibit.subject}))
        return caption, f'<img alt="{escape(caption)}" src="data:image/svg+xml;base64,{image.decode()}">'

    def _numbered(self, exhibit: Exhibit, caption: str, content: str) -> str:
        kind = "Figure" if exhibit.option else "Table"
        self._counts[kind] += 1
        number = self._counts[kind]
        anchor = f"{kind.lower()}-{number}"
        self._links[exhibit] = f'<a href="#{anchor}">{kind} {number}</a>'
        caption = re.sub(r"^(Table [IV]+|Equation \d):", r"After the paper's \1:", caption)
        heading = f"<figcaption><strong>{kind} {number}.</strong> {prose(caption)}</figcaption>"
        return f'<figure id="{anchor}">{heading}{content}</figure>'


def _table(con: DuckDBPyConnection, name: str, feature_sets: Sequence[str]) -> str:
    relation = queries.report_rows(con, name)
    if "feature_set" in relation.columns:
        relation = relation.filter(f"coalesce(feature_set in ({', '.join(map(literal, feature_sets))}), true)")
        if len(feature_sets) == 1:
            relation = relation.select("* exclude feature_set")
    rows = relation.fetchall()
    if not rows:
        raise CoarticError(queries.find_report(name).fields.get("if_empty", f"the report {name} has no rows"))
    columns = [
        _column_cells(heading, values)
        for heading, *values in zip(relation.columns, *rows, strict=True)
        if any(value is not None for value in values)
    ]
    head, *lines = [f"<tr>{''.join(cells)}</tr>" for cells in zip(*columns, strict=True)]
    body = "\n".join(lines)
    table = f'<table id="{name}"><thead>{head}</thead><tbody>{body}</tbody></table>'
    if len(rows) > _OPEN_ROWS:
        return f'<div class="rows long" tabindex="0">{table}</div><p class="note">{len(rows):,} rows</p>'
    return f'<div class="rows" tabindex="0">{table}</div>'


def _column_cells(heading: str, values: Sequence[object]) -> list[str]:
    """Return a column's HTML cells, its heading first."""
    is_numeric = any(type(value) in (int, float) for value in values)
    style = ' class="number"' if is_numeric else ""
    return [f'<th scope="col"{style}>{escape(heading)}</th>', *(f"<td{style}>{_cell(value)}</td>" for value in values)]


def _cell(value: object) -> str:
    if type(value) is float:
        return f"{value:.4f}" if abs(value) < 100 else f"{value:,.0f}"
    return f"{value:,}" if type(value) is int else escape(cell_text(value))


def prose(text: str) -> str:
    """Return text as HTML, with what stands between backticks as code."""
    return re.sub("`([^`]*)`", r"<code>\1</code>", escape(text))
