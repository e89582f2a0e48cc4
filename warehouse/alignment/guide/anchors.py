"""Finds roughly where in a long passage's transcript each few seconds of its speech lie."""

from typing import NamedTuple

import numpy as np

from coartic.warehouse.alignment.guide.hearing import NOISE, SILENCE, Hearing, senones_named
from coartic.warehouse.alignment.guide.phone_map import PhoneGuide
from coartic.warehouse.alignment.guide.sound import STEP, ChannelSound, Level, model_for
from coartic.warehouse.alignment.passages import Passage
from coartic.warehouse.models.search.spotting import find_anchors

_CHUNK_FRAMES = 6000
_STEP_FRAMES = 3
_LOWEST_SCORE = -8.0  # of a frame, so that one odd sound cannot outweigh a word
_UNKNOWN_SCORE = -3.0  # of a frame, in a word with no pronunciation


class Anchor(NamedTuple):
    """About this time, the speech reaches the entry of this index."""

    time: int
    entry: int


def anchors_of(passage: Passage, sound: ChannelSound, level: Level, guide: PhoneGuide) -> list[Anchor]:
    kinds: dict[str | None, int] = {None: 0}
    phones: list[int] = []
    entries: list[int] = []  # of each phone
    for number, entry in enumerate(passage.entries):
        for word in entry.likeliest_words:
            spoken = [phone.phone for phone in word.phones if phone.kind == "speech"]
            phones += [kinds.setdefault(name, len(kinds)) for name in spoken] or [0]
        entries += [number] * (len(phones) - len(entries))
    span = sound.span(passage.start, passage.end)
    if len(kinds) == 1 or span.start >= span.stop:
        return []
    weights = np.array([guide.weights(name).mean(axis=0) for name in kinds if name is not None], np.float32)
    chunks = [slice(at, min(at + _CHUNK_FRAMES, span.stop)) for at in range(span.start, span.stop, _CHUNK_FRAMES)]
    steps = [_steps_of_speech(sound, chunk, level, weights) for chunk in chunks]
    last_frames = np.concatenate([frames for frames, _ in steps])
    found = find_anchors(np.hstack([scores for _, scores in steps]), np.array(phones))
    return [Anchor(int(last_frames[step - 1] + 1) * STEP, entries[phone - 1]) for step, phone in found]


def _steps_of_speech(
    sound: ChannelSound, span: slice, level: Level, weights: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Leave out the pauses, and return the last frame of each step, and (kinds of phone, steps) of scores."""
    model = model_for(sound.n_bands)
    frames = sound.frames(span, level.mean)
    hearing = Hearing.of(model.log_likelihoods(frames, np.arange(model.n_plain)))
    speech = np.flatnonzero(~np.isin(hearing.senones, np.r_[senones_named(SILENCE), senones_named(NOISE)]))
    speech = speech[: len(speech) - len(speech) % _STEP_FRAMES]
    known = np.maximum(hearing.relative_scores(weights)[:, speech], _LOWEST_SCORE)
    scores = np.vstack([np.full(len(speech), _UNKNOWN_SCORE, np.float32), known])
    by_step = scores.reshape(len(scores), -1, _STEP_FRAMES).sum(axis=2)
    return span.start + speech[_STEP_FRAMES - 1 :: _STEP_FRAMES], by_step
