"""The audio that a model hears in one forward pass: a short recording, or one overlapping piece of a long one."""

from typing import NamedTuple

import numpy as np

from coartic.ingest.audio import FULL_SCALE, AudioSource, read_span
from coartic.ingest.features.neural.description import SpeechModel
from coartic.ingest.features.overlap import piece_ranges
from coartic.ingest.timing import samples_to_ticks, ticks_to_samples

PIECE_SECONDS = 20  # about the longest that such models are trained on
MARGIN_SECONDS = 0.75  # heard on each side of a join, and not kept; an edge disturbs mainly the nearest 0.5 s


class ModelClip(NamedTuple):
    """`frames` are those of the recording that it gives, and `lead` is how many of the model's come before them."""

    samples: range  # at the model's rate
    frames: range
    lead: int


class ClipKey(NamedTuple):
    digest: str  # of the model
    recording: str
    audio_channel: int
    clip: ModelClip


def clips_of(model: SpeechModel, duration: int) -> list[ModelClip]:
    n_samples = ticks_to_samples(duration, model.rate)
    count = model.frame_count(n_samples)
    most, margin = (int(seconds * model.rate / model.hop) for seconds in (PIECE_SECONDS, MARGIN_SECONDS))
    if 0 < count <= most:
        return [ModelClip(range(n_samples), range(count), 0)]
    clips = []
    for kept, heard in piece_ranges(count, most - 2 * margin, margin):
        end = min(heard.stop * model.hop + model.window - 1, n_samples)  # one sample short of another frame
        clips.append(ModelClip(range(heard.start * model.hop, end), kept, kept.start - heard.start))
    return clips


def read_clip(source: AudioSource, audio_channel: int, clip: ModelClip, rate: int) -> np.ndarray:
    """Return the samples at the model's rate, straight from the file's own, with 1 as full scale."""
    start, end = (samples_to_ticks(sample, rate) for sample in (clip.samples.start, clip.samples.stop))
    samples, own_rate = read_span(source, start, end, audio_channel)
    if own_rate != rate:
        import soxr  # loaded only for audio that needs it

        samples = soxr.resample(samples, own_rate, rate)
    samples = samples[: len(clip.samples)]  # resampling may round a length either way
    return np.pad(samples, (0, len(clip.samples) - len(samples))) / FULL_SCALE
