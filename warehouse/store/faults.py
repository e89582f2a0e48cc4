"""Turns DuckDB's errors into causes and remedies. Their text, which tells them apart, is matched only here."""

import re
from pathlib import Path

import duckdb

from coartic.ingest.errors import CoarticError, InputError
from coartic.warehouse.store.corrections import describe_measures

_HOLDER = "Conflicting lock is held in "
_HOLDING_PROCESS = re.compile(_HOLDER + r".*?PID (\d+)")
_NO_CHANNEL = 'there is no channel "'
_REPEATED_CORRECTION = re.compile(r'Duplicate key "phone_id: (\d+), measure: (\w+)"')


class WarehouseInUse(InputError):
    """Another connection has the file open."""


def not_a_warehouse(path: Path) -> InputError:
    return InputError(path, "this is not a coartic warehouse, and was left as it is; name another file with --db")


def holding_process(error: duckdb.Error) -> int | None:
    """Return the id of the process whose lock on a file caused an error, if one did."""
    found = _HOLDING_PROCESS.search(str(error))
    return int(found[1]) if found else None


def explain_opening(path: Path, error: duckdb.Error) -> InputError:
    message = str(error)
    if "not a valid DuckDB" in message:
        return not_a_warehouse(path)
    if _HOLDER in message:
        holder = message.partition(_HOLDER)[2].partition(". ")[0]
        return WarehouseInUse(path, f"another program has it open: {holder}. Close its connection, then try again")
    if isinstance(error, duckdb.ConnectionException | duckdb.ResourceInUseException):
        return WarehouseInUse(
            path,
            "this Python process is still using it, through `duckdb.connect` or a result that is not fully fetched; "
            "close that connection",
        )
    return InputError(path, message)


def explain_statement(path: Path, error: BaseException) -> CoarticError | None:
    """Return what to tell the user in place of an error, if it is one of those that have a plain remedy."""
    if not isinstance(error, duckdb.Error):
        return None
    if "Could not write file" in str(error):
        return InputError(path, f"it is unchanged; free some space and try again ({error})")
    if isinstance(error, duckdb.OutOfMemoryException):
        return CoarticError(f"{str(error).splitlines()[0]}; raise --memory-limit, or lower --threads")
    if "read-only mode" in str(error):
        return CoarticError("this statement would change the warehouse; add --write (write=True) to allow it")
    if 'CHECK constraint failed on table "corrections"' in str(error):
        return CoarticError(f"that is no measure, or no value for it; `corrections` takes {describe_measures()}")
    if repeated := _REPEATED_CORRECTION.search(str(error)):
        return CoarticError(f"token {repeated[1]} has a row for {repeated[2]} already; use `insert or replace`")
    if _NO_CHANNEL in str(error):
        return CoarticError(_NO_CHANNEL + str(error).partition(_NO_CHANNEL)[2])
    return None
