"""A temporary table from which a long export is written in little memory."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import duckdb
from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.warehouse.store.quoting import literal

_OPTIONS = "read_write, row_group_size 2048, storage_version 'latest', recovery_mode no_wal_writes"


@contextmanager
def in_small_groups(con: DuckDBPyConnection, query: str) -> Iterator[str]:
    """Yield the name of a table that has a query's rows, in order.

    To write rows in order, DuckDB holds all that come from one row group. Where each row opens into many, a group of
    the usual 122,880 takes gigabytes, and only a database on the disk can have smaller ones.
    """
    database = f"scratch_{uuid4().hex}"  # the process's other connections to the warehouse see it too
    with TemporaryDirectory(prefix="coartic-") as folder:
        try:
            try:
                con.execute(f"attach {literal(str(Path(folder, 'rows.duckdb')))} as {database} ({_OPTIONS})")
                con.execute(f"create table {database}.sorted as {query}")
            except duckdb.Error as error:
                if Path(folder).name not in str(error):
                    raise
                raise CoarticError(
                    f"{Path(folder).parent} has no room for a temporary file; free some space, or set TMPDIR"
                ) from error
            yield f"{database}.sorted"
        finally:
            with suppress(duckdb.Error):  # it must not hide the error that ended the block
                con.execute(f"detach {database}")
