"""The context-size study as one HTML page that needs no other file."""

import base64
import re
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Annotated, Unpack

from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath
from coartic.ingest.outputs import Outputs
from coartic.warehouse import plots
from coartic.warehouse.runtime.cells import cell_text
from coartic.warehouse.runtime.options import Db, Limits, Overwrite
from coartic.warehouse.runtime.progress import step
from coartic.warehouse.runtime.release import DEFAULT_DB, RELEASE
from coartic.warehouse.runtime.signatures import Argument, Option, public
from coartic.warehouse.store import queries
from coartic.warehouse.store.builds import is_synthetic
from coartic.warehouse.store.database import open_warehouse
from coartic.warehouse.store.feature_sets import choose_feature_set
from coartic.warehouse.store.quoting import literal

# Each section's reports and plots, in order.
SECTIONS = {
    "Context sizes": [("report", "levels"), ("plot", "diphone"), ("report", "global-mse")],
    "Diphones": [("plot", "scatter"), ("report", "correlations"), ("report", "biphone-wins")],
    "Broad classes": [("report", "from-class"), ("report", "to-class"), ("plot", "class-errors")],
    "Held out": [
        ("plot", "learning-curves"),
        ("report", "heldout"),
        ("report", "heldout-contexts"),
        ("plot", "trajectory"),
    ],
    "Trees": [("report", "clusterings"), ("plot", "tree"), ("report", "tree-questions")],
    "Phones": [("report", "phone-set")],
}
_OPEN_ROWS = 32  # a longer table scrolls
_STYLE = """
body { font: 16px/1.5 system-ui, "DejaVu Sans", sans-serif; color: #1a1a1a; background: #fff; max-width: 62rem;
  margin: 0 auto; padding: 1rem 1rem 4rem; overflow-wrap: anywhere }
h2 { margin-top: 2.5rem; border-bottom: 1px solid #ccc }
nav a { margin-right: 1rem; display: inline-block }
figure { margin: 1.75rem 0 }
figcaption { margin-bottom: .5rem }
img { max-width: 100%; height: auto }
.rows { overflow: auto }
.long { max-height: 30rem; border-bottom: 1px solid #ccc }
table { border-collapse: collapse; font-size: .875rem; font-variant-numeric: tabular-nums; white-space: nowrap }
th, td { padding: .15rem .6rem; text-align: left }
th { position: sticky; top: 0; background: #e8eef3 }
tbody tr:nth-child(even) { background: #f6f8fa }
.number { text-align: right }
.note, footer { color: #555; font-size: .875rem }
@media print { .long { max-height: none } nav { display: none } }
"""
_CORPUS = """
    select (select corpus from builds order by build desc limit 1), count(*), sum(duration) / 3600,
        (select count(*) from speakers) from recordings
"""


@public
def write_page(
    out: Annotated[StrPath, Argument("The .html file.")],
    db: Db = DEFAULT_DB,
    *,
    feature_set: Annotated[str | None, Option("The feature set; by default mfcc, or else the first.", "NAME")] = None,
    overwrite: Overwrite = False,
    **limits: Unpack[Limits],
) -> Path:
    """Write the context-size study, with every table and plot, as one HTML page. Return its path."""
    path = Path(out)
    if path.suffix.lower() not in (".html", ".htm"):
        raise CoarticError(f"{path} is not the name of a page; end it in .html")
    outputs = Outputs("page", [path], overwrite=overwrite)
    with open_warehouse(db, **limits) as con:
        page = "\n".join(_page(con, choose_feature_set(con, feature_set)))
    with outputs.writing_one(path) as draft:
        draft.write_text(page, encoding="utf-8")
    return path


def _page(con: DuckDBPyConnection, feature_set: str) -> Iterator[str]:
    yield from _opening(con, feature_set)
    yield from _sections(con, feature_set)
    yield _footer(con)


def _opening(con: DuckDBPyConnection, feature_set: str) -> Iterator[str]:
    [(corpus, recordings, hours, speakers)] = con.execute(_CORPUS).fetchall()
    title = escape(f"Context sizes in {'the synthetic demo' if is_synthetic(con) else Path(corpus or '').name}")
    yield '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
    yield '<meta name="viewport" content="width=device-width, initial-scale=1">'
    yield f'<title>{title}</title><link rel="icon" href="data:,"><style>{_STYLE}</style></head><body><h1>{title}</h1>'
    yield f"<p>Recordings: {recordings:,}. Hours: {hours:.2f}. Speakers: {speakers:,}."
    yield f"Features: {escape(feature_set)}.</p>"
    yield "<p>Each transition is fitted with a stable part, a ramp and a stable part. A level makes groups of"
    yield "transitions share their stable values. Errors are mean squares, in units of the speaker's variance.</p>"
    links = " ".join(f'<a href="#s{number}">{heading}</a>' for number, heading in enumerate(SECTIONS))
    yield f"<nav>{links}</nav><main>"


def _sections(con: DuckDBPyConnection, feature_set: str) -> Iterator[str]:
    with step("Writing the page", len(SECTIONS)) as advance:
        # Nearly every part stands on this view. A temporary table of its name serves them all from one scoring.
        shared = "dynamic_diphone_errors"
        con.execute(f"create temp table {shared} as select * from {shared} where feature_set = {literal(feature_set)}")
        for number, (heading, parts) in enumerate(SECTIONS.items()):
            yield f'<section id="s{number}"><h2>{heading}</h2>'
            contents = [_part(con, kind, name, feature_set) for kind, name in parts]
            yield from dict.fromkeys(contents)  # parts that are missing for one reason give it once
            yield "</section>"
            advance(1)


def _footer(con: DuckDBPyConnection) -> str:
    names = [name for parts in SECTIONS.values() for kind, name in parts if kind == "report"]
    versions = {view: version for name in names for view, version in queries.versions_used(con, name).items()}
    listed = ", ".join(f"{view} v{version}" for view, version in sorted(versions.items()))
    return f"</main><footer>Written by coartic {RELEASE} from {listed}.</footer></body></html>\n"


def _part(con: DuckDBPyConnection, kind: str, name: str, feature_set: str) -> str:
    try:
        if kind == "report":
            caption = queries.find_report(name).description
            content = _table(con, name, feature_set)
        else:
            caption = plots.describe_plot(name)
            image = base64.b64encode(plots.render_plot(con, name, "svg", feature_set=feature_set)).decode()
            content = f'<img alt="{escape(caption)}" src="data:image/svg+xml;base64,{image}">'
    except CoarticError as error:
        return f'<p class="note">Not shown: {_prose(str(error))}.</p>'
    return f"<figure><figcaption>{_prose(caption)}</figcaption>{content}</figure>"


def _table(con: DuckDBPyConnection, name: str, feature_set: str) -> str:
    relation = queries.report_rows(con, name)
    if "feature_set" in relation.columns:
        relation = relation.filter(f"coalesce(feature_set = {literal(feature_set)}, true)")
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


def _prose(text: str) -> str:
    """Return text as HTML, with what stands between backticks as code."""
    return re.sub("`([^`]*)`", r"<code>\1</code>", escape(text))
