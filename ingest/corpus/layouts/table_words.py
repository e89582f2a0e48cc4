"""Finds the words in a table that has a row for each phone, with its word beside it."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import polars as pl

from coartic.ingest.phonology.labels import is_pause_word
from coartic.ingest.records import SNAP_TICKS

_MOST_PHONES = 200  # a longer run is not looked into
_Phones = tuple[str, ...]


class TableWords(NamedTuple):
    """A row for each word, and those of the rows that only their phones set apart from the word before."""

    words: pl.DataFrame
    repeats: pl.DataFrame


def join_words(rows: pl.DataFrame, keys: Sequence[str]) -> TableWords:
    """Join the phones that touch and have the same word, which is `label`, unless that word is said twice.

    A column `token` tells words apart, and so do phones marked `_B` or `_S`. Failing both, the phones themselves do.
    """
    rows = rows.sort(*keys, "start")
    identity = pl.col(*keys, "label", "token")
    is_same_word = pl.all_horizontal(identity == identity.shift())
    touches = pl.col("start") <= pl.col("end").shift() + SNAP_TICKS
    is_marked_first = pl.col("phone").str.contains("._[BS]$")
    begins = (is_same_word & touches & ~is_marked_first).fill_null(False).not_()
    is_told = (pl.col("token") != "") | pl.col("phone").str.contains("._[BIES]$")
    rows = rows.with_row_index("row").with_columns(begins=begins, run=begins.cum_sum())
    rows = rows.with_columns(repeats=pl.col("row").is_in(_repeated_starts(rows.filter(~is_told))))
    runs = rows.group_by((pl.col("begins") | pl.col("repeats")).cum_sum().alias("word"), maintain_order=True)
    words = runs.agg(pl.exclude("end").first(), pl.col("end").last())
    return TableWords(words, words.filter("repeats"))


def _repeated_starts(rows: pl.DataFrame) -> list[int]:
    """Return the rows at which a word begins again within a run."""
    runs = rows.group_by("run").agg(pl.col("label", "row").first(), "phone")
    kinds = runs.filter(pl.col("phone").list.len() <= _MOST_PHONES).group_by("label", "phone").agg("row")
    first_rows: defaultdict[str, dict[_Phones, list[int]]] = defaultdict(dict)
    for word, phones, firsts in kinds.iter_rows():
        if not is_pause_word(word):
            first_rows[word][tuple(phones)] = firsts
    starts = []
    for word, sayings in first_rows.items():
        for phones, firsts in sayings.items():
            offsets = _known_parts(phones, sayings) or _equal_parts(phones, word)
            starts += [first + offset for offset in offsets for first in firsts]
    return starts


def _known_parts(phones: _Phones, sayings: Collection[_Phones]) -> list[int]:
    """Return where to cut phones into ways in which the word is said elsewhere, in as many parts as possible."""
    starts_by_end: dict[int, list[int]] = {0: []}
    for end in range(1, len(phones) + 1):
        ways = [[*starts, start] for start, starts in starts_by_end.items() if phones[start:end] in sayings]
        if ways:
            starts_by_end[end] = max(ways, key=len)
    return starts_by_end[len(phones)][1:]


def _equal_parts(phones: _Phones, word: str) -> list[int]:
    """Return where to cut phones that repeat more often than the word's spelling accounts for."""
    letters = [letter for letter in word.casefold() if letter.isalnum()]
    repeats = _repeats(phones)
    if repeats == 1 or not letters:
        return []
    if repeats % _repeats(letters) == 0 and _repeats(letters) > 1:  # mama
        repeats //= _repeats(letters)
    elif letters[0] in letters[1:] and len(phones) <= len(letters):  # cocoa
        return []
    length = len(phones) // repeats
    return list(range(length, len(phones), length))


def _repeats(items: Sequence[str]) -> int:
    """Return how many times over a sequence holds its shortest repeating part."""
    periods = (period for period in range(1, len(items) + 1) if len(items) % period == 0)
    return len(items) // next(period for period in periods if items[period:] == items[:-period])
