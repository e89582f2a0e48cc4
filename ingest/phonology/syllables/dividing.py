"""Divides the phrases of a corpus into syllables."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from coartic.ingest.phonology.phonesets import PhoneSet
from coartic.ingest.phonology.syllables.nuclei import Nuclei, Span
from coartic.ingest.phonology.syllables.onsets import Onsets
from coartic.ingest.phonology.syllables.sonority import UNKNOWN, VOWEL, Chunk, Sounds

_TELLING_PHONES = 2  # after its onset; words that share these, such as the forms of one loanword, count once


class SaidChunk(NamedTuple):
    """A chunk as it was said. The flags matter only if it has no nucleus."""

    chunk: Chunk
    starts_phrase: bool = True
    is_long: bool = False  # enough to be a syllable of its own, as "mm" is
    leans_back: bool = False  # on the chunk before, as "'s" does


class Syllable(NamedTuple):
    """Places among the phones, from 0. `peak` is the main phone of the nucleus."""

    start: int
    nucleus_start: int
    peak: int
    nucleus_end: int
    end: int


def syllabify(speech: Sequence[SaidChunk], phone_set: PhoneSet) -> list[Syllable]:
    """Return the syllables of all the chunks, whose phones are numbered end to end. Some phones may be in none."""
    divider = _Divider(Sounds(phone_set), Counter(said.chunk for said in speech))
    firsts = [index for index, said in enumerate(speech) if said.starts_phrase]
    syllables: list[Syllable] = []
    offset = 0
    for first, end in pairwise([*firsts, len(speech)]):
        phrase = speech[first:end]
        syllables += divider.divide_phrase(phrase, offset)
        offset += sum(len(said.chunk.phones) for said in phrase)
    return syllables


class _Divider:
    def __init__(self, sounds: Sounds, chunks: Counter[Chunk]) -> None:
        self.sounds = sounds
        self.nuclei = Nuclei(sounds, chunks)
        self.spans = {chunk: self.nuclei.find(chunk) for chunk in chunks}
        starts = [(chunk.phones, spans[0][0]) for chunk, spans in self.spans.items() if spans]
        self.onsets = Onsets(sounds, {(phones[:n], phones[n : n + _TELLING_PHONES]) for phones, n in starts})
        self._divided: dict[Chunk, list[tuple[int, int, int, int]]] = {}

    def divide_phrase(self, phrase: Sequence[SaidChunk], offset: int) -> list[Syllable]:
        """A chunk with no nucleus joins the next syllable, or else the last."""
        syllables: list[Syllable] = []
        placed = offset  # the phones from here on wait for a syllable
        for said in phrase:
            chunk = said.chunk
            end = offset + len(chunk.phones)
            spans = self.spans[chunk]
            if not spans and (said.is_long or len(phrase) == 1 or chunk.kind == "syllable"):
                spans = self.nuclei.last_resort(chunk)
            if spans:
                syllables += self._place(chunk, spans, offset, placed)
                placed = end
            elif UNKNOWN in self.sounds.shape(chunk.phones):  # which may be a vowel
                placed = end
            elif (said.leans_back or said is phrase[-1]) and syllables and syllables[-1].end == placed:
                syllables[-1] = syllables[-1]._replace(end=end)
                placed = end
            offset = end
        return syllables

    def _place(self, chunk: Chunk, spans: list[Span], offset: int, start: int) -> Iterator[Syllable]:
        if chunk not in self._divided:  # words repeat
            self._divided[chunk] = list(self._divide(chunk, spans))
        for first, peak, last, end in self._divided[chunk]:
            yield Syllable(start, offset + first, offset + peak, offset + last, offset + end)
            start = offset + end

    def _divide(self, chunk: Chunk, spans: list[Span]) -> Iterator[tuple[int, int, int, int]]:
        """Yield each syllable but for its start, in the chunk's own places."""
        phones = chunk.phones
        ends = [end + self.onsets.coda_length(phones[end:after]) for (_, end), (after, _) in pairwise(spans)]
        for (first, last), end in zip(spans, [*ends, len(phones)], strict=True):
            peak = first if last - first == 1 else max(range(first, last), key=lambda n: self._prominence(phones[n]))
            yield first, peak, last, end

    def _prominence(self, phone: str) -> tuple[bool, ...]:
        sounds = self.sounds
        return sounds.kinds[phone] == VOWEL, sounds.has(phone, "stressed"), not sounds.has(phone, "close", "central")
