"""Starts a new warehouse as a copy of an empty one: binding and commenting every view costs more than a small build.

The empty one is kept in the user's cache folder. Where that cannot be written, each warehouse is made from nothing.
"""

import zlib
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
from platformdirs import user_cache_path

from coartic.ingest.files import replacing
from coartic.warehouse.store import schema
from coartic.warehouse.store.connections import CONFIG, check_path
from coartic.warehouse.store.log_file import log_path

_KEPT = 8  # one serves each installed copy of coartic
_NO_CACHE = (OSError, RuntimeError)  # the second, for a user with no home


def start_file(path: Path) -> None:
    check_path(path)
    content = _cached_blank() or _make_blank()
    path.parent.mkdir(parents=True, exist_ok=True)
    if not is_unused(path):
        return  # another process got there first
    log_path(path).unlink(missing_ok=True)
    with replacing(path) as draft:
        draft.write_bytes(content)


def is_unused(path: Path) -> bool:
    return not path.exists() or (path.is_file() and path.stat().st_size == 0)


def _cached_blank() -> bytes | None:
    with suppress(*_NO_CACHE):
        for path in user_cache_path("coartic").glob(f"empty-{schema.fingerprint()}-*.duckdb"):
            content = path.read_bytes()
            if path.name == _name_for(content):
                return content
    return None


def _make_blank() -> bytes:
    with TemporaryDirectory() as folder:
        path = Path(folder, "empty.duckdb")
        with duckdb.connect(path, config=dict(CONFIG)) as con:
            con.begin()
            schema.upgrade(con, 0)
            con.commit()
        content = path.read_bytes()
    with suppress(*_NO_CACHE):
        _keep(content)
    return content


def _keep(content: bytes) -> None:
    cache = user_cache_path("coartic")
    with replacing(cache / _name_for(content)) as draft:
        draft.write_bytes(content)
    oldest_first = sorted(cache.glob("empty-*.duckdb"), key=lambda path: path.stat().st_mtime)
    for path in oldest_first[:-_KEPT]:
        path.unlink()


def _name_for(content: bytes) -> str:
    """The name holds a checksum, so that a damaged copy is never used."""
    return f"empty-{schema.fingerprint()}-{zlib.crc32(content):08x}.duckdb"
