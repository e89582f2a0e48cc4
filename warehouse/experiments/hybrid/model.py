"""A hybrid model: a net with its outputs, trained on an aligned corpus.

PyTorch is optional, so the net is imported only once it is needed. A command's help works without it.
"""

from itertools import islice
from typing import TYPE_CHECKING, Literal, NamedTuple

import numpy as np

from coartic.ingest.errors import CoarticError
from coartic.ingest.phonology.phonesets import load_phone_set
from coartic.warehouse.experiments.hybrid.corpus import AlignedCorpus
from coartic.warehouse.experiments.hybrid.settings import HybridSettings, window_frames
from coartic.warehouse.experiments.hybrid.units import (
    LEFT,
    NO_KEY,
    UNKNOWN,
    NetOutputs,
    acoustic_classes,
    context_classes,
    frame_keys,
)
from coartic.warehouse.runtime.progress import counted, say

if TYPE_CHECKING:
    from coartic.warehouse.models.net import Net

NetKind = Literal["ci", "cd"]  # context-independent or context-dependent
NET_KINDS: tuple[NetKind, ...] = ("ci", "cd")
VALIDATE_EVERY = 20
SHORTEST_QUANTILE = 0.1
_MAX_STATES_PER_HALF = 8


class Hybrid(NamedTuple):
    net: "Net"
    units: NetOutputs
    epochs: float


def start_pytorch(threads: int) -> None:
    """Give PyTorch its threads. Where it is not installed, this says so before any long work."""
    from coartic.warehouse.models.net import use_threads

    use_threads(threads)


def train_hybrid(corpus: AlignedCorpus, kind: NetKind, window_ms: int, settings: HybridSettings) -> Hybrid:
    from coartic.warehouse.models.net import Net

    keys, classes = training_keys(corpus, kind)
    validation_keys = np.full_like(keys, NO_KEY)
    if settings.epochs is None:
        rows = validation_rows(corpus)
        validation_keys[rows] = keys[rows]
        keys[rows] = NO_KEY
    units = NetOutputs.counting(keys, len(corpus.phones), classes)
    n_channels = corpus.frames.values.shape[1]
    net = Net(window_frames(window_ms), n_channels, len(units.keys), settings.weights)
    name = f"{kind}_{window_ms}"
    if settings.epochs is not None:
        net.train(corpus.frames, units.outputs_of(keys), settings.epochs, name)
        return Hybrid(net, units, settings.epochs)
    validation = units.outputs_of(validation_keys)
    if not np.any(validation >= 0):
        raise CoarticError("there is too little training speech to set some aside for validation; give --epochs")
    epochs = net.train_while_it_helps(corpus.frames, units.outputs_of(keys), validation, name)
    say(f"{name} did best on the validation set after {counted(epochs, 'epoch')}")
    return Hybrid(net, units, epochs)


def training_keys(corpus: AlignedCorpus, kind: NetKind) -> tuple[np.ndarray, np.ndarray | None]:
    """Return the key of each row of the frames, or NO_KEY outside the training part, and the classes of context."""
    classes = neighbour_classes(corpus) if kind == "cd" else None
    keys = np.full(len(corpus.frames.values), NO_KEY, np.int16)
    for rows, utterance in corpus.training():
        keys[rows] = frame_keys(utterance.phones, utterance.half_lengths, classes)
    return keys, classes


def validation_rows(corpus: AlignedCorpus) -> np.ndarray:
    """Set aside every 20th training utterance, from the second on. One utterance alone gives no rows."""
    chosen = islice(corpus.training(), 1, None, VALIDATE_EVERY)
    return np.concatenate([np.empty(0, int), *(rows for rows, _ in chosen)])


def shortest_halves(corpus: AlignedCorpus) -> np.ndarray:
    """Return for each half of each phone the frames that nine tenths of its training tokens reach."""
    training = [utterance for utterance in corpus.utterances if not utterance.is_test]
    phones = np.concatenate([utterance.phones for utterance in training])
    half_lengths = np.concatenate([utterance.half_lengths for utterance in training])
    shortest = np.ones((len(corpus.phones), 2), int)
    for phone in np.unique(phones[phones != UNKNOWN]):
        shortest[phone] = np.quantile(half_lengths[phones == phone], SHORTEST_QUANTILE, axis=0)
    return shortest.clip(1, _MAX_STATES_PER_HALF)


def neighbour_classes(corpus: AlignedCorpus) -> np.ndarray:
    """Return the class that each phone has as a context: by its features, or where none are known by its sound."""
    phone_set = load_phone_set(corpus.phones[1:], corpus.options.phone_set or None, corpus.options.encoding)
    if phone_set.phones:
        return context_classes(corpus.phones, phone_set)
    return acoustic_classes(_mean_middle_frames(corpus))


def _mean_middle_frames(corpus: AlignedCorpus) -> np.ndarray:
    sums = np.zeros((len(corpus.phones), corpus.frames.values.shape[1]))
    counts = np.zeros(len(corpus.phones))
    for rows, utterance in corpus.training():
        is_known = utterance.phones != UNKNOWN
        middles = rows[0] + utterance.frame_edges[:-1] + utterance.half_lengths[:, LEFT]
        np.add.at(sums, utterance.phones[is_known], corpus.frames.values[middles[is_known]])
        np.add.at(counts, utterance.phones[is_known], 1)
    return sums / counts.clip(1)[:, None]
