"""Writes files safely: whole or not at all, and under names that stay inside their folder."""

import errno
import os
import re
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from itertools import takewhile
from pathlib import Path

from coartic.ingest.errors import CoarticError

StrPath = str | os.PathLike[str]

_NAME_BYTES = 80  # so that a file name may join three parts, within the 255 bytes that file systems allow
_DRAFTS = ".coartic-*.partial"
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `path` only once it is whole."""
    refuse_folder(path)
    if Path(path).exists() and not Path(path).is_file():
        yield Path(path)  # a pipe or a device, such as /dev/stdout, can only be written in place
        return
    target = Path(path).resolve()  # a link keeps pointing at the file
    with _drafting(target.parent, path) as draft:
        try:
            yield draft
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            if draft.exists():
                draft.unlink()


@contextmanager
def filling(folder: StrPath) -> Iterator[Path]:
    """Yield a folder to write to, whose contents appear in `folder`, which must be new or empty, once all are whole."""
    require_empty_folder(folder)
    with _drafting(Path(folder), folder) as draft:
        try:
            draft.mkdir()
            yield draft
            for item in list(draft.iterdir()):
                item.rename(Path(folder, item.name))
        finally:
            shutil.rmtree(draft, ignore_errors=True)


@contextmanager
def _drafting(folder: Path, shown: StrPath) -> Iterator[Path]:
    """Yield a hidden name in a folder. After a failure the folders made for it go, and the error names `shown`."""
    missing = _missing_folders(folder)
    draft = folder / _DRAFTS.replace("*", os.urandom(6).hex())
    try:
        if missing:
            folder.mkdir(parents=True, exist_ok=True)
        yield draft
    except BaseException as error:
        for made in missing:
            with suppress(OSError):
                made.rmdir()
        if isinstance(error, OSError):
            is_unnamed = error.filename is None and error.errno in _NO_ROOM
            if is_unnamed or str(error.filename).startswith(str(draft)):  # the user has never heard of the draft
                error.filename = str(shown)
        raise


def _missing_folders(folder: Path) -> list[Path]:
    """Return a folder and those above it, as far as they do not exist."""
    return [] if folder.exists() else list(takewhile(lambda path: not path.exists(), [folder, *folder.parents]))


def refuse_folder(path: StrPath) -> None:
    if Path(path).is_dir():
        raise CoarticError(f"{path} is a folder; give the name of a file")


def require_empty_folder(folder: StrPath) -> None:
    """Refuse a folder that holds more than the drafts of a command that was killed. It need not exist."""
    path = Path(folder)
    if path.exists() and (not path.is_dir() or any(not item.match(_DRAFTS) for item in path.iterdir())):
        raise CoarticError(f"{folder} is not empty, and was left as it is; name a new folder")


def require_writable(path: StrPath) -> None:
    """Refuse, before long work, a file that could not be written after it. Nothing is made."""
    from tempfile import TemporaryFile  # slow to import

    try:
        target = Path(path).resolve()
        refuse_folder(path)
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


def file_identity(path: StrPath) -> tuple[int, int]:
    """Return what is the same for a file under any of its names and links."""
    status = Path(path).stat()
    return status.st_dev, status.st_ino or hash(os.path.realpath(path))  # some file systems give every inode as 0


def package_folder(name: str) -> Path:
    """Return where a package is installed, so that its data can be read without the cost of importing it."""
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError(f"No module named {name!r}")
    return Path(spec.origin).parent
