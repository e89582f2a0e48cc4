"""Cuts a long passage, or one of several speakers, into short ones of one speaker each. Cuts lie between sure words."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from coartic.ingest.timing import to_ticks
from coartic.warehouse.alignment.guide.anchors import Anchor, anchors_of
from coartic.warehouse.alignment.guide.doubts import judge
from coartic.warehouse.alignment.guide.evidence import FrameEvidence
from coartic.warehouse.alignment.guide.listener import Listener, excerpt_of
from coartic.warehouse.alignment.guide.sound import ChannelSound
from coartic.warehouse.alignment.guide.speaker_fit import SpeakerFit
from coartic.warehouse.alignment.passages import HeardWord, Passage, Placement, TypedEntry, text_of

LONGEST = to_ticks(30)  # that is aligned whole
_WINDOW, _WIDEST_WINDOW = to_ticks(60), to_ticks(240)  # it ends at an anchor, if one comes soon enough
_WIDEST_PHONES = 6000  # more than anyone says in the widest window
_SPARE_ENTRIES = 8  # past an anchor, which is only rough
_OVERLAP = to_ticks(5)
_SHORTEST_PAUSE = to_ticks(0.1)
_PIECE, _UNBROKEN_PIECE = to_ticks(5), to_ticks(20)  # ends at the next pause; ends at the next word
_SURE_PHONES = 12  # in a row, beside a cut
_WIDE_GAP, _WIDE_GAP_ENTRIES = to_ticks(5), 30  # becomes a piece of its own
_MARGIN = to_ticks(0.3)  # that words keep of a wide gap


class _Cut(NamedTuple):
    """A piece of `voice` ends at `time`, before the entry of this index."""

    time: int
    entry: int
    voice: int
    is_sure: bool = True


def is_short(passage: Passage) -> bool:
    return passage.end - passage.start <= LONGEST and passage.has_one_voice


def cut_passage(passage: Passage, sound: ChannelSound, listener: Listener, fit: SpeakerFit) -> Iterator[Passage]:
    """Yield pieces that together have all the time and all the text. Only a window is listened to at once."""
    if is_short(passage):
        yield passage
        return
    last = _Cut(passage.start, 0, passage.voice)
    level = sound.level([sound.span(passage.start, passage.end)])  # a window's own would make speech of its noise

    def cuts_in(window: Passage) -> list[_Cut]:
        excerpt = excerpt_of(window, sound, level)
        placement, hearing = listener.listen(excerpt, fit) or (Placement(), None)
        if not (hearing and placement.words):
            return []
        evidence = FrameEvidence.of(placement, hearing, excerpt.first, listener.guide)
        return _cuts_of(window, placement, judge(placement, evidence, fit).is_sure)

    anchors = anchors_of(passage, sound, level, listener.guide) if passage.end - passage.start > 2 * _WINDOW else []
    anchors.append(Anchor(passage.end, len(passage.entries)))
    while last.time < passage.end:
        ahead = bisect_left(anchors, last.time + _WINDOW, key=lambda anchor: anchor.time) + 1
        for cut in _next_cuts(passage, last, anchors[min(ahead, len(anchors) - 1)], cuts_in):
            entries = [_of_voice(entry, cut.voice) for entry in passage.entries[last.entry : cut.entry]]
            yield Passage(last.time, cut.time, cut.voice, text_of(entries), entries, passage.has_word_edges)
            last = cut


def _next_cuts(passage: Passage, last: _Cut, anchor: Anchor, cuts_in: Callable[[Passage], list[_Cut]]) -> list[_Cut]:
    """Return the cuts between the last one and an anchor. There is at least one."""
    goal = max(anchor.entry, last.entry)
    reaches_anchor = anchor.time - last.time <= _WIDEST_WINDOW + LONGEST
    end = anchor.time if reaches_anchor else last.time + _WIDEST_WINDOW
    stop = goal + _SPARE_ENTRIES if reaches_anchor else min(goal, _end_of_text(passage.entries, last.entry))
    window = passage._replace(start=last.time, end=end, entries=passage.entries[last.entry : stop])
    cuts = [cut._replace(entry=last.entry + cut.entry) for cut in cuts_in(window)]
    sure = [index for index, cut in enumerate(cuts[:-1]) if cut.is_sure and cut.time < end - _OVERLAP]
    if sure and end < passage.end:
        return cuts[: sure[-1] + 1]
    if not reaches_anchor:
        return [_Cut(end - _OVERLAP, last.entry, last.voice)]  # nothing in it is in the transcript
    inner = [cut for cut in cuts[:-1] if cut.entry <= goal]
    return [*inner, _Cut(end, goal, cuts[len(inner)].voice if cuts else last.voice)]


def _end_of_text(entries: Sequence[TypedEntry], first: int) -> int:
    n_phones = 0
    for index in range(first, len(entries)):
        n_phones += sum(word.n_phones for word in entries[index].likeliest_words)
        if n_phones > _WIDEST_PHONES:
            return index + 1
    return len(entries)


def _cuts_of(window: Passage, placement: Placement, is_sure: np.ndarray) -> list[_Cut]:
    """Return the cuts of a window in which words were heard, the last being its end."""
    words, entries = placement.words, window.entries
    run = _runs(placement, is_sure)
    is_firm = (np.bincount(run, is_sure * [word.word.n_phones for word in words]) >= _SURE_PHONES)[run].tolist()
    # The window's edges stand for a word before the first and one after the last.
    before = HeardWord(window.start, window.start, -1, words[0].word)
    after = HeardWord(window.end, window.end, len(entries), words[-1].word)
    voices = [entries[word.entry].voice for word in (words[0], *words, words[-1])]
    cuts: list[_Cut] = []
    for index, (word, following) in enumerate(pairwise([before, *words, after])):
        voice, next_voice = voices[index : index + 2]
        is_inner = 0 < index < len(words)
        ends_run, starts_run = index > 0 and is_firm[index - 1], index < len(words) and is_firm[index]
        pause, middle = following.start - word.end, (word.end + following.start) // 2
        length = middle - (cuts[-1].time if cuts else window.start)
        is_inside_run = is_inner and ends_run and run[index - 1] == run[index]
        if word.entry == following.entry:
            continue
        if pause > _WIDE_GAP or following.entry - word.entry > _WIDE_GAP_ENTRIES:
            margin = min(pause // 3, _MARGIN)
            if index > 0 and (ends_run or voice != next_voice):
                cuts.append(_Cut(word.end + margin, word.entry + 1, voice, ends_run))
            if starts_run and pause > _WIDE_GAP:
                cuts.append(_Cut(following.start - margin, following.entry, next_voice))
        elif voice != next_voice:
            entry = following.entry
            while entry > word.entry + 1 and entries[entry - 1].voice != voice:
                entry -= 1
            cuts.append(_Cut(middle, entry, voice, is_inside_run))
        elif is_inside_run and length > (_PIECE if pause >= _SHORTEST_PAUSE else _UNBROKEN_PIECE):
            cuts.append(_Cut(middle, following.entry, voice))
    return [*(cut for cut in cuts if cut.time < window.end), _Cut(window.end, len(entries), voices[-1])]


def _runs(placement: Placement, is_sure: np.ndarray) -> np.ndarray:
    """Number the words so that those of one run, which no gap or doubtful word breaks, have the same number."""
    breaks = [gap.start for gap in placement.gaps if not gap.is_repeat]
    gaps_before = np.searchsorted(breaks, [word.start for word in placement.words], "right")
    return gaps_before + np.cumsum(np.diff(is_sure, prepend=is_sure[0]))


def _of_voice(entry: TypedEntry, voice: int) -> TypedEntry:
    """Another speaker's turn, of which nothing was heard, must not become this speaker's words."""
    return entry if entry.voice == voice or entry.is_optional else entry._replace(readings=())
