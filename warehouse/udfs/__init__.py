"""Functions that SQL can call on a connection from `connect`. Each module here has a `register(con)`."""

import pkgutil
from importlib import import_module

from duckdb import DuckDBPyConnection


def register_all(con: DuckDBPyConnection) -> None:
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}").register(con)
