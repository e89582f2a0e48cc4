"""Pronunciation lexicons."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from coartic.ingest.errors import InputError
from coartic.ingest.files import StrPath
from coartic.ingest.phonology.labels import kind_of
from coartic.ingest.phonology.lexicon_lines import Line, lexicon_lines
from coartic.ingest.phonology.rules.rewriting import RewriteRule
from coartic.ingest.phonology.words import plain_word, words_of
from coartic.ingest.tables import LINE, Sheet, join_sheets, open_sheets
from coartic.ingest.text import quoted

_COLUMNS = (("word", "orthography"), ("phones", "pronunciation", "phonemes", "transcription"))
_VARIANT_NUMBER = re.compile(r"(?<=.)\(\d+\)$")
_DECIMAL = re.compile(r"\d*[.,]\d+(?:[eE][-+]?\d+)?|\d[eE][-+]\d+")
_COUNT_OR_CLASS = re.compile(
    r"\d+|noun|verb|adj(?:ective)?|adv(?:erb)?|adp|aux|[cs]?conj|det|intj|num|part|prep|pron|propn", re.IGNORECASE
)
_VOWELS = re.compile("[aeiouyæøœɐɑɒɔəɘɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏаеиоуыэюя@{]+", re.IGNORECASE)
_TONE = re.compile("[0-9¹²³⁴⁵˥-˩\u0300\u0301\u0304\u030c]")
_ENTRIES_SAMPLED = 1000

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

    entries: Mapping[str, list[Pronunciation]]
    encoding: str | None = None

    @cached_property
    def labels(self) -> list[str]:
        """The phones that it spells with, as it writes them, in order."""
        return sorted({label for entries in self.entries.values() for entry in entries for label in entry.phones})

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
        return self.with_phrases(words_of(transcript, self.lookup))

    def with_phrases(self, words: list[str]) -> list[str]:
        """Join the words of each entry that has several, such as `new york`, where a part of it has no entry."""
        if not self._phrases:
            return words
        joined = []
        start = 0
        while start < len(words):
            phrases = self._phrases.get(words[start], [])
            length = max((len(parts) for parts in phrases if words[start : start + len(parts)] == parts), default=1)
            joined.append(" ".join(words[start : start + length]))
            start += length
        return joined

    @cached_property
    def _phrases(self) -> dict[str, list[list[str]]]:
        """The entries that their words cannot stand in for, by their first word."""
        phrases: dict[str, list[list[str]]] = {}
        for parts in (plain_word(word).split() for word in self.entries if " " in word):
            if not all(map(self.lookup, parts)):
                phrases.setdefault(parts[0], []).append(parts)
        return phrases


def read_lexicon(path: StrPath, encoding: str | None = None) -> Lexicon:
    """Read lines of a word, any probabilities, and its phones; or a table with the columns `word` and `phones`."""
    path = Path(path)
    sheets = open_sheets(path, encoding)
    if path.suffix.lower() == ".parquet" or any(map(_has_header, sheets)):
        rows = list(_table_rows(path, sheets))
    else:
        lines = lexicon_lines(sheets[0]) if sheets else []
        rows = list(_text_rows(path, lines))
        _check_last_column(path, rows)
        if not any("\t" in text for _, text in lines):  # a tab tells where the word ends
            _join_spaced_words(path, rows)
    has_probabilities = _have_probabilities(rows)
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
        if phones[0][0] in "/[" and len(phones) > 1:
            phones = _without_brackets(phones)
        known = entries.setdefault(_VARIANT_NUMBER.sub("", word) if word[-1] == ")" else word, [])
        if not known or all(phones != other.phones for other in known):
            known.append(Pronunciation(phones, probability))
    if not entries:
        raise InputError(path, "this lexicon has no words; write a word and its phones on each line")
    _check_spacing(path, rows)
    return Lexicon(entries, encoding)


def _have_probabilities(rows: Sequence[_Row]) -> bool:
    """`1` is a phone in DISC, so a whole number is a probability only in a column of nothing else, before phones."""
    is_column = all(fields and _is_probability(fields[0]) for *_, fields in rows)
    return is_column and any(len(fields) > 1 for *_, fields in rows)


def _has_header(sheet: Sheet) -> bool:
    header = sheet.header(_COLUMNS)
    return header is not None and not header.cells[0].startswith(("#", ";;", "//"))


def _without_brackets(phones: Phones) -> Phones:
    """Return `m a` for `/m a/` or `[m a]`."""
    said = " ".join(phones)
    is_enclosed = said[0] + said[-1] in ("//", "[]") and said[-1] not in said[1:-1]
    inner = tuple(said[1:-1].split())
    return inner if is_enclosed and inner else phones


def _check_spacing(path: Path, rows: Sequence[_Row]) -> None:
    """Refuse a lexicon whose entries are one long "phone" each. Syllables and short words may be one phone."""
    said = []
    for line, word, fields in rows[:: len(rows) // _ENTRIES_SAMPLED + 1]:
        phones = " ".join(field for field in fields if not _is_probability(field))
        if kind_of(phones) == "speech":
            said.append((line, word, phones))
    single = [entry for entry in said if " " not in entry[2].replace(", ", ",")]  # a comma may part two variants
    unspaced = [(line, word, phone) for line, word, phone in single if _is_several_phones(word, phone)]
    if len(single) > 0.7 * len(said) and len(unspaced) > len(said) / 3:
        line, word, phone = unspaced[0]
        message = f"gives {quoted(word)} the one long phone {quoted(phone)}, and most words are like it; "
        raise InputError(path, message + "set the phones apart by spaces, as in: cat k æ t", line)


def _is_several_phones(word: str, phone: str) -> bool:
    decomposed = unicodedata.normalize("NFD", phone)
    letters = "".join(sign for sign in decomposed if unicodedata.category(sign) in ("Ll", "Lu", "Nd") or sign in "@{")
    n_syllables = len(_VOWELS.findall(letters))
    has_consonant = any(map(str.isalpha, _VOWELS.sub("", letters)))
    is_syllable = _TONE.search(decomposed) or word.lower() == word.upper() or word.lower() == phone.lower()
    return n_syllables > 1 or (n_syllables == 1 and has_consonant and len(letters) > 2 and not is_syllable)


def _join_spaced_words(path: Path, rows: list[_Row]) -> None:
    """Mend entries such as `new york N UW Y AO R K`, whose first fields are words and no phones."""
    last_phones = {fields[-1] for *_, fields in rows if fields}
    strangers = {fields[0] for *_, fields in rows if len(fields) > 2} - last_phones  # they end no entry
    if not any(len(field) > 1 and field.isalpha() for field in strangers):
        return
    phones = last_phones | {fields[-2] for *_, fields in rows if len(fields) > 2}
    longest = max(map(len, phones))
    said = {word: fields for _, word, fields in rows}

    def is_word(field: str, rest: list[str]) -> bool:
        own_phones = said.get(field, [])
        is_said_last = len(field) > 1 and 1 < len(own_phones) < len(rest) and rest[-len(own_phones) :] == own_phones
        is_too_long = field.isalpha() and len(field) > max(longest, 2) and _is_several_phones("word", field)
        return field not in phones and (is_said_last or is_too_long)

    joined = []
    for place, (line, word, fields) in enumerate(rows):
        if len(fields) > 2 and fields[0] in strangers and word.lower() != word.upper():
            counts = [count for count in range(1, len(fields) - 1) if is_word(fields[count - 1], fields[count:])]
            if counts:
                more_words, rest = " ".join(fields[: counts[-1]]), fields[counts[-1] :]
                rows[place] = (line, f"{word} {more_words}", rest)
                joined.append((line, [more_words, " ".join(rest)]))
    if len(joined) > len(rows) / 2:  # it is a word class, or a lemma
        raise _further_column(path, joined[0][1], joined[0][0])


def _is_probability(field: str) -> bool:
    return field in ("0", "1") or bool(_DECIMAL.fullmatch(field))


def _as_decimal(cell: str) -> str:
    """A column of its own between the word and its phones is a number, even where it is whole."""
    return f"{cell}.0" if cell in ("0", "1") else cell


def _is_annotation(cell: str) -> bool:
    """Tell whether a column before the phones holds probabilities or HTK's output symbol."""
    return all(map(_is_probability, cell.split())) or (cell[0] == "[" and cell[-1] == "]")


def _further_column(path: Path, cells: Sequence[str], line: int) -> InputError:
    message = (
        f"has a column besides the word and its phones, in {' | '.join(map(quoted, cells[:3]))}; remove it, or give "
        "the lexicon, as a .tsv or .csv, a header that names the columns word and phones. An entry of two words has "
        "a space between them"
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


def _text_rows(path: Path, lines: Sequence[Line]) -> Iterator[_Row]:
    columned: tuple[int, list[str]] | None = None  # the first line with several columns of text
    has_spaced_phones = False
    for number, line in lines:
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
            fields = " ".join([*map(_as_decimal, middle), last]).split()
        if len(fields) > 1 and fields[0][0] == "[" and fields[0][-1] == "]":
            del fields[0]  # HTK's output symbol
        yield number, word, fields


def _table_rows(path: Path, sheets: Sequence[Sheet]) -> Iterator[_Row]:
    table = join_sheets(path, sheets, _COLUMNS, ["probability"])
    for row in table.iter_rows(named=True):
        if not row["word"]:
            raise InputError(path, "this row has no word; add it, or remove the row", row[LINE])
        probability = row.get("probability") or "1"
        if not _is_probability(probability):
            raise InputError(path, f"{quoted(probability)} is no probability; give one from 0 to 1", row[LINE])
        yield row[LINE], row["word"], [_as_decimal(probability), *row["phones"].split()]
