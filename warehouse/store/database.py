"""Opens warehouse files, and refuses files that are not ours to open."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Annotated, Unpack

import duckdb
from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError, InputError
from coartic.ingest.files import StrPath, replacing, require_writable
from coartic.warehouse.runtime.options import Db, Limits
from coartic.warehouse.runtime.progress import say, warn
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.runtime.signatures import Option, public
from coartic.warehouse.store import schema
from coartic.warehouse.store.connections import (
    attach_again,
    connect_to_file,
    is_read_only,
    is_shared,
    limited,
    one_writer,
    set_limits,
    writable,
)
from coartic.warehouse.store.copies import copy_coarticulation, copy_levels, drop_stale_copies
from coartic.warehouse.store.faults import WarehouseInUse, explain_statement, not_a_warehouse
from coartic.warehouse.store.waiting import new_waiting_file, take_in, waiting_files
from coartic.warehouse.store.waiting_corrections import apply_waiting, waiting_correction_files


@public
def connect(
    db: Db = DEFAULT_DB,
    *,
    read_only: Annotated[bool, Option("Refuse statements that would change the warehouse.")] = True,
    **limits: Unpack[Limits],
) -> DuckDBPyConnection:
    """Return a DuckDB connection to a warehouse, with the fitting functions registered.

    Other programs cannot write to the file until it is closed.
    """
    from coartic.warehouse.store import udfs  # slow to import, and reports do without it

    with ExitStack() as stack:
        con = stack.enter_context(_connect_to_warehouse(Path(db), read_only))
        if not read_only and is_read_only(con):
            attach_again(con, Path(db), read_only=False)
        set_limits(con, **limits)
        udfs.register_all(con)
        stack.pop_all()
    return con


@contextmanager
def open_warehouse(db: StrPath, *, read_only: bool = True, **limits: Unpack[Limits]) -> Iterator[DuckDBPyConnection]:
    """Yield a connection to a warehouse as it is, without the fitting functions."""
    path = Path(db)
    with ExitStack() as stack:
        if not read_only:
            stack.enter_context(one_writer(path))
        con = stack.enter_context(_connect_to_warehouse(path, read_only))
        if not read_only:
            stack.enter_context(writable(con, path))
        stack.enter_context(limited(con, **limits))
        stack.enter_context(explained(path))
        yield con


@contextmanager
def transaction(
    db: StrPath, *, create: bool = True, may_be_slow: bool = False, **limits: Unpack[Limits]
) -> Iterator[DuckDBPyConnection]:
    """Yield a connection to an up-to-date warehouse, made if need be. All that it does is kept, or none.

    With `may_be_slow`, the copies of coarticulation are then made too, if the last build asked for them.
    """
    path = Path(db)
    with one_writer(path):
        _take_in_waiting(path)
        _take_in_corrections(path)
        with _transaction(path, create, may_be_slow, **limits) as con:
            yield con
        _take_in_corrections(path)  # those that were made meanwhile


@contextmanager
def result_transaction(db: StrPath, **limits: Unpack[Limits]) -> Iterator[DuckDBPyConnection]:
    """Like `transaction`, for one finished result. If the warehouse is in use, the result waits in a file beside it."""
    with ExitStack() as stack:
        try:
            con = stack.enter_context(transaction(db, **limits))
        except WarehouseInUse:
            pass
        else:
            yield con
            return
    waiting = new_waiting_file(Path(db))
    with replacing(waiting) as draft, _transaction(draft, True, **limits) as con:
        yield con
    _warn_of_waiting(Path(db), waiting)


def _take_in_waiting(path: Path) -> None:
    """Move waiting results into the warehouse. Only its being in use is an error: any other fault leaves them be."""
    for file in waiting_files(path):
        try:
            with one_writer(path), _transaction(path, True) as con:
                if not file.exists():  # another process got there first
                    continue
                with _connect(file, read_only=True) as waiting:
                    format_of(waiting, file)
                    take_in(con, waiting)
            file.unlink(missing_ok=True)
        except (CoarticError, OSError, duckdb.Error) as error:
            if isinstance(error, WarehouseInUse) and error.path == str(path):
                raise
            warn(f"warning: the results that wait in {file} cannot be moved into {path}: {error}")
        else:
            say(f"Took in the results that waited in {file}")


def _take_in_corrections(path: Path) -> None:
    """Apply the corrections that `coartic browse` could not write, if the warehouse can now be written."""
    if not (waiting_correction_files(path) and path.is_file()):
        return
    try:
        with one_writer(path), _connect(path, read_only=False) as con, writable(con, path):
            format_of(con, path)
            apply_waiting(con, path)
    except (CoarticError, OSError, duckdb.Error) as error:
        warn(f"warning: corrections from `coartic browse` wait beside {path}, and are not yet applied: {error}")


def _warn_of_waiting(path: Path, waiting: Path) -> None:
    warn(
        f"warning: another program has {path} open, so finished results wait in {waiting}. "
        "Close it, and the next coartic command takes them in"
    )


@contextmanager
def _transaction(
    path: Path, create: bool, may_be_slow: bool = False, **limits: Unpack[Limits]
) -> Iterator[DuckDBPyConnection]:
    from coartic.warehouse.store.blank import is_unused, start_file  # reports should not pay for its imports

    is_new = is_unused(path)
    if is_new and not create:
        raise _no_warehouse(path)
    if is_new:
        start_file(path)
    con = _connect(path, read_only=False)
    try:
        with con, explained(path):
            if is_new and is_shared(con):  # with one that was opened on a file of this name, since deleted
                attach_again(con, path, read_only=is_read_only(con))
            with writable(con, path), limited(con, **limits):
                _prepare_to_write(con)
                with _all_or_nothing(con):
                    restorations = schema.upgrade(con, format_of(con, path))
                    yield con
                    lacks_copies = drop_stale_copies(con)
                is_new = False  # what is committed stays
                for restoration in restorations:
                    warn(restoration)
                if lacks_copies:
                    _copy_results(con, copy_levels, "the context sizes' errors")
                if may_be_slow:
                    _copy_results(con, copy_coarticulation, "the figures of coarticulation")
    except BaseException:
        if is_new:
            path.unlink(missing_ok=True)
        raise


def _copy_results(con: DuckDBPyConnection, copy: Callable[[DuckDBPyConnection], None], results: str) -> None:
    """The copies only save time, so they have a transaction of their own, whose failure undoes nothing else."""
    try:
        with _all_or_nothing(con):
            copy(con)
    except (duckdb.OutOfMemoryException, duckdb.IOException, duckdb.TransactionException) as error:
        cause = str(error).splitlines()[0]
        warn(f"warning: {results} could not be stored, so each report works them out ({cause})")
    except BaseException:
        warn("The changes were stored before this stopped; only the scoring was left undone")
        raise


def _prepare_to_write(con: DuckDBPyConnection) -> None:
    from coartic.warehouse.store import udfs

    # Searching for a way to compress floats and short strings costs a third of a load, and saves little.
    con.execute("set disabled_compression_methods = 'alp,alprd,fsst'")
    con.execute("set write_buffer_row_group_count = 1")  # writes as it goes, not all at the commit
    udfs.register_all(con)  # a transaction cannot see a function that is registered after it begins


@contextmanager
def _all_or_nothing(con: DuckDBPyConnection) -> Iterator[None]:
    con.begin()
    try:
        yield
    except BaseException:
        with suppress(duckdb.Error):
            con.rollback()
        raise
    con.commit()


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Give a remedy for those of DuckDB's errors that have one."""
    try:
        yield
    except Exception as error:
        if explanation := explain_statement(path, error):
            raise explanation from error
        raise


def check_writable(db: StrPath, **limits: Unpack[Limits]) -> None:
    """Refuse a file that is locked or not ours before long work, and not after it. Nothing is changed or made."""
    from coartic.warehouse.store.blank import is_unused

    path = Path(db)
    with one_writer(path):
        if is_unused(path):
            require_writable(path)
        else:
            with _connect(path, read_only=False) as con, writable(con, path):
                format_of(con, path)
    if limits.get("memory_limit"):
        with duckdb.connect() as scratch:
            set_limits(scratch, **limits)


@public
def upgrade(db: Db = DEFAULT_DB, **limits: Unpack[Limits]) -> None:
    """Give a warehouse this release's tables and views, and new stored copies, without reading its corpus."""
    with transaction(db, create=False, may_be_slow=True, **limits) as con:
        con.execute("delete from stored_copies")


def _connect(path: Path, read_only: bool) -> DuckDBPyConnection:
    if not path.is_file():
        raise not_a_warehouse(path)
    return connect_to_file(path, read_only)


def _connect_to_warehouse(path: Path, read_only: bool) -> DuckDBPyConnection:
    try:
        _take_in_waiting(path)
    except WarehouseInUse:
        for file in waiting_files(path):
            _warn_of_waiting(path, file)
    _take_in_corrections(path)
    if not path.exists():
        raise _no_warehouse(path)
    with ExitStack() as stack:
        con = stack.enter_context(_connect(path, read_only))
        stored_format = format_of(con, path)
        if not stored_format:
            raise _no_warehouse(path)
        stack.pop_all()
    if stored_format < schema.latest_format():
        warn(f"warning: {path} has the views of an earlier release; `coartic upgrade` gives it the corrected ones")
    return con


def _no_warehouse(path: Path) -> InputError:
    return InputError(
        path, "there is no warehouse here yet; make one with `coartic build CORPUS`, or name one with --db"
    )


def format_of(con: DuckDBPyConnection, path: Path) -> int:
    """Return the file's format version, which is 0 for an empty database."""
    names = schema.object_names(con)
    if not names:
        return 0
    if not {"stored_migrations", "stored_definitions"} <= names:
        raise not_a_warehouse(path)
    [(stored_format, release)] = con.execute(
        "select max(format_version), arg_max(release, format_version) from stored_migrations"
    ).fetchall()
    if stored_format > schema.latest_format():
        raise InputError(
            path,
            f"a newer release of coartic ({release}) wrote it in format {stored_format}, and this one reads up to "
            f"format {schema.latest_format()}; upgrade coartic",
        )
    return stored_format
