"""Stores the syllables and phrases, and each word's neighbours, frequency and class."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import chain

import numpy as np
from duckdb import DuckDBPyConnection

from coartic.ingest.phonology.function_words import (
    FILLERS,
    FUNCTION_WORDS,
    is_in_english_lexicon,
    is_plainly_foreign,
    is_running_english,
)
from coartic.ingest.phonology.phonesets import PhoneSet
from coartic.ingest.phonology.syllables.dividing import SaidChunk, Syllable, syllabify
from coartic.ingest.phonology.syllables.sonority import Chunk
from coartic.ingest.ranges import joined_ranges, range_owners
from coartic.warehouse.store.arrow import arrow_table, insert, lent, rows_table
from coartic.warehouse.store.definitions import script

# A tag such as `<unk>` or `[laughter]` is no word.
_FOLD_WORDS = """
    create temp table folded_words as
    with spellings as (
        select word, folded_word(word) as folded from (select distinct word from stored_words)
        where not regexp_matches(word, '^(<.*>|\\[.*\\]|\\{.*\\}|\\+\\+.*)$')
    )
    select word_id, recording_id, speaker, word, folded from stored_words inner join spellings using (word)
    where folded != '';
    create temp table english_voices (recording_id bigint, speaker varchar)
"""
_INFERRED_NUCLEI = """
    select nucleus from stored_syllables left join stored_phone_classes on nucleus = phone
    where phone is null or (list_contains(features, 'consonant') and not list_contains(features, 'syllabic'))
    group by nucleus order by count(*) desc, nucleus
"""


def store_prosody(con: DuckDBPyConnection, phone_set: PhoneSet, language: str | None) -> None:
    """Fill the empty tables from the whole corpus, since any recording bears on onsets and word frequencies."""
    con.execute(script("build/phrases"))
    _store_syllables(con, phone_set)
    _store_words(con, phone_set, language)
    con.execute("drop table spoken")


def inferred_nuclei(con: DuckDBPyConnection) -> list[str]:
    """Return the nuclei that no label shows to be one: pairs of vowels, and consonants. The commonest come first."""
    return [nucleus for (nucleus,) in con.execute(_INFERRED_NUCLEI).fetchall()]


def _store_syllables(con: DuckDBPyConnection, phone_set: PhoneSet) -> None:
    syllables = syllabify(_read_speech(con), phone_set)
    edges = np.fromiter(chain.from_iterable(syllables), np.int64).reshape(-1, len(Syllable._fields))
    starts, nucleus_starts, peaks, nucleus_ends, ends = edges.T
    lengths = ends - starts
    owners = range_owners(lengths)  # of each phone that is in a syllable
    numbers = joined_ranges(starts, lengths)
    parts = 1 + (numbers >= nucleus_starts[owners]) + (numbers >= nucleus_ends[owners])
    with lent(con, "divided", arrow_table(number=numbers, peak=peaks[owners], part=parts)):
        con.execute(script("build/syllables"))


def _read_speech(con: DuckDBPyConnection) -> list[SaidChunk]:
    phones = tuple(con.sql("select phone from spoken order by number").to_arrow_table()["phone"].to_pylist())
    rows = con.execute(script("build/chunks")).fetchall()
    ends = [start for start, *_ in rows[1:]] + [len(phones)]
    return [
        SaidChunk(Chunk(phones[start:end], kind), *flags)
        for (start, kind, *flags), end in zip(rows, ends, strict=False)
    ]


def _store_words(con: DuckDBPyConnection, phone_set: PhoneSet, language: str | None) -> None:
    con.execute(_FOLD_WORDS)
    if language == "en":
        con.execute("insert into english_voices select recording_id, speaker from stored_voices group by all")
    elif language is None:
        insert(con, "english_voices", rows_table(["recording_id", "speaker"], list(_english_voices(con, phone_set))))
    classes = dict.fromkeys(FUNCTION_WORDS, "function") | dict.fromkeys(FILLERS, "filler")
    with lent(con, "english_classes", rows_table(["folded", "word_class"], list(classes.items()))):
        con.execute(script("build/word_places"))
    con.execute("drop table folded_words; drop table english_voices")


def _english_voices(con: DuckDBPyConnection, phone_set: PhoneSet) -> Iterator[tuple[int, str]]:
    """Yield each recording and speaker whose words are English: all of a speaker's, or some of a bilingual's."""
    speakers: defaultdict[str, defaultdict[int, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    totals: defaultdict[str, Counter[str]] = defaultdict(Counter)
    query = "select speaker, recording_id, folded, count(*) from folded_words group by all"
    for speaker, recording_id, word, count in con.execute(query).fetchall():
        speakers[speaker][recording_id][word] = count
        totals[speaker][word] += count
    for speaker, recordings in speakers.items():
        words = totals[speaker]
        is_english = is_running_english(words) or (phone_set.name == "arpabet" and is_in_english_lexicon(words))
        for recording_id, own_words in recordings.items():
            if is_running_english(own_words) or (is_english and not is_plainly_foreign(own_words)):
                yield recording_id, speaker
