"""`coartic check`."""

import sys
from pathlib import Path
from typing import Annotated, Any

from coartic import warehouse
from coartic.warehouse.cli.adapter import options_of
from coartic.warehouse.cli.formats import Format, RowFormat, print_rows
from coartic.warehouse.runtime.progress import say, warn
from coartic.warehouse.runtime.signatures import Option

_NAMES_SHOWN = 10


@options_of("check")
def check(
    form: RowFormat = Format.TABLE,
    brief: Annotated[bool, Option("List only the checks that fail.")] = False,
    **options: Any,
) -> None:
    """Check the tables, their stored copies and the views; exit with 1 on a failure.

    Example: coartic check --data-docs checks
    """
    results = warehouse.check(**options)
    rows = [
        (result.table, result.rule, "passed" if result.passed else "FAILED", _listed(result.recordings, form))
        for result in results
        if not (brief and result.passed)
    ]
    if rows:
        print_rows(["table", "rule", "result", "recordings"], rows, form)
    failures = [result for result in results if not result.passed]
    if failures:
        warn(f"{len(failures)} of {len(results)} checks failed.")
    else:
        say(f"All {len(results)} checks passed.")
    if options["data_docs"]:
        say(f"Data Docs: {Path(options['data_docs'], 'index.html')}")
    if failures:
        sys.exit(1)


def _listed(names: list[str], form: Format) -> str | list[str]:
    """Programs get every name, and people the first few."""
    if form == Format.JSON:
        return names
    if form == Format.CSV or len(names) <= _NAMES_SHOWN:
        return ", ".join(names)
    return f"{', '.join(names[:_NAMES_SHOWN])} and {len(names) - _NAMES_SHOWN:,} more"
