"""Files as bytes and as text."""

import json
import os
import re
from collections.abc import Iterator, Sequence

from coartic.ingest import limits
from coartic.ingest.errors import CoarticError, InputError
from coartic.ingest.files import StrPath

_EXAMPLES = "cp1252 (Western European), cp1251 (Cyrillic) or gbk (Chinese)"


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


def check_encoding(encoding: str | None) -> None:
    """Refuse a value of `--encoding` that names no encoding of text."""
    if not encoding:
        return
    try:
        b"text".decode(encoding, "replace")
    except (LookupError, ValueError):
        raise CoarticError(f"--encoding {quoted(encoding)} is unknown; give one such as {_EXAMPLES}") from None


def decode(data: bytes, path: StrPath, encoding: str | None = None) -> str:
    """Return a file's text, with `\\n` for every line end. `encoding` serves only if the file is not Unicode.

    No other encoding is guessed, since one byte is `è`, `č` or `и`.
    """
    check_encoding(encoding)
    try:
        return _decode_as(json.detect_encoding(data), data, path, "is not Unicode")
    except InputError:
        if not encoding:
            raise
    return _decode_as(encoding, data, path, f"is neither Unicode nor {encoding}")


def read_text(path: StrPath, encoding: str | None = None) -> str:
    return decode(read_bytes(path), path, encoding)


def _decode_as(encoding: str, data: bytes, path: StrPath, fault: str) -> str:
    try:
        text = _with_plain_line_ends(data.decode(encoding))
        if "\0" not in text:  # it is valid in every encoding, but only binary files have it
            return text
        before_fault = text[: text.index("\0")]
    except UnicodeDecodeError as error:
        before_fault = _with_plain_line_ends(error.object[: error.start].decode(encoding, "replace"))
    remedy = f"name its encoding with --encoding, such as {_EXAMPLES}, or save it as UTF-8"
    raise InputError(path, f"{fault}; {remedy}", before_fault.count("\n") + 1)


def _with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    """Yield the lines that are not blank, stripped, with their numbers."""
    for number, match in enumerate(re.finditer(r".*\n?", text), 1):
        if line := match[0].strip():
            yield number, line


def first_few(items: Sequence[str], limit: int) -> str:
    """Return the start of a list as a message shows it, with dots if there is more."""
    return ", ".join(items[:limit]) + (", ..." if len(items) > limit else "")


def quoted(text: str, width: int = 60) -> str:
    """Return a user's text as a message shows it: quoted, on one line, and cut short."""
    shown = "".join(character if character.isprintable() else " " for character in text[:width])
    return f'"{shown}..."' if len(text) > width else f'"{shown}"'
