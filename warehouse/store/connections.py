"""Connections to a DuckDB file, any number of which may be open in one process.

DuckDB gives all of a process's connections to a file one shared instance, which has the file attached either for
reading or for writing. To write while others read, the file is attached afresh under them, and then put back.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError, InputError
from coartic.warehouse.store.browsing import after_browser
from coartic.warehouse.store.faults import explain_opening
from coartic.warehouse.store.log_file import make_log_folder
from coartic.warehouse.store.quoting import identifier, literal

CONFIG: dict[str, str] = {
    "storage_compatibility_version": "v1.4.0",  # so that DuckDB 1.x clients open the file
    "autoinstall_known_extensions": "false",
}
_BYTES_PER_THREAD = 100_000_000  # about three times what our largest query cannot do without
_writers: dict[Path, AbstractContextManager] = {}


def one_writer(path: Path) -> AbstractContextManager:
    """Return the lock by which this process's threads take turns to write a file.

    DuckDB would let them write together, and two that each add "the next run" would both take the same number.
    """
    return _writers.setdefault(path.resolve(), threading.RLock())


def check_path(path: Path) -> None:
    """Refuse a path that DuckDB cannot open, or would take for another."""
    text = str(path.resolve())
    if os.sep != "\\" and "\\" in text:
        raise InputError(path, "DuckDB takes the backslash in this path for a `/`; name a file without one with --db")
    if text != os.fsencode(text).decode(errors="replace") and os.name == "posix":
        raise InputError(path, "this path is not UTF-8; use a UTF-8 locale, or name another file with --db")


def connect_to_file(path: Path, read_only: bool) -> DuckDBPyConnection:
    """Return a connection. Where this process has the file open already, it is in that mode, whatever is asked."""
    resolved = path.resolve()
    check_path(path)
    if not read_only:
        make_log_folder(path)
    # The prefix stops DuckDB from guessing another kind of file, and fetching an extension for it.
    address = f"duckdb:{resolved}"
    config = CONFIG | {"temp_directory": f"{resolved}.tmp"}
    try:
        try:
            con = after_browser(path, lambda: duckdb.connect(address, read_only=read_only, config=dict(config)))
        except (duckdb.ConnectionException, duckdb.ResourceInUseException):
            con = duckdb.connect(address, read_only=not read_only, config=dict(config))
    except duckdb.Error as error:
        raise explain_opening(path, error) from error
    con.execute("set enable_progress_bar = false")
    return con


def is_read_only(con: DuckDBPyConnection) -> bool:
    [(answer,)] = con.execute(
        "select readonly from duckdb_databases() where database_name = current_database()"
    ).fetchall()
    return answer


def is_shared(con: DuckDBPyConnection) -> bool:
    """Tell whether this process has another connection to the same file."""
    return con.execute("select count > 1 from duckdb_connection_count()").fetchall() == [(True,)]


@contextmanager
def writable(con: DuckDBPyConnection, path: Path) -> Iterator[None]:
    """Let a connection write during the block. The process's other connections stay open, and see the changes."""
    if not is_read_only(con):
        yield
        return
    attach_again(con, path, read_only=False)
    try:
        yield
    finally:
        with suppress(duckdb.Error):
            con.rollback()
        with suppress(duckdb.Error, CoarticError):  # it must not hide the error that ended the block
            attach_again(con, path, read_only=True)


def attach_again(con: DuckDBPyConnection, path: Path, read_only: bool) -> None:
    """Attach the file anew for all of the process's connections. If that fails, they can still read it."""
    if not read_only:
        make_log_folder(path)
    [(name,)] = con.execute("select current_database()").fetchall()
    name = identifier(name)
    attach = f"attach {literal(str(path.resolve()))} as {name}"
    # A connection cannot detach the database that it is using.
    con.execute(f"attach ':memory:' as stored_waiting (read_write); use stored_waiting; detach {name}")
    mode = "read_only" if read_only else "read_write"
    try:
        after_browser(path, lambda: con.execute(f"{attach} (type duckdb, {mode})"))
    except duckdb.Error as error:
        with suppress(duckdb.Error):
            con.execute(f"{attach} (type duckdb, read_only)")
        raise explain_opening(path, error) from error
    finally:
        with suppress(duckdb.Error):
            con.execute(f"use {name}; detach stored_waiting")


def set_limits(con: DuckDBPyConnection, threads: int | None = None, memory_limit: str | None = None) -> None:
    """Limit DuckDB's threads and memory, for all of the process's connections to this file."""
    if threads:
        con.execute("set threads = ?", [threads])
    if memory_limit:
        try:
            con.execute("set memory_limit = ?", [memory_limit])
        except duckdb.ParserException:
            raise CoarticError(f'--memory-limit "{memory_limit}" is not understood; give a size such as 4GB') from None


@contextmanager
def limited(con: DuckDBPyConnection, threads: int | None = None, memory_limit: str | None = None) -> Iterator[None]:
    """Limit DuckDB during the block alone, since other connections share its settings."""
    if not (threads or memory_limit):
        yield
        return
    query = "select current_setting('threads'), current_setting('memory_limit')"
    [(old_threads, old_limit)] = con.execute(query).fetchall()
    try:
        set_limits(con, threads, memory_limit)
        yield
    finally:
        # Only what was set: each new memory limit makes DuckDB hand its spare memory back.
        with suppress(duckdb.Error):
            set_limits(con, threads and old_threads, memory_limit and old_limit)


def memory_limit_of(con: DuckDBPyConnection) -> int:
    [(n_bytes,)] = con.execute("select parse_formatted_bytes(current_setting('memory_limit'))").fetchall()
    return n_bytes


def sparing(con: DuckDBPyConnection, extra_bytes: int) -> AbstractContextManager[None]:
    """Let DuckDB take only so much more memory during the block. Beyond that it drops cached rows, or spills."""
    query = "select current_setting('threads'), sum(memory_usage_bytes) from duckdb_memory()"
    [(threads, in_use)] = con.execute(query).fetchall()
    wanted = in_use + _BYTES_PER_THREAD * threads + extra_bytes
    return limited(con, memory_limit=f"{wanted}B" if wanted < memory_limit_of(con) else None)
