"""HTK's way to write a name, in label files, models and lattices alike.

A name may stand in single or double quotes. A backslash takes the next character as it is, or starts three octal
digits that give one byte; HTK writes everything outside ASCII that way.
"""

import re

_ESCAPE = re.compile(rb"\\(?:([0-3][0-7]{2})|(.))")
_ESCAPE_BESIDE_SAMPA = re.compile(rb"""\\(?:([0-3][0-7]{2})|(\\|(?<=^\\)["']))""")


def unquote(name: str, *, sampa_backslash: bool = False) -> str:
    r"""Undo HTK's quotes and escapes. A byte that is not UTF-8 is shown as `\xe9`, so that names stay distinct.

    With `sampa_backslash`, a backslash that HTK would not have written stays, as in X-SAMPA's `r\_0`.
    """
    if len(name) > 1 and name[0] == name[-1] and name[0] in "\"'":
        name = name[1:-1]
    if "\\" not in name:
        return name
    escape = _ESCAPE_BESIDE_SAMPA if sampa_backslash else _ESCAPE
    return escape.sub(_escaped_byte, name.encode()).decode(errors="backslashreplace")


def quote(name: str) -> str:
    """Write a name as one word that HTK reads back."""
    escaped = re.sub(r"""^["']|\\""", r"\\\g<0>", name)
    return re.sub(r"\s", lambda space: "".join(f"\\{byte:03o}" for byte in space[0].encode()), escaped)


def _escaped_byte(escape: re.Match[bytes]) -> bytes:
    octal, character = escape.groups()
    return character or bytes([int(octal, 8)])
