"""Tells whether a phone tier with no words labels only some of the speech, such as its vowels.

Its labels then come in short *runs* between blanks. So do those of a list of short words, whose blanks are pauses; but
there the sound ends where the labels do.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from coartic.ingest.audio import AudioSource, read_span
from coartic.ingest.errors import InputError
from coartic.ingest.records import Phone, Voice
from coartic.ingest.timing import TICKS_PER_MS

_LONE_PHONES = 1.5  # a mean length of run that only single sounds give
_FEW_UNHEARD = 3.5  # with no sound to tell, the blanks between such runs are not known to be pauses
_FEW_PHONES = 5  # longer runs are whole words or phrases
TELLING_RUNS = 12
_TELLING_EDGES = 6
_RUNS_HEARD = 20  # in one recording
_NEAR, _FAR = 40, 190  # ms from a run's edge; nearer than that, its own sound dies away
_SPEECH_POWER = 10 ** (-15 / 10)  # against the run's loudest frame

Span = tuple[int, int]


class _VoiceRuns(NamedTuple):
    source: AudioSource
    audio_channel: int
    n_phones: int
    runs: list[Span]


class Scatter:
    """How the labelled phones of some voices fall into runs."""

    def __init__(self, voices: Iterable[tuple[Voice, AudioSource]]) -> None:
        self._voices = []
        for voice, source in voices:
            if spans := labelled_spans(voice.phones):
                runs = gaps([(0, spans[0][0]), *gaps(spans), (spans[-1][1], 0)])
                self._voices.append(_VoiceRuns(source, voice.audio_channel, len(spans), runs))
        self.n_phones = sum(one.n_phones for one in self._voices)
        self.n_runs = sum(len(one.runs) for one in self._voices)

    @property
    def has_short_runs(self) -> bool:
        return self.n_phones < _FEW_PHONES * self.n_runs

    def is_partial(self, is_corpus_partial: bool = False) -> bool:
        """The sound is read only where the labels cannot tell."""
        if not self.has_short_runs:
            return False
        has_many = self.n_runs >= TELLING_RUNS
        if is_corpus_partial or (has_many and self.n_phones < _LONE_PHONES * self.n_runs):
            return True
        if goes_on := self._heard_edges():
            return len(goes_on) >= _TELLING_EDGES and sum(goes_on) > len(goes_on) / 3
        n_blanks = self.n_runs - len(self._voices)  # between runs
        return has_many and n_blanks >= self.n_runs / 2 and self.n_phones < _FEW_UNHEARD * self.n_runs

    def _heard_edges(self) -> list[bool]:
        """Tell for each edge of a short run that can be heard whether there is speech beyond it."""
        goes_on: list[bool] = []
        for source, audio_channel, n_phones, runs in self._voices:
            if source.audio_file and n_phones < _FEW_PHONES * len(runs):
                goes_on += _listen(source, audio_channel, runs)
        return goes_on


def labelled_spans(phones: list[Phone]) -> list[Span]:
    return [phone[:2] for phone in phones if phone.label]


def gaps(spans: list[Span]) -> list[Span]:
    return [(start, end) for (_, start), (end, _) in pairwise(spans) if start < end]


def _listen(source: AudioSource, audio_channel: int, runs: list[Span]) -> Iterator[bool]:
    """A neighbouring run is no evidence, so the blank is heard only up to it."""
    near, far = _NEAR * TICKS_PER_MS, _FAR * TICKS_PER_MS
    edges = [(0, -near), *runs, (runs[-1][1] + far + near, 0)]
    for place in range(1, len(runs) + 1, 1 + len(runs) // _RUNS_HEARD):
        (_, before), (start, end), (after, _) = edges[place - 1 : place + 2]
        sides = [(max(start - far, before + near), start - near), (end + near, min(end + far, after - near))]
        try:
            own, *beyond = (_powers(source, audio_channel, *span) for span in [(start, end), *sides])
        except InputError:  # which is reported when its frames are computed
            return
        if len(own):
            yield from (bool(np.mean(side > _SPEECH_POWER * own.max()) >= 0.2) for side in beyond if len(side))


def _powers(source: AudioSource, audio_channel: int, start: int, end: int) -> np.ndarray:
    """Return the power of each 10 ms."""
    if start >= end:
        return np.zeros(0)
    samples, rate = read_span(source, start, end, audio_channel)
    length = rate // 100
    return samples[: len(samples) // length * length].reshape(-1, length).var(axis=1)
