"""The results of the checks as web pages. Great Expectations' own pages would fetch scripts from other hosts."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

from coartic.ingest.files import StrPath, require_empty_folder
from coartic.ingest.ledger import Ledger
from coartic.ingest.outputs import Outputs
from coartic.warehouse.checks.rules import RULES, CheckResult
from coartic.warehouse.runtime.release import RELEASE

_INDEX = "index.html"
_STYLE = """
body { font: 16px/1.5 system-ui, "DejaVu Sans", sans-serif; color: #1a1a1a; background: #fff; max-width: 62rem;
  margin: 0 auto; padding: 1rem 1rem 4rem; overflow-wrap: anywhere }
table { border-collapse: collapse; width: 100% }
th, td { padding: .25rem .6rem; text-align: left; vertical-align: top; border-bottom: 1px solid #ccc }
th { background: #e8eef3 }
a, th, .passed, .failed { overflow-wrap: normal }
.passed { color: #176b2c }
.failed { color: #b00020; font-weight: bold }
footer { margin-top: 2rem; color: #555; font-size: .875rem }
"""


def check_site(folder: StrPath, overwrite: bool) -> None:
    """Refuse, before the checks are run, a folder that holds something other than earlier results."""
    Outputs("page", [Path(folder, _INDEX)], overwrite=overwrite)
    if not overwrite and _INDEX not in Ledger(Path(folder)).names("page"):
        require_empty_folder(folder)


def write_site(folder: StrPath, results: Sequence[CheckResult], warehouse_name: str, overwrite: bool) -> None:
    """Write an index of every rule, and a page for each table with the recordings that break its rules."""
    by_table = defaultdict(list)
    for result in results:
        by_table[_subject(result)].append(result)
    pages = {Path(folder, _address(table)): _table_page(table, own) for table, own in by_table.items()}
    pages[Path(folder, _INDEX)] = _index_page(warehouse_name, results)
    outputs = Outputs("page", pages, overwrite=overwrite)
    with outputs.writing():
        for path, page in pages.items():
            outputs.draft(path).write_text(page, encoding="utf-8", errors="replace")


def _subject(result: CheckResult) -> str:
    """Views and macros share a page, so that every run writes the same files and leaves none stale."""
    return result.table if result.table in RULES else "views"


def _address(table: str) -> str:
    return f"validations/{table}.html"


def _index_page(warehouse_name: str, results: Sequence[CheckResult]) -> str:
    failures_first = sorted(results, key=lambda result: result.passed)
    rows = [
        (f'<a href="{_address(_subject(result))}">{escape(result.table)}</a>', escape(result.rule), _verdict(result))
        for result in failures_first
    ]
    return _page(f"Checks of {warehouse_name}", _tally(results) + _table(("table", "rule", "result"), rows))


def _table_page(table: str, results: Sequence[CheckResult]) -> str:
    rows = [
        (escape(f"{result.table}: {result.rule}"), _verdict(result), "<br>".join(map(escape, result.recordings)))
        for result in results
    ]
    back = f'<p><a href="../{_INDEX}">All checks</a></p>'
    return _page(f"Checks of {table}", back + _tally(results) + _table(("rule", "result", "broken by"), rows))


def _verdict(result: CheckResult) -> str:
    return '<span class="passed">passed</span>' if result.passed else '<span class="failed">FAILED</span>'


def _tally(results: Sequence[CheckResult]) -> str:
    return f"<p>Checks passed: {sum(result.passed for result in results)} of {len(results)}.</p>"


def _table(headings: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    head = "".join(f'<th scope="col">{heading}</th>' for heading in headings)
    body = "\n".join("<tr>" + "".join(f"<td>{cell}</td>" for cell in row) + "</tr>" for row in rows)
    return f"<table><thead><tr>{head}</tr></thead><tbody>\n{body}\n</tbody></table>"


def _page(title: str, content: str) -> str:
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title><link rel="icon" href="data:,"><style>{_STYLE}</style></head>
<body><h1>{escape(title)}</h1><main>{content}</main>
<footer>Written by coartic {RELEASE}, with Great Expectations.</footer></body></html>
"""
