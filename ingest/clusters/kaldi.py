"""Kaldi's decision tree, as text or binary."""

import re
import struct
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from coartic.ingest.clusters.listed import States
from coartic.ingest.errors import InputError
from coartic.ingest.text import quoted, read_text

STATE_KEY = -1
# (kind, key or answer, values that answer yes, children). Kinds are Kaldi's: CE constant, SE split, TE table, NULL.
Node = tuple[str, int, list[int], list[int]]


@dataclass(frozen=True)
class KaldiTree:
    """`centre` is the phone's place in a window of `width` phones. Node 0 is the root."""

    width: int
    centre: int
    nodes: list[Node]
    phone_ids: dict[str, int]

    @property
    def symbols(self) -> set[str]:
        return {symbol for symbol, number in self.phone_ids.items() if number and not re.fullmatch(r"#\d+", symbol)}

    @cached_property
    def _yes(self) -> list[frozenset[int]]:
        return [frozenset(node[2]) for node in self.nodes]

    def states_of(self, left: str, phone: str, right: str) -> States:
        """Return the pdf of each state. The file has no topology, so states run on while the tree tells them apart."""
        sides = zip(range(self.centre - 1, self.centre + 2), (left, phone, right), strict=True)
        event = {key: self.phone_ids.get(symbol) for key, symbol in sides if 0 <= key < self.width}
        pdfs: States = []
        n_states = 3
        while len(pdfs) < n_states:
            pdf, highest = self._answer(event | {STATE_KEY: len(pdfs)})
            if pdf is None:
                break
            pdfs.append(str(pdf))
            n_states = min(max(n_states, highest + 1), 64)
        return pdfs

    def _answer(self, event: dict[int, int | None]) -> tuple[int | None, int]:
        """Return the pdf, and the highest state that the questions on the way imply."""
        at = highest = 0
        while True:
            kind, key, yes, children = self.nodes[at]
            if kind == "CE":
                return key, highest
            if kind == "NULL" or (value := event.get(key)) is None or (kind == "TE" and value >= len(children)):
                return None, highest
            if key == STATE_KEY:
                highest = max(highest, len(children) - 1 if kind == "TE" else max(yes, default=0) + 1)
            at = children[value if kind == "TE" else value not in self._yes[at]]


class _TreeTokens:
    """Reads words and integers from either form. A binary integer is a size byte and four bytes."""

    _WORD = re.compile(rb"\s*(\S+)\s?")

    def __init__(self, data: bytes) -> None:
        self.data, self.is_binary = data, data.startswith(b"\0B")
        self.at = data.index(b"ContextDependency")

    def word(self, *allowed: str) -> str:
        found = self._WORD.match(self.data, self.at)
        if not found or (allowed and found[1].decode() not in allowed):
            raise ValueError
        self.at = found.end()
        return found[1].decode()

    def number(self) -> int:
        if not self.is_binary:
            return int(self.word())
        self.at += 5
        return struct.unpack_from("<i", self.data, self.at - 4)[0]

    def numbers(self) -> list[int]:
        if not self.is_binary:
            self.word("[")
            return [int(word) for word in iter(self.word, "]")]
        count = self.number()
        values = struct.unpack_from(f"<{count}i", self.data, self.at)
        self.at += 4 * count
        return list(values)


def read_kaldi_tree(path: Path, data: bytes, phones: Path) -> KaldiTree:
    tokens = _TreeTokens(data)
    try:
        tokens.word("ContextDependency")
        width, centre = tokens.number(), tokens.number()
        tokens.word("ToPdf")
        nodes = _read_nodes(tokens)
        tokens.word("EndContextDependency")
    except (ValueError, struct.error):
        raise InputError(path, f"is cut off or damaged near byte {tokens.at}; copy the tree again") from None
    if not (0 <= centre <= 1 and 1 <= width - centre <= 2):
        raise InputError(path, f"asks about {width} phones at once; only trees up to triphones can be imported")
    phone_ids = _read_symbols(phones)
    asked = {value for _, key, yes, _ in nodes if key != STATE_KEY for value in yes}
    if strangers := asked - {0, *phone_ids.values()}:
        raise InputError(phones, f"lacks phone {min(strangers)} of {path.name}; give the phones.txt made with it")
    return KaldiTree(width, centre, nodes, phone_ids)


def _read_nodes(tokens: _TreeTokens) -> list[Node]:
    nodes: list[Node] = []
    unfinished: list[tuple[list[int], int, str]] = []  # children so far, children due, closing bracket
    while unfinished or not nodes:
        if unfinished:
            unfinished[-1][0].append(len(nodes))
        kind = tokens.word("CE", "SE", "TE", "NULL")
        key = 0 if kind == "NULL" else tokens.number()
        nodes.append((kind, key, tokens.numbers() if kind == "SE" else [], []))
        if kind in ("SE", "TE"):
            due, opening, closing = (2, "{", "}") if kind == "SE" else (tokens.number(), "(", ")")
            tokens.word(opening)
            unfinished.append((nodes[-1][3], due, closing))
        while unfinished and len(unfinished[-1][0]) == unfinished[-1][1]:
            tokens.word(unfinished.pop()[2])
    return nodes


def _read_symbols(path: Path) -> dict[str, int]:
    phone_ids = {}
    for line, text in enumerate(read_text(path).split("\n"), 1):
        if fields := text.split():
            if len(fields) != 2 or not fields[1].isdecimal():
                raise InputError(path, f"{quoted(text)} is not a phone and its number; give Kaldi's phones.txt", line)
            phone_ids[fields[0]] = int(fields[1])
    return phone_ids
