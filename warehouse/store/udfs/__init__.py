"""Functions that SQL can call on a connection from `connect`."""

from duckdb import DuckDBPyConnection

from coartic.warehouse.store.udfs import piecewise, polynomial


def register_all(con: DuckDBPyConnection) -> None:
    piecewise.register(con)
    polynomial.register(con)
