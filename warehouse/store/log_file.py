"""Where DuckDB keeps a file's write-ahead log.

It takes a path for a web address, and so puts `.wal` before the first `?`. For `why?/a.duckdb`, the log is then
`why.wal?/a.duckdb`, in a folder that must exist for anything to be written. No link or setting avoids this.
"""

import atexit
import os
from contextlib import suppress
from pathlib import Path

from coartic.ingest.errors import InputError


def log_path(path: Path) -> Path:
    before, mark, after = str(path.resolve()).partition("?")
    return Path(f"{before}.wal{mark}{after}")


def make_log_folder(path: Path) -> None:
    """Give the log a folder until this process ends, if it does not lie beside the file."""
    folder = log_path(path).parent
    if folder == path.resolve().parent:
        return
    claim = folder / f".coartic-{os.getpid()}"  # so that no other process finds the folder empty
    try:
        claim.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        message = f"needs the folder {folder} for its log ({error.strerror}); move it to a path with no `?`"
        raise InputError(path, message) from None
    atexit.register(_remove_if_empty, claim)


def _remove_if_empty(claim: Path) -> None:
    with suppress(OSError):
        os.removedirs(claim)
