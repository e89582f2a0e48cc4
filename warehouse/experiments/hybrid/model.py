"""A hybrid model: a net with its units, trained on an aligned corpus."""

from typing import Literal, NamedTuple

import numpy as np

from coartic.ingest.phonology.phonesets import load_phone_set
from coartic.warehouse.experiments.hybrid import units as unit_sets
from coartic.warehouse.experiments.hybrid.corpus import AlignedCorpus
from coartic.warehouse.experiments.hybrid.settings import HybridSettings, window_frames
from coartic.warehouse.experiments.hybrid.units import KEYS_PER_PHONE, UNKNOWN, NetOutputs, frame_keys
from coartic.warehouse.models.net import Net

Kind = Literal["ci", "cd"]
KINDS: tuple[Kind, ...] = ("ci", "cd")
SHORTEST_QUANTILE = 0.1
_MAX_STATES_A_HALF = 8


class Hybrid(NamedTuple):
    net: Net
    units: NetOutputs


def train_hybrid(corpus: AlignedCorpus, kind: Kind, window_ms: int, settings: HybridSettings) -> Hybrid:
    units, targets = training_targets(corpus, kind)
    net = Net(window_frames(window_ms), corpus.frames.values.shape[1], len(units.keys), settings.weights)
    net.train(corpus.frames, targets, settings.epochs, f"{kind}_{window_ms}")
    return Hybrid(net, units)


def training_targets(corpus: AlignedCorpus, kind: Kind) -> tuple[NetOutputs, np.ndarray]:
    """Return the units, and the output that each row of the frames should raise: -1 outside the training part."""
    classes = _classes(corpus) if kind == "cd" else None
    keys = np.full(len(corpus.frames.values), -1, np.int16)
    for number, take in enumerate(corpus.takes):
        if not take.is_test:
            keys[corpus.frames.rows(number)] = frame_keys(take.phones, take.halves, classes)
    units = NetOutputs(np.bincount(keys[keys >= 0], minlength=len(corpus.phones) * KEYS_PER_PHONE), classes)
    return units, units.outputs[keys]


def shortest_halves(corpus: AlignedCorpus) -> np.ndarray:
    """Return for each half of each phone the frames that nine tenths of its training tokens reach."""
    training = [take for take in corpus.takes if not take.is_test]
    phones, halves = (np.concatenate(parts) for parts in zip(*((t.phones, t.halves) for t in training), strict=True))
    shortest = np.ones((len(corpus.phones), 2), int)
    for phone in np.unique(phones[phones != UNKNOWN]):
        shortest[phone] = np.quantile(halves[phones == phone], SHORTEST_QUANTILE, axis=0)
    return shortest.clip(1, _MAX_STATES_A_HALF)


def _classes(corpus: AlignedCorpus) -> np.ndarray:
    if (phone_set := load_phone_set(corpus.phones[1:])).phones:
        return unit_sets.context_classes(corpus.phones, phone_set)
    sums = np.zeros((len(corpus.phones) + 1, corpus.frames.values.shape[1]))
    counts = np.zeros(len(sums))
    for number, take in enumerate(corpus.takes):
        if not take.is_test:
            middles = corpus.frames.starts[number] + take.frame_edges[:-1] + take.halves[:, 0]
            np.add.at(sums, take.phones, corpus.frames.values[middles])
            np.add.at(counts, take.phones, 1)
    return unit_sets.acoustic_classes((sums / counts.clip(1)[:, None])[:-1])
