"""`coartic check`."""

from pathlib import Path
from typing import Annotated

import typer

from coartic.warehouse.cli.formats import Format, print_rows
from coartic.warehouse.cli.options import DB, Db, MemoryLimit, RowFormat
from coartic.warehouse.runtime.progress import say

app = typer.Typer()
_NAMES_SHOWN = 10


@app.command()
def check(
    db: Db = DB,
    form: RowFormat = Format.TABLE,
    data_docs: Annotated[Path | None, typer.Option(metavar="DIR", help="Write the results here as HTML.")] = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Check keys, references, values, intervals, break points and durations; exit with 1 on a failure.

    Example: coartic check --data-docs checks
    """
    from coartic.warehouse.checks import suite

    outcomes = suite.check(db, data_docs=data_docs, memory_limit=memory_limit)

    def listed(names: list[str]) -> str | list[str]:
        if form == Format.JSON:
            return names
        hidden = 0 if form == Format.CSV else max(0, len(names) - _NAMES_SHOWN)
        return ", ".join(names[: len(names) - hidden]) + (f" and {hidden:,} more" if hidden else "")

    rows = [(o.table, o.rule, "passed" if o.passed else "FAILED", listed(o.recordings)) for o in outcomes]
    print_rows(["table", "rule", "result", "recordings"], rows, form)
    failed = sum(not outcome.passed for outcome in outcomes)
    say(f"{failed} of {len(outcomes)} checks failed." if failed else f"All {len(outcomes)} checks passed.")
    if data_docs:
        say(f"Data Docs: {data_docs / 'index.html'}")
    raise typer.Exit(1 if failed else 0)
