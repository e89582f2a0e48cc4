"""The ledger: a hidden file in each folder of outputs, which tells what coartic wrote from what a person did.

Each line gives a file's name, kind and digest. Lines are only ever appended, so commands that run side by side lose
none of each other's, and damage costs no more than the lines that it touches.
"""

import hashlib
import json
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Literal

LEDGER = ".coartic-outputs.jsonl"

OutputKind = Literal["alignment", "clip", "lexicon", "page", "plot", "table", "textgrid"]


def digest_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]


class Ledger:
    """What has been written to one folder. A ledger that is missing or unreadable lists nothing."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / LEDGER
        self._versions: defaultdict[str, dict[str, str]] = defaultdict(dict)  # by name: the kind of each digest
        with suppress(OSError):
            for line in self._path.read_bytes().splitlines() if self._path.is_file() else ():
                with suppress(TypeError, ValueError):
                    name, kind, digest = map(str, json.loads(line))
                    self._versions[name][digest] = kind

    def __bool__(self) -> bool:
        return bool(self._versions)

    def versions(self, name: str) -> dict[str, str]:
        """Return the kind of each file that was ever written under a name, by its digest."""
        return self._versions.get(_key(name), {})

    def digests(self, kind: OutputKind) -> dict[str, str]:
        """Return the same for the files of one kind, whatever their names."""
        return {digest: kind for versions in self._versions.values() for digest in versions if versions[digest] == kind}

    def names(self, kind: OutputKind) -> list[str]:
        return [name for name, versions in self._versions.items() if kind in versions.values()]

    def add(self, kind: OutputKind, digests: Mapping[str, str]) -> None:
        """Record files by name. If the ledger is not ours to write, they will count as a person's."""
        new = {name: digest for name, digest in digests.items() if self.versions(name).get(digest) != kind}
        if not new:
            return
        # Each line begins with its break, in case the one before was cut short.
        lines = "".join("\n" + json.dumps([_key(name), kind, digest]) for name, digest in new.items())
        with suppress(PermissionError, IsADirectoryError), self._path.open("ab") as file:
            file.write(lines.encode())


def _key(name: str) -> str:
    return unicodedata.normalize("NFC", name)  # macOS may store accents apart
