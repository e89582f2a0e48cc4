"""Words cut from utterances, and the designs of the trajectory classifiers that learn them."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from coartic.ingest.errors import CoarticError
from coartic.warehouse.experiments.word_models.frames import ENERGY, N_CEPSTRA, N_CHANNELS, N_STATIC
from coartic.warehouse.experiments.word_models.vocabulary import Vocabulary
from coartic.warehouse.models.trajectory.classifier import Design, LabelledSegments
from coartic.warehouse.models.trajectory.segments import Segments

# The paper's five, each adding to the last, and the strongest design found.
DESIGNS = {
    "uniphone": Design(N_CEPSTRA),
    "triphone": Design(N_CEPSTRA, contexts=True),
    "pitch": Design(N_STATIC, contexts=True),
    "duration": Design(N_STATIC, contexts=True, durations=True),
    "deltas": Design(N_CHANNELS, contexts=True, durations=True),
    "best": Design(N_CHANNELS, durations=True, degree=6, n_parts=4, components=8, normalises=True),
}
ENDPOINT_DROP = 25  # in c0, about 23 dB below the peak
MIN_PAUSE = 3  # frames between two words that make silence their context


class TimedWords(NamedTuple):
    """An utterance's words, with each one's first frame and end. `spans` is None where they could not be placed."""

    speaker: str
    words: Sequence[str]
    spans: np.ndarray | None
    frames: np.ndarray


class CutWords(NamedTuple):
    """Word tokens, with the index of each one's utterance and its place among that utterance's words."""

    tokens: LabelledSegments
    utterances: np.ndarray
    places: np.ndarray


def endpoints(measured: np.ndarray) -> np.ndarray:
    """Return the span of an isolated word, found without its label: from its first loud frame to its last."""
    loud = np.flatnonzero(measured[:, ENERGY] > -ENDPOINT_DROP)
    return np.array([[loud[0], loud[-1] + 1]])


def cut_tokens(utterances: Iterable[TimedWords], vocabulary: Vocabulary) -> CutWords:
    """Cut out each word that has frames, and label it with its neighbours."""
    unit_of = {symbol: unit for unit, symbol in enumerate(vocabulary.symbols)}
    silence = len(vocabulary.words)
    pieces = []
    speakers = []
    rows = []
    for number, (speaker, words, spans, frames) in enumerate(utterances):
        if spans is None:
            continue
        units = [unit_of[word] for word in words]
        gaps = spans[1:, 0] - spans[:-1, 1]
        touches_previous = [False, *(gaps < MIN_PAUSE)]
        touches_next = [*(gaps < MIN_PAUSE), False]
        for place, (start, end) in enumerate(spans):
            if start < end:
                left = units[place - 1] if touches_previous[place] else silence
                right = units[place + 1] if touches_next[place] else silence
                pieces.append(frames[start:end])
                speakers.append(speaker)
                rows.append((units[place], left, right, number, place))
    if not pieces:
        raise CoarticError("no word could be placed in its audio; check that the transcripts belong to it")
    own_units, lefts, rights, numbers, places = np.array(rows).T
    tokens = LabelledSegments(Segments.of(pieces), own_units, lefts, rights, np.array(speakers))
    return CutWords(tokens, numbers, places)
