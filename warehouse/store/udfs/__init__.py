"""Functions that SQL can call on a connection from `connect`. Each module here has a `register(con)`."""

import pkgutil
from collections.abc import Callable
from importlib import import_module
from typing import Any

from duckdb import DuckDBPyConnection
from duckdb.func import FunctionNullHandling, PythonUDFType


def add_function(con: DuckDBPyConnection, name: str, function: Callable, parameters: list[str], result: str) -> None:
    """Register a function of Arrow columns, which sees NULLs itself."""
    types: list[Any] = [con.sqltype(parameter) for parameter in parameters]
    con.create_function(
        name, function, types, con.sqltype(result), type=PythonUDFType.ARROW, null_handling=FunctionNullHandling.SPECIAL
    )


def register_all(con: DuckDBPyConnection) -> None:
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}").register(con)
