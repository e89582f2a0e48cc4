"""Words cut from utterances, and the trajectory systems that classify them."""

from collections.abc import Iterable, Sequence

import numpy as np

from coartic.ingest.errors import CoarticError
from coartic.warehouse.experiments.word_models.frames import N_CEPSTRA, N_CHANNELS, N_STATIC
from coartic.warehouse.experiments.word_models.speech import WordUtterance
from coartic.warehouse.experiments.word_models.vocabulary import Vocabulary
from coartic.warehouse.models.trajectory.classifier import Design, LabelledSegments
from coartic.warehouse.models.trajectory.segments import Segments

# The paper's five, each adding to the last, and the strongest design found.
SYSTEMS = {
    "uniphone": Design(N_CEPSTRA),
    "triphone": Design(N_CEPSTRA, contexts=True),
    "pitch": Design(N_STATIC, contexts=True),
    "duration": Design(N_STATIC, contexts=True, durations=True),
    "deltas": Design(N_CHANNELS, contexts=True, durations=True),
    "best": Design(N_CHANNELS, durations=True, degree=6, n_parts=4, components=8, normalises=True),
}
ENDPOINT_DROP = 25  # in c0, about 23 dB below the peak
MIN_PAUSE = 3  # frames between two words that make silence their context


def endpoints(utterance: WordUtterance) -> np.ndarray:
    """Return the span of an isolated word, found without its label: from its first loud frame to its last."""
    loud = np.flatnonzero(utterance.measured[:, 0] > -ENDPOINT_DROP)
    return np.array([[loud[0], loud[-1] + 1]])


def cut_words(
    utterances: Sequence[WordUtterance], frames: Iterable[np.ndarray], vocabulary: Vocabulary
) -> tuple[LabelledSegments, np.ndarray]:
    """Return the words of the utterances that have spans, and for each its utterance's index and its place there."""
    index = {symbol: unit for unit, symbol in enumerate(vocabulary.symbols)}
    silence = len(vocabulary.words)
    pieces, rows, speakers = [], [], []
    for number, (utterance, own) in enumerate(zip(utterances, frames, strict=True)):
        if utterance.spans is None:
            continue
        units = [index[word] for word in utterance.words]
        joined = [False, *(utterance.spans[1:, 0] - utterance.spans[:-1, 1] < MIN_PAUSE), False]
        for place, (start, end) in enumerate(utterance.spans):
            if start < end:
                left = units[place - 1] if joined[place] else silence
                right = units[place + 1] if joined[place + 1] else silence
                pieces.append(own[start:end])
                rows.append((units[place], left, right, number, place))
                speakers.append(utterance.speaker)
    if not pieces:
        raise CoarticError("no word could be placed in its audio; check that the transcripts belong to it")
    table = np.array(rows)
    return LabelledSegments(Segments.of(pieces), table[:, 0], table[:, 1], table[:, 2], np.array(speakers)), table[
        :, 3:
    ]
