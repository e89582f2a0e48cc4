"""`coartic sql`, `coartic report` and `coartic upgrade`."""

import sys
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from coartic.ingest.errors import CoarticError
from coartic.warehouse.cli.formats import Format, print_rows
from coartic.warehouse.cli.options import DB, Db, FeatureSetName, MemoryLimit, RowFormat
from coartic.warehouse.runtime.progress import say

app = typer.Typer()


@app.command()
def sql(
    query: Annotated[str, typer.Argument(help="The SQL, or - to read it from standard input.")],
    db: Db = DB,
    form: RowFormat = Format.TABLE,
    write: Annotated[bool, typer.Option("--write", help="Allow changes, such as a table of your own.")] = False,
    memory_limit: MemoryLimit = None,
) -> None:
    """Run SQL on the warehouse and print the rows.

    Example: coartic sql "select phone, median(duration) from phones group by phone"
    """
    import duckdb

    from coartic.warehouse.store.database import connect

    with connect(db, read_only=not write, memory_limit=memory_limit) as con:
        try:
            result = con.execute(sys.stdin.read() if query == "-" else query)
        except duckdb.Error as error:
            if "read-only mode" in str(error):
                raise CoarticError("this statement would change the warehouse; add --write to allow it") from error
            raise
        if result is None:
            raise CoarticError('the SQL is empty; try: coartic sql "from phones limit 5"')
        names = [column[0] for column in result.description or []]
        rows = chain.from_iterable(iter(lambda: result.fetchmany(2048), []))
        if names and not (write and names in (["Count"], ["Success"])):
            print_rows(names, rows, form)
        result.complete()


@app.command()
def report(
    name: Annotated[str | None, typer.Argument(help="The report; leave it out to list them.")] = None,
    db: Db = DB,
    form: RowFormat = Format.TABLE,
    feature_set: FeatureSetName = None,
    html: Annotated[Path | None, typer.Option(metavar="FILE", help="Write the context-size study as one page.")] = None,
    memory_limit: MemoryLimit = None,
) -> None:
    """Print a report, or list the reports.

    Example: coartic report levels --format markdown
    """
    from coartic.warehouse.store import queries
    from coartic.warehouse.store.database import is_synthetic, open_warehouse

    if html is not None:
        from coartic.warehouse.page.study import write_page

        if name is not None:
            raise CoarticError("--html writes the whole study; leave out the report's name")
        say(f"Wrote {write_page(html, db, feature_set=feature_set, memory_limit=memory_limit)}")
        return
    if name is None:
        print_rows(["report", "description"], queries.report_list(), form)
        return
    definition = queries.find_report(name)
    with open_warehouse(db, memory_limit=memory_limit) as con:
        say(definition.description + (" The speech is the synthetic demo." if is_synthetic(con) else ""))
        relation = queries.report_rows(con, name, feature_set)
        rows = con.execute(relation.sql_query()).fetchall()  # fetching from a relation would bind it twice more
        print_rows(relation.columns, rows, form)
        sys.stdout.flush()
        if not rows:
            say(f"No rows: {definition.fields.get('if_empty', 'nothing in this warehouse qualifies')}.")
        say("From " + ", ".join(f"{view} v{version}" for view, version in queries.versions_used(con, name).items()))


@app.command()
def upgrade(db: Db = DB) -> None:
    """Give a warehouse this release's tables and views, without its corpus. A build does so too.

    Example: coartic upgrade --db old.duckdb
    """
    from coartic.warehouse.store import database

    database.upgrade(db)
    say(f"{db} is up to date.")
