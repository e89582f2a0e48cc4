"""The commands under `coartic experiment`."""

from pathlib import Path

from coartic.warehouse.cli.formats import Format, print_relation


def print_report(db: Path, name: str, form: Format) -> None:
    from coartic.warehouse.store.database import open_warehouse
    from coartic.warehouse.store.queries import report_rows

    with open_warehouse(db) as con:
        print_relation(report_rows(con, name), form)
