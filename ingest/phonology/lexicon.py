"""Pronunciation lexicons."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from coartic.ingest.errors import InputError
from coartic.ingest.files import StrPath
from coartic.ingest.phonology.rules.rewriting import RewriteRule
from coartic.ingest.phonology.words import plain_word, words_of
from coartic.ingest.text import quoted, read_text

_COMMENT = re.compile(r"^\s*(?:;;|##|//|#(?:\s|$)).*|\s#\s.*")
_VARIANT_NUMBER = re.compile(r"(?<=.)\(\d+\)$")
_DECIMAL = re.compile(r"\d*[.,]\d+(?:[eE][-+]?\d+)?|\d[eE][-+]\d+")
_COUNT_OR_CLASS = re.compile(
    r"\d+|noun|verb|adj(?:ective)?|adv(?:erb)?|adp|aux|[cs]?conj|det|intj|num|part|prep|pron|propn", re.IGNORECASE
)

Phones = tuple[str, ...]
_Row = tuple[int, str, list[str]]  # an entry's line number, its word, and the fields after the word


class Pronunciation(NamedTuple):
    """One way to say a word. Its phones are as the lexicon writes them, stress digits included.

    One that rules made comes from the word's entry number `base`, and lists a rule for each change. In a sentence it
    may stand only `after` and `before` those entries of its neighbours, where `None` stands for a pause.
    """

    phones: Phones
    probability: float = 1.0
    base: int | None = None
    rules: tuple[RewriteRule, ...] = ()
    after: frozenset[int | None] | None = None
    before: frozenset[int | None] | None = None

    @property
    def n_choices(self) -> int:
        """The number of optional changes that were made."""
        return sum(rule.optional for rule in self.rules)


@dataclass
class Lexicon:
    """Pronunciations by the word as written. Looking a word up ignores case and the style of apostrophes.

    `encoding` is the `--encoding` that it was read with, which serves for the rules that rewrite it too.
    """

    entries: dict[str, list[Pronunciation]]
    encoding: str | None = None

    @cached_property
    def _by_plain_word(self) -> dict[str, list[Pronunciation]]:
        merged: dict[str, list[Pronunciation]] = {}
        for word, pronunciations in self.entries.items():
            known = merged.setdefault(plain_word(word), pronunciations)
            if known is not pronunciations:
                said = {pronunciation.phones for pronunciation in known}
                merged[plain_word(word)] = known + [new for new in pronunciations if new.phones not in said]
        return merged

    def lookup(self, word: str) -> list[Pronunciation]:
        """Return a word's pronunciations; none where it is missing."""
        return self._by_plain_word.get(plain_word(word), [])

    def words_of(self, transcript: str) -> list[str]:
        """Split a transcript into words, keeping only the punctuation that the lexicon spells with."""
        return words_of(transcript, self.lookup)


def read_lexicon(path: StrPath, encoding: str | None = None) -> Lexicon:
    """Read lines of a word, any probabilities, and its phones; or a `.csv` with the columns `word` and `phones`."""
    path = Path(path)
    rows = list(_table_rows(path, encoding) if path.suffix.lower() == ".csv" else _text_rows(path, encoding))
    _check_last_column(path, rows)
    # `2` and `9` are SAMPA phones, so a whole number is a probability only in a column of nothing else.
    has_probabilities = all(len(fields) > 1 and _is_probability(fields[0]) for *_, fields in rows)
    entries: dict[str, list[Pronunciation]] = {}
    for line, word, fields in rows:
        n_numbers = 1 if has_probabilities else 0
        while n_numbers < len(fields) and fields[n_numbers][-1].isdigit() and _DECIMAL.fullmatch(fields[n_numbers]):
            n_numbers += 1
        probability = float(fields[0].replace(",", ".")) if n_numbers else 1.0
        if probability > 1:
            raise InputError(path, f"{quoted(word)} has a probability of {fields[0]}; give one from 0 to 1", line)
        phones = tuple(fields[n_numbers:])
        if not phones:
            raise InputError(path, f"{quoted(word)} has no phones; write a word, a tab or space, then its phones", line)
        known = entries.setdefault(_VARIANT_NUMBER.sub("", word) if word[-1] == ")" else word, [])
        if not known or all(phones != other.phones for other in known):
            known.append(Pronunciation(phones, probability))
    if not entries:
        raise InputError(path, "this lexicon has no words; write a word and its phones on each line")
    return Lexicon(entries, encoding)


def _is_probability(field: str) -> bool:
    return field in ("0", "1") or bool(_DECIMAL.fullmatch(field))


def _is_annotation(cell: str) -> bool:
    """Tell whether a column before the phones holds probabilities or HTK's output symbol."""
    return all(map(_is_probability, cell.split())) or (cell[0] == "[" and cell[-1] == "]")


def _further_column(path: Path, cells: Sequence[str], line: int) -> InputError:
    message = (
        f"has a column besides the word and its phones, in {' | '.join(map(quoted, cells[:3]))}; remove it, or save "
        "the lexicon as a .csv whose header names the columns word and phones"
    )
    return InputError(path, message, line)


def _check_last_column(path: Path, rows: Sequence[_Row]) -> None:
    """Refuse a last field that is no phone, where only spaces set it apart: a decimal, a count or a word class."""
    are_classes = all(len(fields) > 1 and _COUNT_OR_CLASS.fullmatch(fields[-1]) for *_, fields in rows)
    for line, _, fields in rows:
        last = fields[-1] if len(fields) > 1 else ""
        is_decimal = "." in last and _DECIMAL.fullmatch(last) and not all(map(_is_probability, fields))
        if is_decimal or (are_classes and len(last) > 3):
            raise _further_column(path, [" ".join(fields[:-1]), fields[-1]], line)


def _text_rows(path: Path, encoding: str | None) -> Iterator[_Row]:
    columned: tuple[int, list[str]] | None = None  # the first line with several columns of text
    has_spaced_phones = False
    for number, line in enumerate(unicodedata.normalize("NFC", read_text(path, encoding)).splitlines(), 1):
        if "#" in line or ";;" in line or "//" in line:
            line = _COMMENT.sub("", line)
        line = line.strip()
        if not line:
            continue
        word, *fields = line.split()
        if "\t" in line:
            word, *middle, last = (column.strip() for column in line.split("\t"))
            texts = [cell for cell in middle if cell and not _is_annotation(cell)] + [last]
            has_spaced_phones = has_spaced_phones or any(" " in cell for cell in texts)
            if len(texts) > 1:
                columned = columned or (number, texts)
            # Tabs may part the phones, but not in a lexicon where spaces do.
            if columned and has_spaced_phones:
                raise _further_column(path, columned[1], columned[0])
            # A column of its own between the word and its phones is a number, even where it is whole.
            fields = " ".join([*(f"{cell}.0" if cell in ("0", "1") else cell for cell in middle), last]).split()
        if fields and fields[0][0] == "[" and fields[0][-1] == "]":
            del fields[0]  # HTK's output symbol
        yield number, word, fields


def _table_rows(path: Path, encoding: str | None) -> Iterator[_Row]:
    from coartic.ingest.tables import LINE, read_table

    table = read_table(
        path, "word", ("phones", "pronunciation"), optional=["probability"], lines=True, encoding=encoding
    )
    for row in table.iter_rows(named=True):
        if not row["word"]:
            raise InputError(path, "this row has no word; add it, or remove the row", row[LINE])
        probability = row.get("probability") or "1"
        if not _is_probability(probability):
            raise InputError(path, f"{quoted(probability)} is no probability; give one from 0 to 1", row[LINE])
        yield row[LINE], row["word"], [probability, *row["phones"].split()]
