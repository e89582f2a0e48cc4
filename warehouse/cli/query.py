"""`coartic sql` and `coartic report`. They print rows as DuckDB gives them, since importing Polars would slow them."""

import sys
from itertools import chain
from typing import Annotated, Any

from coartic import warehouse
from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath
from coartic.warehouse.cli.adapter import options_of
from coartic.warehouse.cli.formats import Format, RowFormat, print_rows
from coartic.warehouse.runtime.options import Names, Overwrite
from coartic.warehouse.runtime.progress import say, warn
from coartic.warehouse.runtime.signatures import Argument, Option

_ROWS_PER_FETCH = 2048


@options_of("query", leave_out=("parameters",))
def sql(
    sql: Annotated[str, Argument("The SQL, or - to read it from standard input.")],
    form: RowFormat = Format.TABLE,
    **options: Any,
) -> None:
    """Run SQL on the warehouse and print the rows.

    Example: coartic sql "select phone, median(duration) from phones group by phone"
    """
    from coartic.warehouse.store.cautions import caution_query
    from coartic.warehouse.store.queries import analyst_connection, gives_rows

    text = sys.stdin.read() if sql == "-" else sql
    with analyst_connection(**options) as con:
        result = con.execute(text)
        if result is None:
            raise CoarticError('the SQL is empty; try: coartic sql "from phones limit 5"')
        names = [column[0] for column in result.description or []]
        if gives_rows(text, names):
            print_rows(names, chain.from_iterable(iter(lambda: result.fetchmany(_ROWS_PER_FETCH), [])), form)
        result.complete()
        sys.stdout.flush()
        caution_query(con, text, options["write"])


@options_of("report")
def report(
    form: RowFormat = Format.TABLE,
    html: Annotated[StrPath | None, Option("Write the findings and the whole study as one page.", "FILE")] = None,
    overwrite: Overwrite = False,
    versions: Annotated[bool, Option("Also list the versions of the views behind the report.")] = False,
    **options: Any,
) -> None:
    """Print a report, or list the reports.

    Example: coartic report levels --format markdown
    """
    from coartic.warehouse.store.queries import report_list

    name = options.pop("name")
    if html is not None and name is not None:
        raise CoarticError("--html writes the whole study; leave out the report's name")
    if html is not None:
        say(f"Wrote {warehouse.write_page(html, overwrite=overwrite, **options)}")
    elif name is None:
        print_rows(["report", "description"], report_list(), form)
    else:
        _print_report(name, form, versions, **options)


def _print_report(
    name: str, form: Format, versions: bool, feature_set: str | None, channels: Names | None, **options: Any
) -> None:
    from coartic.warehouse.store import queries
    from coartic.warehouse.store.builds import is_synthetic
    from coartic.warehouse.store.database import open_warehouse
    from coartic.warehouse.store.halves import describe_missing_half

    definition = queries.find_report(name)
    with open_warehouse(**options) as con:
        say(definition.description + (" The speech is the synthetic demo." if is_synthetic(con) else ""))
        with queries.narrowed_report(con, name, feature_set, channels) as query:
            result = con.execute(query)  # a relation would be bound three times
            columns, rows = [column[0] for column in result.description], result.fetchall()
        print_rows(columns, rows, form)
        sys.stdout.flush()
        if not rows:
            warn(f"No rows: {definition.fields.get('if_empty', 'nothing in this warehouse qualifies')}.")
            if missing := describe_missing_half(con):
                warn(f"Note that {missing}.")
        if versions:
            warn(
                "From " + ", ".join(f"{view} v{version}" for view, version in queries.versions_used(con, name).items())
            )
