"""A lexicon for a language that has none: each word is said as it is spelt."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property

from coartic.ingest.errors import InputError
from coartic.ingest.files import StrPath
from coartic.ingest.phonology.lexicon import Lexicon, Pronunciation
from coartic.ingest.phonology.words import is_punctuation, is_tag, plain_word
from coartic.ingest.tables import LINE, read_table
from coartic.ingest.text import quoted


@dataclass
class Graphemes(Lexicon):
    """`entries` gives the phones of some letters or groups of letters. Every other letter is its own phone."""

    @cached_property
    def _pieces(self) -> re.Pattern[str]:
        """Matches the longest listed grapheme, or else one character, with any accents that follow."""
        listed = "".join(f"{re.escape(piece)}|" for piece in sorted(self.entries, key=len, reverse=True))
        return re.compile(f"(?:{listed}.)[\u0300-\u036f]*")

    @cached_property
    def _spelling_marks(self) -> set[str]:
        return set(filter(is_punctuation, "".join(self.entries)))

    def lookup(self, word: str) -> list[Pronunciation]:
        """Spell a word out, by the longest match. A tag, or a word with a digit, has no pronunciation."""
        word = plain_word(word)
        marks = {mark for mark in word if is_punctuation(mark)} - self._spelling_marks
        has_outer_mark = word[:1] in marks or word[-1:] in marks
        if is_tag(word) or has_outer_mark or marks - {"'"}:
            return []
        phones: list[str] = []
        for piece in self._pieces.findall(word):
            if piece in self.entries:
                phones += self.entries[piece][0].phones
            elif piece[0].isnumeric():
                return []
            elif unicodedata.category(piece[0])[0] in "LM":
                phones.append(piece)
        return [Pronunciation(tuple(phones))] if phones else []


def read_graphemes(path: StrPath | None, encoding: str | None = None) -> Graphemes:
    """Read a table with the columns `grapheme` and `phones`. A grapheme with no phones is silent."""
    entries: dict[str, list[Pronunciation]] = {}
    if path is not None:
        table = read_table(path, ("grapheme", "graphemes"), ("phones", "phone"), encoding=encoding)
        for line, grapheme, phones in table.select(LINE, "grapheme", "phones").iter_rows():
            said = [Pronunciation(tuple(phones.split()))]
            if not grapheme or entries.setdefault(plain_word(grapheme), said) != said:
                raise InputError(
                    path, f"the grapheme {quoted(grapheme)} is empty or listed twice; give it one row", line
                )
    return Graphemes(entries)
