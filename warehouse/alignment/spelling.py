"""Turns a speaker's transcripts or labels into stretches of words, each with the ways to say it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

from coartic.ingest.errors import InputError
from coartic.ingest.phonology.graphemes import read_graphemes
from coartic.ingest.phonology.labels import kind_of, parse_phones
from coartic.ingest.phonology.lexicon import Lexicon, read_lexicon
from coartic.ingest.records import Interval, Phone, Voice
from coartic.ingest.stamps import file_stamp
from coartic.ingest.text import unreadable
from coartic.ingest.timing import to_ticks
from coartic.warehouse.alignment.options import AlignOptions

# Timed labels are cut into stretches: at any gap once a stretch is this long, and at every long gap.
_STRETCH = to_ticks(20)
_LONG_GAP = to_ticks(3)


class SpokenForm(NamedTuple):
    """A pronunciation, as phones with no times.

    One made by rules comes from the word's entry number `base`, and may only stand `after` and `before` those entries
    of its neighbours. None among them is a pause, an edge or a missing word.
    """

    phones: tuple[Phone, ...]
    probability: float = 1.0
    base: int | None = None
    after: frozenset[int | None] | None = None
    before: frozenset[int | None] | None = None


class Word(NamedTuple):
    """A word that is missing has no variants. In a string of phones, a run between pauses is a word with no text."""

    text: str
    variants: Sequence[SpokenForm]


class Stretch(NamedTuple):
    """`has_word_edges` is False for phones with no marked pauses, between any two of which a pause may fall."""

    start: int
    end: int
    transcript: str
    words: list[Word]
    has_word_edges: bool = True


class Speller:
    """Spells with a lexicon, or with none reads phones."""

    def __init__(self, lexicon: Lexicon | None, stamp: str = "") -> None:
        self.lexicon, self.stamp = lexicon, stamp
        entries = lexicon.entries.values() if lexicon else ()
        # Whether a digit marks stress is judged over the whole lexicon.
        labels = sorted({label for variants in entries for variant in variants for label in variant.phones})
        self._phones = dict(zip(labels, _untimed(labels), strict=True))
        self._words: dict[str, Word] = {}

    def stretches(self, voice: Voice, duration: int) -> list[Stretch]:
        if self.lexicon is not None:
            texts = voice.utterances or [
                Interval(start, end, " ".join(word.label for word in voice.words[span]))
                for start, end, span in _cut(voice.words, duration)
            ]
            return [Stretch(*text, list(map(self.word, self.lexicon.words_of(text.label)))) for text in texts]
        if spoken := [phone for phone in voice.phones if phone.kind != "pause"]:
            return [_labelled_stretch(start, end, spoken[span]) for start, end, span in _cut(spoken, duration)]
        return [_phone_string(text) for text in voice.utterances]

    def word(self, text: str) -> Word:
        if text not in self._words:
            variants = []
            for labels, probability, *_ in self.lexicon.lookup(text) if self.lexicon else ():
                phones = tuple(self._phones.get(label) or _untimed([label])[0] for label in labels)
                # HTK's lexicons end each word with a pause, which is optional here anyway.
                variants.append(
                    SpokenForm(tuple(phone for phone in phones if phone.kind != "pause") or phones, probability)
                )
            self._words[text] = Word(text, variants)
        return self._words[text]


def load_speller(options: AlignOptions) -> Speller:
    """Return the options' speller. A process reads a lexicon once, however many jobs ask for it."""
    path = options.lexicon or options.grapheme_table
    try:
        stamp = file_stamp(Path(path).stat()) if path else ""
    except OSError as error:
        raise unreadable(path or "", error) from None
    return _load(path, options.spells_out, stamp)


def no_transcript(path: str, speller: Speller) -> InputError:
    if speller.lexicon is None:
        return InputError(path, "has no phones to align; for words give --lexicon or --graphemes")
    return InputError(path, "has no transcript; add one, or leave out the lexicon to align its phones")


@lru_cache(maxsize=1)
def _load(path: str | Path | None, spells_out: bool, stamp: str) -> Speller:
    if spells_out:
        return Speller(read_graphemes(path), f"graphemes {stamp}")
    return Speller(read_lexicon(path) if path else None, stamp)


def _untimed(labels: Sequence[str]) -> list[Phone]:
    return parse_phones([Interval(0, 0, label) for label in labels])


def _phone_string(text: Interval) -> Stretch:
    labels = text.label.split()
    phones = _untimed(labels)
    if is_marked := any(kind_of(label) == "pause" for label in labels):
        runs = [tuple(run) for is_pause, run in groupby(phones, lambda phone: phone.kind == "pause") if not is_pause]
    else:
        runs = [(phone,) for phone in phones]
    return Stretch(*text, [Word("", [SpokenForm(run)]) for run in runs], is_marked)


def _labelled_stretch(start: int, end: int, phones: Sequence[Phone]) -> Stretch:
    runs = [[phones[0]]]
    for phone in phones[1:]:
        if phone.start > runs[-1][-1].end:
            runs.append([])
        runs[-1].append(phone)
    transcript = " ".join(phone.label for phone in phones)
    return Stretch(start, end, transcript, [Word("", [SpokenForm(tuple(run))]) for run in runs])


def _cut(spans: Sequence[Interval | Phone], duration: int) -> Iterator[tuple[int, int, slice]]:
    """Yield stretches of timed labels, each with up to half a long gap on either side."""
    first, margin = 0, _LONG_GAP // 2
    start = max(spans[0].start - margin, 0) if spans else 0
    for index, (span, following) in enumerate(pairwise(spans), 1):
        gap = following.start - span.end
        if gap >= _LONG_GAP or span.end - start > (_STRETCH if gap else 3 * _STRETCH):
            yield start, span.end + min(gap // 2, margin), slice(first, index)
            first, start = index, following.start - min(gap - gap // 2, margin)
    if spans:
        yield start, min(spans[-1].end + margin, duration), slice(first, len(spans))
