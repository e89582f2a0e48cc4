"""Writes files safely: whole or not at all, and under names that stay inside their folder."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from coartic.ingest.errors import CoarticError

StrPath = str | os.PathLike[str]

_NAME_BYTES = 80  # so that a file name may join three parts, within the 255 bytes that file systems allow


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only once it is whole."""
    if Path(path).is_dir():
        raise CoarticError(f"{path} is a folder; give the name of a file")
    if Path(path).exists() and not Path(path).is_file():
        yield Path(path)  # a pipe or a device, such as /dev/stdout, can only be written in place
        return
    target = Path(path).resolve()  # a link keeps pointing at the file
    target.parent.mkdir(parents=True, exist_ok=True)
    draft = target.with_name(f".coartic-{os.urandom(6).hex()}.partial")
    try:
        yield draft
        if target.exists():
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    except OSError as error:
        if error.filename == str(draft):  # the user has never heard of the draft
            error.filename = str(path)
        raise
    finally:
        if draft.exists():
            draft.unlink()


def require_empty_folder(folder: StrPath) -> None:
    """Refuse a folder that already holds something. It need not exist."""
    path = Path(folder)
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise CoarticError(f"{folder} is not empty, and was left as it is; name a new folder")


def require_absent(paths: Iterable[Path]) -> None:
    """Refuse to write a set of files if any of them exists."""
    for path in paths:
        if path.exists():
            raise CoarticError(f"{path} exists, so nothing was written; name another folder, or give --overwrite")


def require_writable(path: StrPath) -> None:
    """Refuse, before long work, a file that could not be written after it. Nothing is made."""
    from tempfile import TemporaryFile  # slow to import

    try:
        target = Path(path).resolve()
        if target.is_dir():
            raise CoarticError(f"{path} is a folder; give the name of a file")
        nearest = next(folder for folder in target.parents if folder.exists())
        TemporaryFile(dir=nearest).close()
    except OSError as error:
        raise CoarticError(f"{path} cannot be written ({error.strerror}); name another place") from error


def mirrored_paths(folder: StrPath, recordings: Iterable[str], suffix: str) -> dict[str, Path]:
    """Return a file for each recording, in folders that mirror the corpus's.

    A name that comes from a list may hold anything, such as `..`, and its file still lies inside `folder`.
    """
    paths = {}
    for name in recordings:
        parts = re.sub(r"[\\\0]", "_", name).split("/")
        *folders, stem = (part if part.strip(".") else "_" for part in parts)
        paths[name] = Path(folder).joinpath(*folders, stem + suffix)
    for path, uses in Counter(paths.values()).items():
        if uses > 1:
            raise CoarticError(f"two recordings would be written to {path}; rename one of them in the corpus")
    return paths


def plain_name(text: str) -> str:
    """Return text as part of a file name: its letters, digits and accents, with a hyphen for all else."""
    plain = re.sub(r"[^\w\u0300-\u036f]+", "-", text)
    return plain.encode()[-_NAME_BYTES:].decode(errors="ignore").strip("-")
