"""Tied states from HTK's model definitions and tied list."""

import re
from pathlib import Path

from coartic.ingest.clusters.listed import ListedClusters, States
from coartic.ingest.errors import InputError
from coartic.ingest.labels.htk import unquote
from coartic.ingest.phonology.labels import split_triphone
from coartic.ingest.text import decode, quoted, read_text

_NAME = r'"(?:[^"\\]|\\.)*"|[^\s<]+'
_PARTS = re.compile(rf"~h\s*({_NAME})|(?i:<STATE>)\s*(\d+)\s*(?:~s\s*({_NAME}))?|(?i:<ENDHMM>)")


def read_htk_models(path: Path, data: bytes, tied_list: Path) -> ListedClusters:
    """A state's cluster is its `~s` macro; a state written in place is a cluster of its own."""
    if b"\0\0" in data:
        raise InputError(path, "is in HTK's binary form; write it as text with HHEd, leaving out -B")
    models: dict[str, States] = {}
    name, states = None, dict[int, str]()
    for part in _PARTS.finditer(decode(data, path)):
        if part[1]:
            name, states = unquote(part[1]), {}
        elif part[2]:
            states[int(part[2])] = unquote(part[3]) if part[3] else f"{name}[{part[2]}]"
        elif name is not None:
            models[name], name = [states[number] for number in sorted(states)], None
    if name is not None or not models:
        raise InputError(path, "is cut off, or defines no model (~h); give the whole hmmdefs file")
    logical = dict(models)
    for line, text in enumerate(read_text(tied_list).split("\n"), 1):
        if names := [unquote(word) for word in text.split()]:
            if len(names) > 2 or names[-1] not in models:
                message = f"{quoted(text)} names no model of {path.name}; give the tied list made with it"
                raise InputError(tied_list, message, line)
            logical[names[0]] = models[names[-1]]
    return ListedClusters([(*split_triphone(model), clusters) for model, clusters in logical.items()])
