"""Chooses the speech from which a model's principal components are estimated."""

from collections import defaultdict
from itertools import chain, zip_longest
from typing import NamedTuple

import numpy as np

from coartic.ingest.features.neural.clips import ModelClip, clips_of
from coartic.ingest.features.neural.description import SpeechModel
from coartic.ingest.stamps import content_stamp
from coartic.ingest.timing import TICKS_PER_SECOND
from coartic.warehouse.building.state import Build
from coartic.warehouse.runtime.parallel import batches
from coartic.warehouse.store.definitions import script

SAMPLE_SECONDS = 240  # of audio, whose frames are held whole: 37 MB for each layer of 768 dimensions


class SampledClip(NamedTuple):
    speaker: str
    recording: str
    audio_channel: int
    clip: ModelClip
    is_speech: np.ndarray  # for each of its frames, whether this speaker is speaking


def choose_sample(build: Build, model: SpeechModel) -> list[SampledClip]:
    """Take a clip from each speaker in turn. Speakers come in the order of a hash, as names often group them by sex."""
    by_speaker = _clips_with_speech(build, model)
    queues = [_best_first(by_speaker[speaker]) for speaker in sorted(by_speaker, key=content_stamp)]
    in_turn = filter(None, chain.from_iterable(zip_longest(*queues)))
    n_frames = SAMPLE_SECONDS * TICKS_PER_SECOND // model.grid.step
    return next(batches(in_turn, lambda one: len(one.clip.frames), n_frames), [])


def _clips_with_speech(build: Build, model: SpeechModel) -> dict[str, list[SampledClip]]:
    con = build.con
    durations = dict(con.execute("select recording, duration from stored_recordings").fetchall())
    rows = [row for row in con.execute(script("build/speaker_samples")).fetchall() if row[-1]]
    rows = rows or con.execute(script("build/unsegmented_samples")).fetchall()
    by_speaker = defaultdict(list)
    for speaker, recording, audio_channel, spans in rows:
        clips = clips_of(model, durations[recording])
        is_speech = np.zeros(clips[-1].frames.stop if clips else 0, bool)
        for span in spans:
            start, end = (max(model.grid.frame_from(tick), 0) for tick in span[:2])
            is_speech[start:end] = True
        for clip in clips:
            if (own := is_speech[clip.frames.start : clip.frames.stop]).any():
                by_speaker[speaker].append(SampledClip(speaker, recording, audio_channel, clip, own))
    return by_speaker


def _best_first(clips: list[SampledClip]) -> list[SampledClip]:
    """Shuffle one speaker's clips in a fixed way, but leave to the last those in which they say little."""
    most = max(one.is_speech.sum() for one in clips)
    return sorted(clips, key=lambda one: (2 * one.is_speech.sum() < most, content_stamp(one.recording, one.clip)))
