"""Shell pipes in `wav.scp`. None is ever run: one that only decodes a file is replaced by that file."""

import re

_FILE = r"""(?P<file>[^\s'"-][^\s'"]*+|'[^']++'|"[^"]++")"""
_SOX_OUTPUT = r"(?:-[trbce] ?[\w.-]++|-[DGRqs2]|-V\d?|--(?:type|rate|bits|channels|encoding)[ =][\w.-]++)"
_SOX_INPUT = r"(?:-[DGRq]|-V\d?|-t ?(?:wav|flac|sph|mp3|ogg))"
_PLAIN = {
    "sox": rf"(?:{_SOX_INPUT} )*+{_FILE} (?:{_SOX_OUTPUT} )*+-(?: remix (?P<channel>[1-9]))?",
    "flac": rf"(?:(?:-[cdsf]++|--(?:decode|stdout|silent|totally-silent)) )++{_FILE}",
    "sph2pipe": rf"(?:-f ?(?:wav|rif) |-p |-c ?(?P<channel>[12]) )*+{_FILE}",
}


def plain_file(command: str) -> tuple[str, int] | None:
    """Return the file and channel (0 for all) that a command only decodes, or None if it does anything else."""
    program, _, arguments = " ".join(command.removesuffix("|").split()).partition(" ")
    shape = _PLAIN.get(program.rpartition("/")[2])
    if shape is None or re.search(r"[|;&<>`$*]", program + arguments):
        return None
    match = re.fullmatch(shape, arguments)
    if match is None:
        return None
    return match["file"].strip("'\""), int(match.groupdict().get("channel") or 0)
