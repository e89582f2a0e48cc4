"""Reads a corpus as utterances: words to say, with the frames in which they were said."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from coartic.ingest.audio import read_info, sample_blocks
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.sources import Source
from coartic.ingest.corpus.voices import read_recording
from coartic.ingest.errors import CoarticError, InputError
from coartic.ingest.records import Recording, Voice
from coartic.ingest.stamps import content_stamp
from coartic.ingest.timing import to_seconds
from coartic.warehouse.alignment.front_end import cepstra, fill_digital_silence, front_end, observations
from coartic.warehouse.alignment.spelling import Speller, Stretch, no_transcript
from coartic.warehouse.runtime import progress

MAX_UTTERANCE_SECONDS = 3600
MAX_TRAINING_SECONDS = 120  # a flat start cannot find its way in a longer utterance
TRAINING_HOURS = 10.0
_RATE_SAMPLE = 200


class FramedUtterance(NamedTuple):
    """`frames` are the observations from frame `first_frame` of the recording."""

    recording: str
    speaker: str
    stretch: Stretch
    first_frame: int
    frames: np.ndarray


def read_utterances(
    source: Source, recording: Recording, speller: Speller, rate: int
) -> Iterator[tuple[Voice, FramedUtterance]]:
    """Yield a recording's utterances. Each speaker's frames lose their mean over that speaker's utterances in it."""
    voices = [(voice, speller.stretches(voice, recording.duration)) for voice in recording.voices]
    if not any(stretches for _, stretches in voices):
        raise no_transcript(source.labels[0].path, speller)
    if any(to_seconds(end - start) > MAX_UTTERANCE_SECONDS for _, stretches in voices for start, end, *_ in stretches):
        raise InputError(
            source.path, "has an utterance over the limit of an hour; mark shorter ones in a TextGrid tier"
        )
    grid, channels = front_end(rate).grid, {}
    for voice, stretches in voices:
        if voice.audio_channel not in channels:
            frames = _read_cepstra(source, rate, voice.audio_channel)
            channels[voice.audio_channel] = frames, fill_digital_silence(frames, rate)
        frames, is_sound = channels[voice.audio_channel]
        spans = [slice(*(max(grid.frame_from(tick), 0) for tick in stretch[:2])) for stretch in stretches]
        heard = np.concatenate([frames[:0], *(frames[span][is_sound[span]] for span in spans)])
        mean = heard.sum(axis=0, dtype=np.float64) / max(len(heard), 1)
        for stretch, span in zip(stretches, spans, strict=True):
            yield (
                voice,
                FramedUtterance(recording.name, voice.speaker, stretch, span.start, observations(frames[span], mean)),
            )


def load_utterances(
    sources: Sequence[Source],
    reading: CorpusOptions,
    speller: Speller,
    rate: int,
    threads: int = 1,
    hours: float = TRAINING_HOURS,
) -> list[FramedUtterance]:
    """Return utterances to train on, in the corpus's order.

    Of a larger corpus, `hours` are taken: recordings in the order of their names' hashes.
    """

    def read(source: Source) -> list[FramedUtterance] | InputError:
        try:
            found = [
                utterance for _, utterance in read_utterances(source, read_recording(source, reading), speller, rate)
            ]
        except InputError as error:
            return error
        if short := [one for one in found if to_seconds(one.stretch.end - one.stretch.start) <= MAX_TRAINING_SECONDS]:
            return short
        return InputError(
            source.path,
            f"has no utterance of up to {MAX_TRAINING_SECONDS} s, as training needs; mark its utterances in a "
            "TextGrid tier, or give a trained --model",
        )

    shuffled = sorted(sources, key=lambda source: content_stamp(source.name))
    utterances: list[FramedUtterance] = []
    errors, room = [], hours * 3600 / to_seconds(front_end(rate).grid.step)
    with progress.step("Reading audio and transcripts", len(sources)) as advance, ThreadPoolExecutor(threads) as pool:
        for first in range(0, len(shuffled), 4 * threads):
            for found in pool.map(read, shuffled[first : first + 4 * threads]):
                advance(1)
                if isinstance(found, InputError):
                    errors.append(found)
                    continue
                for utterance in found:
                    utterances += [utterance] if room > 0 else []
                    room -= len(utterance.frames)
            if room <= 0:
                break
    if not utterances:
        causes = "".join(f"\n  {error}" for error in sorted(map(str, errors))[:5])
        raise CoarticError(f"no recording has both audio and a transcript to train on{causes}")
    return sorted(utterances, key=lambda utterance: utterance.recording)


def choose_rate(sources: Sequence[Source]) -> int:
    """Return 8 kHz where most of an even sample of the recordings is telephone speech, else 16 kHz."""
    narrow = 0.0
    for source in sources[:: 1 + len(sources) // _RATE_SAMPLE]:
        with suppress(InputError):
            info = read_info(source)
            narrow += info.samples / info.rate * (1 if info.rate < 16000 else -1)
    return 8000 if narrow > 0 else 16000


def _read_cepstra(source: Source, rate: int, audio_channel: int) -> np.ndarray:
    """Compute the frames a block of audio at a time, so that a long recording is never held whole."""
    parts, rest = [], np.empty(0, np.float32)
    for block in sample_blocks(source, rate, audio_channel):
        samples = np.concatenate([rest, block]) if len(rest) else block
        parts.append(cepstra(samples, rate))
        rest = samples[len(parts[-1]) * front_end(rate).hop :]
    return np.concatenate(parts)
