"""Files as bytes and as text."""

import os
import re
from collections.abc import Iterator

from coartic.ingest import limits
from coartic.ingest.errors import InputError
from coartic.ingest.files import StrPath


def unreadable(path: StrPath, error: OSError) -> InputError:
    return InputError(path, f"cannot be read ({error.strerror or error}); check the path and its permissions")


def read_bytes(path: StrPath, limit: int = limits.LIST_FILE_BYTES) -> bytes:
    try:
        with open(path, "rb", buffering=0) as file:  # noqa: PTH123 (a Path costs as much as the read)
            if os.fstat(file.fileno()).st_size > limit:
                raise InputError(path, f"is over the limit of {limit // limits.MEGABYTE} MB for such a file; split it")
            return file.readall()
    except OSError as error:
        raise unreadable(path, error) from None


def decode(data: bytes, path: StrPath) -> str:
    """Return the text of UTF-8, UTF-16 or Windows Latin bytes, with `\\n` for every line end."""
    from charset_normalizer import from_bytes

    match = from_bytes(data, cp_isolation=["ascii", "utf_8", "utf_16", "cp1252"]).best()
    if match is None or "\0" in (text := str(match)):
        raise InputError(
            path, "is not text in UTF-8, UTF-16 with a byte-order mark, or Windows Latin; save it as UTF-8"
        )
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def read_text(path: StrPath, limit: int = limits.LIST_FILE_BYTES) -> str:
    return decode(read_bytes(path, limit), path)


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank, stripped, with their numbers."""
    for number, match in enumerate(re.finditer(r".*\n?", text), 1):
        if line := match[0].strip():
            yield number, line


def quoted(text: str, width: int = 60) -> str:
    """Return a user's text as a message shows it: quoted, on one line, and cut short."""
    shown = "".join(character if character.isprintable() else " " for character in text[:width])
    return f'"{shown}..."' if len(text) > width else f'"{shown}"'
