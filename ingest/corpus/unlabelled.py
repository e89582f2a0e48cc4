"""Tells pauses from the blanks of a phone tier that are speech, as where only the vowels were labelled."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from operator import attrgetter

from coartic.ingest.corpus.scattered import TELLING_RUNS, Scatter, Span, gaps, labelled_spans
from coartic.ingest.corpus.sources import Source
from coartic.ingest.phonology.labels import is_spoken_word
from coartic.ingest.phonology.phonesets.sets import load_phone_set
from coartic.ingest.records import Interval, Phone, Voice

_MOST_BLANK = 0.15  # of the words' time, in a tier that is whole
_FEWEST_PHONES_PER_LETTER = 0.6  # French has about 0.7, and vowels alone make 0.4
_TELLING_LETTERS = 100  # a shorter file may look whole by chance, so the corpus decides for it
_START, _END = attrgetter("start"), attrgetter("end")


def mark_unlabelled(voice: Voice, source: Source) -> list[Phone]:
    """Return the phones, with unknown speech of no label wherever some is plainly missing."""
    phones = voice.phones
    missing = (_missing_in_words if voice.words else _missing_between_phones)(voice, source)
    if not missing or not any(phone.kind == "speech" for phone in phones):
        return phones
    kept = (part for phone in phones for part in ([phone] if phone.label else _outside(phone, missing)))
    return sorted([*kept, *(Phone(start, end, "", "", "unknown") for start, end in missing)], key=_START)


def are_partly_labelled(voices: Sequence[tuple[Voice, Source]]) -> bool:
    labelled = [(voice, source) for voice, source in voices if voice.phones]
    if with_words := [voice for voice, _ in labelled if voice.words]:
        return _have_blank_words(with_words)
    scatter = Scatter(labelled)
    if scatter.has_short_runs and scatter.n_runs >= TELLING_RUNS and _are_all_vowels(voice for voice, _ in labelled):
        return True
    return scatter.is_partial()


def _are_all_vowels(voices: Iterable[Voice]) -> bool:
    phones = {phone.phone for voice in voices for phone in voice.phones if phone.kind == "speech"}
    return phones <= set(load_phone_set(phones).having("vowel"))


def _missing_in_words(voice: Voice, source: Source) -> list[Span]:
    blanks = list(_blanks_in_words(voice.phones, voice.words))
    if not blanks:
        return []
    is_corpus_partial = source.convention.is_partial
    is_partial = _have_blank_words([voice]) or (is_corpus_partial and _count_letters(voice.words) < _TELLING_LETTERS)
    return [blank for word, blank in blanks if is_partial or blank == (word.start, word.end)]


def _missing_between_phones(voice: Voice, source: Source) -> list[Span]:
    """With no words to tell a pause from speech, no blank of a partly labelled tier is known to be a pause."""
    if not Scatter([(voice, source)]).is_partial(source.convention.is_partial):
        return []
    return gaps([(0, 0), *labelled_spans(voice.phones), (voice.phones[-1].end, 0)])


def _blanks_in_words(phones: list[Phone], words: Sequence[Interval]) -> Iterator[tuple[Interval, Span]]:
    for start, end in gaps([(0, 0), *labelled_spans(phones), (words[-1].end, 0)]):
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


def _outside(blank: Phone, missing: list[Span]) -> list[Phone]:
    """Return what is left of a blank interval as pauses."""
    first = bisect_right(missing, blank.start, key=lambda stretch: stretch[1])
    inside = missing[first : bisect_left(missing, (blank.end,))]
    return [blank._replace(start=start, end=end) for start, end in gaps([(0, blank.start), *inside, (blank.end, 0)])]
