"""Lists a corpus's files, without opening any."""

import os
import stat
import unicodedata
from typing import NamedTuple

from coartic.ingest.errors import Problem
from coartic.ingest.stamps import file_stamp
from coartic.ingest.text import unreadable

_LITTER = ("__MACOSX", "__pycache__", "$RECYCLE.BIN")


class Entry(NamedTuple):
    """A file of the corpus. `path` is as the disk spells it; `folder` and `stem` are `composed`."""

    path: str
    folder: str
    stem: str
    suffix: str  # in lower case
    stamp: str


def composed(text: str) -> str:
    """Join letters with their accents (NFC), which macOS stores apart in file names."""
    return text if text.isascii() else unicodedata.normalize("NFC", text)


def entry_of(path: str, stamp: str) -> Entry:
    folder, _, name = composed(path).rpartition("/")
    stem, dot, suffix = name.rpartition(".")
    return Entry(path, folder, stem, "." + suffix.lower(), stamp) if dot else Entry(path, folder, name, "", stamp)


def walk(root: str, problems: list[Problem]) -> list[Entry]:
    """Return the files under a folder in order. Links are followed, but no folder is listed twice."""
    entries = []
    top = os.stat(root)  # noqa: PTH116
    seen = {(top.st_dev, top.st_ino)}  # folders, by device and inode; some file systems give every inode as 0
    folders: list[str] = [""]
    links: list[tuple[str, os.stat_result]] = []
    while folders or links:
        if not folders:  # links come last, so that a folder keeps its own name
            path, status = links.pop(0)
            if (status.st_dev, status.st_ino) in seen:
                problems.append(Problem(path, None, "warning", "links to a folder that is read under its own name"))
                continue
            seen.add((status.st_dev, status.st_ino))
            folders.append(path + "/")
        prefix = folders.pop()
        for item in _items(root, prefix, problems):
            path = prefix + item.name
            try:
                status = item.stat()
            except OSError as error:
                problems.append(unreadable(path, error).as_problem())
                continue
            if stat.S_ISREG(status.st_mode):
                entries.append(entry_of(path, file_stamp(status)))
            elif stat.S_ISDIR(status.st_mode) and item.is_symlink():
                links.append((path, status))
            elif stat.S_ISDIR(status.st_mode) and (not status.st_ino or (status.st_dev, status.st_ino) not in seen):
                seen.add((status.st_dev, status.st_ino))
                folders.append(path + "/")
    return sorted(entries)


def _items(root: str, prefix: str, problems: list[Problem]) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(f"{root}/{prefix}") as listing:
            items = [item for item in listing if not item.name.startswith((".", "~$")) and item.name not in _LITTER]
    except OSError as error:
        problems.append(unreadable(prefix or ".", error).as_problem())
        return []
    usable = []
    for item in sorted(items, key=lambda item: item.name):
        shown = item.name if item.name.isascii() else os.fsencode(item.name).decode(errors="replace")
        if shown == item.name:
            usable.append(item)
        else:
            problems.append(Problem(prefix + shown, None, "error", "has a name that is not UTF-8; rename it"))
    return usable
