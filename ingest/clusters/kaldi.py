"""Kaldi's decision tree, as text or binary."""

import re
import struct
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from coartic.ingest.clusters.listed import States
from coartic.ingest.errors import InputError
from coartic.ingest.text import numbered_lines, quoted, read_text

STATE_KEY = -1  # a question with this key asks about the state; others ask about a place in the window of phones
_MAX_STATES = 64


class KaldiNode(NamedTuple):
    """The kinds are Kaldi's: CE is a leaf, SE splits into yes and no, TE has a child for each value, NULL is nothing.

    `key` says what a node asks about, or at a leaf is its pdf, which is Kaldi's number for a cluster.
    """

    kind: str
    key: int
    yes: list[int]
    children: list[int]


class _OpenNode(NamedTuple):
    """A node whose children are still being read."""

    children: list[int]
    n_children: int
    closing_bracket: str


@dataclass(frozen=True)
class KaldiTree:
    """`centre` is the phone's place in a window of `width` phones. Node 0 is the root.

    A warehouse stores the fields as JSON, which gives each node back as a plain list.
    """

    width: int
    centre: int
    nodes: list[KaldiNode]
    phone_ids: dict[str, int]

    @property
    def symbols(self) -> set[str]:
        return {symbol for symbol, number in self.phone_ids.items() if number and not re.fullmatch(r"#\d+", symbol)}

    @cached_property
    def _nodes(self) -> list[tuple[KaldiNode, frozenset[int]]]:
        """Each node, with its `yes` as a set."""
        return [(node, frozenset(node.yes)) for node in map(KaldiNode._make, self.nodes)]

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
            n_states = min(max(n_states, highest + 1), _MAX_STATES)
        return pdfs

    def _answer(self, event: dict[int, int | None]) -> tuple[int | None, int]:
        """Return the pdf, and the highest state that the questions on the way imply."""
        node, yes = self._nodes[0]
        highest = 0
        while node.kind != "CE":
            value = event.get(node.key)
            is_table = node.kind == "TE"
            if node.kind == "NULL" or value is None or (is_table and value >= len(node.children)):
                return None, highest
            if node.key == STATE_KEY:
                implied = len(node.children) - 1 if is_table else max(yes, default=0) + 1
                highest = max(highest, implied)
            if is_table:
                node, yes = self._nodes[node.children[value]]
            else:
                if_yes, if_no = node.children
                node, yes = self._nodes[if_yes if value in yes else if_no]
        return node.key, highest


class _TreeTokens:
    """Reads words and integers from either form. A binary integer is a size byte and four bytes."""

    _WORD = re.compile(rb"\s*(\S+)\s?")

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.is_binary = data.startswith(b"\0B")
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


def read_kaldi_tree(path: Path, data: bytes, phones: Path, encoding: str | None) -> KaldiTree:
    tokens = _TreeTokens(data)
    try:
        tokens.word("ContextDependency")
        width = tokens.number()
        centre = tokens.number()
        tokens.word("ToPdf")
        nodes = _read_nodes(tokens)
        tokens.word("EndContextDependency")
    except (ValueError, struct.error):
        raise InputError(path, f"is cut off or damaged near byte {tokens.at}; copy the tree again") from None
    if not (0 <= centre <= 1 and 1 <= width - centre <= 2):
        raise InputError(path, f"asks about {width} phones at once; only trees up to triphones can be imported")
    phone_ids = _read_symbols(phones, encoding)
    asked = {value for node in nodes if node.key != STATE_KEY for value in node.yes}
    missing = asked - {0, *phone_ids.values()}
    if missing:
        raise InputError(phones, f"lacks phone {min(missing)} of {path.name}; give the phones.txt made with it")
    return KaldiTree(width, centre, nodes, phone_ids)


def _read_nodes(tokens: _TreeTokens) -> list[KaldiNode]:
    nodes: list[KaldiNode] = []
    unfinished: list[_OpenNode] = []
    while unfinished or not nodes:
        if unfinished:
            unfinished[-1].children.append(len(nodes))
        kind = tokens.word("CE", "SE", "TE", "NULL")
        key = 0 if kind == "NULL" else tokens.number()
        yes = tokens.numbers() if kind == "SE" else []
        children: list[int] = []
        nodes.append(KaldiNode(kind, key, yes, children))
        if kind == "SE":
            unfinished.append(_OpenNode(children, 2, "}"))
            tokens.word("{")
        elif kind == "TE":
            unfinished.append(_OpenNode(children, tokens.number(), ")"))
            tokens.word("(")
        while unfinished and len(unfinished[-1].children) == unfinished[-1].n_children:
            tokens.word(unfinished.pop().closing_bracket)
    return nodes


def _read_symbols(path: Path, encoding: str | None) -> dict[str, int]:
    phone_ids = {}
    for line, text in numbered_lines(read_text(path, encoding)):
        fields = text.split()
        if len(fields) != 2 or not fields[1].isdecimal():
            raise InputError(path, f"{quoted(text)} is not a phone and its number; give Kaldi's phones.txt", line)
        phone_ids[fields[0]] = int(fields[1])
    return phone_ids
