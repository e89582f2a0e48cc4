"""Gives the labels of one speaker's tiers their meanings."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.sources import Source
from coartic.ingest.corpus.unlabelled import mark_unlabelled
from coartic.ingest.labels.grouping import Group, main_tier
from coartic.ingest.labels.repair import merge_states, number_states
from coartic.ingest.phonology.doubts import Spelt
from coartic.ingest.phonology.labels import LabelEvidence, clean, is_pause_word, is_spoken_word, phones_of
from coartic.ingest.records import Interval, Phone, RawTier, Voice

_LEAST_FILLED = 0.8


def voice_of(speaker: str, channel: int, tiers: Group, source: Source, options: CorpusOptions) -> Voice:
    voice = Voice(speaker, channel, tier=main_tier(tiers).speaker or "")
    words = []
    if "words" in tiers:
        named = {label for label, kind in source.convention.named if kind == "pause"}
        words = [word for word in labelled(tiers["words"]) if word.label not in named]
        voice.words = [word for word in words if not is_pause_word(word.label)]
    if "phones" in tiers:
        phones, states_in_labels = merge_states(tiers["phones"])
        timed = zip(phones.starts, phones.ends, phones.labels, strict=True)
        evidence = LabelEvidence(phones.labels, by_word(timed, voice.words))
        voice.phones = phones_of(phones.starts, phones.ends, evidence, source.convention)
        if len(voice.words) < len(words):
            voice.words = [word for word in words if not is_pause_word(word.label) or _is_said(word, voice.phones)]
        voice.phones = mark_unlabelled(voice, source)
        states = states_in_labels or tiers.get("states")
        if states:
            voice.states = number_states(states, voice.phones)
    if "utterances" in tiers:
        voice.utterances = labelled(tiers["utterances"])
        voice.turns = [(place, clean(text)) for place, text in tiers["utterances"].turns]
        voice.line_lengths = [len(line.split()) for line in tiers["utterances"].as_typed.splitlines() if line.strip()]
    return voice


def _is_said(word: Interval, phones: Sequence[Phone]) -> bool:
    """Tell whether a word that is spelt like a pause, as Danish `sil` is, is filled with phones."""
    first = bisect_right(phones, word.start, key=attrgetter("end"))
    last = bisect_left(phones, word.end, key=attrgetter("start"))
    said = [phone for phone in phones[first:last] if phone.kind == "speech"]
    filled = sum(min(phone.end, word.end) - max(phone.start, word.start) for phone in said)
    return word.label.isalpha() and len(said) > 1 and filled >= _LEAST_FILLED * (word.end - word.start)


def by_word(phones: Iterable[tuple[int, int, str]], words: Sequence[Interval]) -> Iterator[Spelt]:
    """Group the labels of timed phones by the word in which their middle lies."""
    spoken = [word for word in words if is_spoken_word(word.label)]
    starts = [word.start for word in spoken]

    def word_of(phone: tuple[int, int, str]) -> Interval | None:
        middle = (phone[0] + phone[1]) // 2
        index = bisect_right(starts, middle) - 1
        return spoken[index] if index >= 0 and middle < spoken[index].end else None

    for word, run in groupby(phones, word_of) if words else ():
        yield Spelt(word.label if word else "", [label for _, _, label in run])


def labelled(tier: RawTier) -> list[Interval]:
    rows = zip(tier.starts, tier.ends, map(clean, tier.labels), strict=True)
    return [tuple.__new__(Interval, row) for row in rows if row[2]]  # faster than calling Interval
