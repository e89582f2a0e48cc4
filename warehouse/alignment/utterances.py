"""Reads recordings as utterances: the words to align, with the frames in which they were said."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from coartic.ingest.audio import choose_rate, read_info, sample_blocks
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.reading import map_recordings, read_recordings
from coartic.ingest.corpus.sources import Source
from coartic.ingest.corpus.utterances import shuffled, until_enough
from coartic.ingest.errors import CoarticError, InputError, Problem, Problems
from coartic.ingest.records import Recording
from coartic.ingest.stamps import content_stamp
from coartic.ingest.timing import to_seconds
from coartic.warehouse.alignment.front_end import cepstra, fill_digital_silence, front_end, mean_frame, observations
from coartic.warehouse.alignment.passages import Placement
from coartic.warehouse.alignment.spelling import Speller, SpeltUtterance, no_transcript
from coartic.warehouse.runtime.parallel import in_parallel

MAX_UTTERANCE_SECONDS = 3600
MAX_TRAINING_SECONDS = 120  # a flat start cannot find its way in a longer utterance
TRAINING_HOURS = 10.0  # for an aligner; an experiment that left speech out would test on less than it was given
_HEADERS_SAMPLED = 200


class FramedUtterance(NamedTuple):
    """`voice` indexes the recording's voices. `frames` are the observations from its frame `first_frame` on."""

    source: Source
    voice: int
    speaker: str
    spelt: SpeltUtterance
    first_frame: int
    frames: np.ndarray
    start: Placement | None = None  # of its phones, by another model


class TrainingSpeech(NamedTuple):
    """The utterances to train on, the faults met in reading them, and a warning for each one that was too long."""

    utterances: list[FramedUtterance]
    faults: Problems
    too_long: Problems


def read_utterances(
    source: Source,
    recording: Recording,
    speller: Speller,
    rate: int,
    samples_of: Callable[[int], np.ndarray] | None = None,
) -> Iterator[FramedUtterance]:
    """Yield a recording's utterances as its labels give them.

    A caller that decodes the audio itself gives `samples_of`, which returns the samples of an audio channel.
    """
    path = source.labels[0].path
    by_voice = [
        speller.utterances(voice, recording.duration, path, source.convention, recording.voices)
        for voice in recording.voices
    ]
    if not any(by_voice):
        raise no_transcript(path, speller)
    if any(utterance.seconds > MAX_UTTERANCE_SECONDS for utterances in by_voice for utterance in utterances):
        raise InputError(path, "has an utterance over the limit of an hour; mark shorter ones in a TextGrid tier")
    return frame_utterances(source, recording, by_voice, rate, samples_of)


def frame_utterances(
    source: Source,
    recording: Recording,
    by_voice: Sequence[Sequence[SpeltUtterance]],
    rate: int,
    samples_of: Callable[[int], np.ndarray] | None = None,
) -> Iterator[FramedUtterance]:
    """Give each voice's utterances their frames, which lose their mean over those utterances."""

    @cache
    def read_channel(channel: int) -> tuple[np.ndarray, np.ndarray]:
        frames = cepstra(samples_of(channel), rate) if samples_of else _read_cepstra(source, rate, channel)
        return frames, fill_digital_silence(frames, rate)

    grid = front_end(rate).grid
    for number, (voice, utterances) in enumerate(zip(recording.voices, by_voice, strict=True)):
        if not utterances:
            continue
        frames, is_sound = read_channel(voice.audio_channel)
        spans = [slice(max(grid.frame_from(one.start), 0), max(grid.frame_from(one.end), 0)) for one in utterances]
        mean = mean_frame(np.concatenate([frames[span][is_sound[span]] for span in spans]))
        for spelt, span in zip(utterances, spans, strict=True):
            yield FramedUtterance(source, number, voice.speaker, spelt, span.start, observations(frames[span], mean))


def load_training_speech(
    sources: Sequence[Source],
    reading: CorpusOptions,
    speller: Speller,
    rate: int,
    threads: int = 1,
    hours: float = math.inf,
) -> TrainingSpeech:
    """Read up to so many `hours` of utterances, from recordings drawn as if at random, in order of name."""
    faults = Problems()
    too_long = Problems()
    read = partial(_all_utterances, speller=speller, rate=rate)
    mapper = in_parallel(threads, "Reading audio and transcripts")

    def short_utterances() -> Iterator[FramedUtterance]:
        for _, found in read_recordings(read, shuffled(sources, content_stamp), reading, faults, mapper):
            for utterance in found:
                if utterance.spelt.seconds <= MAX_TRAINING_SECONDS:
                    yield utterance
                else:
                    too_long.append(_too_long(utterance))

    enough_frames = hours * 3600 / to_seconds(front_end(rate).grid.step)
    utterances = list(until_enough(short_utterances(), lambda utterance: len(utterance.frames), enough_frames))
    if not utterances:
        causes = Problems([*faults.errors(), *too_long]).listing()
        raise CoarticError(f"no recording has both audio and a transcript to train on{causes}")
    utterances.sort(key=lambda utterance: utterance.source.name)
    return TrainingSpeech(utterances, faults, too_long)


def training_rate(sources: Sequence[Source]) -> int:
    """Choose the rate of a corpus's phone models, from the headers of an even sample of its recordings."""
    sample = sources[:: 1 + len(sources) // _HEADERS_SAMPLED]
    headers = map_recordings(read_info, sample, Problems())  # a bad file is reported when its audio is read
    return choose_rate((info.rate, info.seconds) for _, info in headers)


def _all_utterances(source: Source, recording: Recording, speller: Speller, rate: int) -> list[FramedUtterance]:
    return list(read_utterances(source, recording, speller, rate))


def _too_long(utterance: FramedUtterance) -> Problem:
    message = (
        f"the utterance {utterance.spelt.span_text} is too long to train on; mark utterances of up to "
        f"{MAX_TRAINING_SECONDS} s in a TextGrid tier"
    )
    return Problem(utterance.source.path, None, "warning", message)


def _read_cepstra(source: Source, rate: int, audio_channel: int) -> np.ndarray:
    """Compute the frames a block of audio at a time, so that a long recording is never held whole."""
    parts = []
    unframed = np.empty(0, np.float32)
    for block in sample_blocks(source, rate, audio_channel):
        samples = np.concatenate([unframed, block]) if len(unframed) else block
        frames = cepstra(samples, rate)
        parts.append(frames)
        unframed = samples[round(len(frames) * front_end(rate).step_samples) :]
    return np.concatenate(parts)
