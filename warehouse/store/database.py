"""Opens warehouse files, and refuses files that are not ours to open."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError, InputError
from coartic.ingest.files import StrPath
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.store import schema
from coartic.warehouse.store.definitions import SQL_ROOT

_CONFIG: dict[str, str] = {
    "storage_compatibility_version": "v1.4.0",  # so that DuckDB 1.x clients open the file
    "autoinstall_known_extensions": "false",
}


def connect(db: StrPath = DEFAULT_DB, *, read_only: bool = True, memory_limit: str | None = None) -> DuckDBPyConnection:
    """Open a warehouse, with the fitting functions registered."""
    from coartic.warehouse.store import udfs

    con = open_warehouse(db, read_only=read_only, memory_limit=memory_limit)
    udfs.register_all(con)
    return con


def open_warehouse(db: StrPath, *, read_only: bool = True, memory_limit: str | None = None) -> DuckDBPyConnection:
    """Open a warehouse as any SQL client would, which is quicker than `connect`."""
    path = Path(db)
    if path.exists():
        con, stored_format = _open(path, read_only, memory_limit)
        if stored_format:
            return con
        con.close()
    raise InputError(
        path, "there is no warehouse here yet; make one with `coartic build CORPUS`, or name one with --db"
    )


@contextmanager
def transaction(
    db: StrPath, *, memory_limit: str | None = None, threads: int | None = None
) -> Iterator[DuckDBPyConnection]:
    """Yield a connection to an up-to-date warehouse, made if need be. All that it does is kept, or none."""
    path = Path(db)
    is_new = not path.exists() or (path.is_file() and path.stat().st_size == 0)
    if is_new:
        _start_file(path)
    con, stored_format = _open(path, False, memory_limit)
    try:
        # Searching for a way to compress floats and short strings costs a third of a load, and saves little.
        con.execute("set disabled_compression_methods = 'alp,alprd,fsst'")
        con.execute("set write_buffer_row_group_count = 1")  # writes as it goes, not all at the commit
        if threads:
            con.execute("set threads = ?", [threads])
        con.begin()
        schema.upgrade(con, stored_format)
        yield con
        con.commit()
    except BaseException as error:
        with suppress(duckdb.Error):
            con.close()
        if is_new:
            path.unlink(missing_ok=True)
        if isinstance(error, duckdb.Error) and "Could not write file" in str(error):
            raise InputError(path, f"it is unchanged; free some space and try again ({error})") from error
        raise
    con.close()


def _start_file(path: Path) -> None:
    """Copy an empty warehouse that is cached beside the bytecode: binding every view costs more than a small build."""
    path.parent.mkdir(parents=True, exist_ok=True)
    for leftover in (path, Path(f"{path}.wal")):
        leftover.unlink(missing_ok=True)
    empty = SQL_ROOT / "__pycache__" / f"empty-{schema.fingerprint()}.duckdb"
    if not empty.exists():
        if not os.access(SQL_ROOT, os.W_OK):
            return
        for outdated in set(empty.parent.glob("empty-*.duckdb")) - {empty}:
            outdated.unlink(missing_ok=True)
        with _moved_when_whole(empty) as draft, duckdb.connect(draft, config=dict(_CONFIG)) as con:
            con.begin()
            schema.upgrade(con, 0)
            con.commit()
    with _moved_when_whole(path) as draft:
        shutil.copyfile(empty, draft)


@contextmanager
def _moved_when_whole(path: Path) -> Iterator[Path]:
    path.parent.mkdir(exist_ok=True)
    with TemporaryDirectory(dir=path.parent, prefix=f"{path.name}.") as folder:
        yield Path(folder, "draft.duckdb")
        if not path.exists():  # another process may have got there first
            Path(folder, "draft.duckdb").rename(path)


def upgrade(db: StrPath = DEFAULT_DB) -> None:
    """Bring a warehouse from an earlier release up to this one, without reading its corpus."""
    open_warehouse(db).close()
    with transaction(db):
        pass


def is_synthetic(con: DuckDBPyConnection) -> bool:
    """Tell whether the warehouse holds the demo."""
    return con.execute("select corpus is null from stored_builds order by build desc limit 1").fetchall() == [(True,)]


def _open(path: Path, read_only: bool, memory_limit: str | None) -> tuple[DuckDBPyConnection, int]:
    """Return a connection and the file's format version, which is 0 for an empty database."""
    not_ours = InputError(path, "this is not a coartic warehouse, and was left as it is; name another file with --db")
    if path.exists() and not path.is_file():
        raise not_ours
    try:
        # The prefix stops DuckDB from guessing another kind of file, and fetching an extension for it.
        config = _CONFIG | {"temp_directory": f"{path.resolve()}.tmp"}
        con = duckdb.connect(f"duckdb:{path.resolve()}", read_only=read_only, config=dict(config))
    except duckdb.ConnectionException as error:
        raise InputError(path, "this Python process has it open in another mode; close that connection") from error
    except duckdb.IOException as error:
        raise not_ours if "not a valid DuckDB" in str(error) else _explain(path, str(error)) from error
    con.execute("set enable_progress_bar = false")
    if memory_limit:
        con.execute("set memory_limit = ?", [memory_limit])
    names = schema.object_names(con)
    if not names:
        return con, 0
    if not {"stored_migrations", "stored_definitions"} <= names:
        con.close()
        raise not_ours
    [(stored_format, release)] = con.execute(
        "select max(format_version), arg_max(release, format_version) from stored_migrations"
    ).fetchall()
    if stored_format > schema.latest_format():
        con.close()
        raise InputError(
            path,
            f"a newer release of coartic ({release}) wrote it in format {stored_format}, and this one reads up to "
            f"format {schema.latest_format()}; upgrade coartic",
        )
    return con, stored_format


def _explain(path: Path, message: str) -> CoarticError:
    if "Conflicting lock is held in " in message:
        holder = message.split("Conflicting lock is held in ")[1].split(". ")[0]
        return InputError(path, f"another program has it open: {holder}. Close its connection, then try again")
    return InputError(path, message)
