"""Tells pauses from the blanks of a phone tier that are speech, as where only the vowels were labelled."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import pairwise
from operator import attrgetter
from statistics import median

from coartic.ingest.phonology.labels import is_spoken_word
from coartic.ingest.records import Interval, Phone, Voice
from coartic.ingest.timing import TICKS_PER_MS

_MOST_BLANK = 0.15  # of the words' time, in a tier that is whole
_FEWEST_PHONES_PER_LETTER = 0.6  # French has about 0.7, and vowels alone make 0.4
_TELLING_LETTERS = 100  # a shorter file may look whole by chance, so the corpus decides for it
_TELLING_RUNS = 12  # of labelled phones between blanks, where there are no words
_LONE_PHONES = 1.5  # the mean length of such runs where single sounds were labelled
_FEW_PHONES = 3  # the same for a stop and its vowel, which only the short blanks tell from a list of syllables
_SHORT_BLANK = 300 * TICKS_PER_MS
_START, _END = attrgetter("start"), attrgetter("end")

Stretch = tuple[int, int]


def mark_unlabelled(voice: Voice, is_corpus_partial: bool) -> list[Phone]:
    """Return the phones, with unknown speech of no label wherever some is plainly missing."""
    phones = voice.phones
    missing = (_missing_in_words if voice.words else _missing_between_phones)(voice, is_corpus_partial)
    if not missing or not any(phone.kind == "speech" for phone in phones):
        return phones
    kept = (part for phone in phones for part in ([phone] if phone.label else _outside(phone, missing)))
    return sorted([*kept, *(Phone(start, end, "", "", "unknown") for start, end in missing)], key=_START)


def are_partly_labelled(voices: Sequence[Voice]) -> bool:
    labelled = [voice for voice in voices if voice.phones]
    if with_words := [voice for voice in labelled if voice.words]:
        return _have_blank_words(with_words)
    return _are_scattered(labelled)


def _missing_in_words(voice: Voice, is_corpus_partial: bool) -> list[Stretch]:
    blanks = list(_blanks_in_words(voice.phones, voice.words))
    if not blanks:
        return []
    is_partial = _have_blank_words([voice]) or (is_corpus_partial and _count_letters(voice.words) < _TELLING_LETTERS)
    return [blank for word, blank in blanks if is_partial or blank == (word.start, word.end)]


def _missing_between_phones(voice: Voice, is_corpus_partial: bool) -> list[Stretch]:
    """With no words to tell a pause from speech, no blank of a partly labelled tier is known to be a pause."""
    if not voice.phones or not _are_scattered([voice], 1 if is_corpus_partial else _TELLING_RUNS):
        return []
    return _gaps([(0, 0), *_labelled_spans(voice.phones), (voice.phones[-1].end, 0)])


def _are_scattered(voices: Sequence[Voice], fewest_runs: int = _TELLING_RUNS) -> bool:
    """Tell whether phones lie alone, or a few together, between blanks."""
    tiers = [spans for voice in voices if (spans := _labelled_spans(voice.phones))]
    blanks = [end - start for spans in tiers for start, end in _gaps(spans)]
    n_runs = len(blanks) + len(tiers)
    if n_runs < fewest_runs:
        return False
    run_length = sum(map(len, tiers)) / n_runs
    return run_length < _LONE_PHONES or (run_length < _FEW_PHONES and bool(blanks) and median(blanks) < _SHORT_BLANK)


def _labelled_spans(phones: list[Phone]) -> list[Stretch]:
    return [phone[:2] for phone in phones if phone.label]


def _gaps(spans: list[Stretch]) -> list[Stretch]:
    return [(start, end) for (_, start), (end, _) in pairwise(spans) if start < end]


def _blanks_in_words(phones: list[Phone], words: Sequence[Interval]) -> Iterator[tuple[Interval, Stretch]]:
    for start, end in _gaps([(0, 0), *_labelled_spans(phones), (words[-1].end, 0)]):
        for word in words[bisect_right(words, start, key=_END) : bisect_left(words, end, key=_START)]:
            if is_spoken_word(word.label):
                yield word, (max(start, word.start), min(end, word.end))


def _have_blank_words(voices: Sequence[Voice]) -> bool:
    """Words that were marked with generous margins have blanks too, but all their phones."""
    spoken = [word for voice in voices for word in voice.words if is_spoken_word(word.label)]
    blank = sum(end - start for voice in voices for _, (start, end) in _blanks_in_words(voice.phones, voice.words))
    if blank <= _MOST_BLANK * sum(word.end - word.start for word in spoken):
        return False
    n_phones = sum(phone.kind == "speech" for voice in voices for phone in voice.phones)
    return n_phones < _FEWEST_PHONES_PER_LETTER * _count_letters(spoken)


def _count_letters(words: Sequence[Interval]) -> int:
    from anyascii import anyascii  # its tables are seldom needed

    return sum(map(str.isalpha, anyascii("".join(word.label for word in words))))


def _outside(blank: Phone, missing: list[Stretch]) -> list[Phone]:
    """Return what is left of a blank interval as pauses."""
    first = bisect_right(missing, blank.start, key=lambda stretch: stretch[1])
    inside = missing[first : bisect_left(missing, (blank.end,))]
    return [blank._replace(start=start, end=end) for start, end in _gaps([(0, blank.start), *inside, (blank.end, 0)])]
