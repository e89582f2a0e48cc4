"""Read a corpus as utterances of a small vocabulary."""

import zlib
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from coartic.ingest.audio import read_samples
from coartic.ingest.corpus.finding import find_corpus
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.sources import Source
from coartic.ingest.corpus.voices import read_recording
from coartic.ingest.errors import CoarticError, InputError, Problem
from coartic.ingest.phonology.lexicon import read_lexicon
from coartic.ingest.records import Interval, Recording, Voice
from coartic.ingest.timing import TICKS_PER_SECOND, ticks_to_samples, to_seconds, to_ticks
from coartic.warehouse.alignment.front_end import front_end
from coartic.warehouse.experiments.word_models.frames import measure
from coartic.warehouse.experiments.word_models.setup import Setup
from coartic.warehouse.experiments.word_models.vocabulary import (
    Vocabulary,
    load_vocabulary,
    questions_from_sounds,
    read_any_words,
)
from coartic.warehouse.runtime.progress import say, step

RATES = (8000, 16000)  # the lower where most of a corpus is below the higher
MAX_HOURS = 4
MAX_SECONDS = 60  # of one utterance
_BREAK = to_ticks(0.5)  # a pause this long in a word tier ends an utterance
_PROBLEMS_SHOWN = 5


class WordUtterance(NamedTuple):
    """`spans` holds each word's first frame and end, where the corpus gives times."""

    name: str
    recording: str
    speaker: str
    words: tuple[str, ...]
    measured: np.ndarray
    spans: np.ndarray | None


class Speech(NamedTuple):
    utterances: list[WordUtterance]
    vocabulary: Vocabulary
    rate: int

    def take(self, chosen: np.ndarray) -> "Speech":
        return self._replace(utterances=[self.utterances[index] for index in np.flatnonzero(chosen)])


class _Passage(NamedTuple):
    """An utterance before its audio is read."""

    name: str
    voice: Voice
    start: int
    end: int
    words: tuple[str, ...]
    times: list[Interval] | None


@dataclass
class _Reader:
    options: CorpusOptions
    vocabulary: Vocabulary | None
    problems: list[Problem]
    n_foreign: int = 0
    rates: Counter[int] = field(default_factory=Counter)

    def passages(self, source: Source) -> list[_Passage]:
        recording = read_recording(source, self.options, needs="text")
        found = [(voice, *stretch) for voice in recording.voices for stretch in _stretches(recording, voice)]
        passages = []
        for voice, start, end, labels in found:
            name = source.name if len(found) == 1 else f"{source.name} {voice.speaker} {to_seconds(start):.2f}"
            text = " ".join(label.label for label in labels)
            words = self.vocabulary.read(text) if self.vocabulary else read_any_words(text)
            if words is None:
                self.n_foreign += 1
            elif end - start > MAX_SECONDS * TICKS_PER_SECOND:
                message = f"has an utterance of over {MAX_SECONDS} s; cut it, or give times in an utterance tier"
                self.problems.append(Problem(source.path, None, "error", message))
            elif words:
                times = labels if voice.words and len(labels) == len(words) else None
                passages.append(_Passage(name, voice, start, end, words, times))
                self.rates[RATES[(recording.sample_rate or 0) >= RATES[1]]] += end - start
        return passages


def read_speech(setup: Setup) -> Speech:
    """Read the utterances made only of a vocabulary's words, or with none all utterances.

    A lexicon adds context questions. Past `MAX_HOURS`, recordings are sampled by a hash of their names.
    """
    corpus, options = setup.corpus, setup.reading
    sounds = read_lexicon(setup.lexicon) if setup.lexicon else None
    known = load_vocabulary(setup.vocabulary) if setup.vocabulary else None
    found = find_corpus(corpus, options)
    reader, chosen = _Reader(options, known, list(found.problems)), []
    for source in sorted(found.sources, key=lambda source: zlib.crc32(source.name.encode(errors="replace"))):
        if reader.rates.total() > MAX_HOURS * 3600 * TICKS_PER_SECOND:
            say(f"Using a sample of {MAX_HOURS} hours.")
            break
        try:
            if passages := reader.passages(source):
                chosen.append((source, passages))
        except InputError as error:
            reader.problems.append(error.as_problem())
    rate = max(reader.rates, key=reader.rates.__getitem__, default=RATES[1])
    if chosen and not known:
        known = Vocabulary(tuple(sorted({word for _, passages in chosen for p in passages for word in p.words})))

    utterances = []
    with step("Computing frames", len(chosen)) as advance:
        for source, passages in sorted(chosen, key=lambda pair: pair[0].name):
            try:
                utterances += _measure(source, passages, rate)
            except InputError as error:
                reader.problems.append(error.as_problem())
            advance(1)
    _tell(reader)
    if not utterances or not known:
        raise CoarticError(
            f"{corpus} has no usable utterance; check any --vocabulary, and where file names hold the words, "
            'give a --pattern such as "{text}_{speaker}_{index}"'
        )
    if sounds:
        phones = {word: entries[-1].phones for word in known.words if (entries := sounds.lookup(word))}
        known = replace(known, questions={**known.questions, **questions_from_sounds(phones)})
    return Speech(utterances, known, rate)


def _stretches(recording: Recording, voice: Voice) -> Iterator[tuple[int, int, list[Interval]]]:
    if not voice.words:
        yield from ((label.start, label.end, [label]) for label in voice.utterances)
        return
    first = 0
    for index, word in enumerate(voice.words, 1):
        if index == len(voice.words) or voice.words[index].start - word.end >= _BREAK:
            start = max(voice.words[first].start - _BREAK // 2, 0)
            yield start, min(word.end + _BREAK // 2, recording.duration), voice.words[first:index]
            first = index


def _measure(source: Source, passages: Sequence[_Passage], rate: int) -> list[WordUtterance]:
    grid = front_end(rate).grid
    audio = {channel: read_samples(source, rate, channel) for channel in {p.voice.audio_channel for p in passages}}
    utterances = []
    for name, voice, start, end, words, times in passages:
        frames = measure(audio[voice.audio_channel][ticks_to_samples(start, rate) : ticks_to_samples(end, rate)], rate)
        if not len(frames):
            raise InputError(source.path, "has an utterance shorter than one frame of 25 ms; remove it")
        spans = grid.frame_from(np.array([word[:2] for word in times]) - start).clip(0, len(frames)) if times else None
        utterances.append(WordUtterance(name, source.name, voice.speaker, words, frames, spans))
    return utterances


def _tell(reader: _Reader) -> None:
    errors = sorted((problem for problem in reader.problems if problem.severity == "error"), key=lambda p: p.path)
    for path, line, _, message in errors[:_PROBLEMS_SHOWN]:
        say(f"Skipped {InputError(path, message, line)}")
    if len(errors) > _PROBLEMS_SHOWN:
        say(f"Skipped {len(errors) - _PROBLEMS_SHOWN:,} more files.")
    if reader.n_foreign:
        say(f"Left out {reader.n_foreign:,} utterances with words outside the vocabulary.")
