"""A corpus made ready for the nets: PLP frames, and a forced alignment of its canonical phones."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from coartic.ingest.audio import read_samples
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.sources import Source
from coartic.ingest.corpus.voices import read_recording
from coartic.ingest.errors import CoarticError, InputError
from coartic.ingest.features.compute import compute_frames
from coartic.ingest.features.sets import FeatureSet, feature_set
from coartic.ingest.records import Interval, Phone, State
from coartic.ingest.timing import to_seconds
from coartic.warehouse.alignment.aligner import Aligner, obtain_model
from coartic.warehouse.alignment.missing_words import describe_missing
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.alignment.phone_models import NOISE, STATES
from coartic.warehouse.experiments.hybrid.settings import STEP_MS, HybridSettings
from coartic.warehouse.experiments.hybrid.units import PAUSE, UNKNOWN
from coartic.warehouse.models.folds import deal
from coartic.warehouse.models.windows import PaddedFrames
from coartic.warehouse.runtime import progress

Span = TypeVar("Span", Interval, Phone, State)


class Take(NamedTuple):
    """An aligned utterance. `edges` has each phone's start and the last one's end, in ticks; `halves`, its frames.

    Only a held-out take keeps its words, and its phones' labels as the lexicon writes them.
    """

    source: Source
    speaker: str
    is_test: bool
    phones: np.ndarray
    edges: np.ndarray
    halves: np.ndarray
    words: list[Interval]
    labels: list[str]

    @property
    def frame_edges(self) -> np.ndarray:
        return np.append(0, self.halves.sum(1).cumsum())

    def name_at(self, tick: int) -> str:
        return f"{self.source.name} {self.speaker} {to_seconds(tick):.3f}"

    def phones_of(self, word: Interval) -> slice:
        return slice(*self.edges.searchsorted([word.start, word.end]).tolist())


@dataclass(frozen=True)
class AlignedCorpus:
    """`phones` names the numbers in each take, and `frames` holds the takes in order."""

    aligner: Aligner
    phones: list[str]
    takes: list[Take]
    frames: PaddedFrames

    def tests(self) -> Iterator[tuple[np.ndarray, Take]]:
        return ((self.frames.rows(n), take) for n, take in enumerate(self.takes) if take.is_test)


def align_corpus(
    sources: Sequence[Source],
    reading: CorpusOptions,
    options: AlignOptions,
    settings: HybridSettings,
    widest: int,
    threads: int,
) -> AlignedCorpus:
    """Train Gaussian triphones on the training part, and align everything with them. No rule is applied."""
    options = replace(options, rules=None, model=None)
    is_test = held_out(sources, reading, settings.test_every)
    training = [source for source, tested in zip(sources, is_test, strict=True) if not tested]
    # The targets stay on the frames where the HMM puts them, with no correction for its lag.
    aligner = Aligner(obtain_model(training, reading, options, threads=threads)._replace(lag=0), reading, options)
    phones = ["sil", *aligner.model.hmm.units.names[NOISE + 1 :]]
    read = partial(_read, aligner, feature_set(settings.features, aligner.model.rate, STEP_MS), phones)
    takes, utterances, missing = [], [], Counter[str]()
    with progress.step("Aligning the canonical phones", len(sources)) as advance, ThreadPoolExecutor(threads) as pool:
        for found, missing_here in pool.map(read, sources, is_test):
            takes += [take for take, _ in found]
            utterances += [frames for _, frames in found]
            missing += missing_here
            advance(1)
    if missing:
        progress.say(describe_missing(missing))
    if len({take.is_test for take in takes}) < 2:
        raise CoarticError("the training part or the held-out part has no aligned speech; give a lower --test-every")
    _normalise(takes, utterances)
    return AlignedCorpus(aligner, phones, takes, PaddedFrames.join(utterances, widest))


def held_out(sources: Sequence[Source], reading: CorpusOptions, every: int) -> list[bool]:
    """Mark the recordings of the last of `every` folds. A recording goes with its first speaker."""
    speakers = {}
    for source in sources:
        with suppress(InputError):
            speakers[source.name] = read_recording(source, reading).voices[0].speaker
    for groups in (list(speakers.values()), list(speakers)):
        if len(set(groups)) >= every:
            folds = dict(zip(speakers, deal(groups, every).tolist(), strict=True))
            return [folds.get(source.name) == every - 1 for source in sources]
    raise CoarticError(f"{len(speakers)} readable recordings are too few to hold out one in {every}; see --test-every")


def _read(
    aligner: Aligner, features: FeatureSet, phones: list[str], source: Source, is_test: bool
) -> tuple[list[tuple[Take, np.ndarray]], Counter[str]]:
    try:
        aligned = aligner.align(source)
        channels = {
            channel: compute_frames([features], read_samples(source, features.rate, channel))[0]
            for channel in {voice.audio_channel for voice in aligned.recording.voices}
        }
    except InputError as error:
        progress.say(f"Left out {error}")
        return [], Counter()
    numbers = {phone: number for number, phone in enumerate(phones)} | {"": PAUSE}
    found = []
    for speaker, start, end, _, outcome, *_ in aligned.utterances:
        if outcome == "failed":
            progress.say(f"Left out an utterance of {source.path}, whose transcript does not fit the audio")
            continue
        voice = next(voice for voice in aligned.recording.voices if voice.speaker == speaker)
        said = _starting_in(voice.phones, start, end)
        frames = channels[voice.audio_channel]
        ticks = np.array([*(state.start for state in _starting_in(voice.states, start, end)), end])
        bounds = features.grid.frame_from(ticks).clip(0, len(frames))
        first, middle, last = np.diff(bounds).reshape(-1, STATES).T
        halves = np.stack([first + middle - middle // 2, middle // 2 + last], 1).astype(np.int32)
        units = np.array([numbers.get(phone.phone, UNKNOWN) for phone in said], np.int16)
        words, labels = (
            (_starting_in(voice.words, start, end), [phone.label for phone in said]) if is_test else ([], [])
        )
        take = Take(source, speaker, is_test, units, ticks[::STATES].copy(), halves, words, labels)
        found.append((take, frames[bounds[0] : bounds[-1]].astype(np.float16)))
    return found, aligned.missing_words


def _starting_in(spans: list[Span], start: int, end: int) -> list[Span]:
    return spans[slice(*(bisect_left(spans, tick, key=lambda span: span.start) for tick in (start, end)))]


def _normalise(takes: Sequence[Take], utterances: Sequence[np.ndarray]) -> None:
    """Give each speaker's frames zero mean and unit variance. This uses no label, so it may see the held-out part."""
    by_speaker = defaultdict(list)
    for take, frames in zip(takes, utterances, strict=True):
        by_speaker[take.speaker].append(frames)
    for parts in by_speaker.values():
        count = sum(map(len, parts))
        mean = sum(frames.sum(0, np.float64) for frames in parts) / count
        deviation = np.sqrt(sum(np.square(frames - mean).sum(0) for frames in parts) / count + 1e-6)
        for frames in parts:
            frames[:] = (frames - mean) / deviation
