"""The commands under `coartic experiment`."""

from pathlib import Path

from coartic.warehouse.formats import Format, print_relation


def print_report(db: Path, name: str, form: Format) -> None:
    from coartic.warehouse.database import open_warehouse
    from coartic.warehouse.queries import report_rows

    with open_warehouse(db) as con:
        print_relation(report_rows(con, name), form)
