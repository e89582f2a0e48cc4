"""Finds the stretches of an alignment that should not be trusted."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from coartic.ingest.ranges import true_runs
from coartic.ingest.records import Interval
from coartic.ingest.timing import to_ticks
from coartic.warehouse.alignment.guide.evidence import FrameEvidence
from coartic.warehouse.alignment.guide.lone_words import LoneWord
from coartic.warehouse.alignment.guide.speaker_fit import SpeakerFit
from coartic.warehouse.alignment.passages import Gap, HeardWord, Passage, Placement

_LEAST_EXCESS = 300.0  # times the limit: in log likelihood, for a stretch inside a passage
_SHORTEST_SPEECH = to_ticks(0.2)  # a shorter sound that the transcript lacks is a click or a breath
_FEWEST_PHONES = 12  # of a run between gaps; a shorter one fits somewhere by chance
_FARTHEST = to_ticks(0.15)  # between the middles of one word in two alignments
_SQUEEZED_FRAMES, _SQUEEZED_DOUBT = 4, 2.0  # for each phone, at most; times the limit, at least
_WORDS_SHOWN = 12


class Verdict(NamedTuple):
    """The gaps that matter, whether each word is to be trusted, and the doubt of them all together."""

    gaps: list[Gap]
    is_sure: np.ndarray
    doubt: float | None

    def against(self, words: Sequence[HeardWord], others: Sequence[HeardWord]) -> "Verdict":
        """Doubt too the words that a second aligner puts elsewhere."""
        pairs = zip(words, others, strict=True)
        agree = [abs(one.start + one.end - other.start - other.end) // 2 <= _FARTHEST for one, other in pairs]
        return self._replace(is_sure=self.is_sure & np.array(agree, bool))

    def doubts(self, passage: Passage, words: Sequence[HeardWord]) -> list[Interval]:
        """Return the doubtful stretches, each labelled with its cause."""
        doubts = [Interval(gap.start, gap.end, _cause(gap, passage)) for gap in self.gaps]
        for first, end in true_runs(~self.is_sure).tolist():
            doubts.append(Interval(words[first].start, words[end - 1].end, f"fits badly: {_spoken(words[first:end])}"))
        return doubts


def judge(
    placement: Placement, evidence: FrameEvidence, fit: SpeakerFit, lone: Iterable[tuple[LoneWord, bool]] = ()
) -> Verdict:
    """`lone` has the words that a lineup has judged, and whether it accepts each."""
    words = placement.words
    starts = [phone.start for phone in placement.phones]
    word_starts = np.array([word.start for word in words], np.int64)
    firsts, ends = np.searchsorted(starts, word_starts), np.searchsorted(starts, [word.end for word in words])

    def by_word(values: np.ndarray) -> np.ndarray:
        totals = np.append(0, np.cumsum(evidence.by_phone(values, len(starts))))
        return totals[ends] - totals[firsts]

    excess = evidence.shortfall - fit.doubt_limit * evidence.scope
    is_sure = np.full(len(words), excess.sum() <= 0)
    for stretch in _heavy_stretches(by_word(excess).tolist(), _LEAST_EXCESS * fit.doubt_limit):
        is_sure[stretch] = False
    for word, is_accepted in lone:
        is_sure[(word_starts >= word.start) & (word_starts < word.end)] = is_accepted

    # A short word that was never said costs less to squeeze in beside a pause than to pass over.
    is_silent = np.array([True, *(phone.kind != "speech" for phone in placement.phones), True])
    is_brief = by_word(evidence.is_speech) <= _SQUEEZED_FRAMES * (ends - firsts)
    fits_badly = by_word(evidence.shortfall) > _SQUEEZED_DOUBT * fit.doubt_limit * by_word(evidence.scope)
    is_word = np.array([bool(heard.word.text) for heard in words], bool)  # and not a string's single phone
    is_sure &= ~(is_word & is_brief & fits_badly & (is_silent[firsts] | is_silent[ends + 1]))

    gaps = [gap for gap in placement.gaps if gap.unsaid or gap.end - gap.start >= _SHORTEST_SPEECH]
    breaks = [gap for gap in gaps if not gap.is_repeat]
    n_unsaid = sum(len(gap.unsaid) for gap in breaks)
    if n_unsaid > 1 or (n_unsaid and any(gap.has_speech for gap in breaks)):
        run = np.searchsorted([gap.start for gap in breaks], word_starts, side="right")
        is_sure &= np.bincount(run, ends - firsts)[run] >= _FEWEST_PHONES
    return Verdict(gaps, is_sure, evidence.doubt)


def _heavy_stretches(excesses: Sequence[float], least: float) -> Iterator[slice]:
    """Yield the runs whose sum passes `least`. A run ends at its peak, once it has fallen well below it."""
    first = end = 0
    total = peak = 0.0
    for index, excess in enumerate([*excesses, -np.inf]):
        total += excess
        if total > peak:
            peak, end = total, index + 1
        if total <= max(peak - 2 * least, 0):
            if peak > least:
                yield slice(first, end)
            first = index + 1
            total = peak = 0.0


def _cause(gap: Gap, passage: Passage) -> str:
    if not gap.unsaid:
        return "not in the transcript"
    text = _shortened([passage.entries[entry].text for entry in gap.unsaid])
    return f"other speech than: {text}" if gap.has_speech else f"not said: {text}"


def _spoken(words: Sequence[HeardWord]) -> str:
    return _shortened([heard.word.spelling for heard in words])


def _shortened(texts: Sequence[str]) -> str:
    half = _WORDS_SHOWN // 2
    return " ".join(texts if len(texts) <= _WORDS_SHOWN else [*texts[:half], "...", *texts[-half:]])
