"""Reads a corpus as utterances of a small vocabulary, with their frames."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from coartic.ingest.audio import choose_rate, read_samples
from coartic.ingest.corpus.finding import find_corpus
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.reading import map_recordings, read_recordings
from coartic.ingest.corpus.sources import Source
from coartic.ingest.corpus.utterances import Utterance, cut, shuffled, transcribed, until_enough
from coartic.ingest.errors import CoarticError, InputError, Problem, Problems
from coartic.ingest.files import StrPath
from coartic.ingest.phonology.lexicon import Lexicon, read_lexicon
from coartic.ingest.records import Interval, Recording, Voice
from coartic.ingest.timing import ticks_to_samples, to_seconds, to_ticks
from coartic.warehouse.alignment.front_end import front_end
from coartic.warehouse.experiments.splits import Spoken
from coartic.warehouse.experiments.word_models.frames import MAX_SECONDS, may_be_speech, measure, normalised
from coartic.warehouse.experiments.word_models.vocabulary import (
    Vocabulary,
    load_vocabulary,
    questions_from_sounds,
    read_any_words,
)
from coartic.warehouse.runtime.parallel import in_parallel
from coartic.warehouse.runtime.progress import counted, warn

MAX_HOURS = 4
_LONG_GAP = to_ticks(0.5)  # a pause this long in a word tier ends an utterance


@dataclass(frozen=True, eq=False)
class WordUtterance:
    """An utterance to train or test on. `spans` holds each word's first frame and end, where the corpus gives times."""

    name: str
    source: Source
    speaker: str
    words: tuple[str, ...]
    measured: np.ndarray
    spans: np.ndarray | None

    @cached_property
    def frames(self) -> np.ndarray:
        """What the recogniser sees. Every fold and search uses them again, and they take 60 MB an hour."""
        return normalised(self.measured)


class Speech(NamedTuple):
    """The usable part of a corpus, analysed at `rate`."""

    utterances: list[WordUtterance]
    vocabulary: Vocabulary
    rate: int

    def take(self, is_chosen: np.ndarray) -> "Speech":
        return self._replace(utterances=[self.utterances[index] for index in np.flatnonzero(is_chosen)])

    def origins(self) -> list[Spoken]:
        return [Spoken(utterance.source, utterance.speaker) for utterance in self.utterances]


class _WordTranscript(NamedTuple):
    """An utterance before its audio is read."""

    name: str
    voice: Voice
    utterance: Utterance[Interval]
    words: tuple[str, ...]


class _RecordingTranscripts(NamedTuple):
    """A recording's usable utterances, and a count of those with words outside the vocabulary."""

    source: Source
    sample_rate: int
    usable: list[_WordTranscript]
    n_foreign: int

    def duration(self) -> int:
        return sum(transcript.utterance.end - transcript.utterance.start for transcript in self.usable)


def read_speech(
    corpus: StrPath,
    options: CorpusOptions,
    problems: Problems,
    *,
    vocabulary: StrPath | None = None,
    lexicon: StrPath | None = None,
    threads: int | None = None,
) -> Speech:
    """Read the utterances made only of a vocabulary's words, or with no vocabulary all utterances.

    A lexicon adds context questions. The faults of the corpus go to `problems`.
    """
    pronunciations = read_lexicon(lexicon, options.encoding) if lexicon else None
    known = load_vocabulary(vocabulary, options.encoding) if vocabulary else None
    recordings = _read_transcripts(corpus, options, known, problems, threads)
    if recordings and not known:
        words = {word for recording in recordings for transcript in recording.usable for word in transcript.words}
        known = Vocabulary(tuple(sorted(words)))
    rate = choose_rate((recording.sample_rate, recording.duration()) for recording in recordings)
    utterances = _measure_all(recordings, rate, problems, threads)
    if not utterances or not known:
        raise CoarticError(
            f"{corpus} has no usable utterance; check any --vocabulary, and where file names hold the words, "
            f'give a --pattern such as "{{text}}_{{speaker}}_{{index}}"{problems.listing()}'
        )
    return Speech(utterances, _with_phone_questions(known, pronunciations) if pronunciations else known, rate)


def by_speaker(utterances: Iterable[WordUtterance]) -> list[list[WordUtterance]]:
    groups = defaultdict(list)
    for utterance in utterances:
        groups[utterance.speaker].append(utterance)
    return list(groups.values())


def _read_transcripts(
    corpus: StrPath, options: CorpusOptions, vocabulary: Vocabulary | None, problems: Problems, threads: int | None
) -> list[_RecordingTranscripts]:
    """Return the recordings that have usable utterances, or a sample of them that just passes `MAX_HOURS`."""
    found = find_corpus(corpus, options)
    problems.extend(found.problems)
    sources = shuffled(found.sources)
    work = partial(_transcripts_of, vocabulary=vocabulary)
    read = read_recordings(work, sources, options, problems, in_parallel(threads), needs="text")
    enough = to_ticks(MAX_HOURS * 3600) + 1
    sample = list(until_enough((recording for _, recording in read), _RecordingTranscripts.duration, enough))
    if sum(recording.duration() for recording in sample) >= enough:
        warn(f"Using a sample of {MAX_HOURS} hours.")
    n_foreign = sum(recording.n_foreign for recording in sample)
    if n_foreign:
        warn(f"Left out {counted(n_foreign, 'utterance')} with words outside the vocabulary, or tags such as [noise].")
    return [recording for recording in sample if recording.usable]


def _transcripts_of(source: Source, recording: Recording, vocabulary: Vocabulary | None) -> _RecordingTranscripts:
    spoken = [
        (voice, utterance)
        for voice in recording.voices
        for utterance in cut(voice.words, recording.duration, _LONG_GAP) or transcribed(voice)
    ]
    usable = []
    n_foreign = 0
    for voice, utterance in spoken:
        name = source.name if len(spoken) == 1 else f"{source.name} {voice.speaker} {to_seconds(utterance.start):.2f}"
        words = vocabulary.read(utterance.text) if vocabulary else read_any_words(utterance.text)
        if words is None:
            n_foreign += 1
        elif utterance.end - utterance.start > to_ticks(MAX_SECONDS):
            message = f"has an utterance of over {MAX_SECONDS} s; cut it, or give times in an utterance tier"
            recording.problems.append(Problem(source.path, None, "error", message))
        elif words:
            usable.append(_WordTranscript(name, voice, utterance, words))
    return _RecordingTranscripts(source, recording.sample_rate or 0, usable, n_foreign)


def _measure_all(
    recordings: Sequence[_RecordingTranscripts], rate: int, problems: Problems, threads: int | None
) -> list[WordUtterance]:
    transcripts = {recording.source.name: recording.usable for recording in recordings}
    sources = sorted((recording.source for recording in recordings), key=lambda source: source.name)
    mapper = in_parallel(threads, "Computing frames")
    measured = map_recordings(
        lambda source: _measure(source, transcripts[source.name], rate), sources, problems, mapper
    )
    found = [utterance for _, utterances in measured for utterance in utterances]
    for utterance in found:
        if not may_be_speech(utterance.measured):
            message = f'has only silence or steady noise for "{" ".join(utterance.words)}"; listen, and remove it if so'
            problems.append(Problem(utterance.source.path, None, "warning", message))
    return found


def _measure(source: Source, transcripts: Sequence[_WordTranscript], rate: int) -> list[WordUtterance]:
    grid = front_end(rate).grid
    channels = {transcript.voice.audio_channel for transcript in transcripts}
    audio = {channel: read_samples(source, rate, channel) for channel in channels}
    utterances = []
    for name, voice, utterance, words in transcripts:
        span = slice(ticks_to_samples(utterance.start, rate), ticks_to_samples(utterance.end, rate))
        measured = measure(audio[voice.audio_channel][span], rate)
        if not len(measured):
            raise InputError(source.path, "has an utterance shorter than one frame of 25 ms; remove it")
        spans = None
        if len(utterance.timed) == len(words):  # a label such as 42 is two words, whose times are unknown
            ticks = np.array([(word.start, word.end) for word in utterance.timed]) - utterance.start
            spans = grid.frame_from(ticks).clip(0, len(measured))
        utterances.append(WordUtterance(name, source, voice.speaker, words, measured, spans))
    return utterances


def _with_phone_questions(vocabulary: Vocabulary, lexicon: Lexicon) -> Vocabulary:
    entries = {word: lexicon.lookup(word) for word in vocabulary.words}
    phones = {word: variants[-1].phones for word, variants in entries.items() if variants}
    return replace(vocabulary, questions={**vocabulary.questions, **questions_from_sounds(phones)})
