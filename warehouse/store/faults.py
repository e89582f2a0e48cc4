"""Turns DuckDB's errors into causes and remedies. Their text, which tells them apart, is matched only here."""

from pathlib import Path

import duckdb

from coartic.ingest.errors import CoarticError, InputError

_HOLDER = "Conflicting lock is held in "


class WarehouseInUse(InputError):
    """Another connection has the file open."""


def not_a_warehouse(path: Path) -> InputError:
    return InputError(path, "this is not a coartic warehouse, and was left as it is; name another file with --db")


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
    if "read-only mode" in str(error):
        return CoarticError("this statement would change the warehouse; add --write (write=True) to allow it")
    return None
