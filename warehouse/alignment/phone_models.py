"""An aligner's model, and how it is kept in a file or in a warehouse."""

from typing import NamedTuple

import numpy as np

from coartic.ingest.files import StrPath
from coartic.ingest.limits import ANALYSIS_RATES
from coartic.warehouse.alignment.front_end import front_end
from coartic.warehouse.alignment.lag import REACH
from coartic.warehouse.alignment.networks import NOISE, PAUSE
from coartic.warehouse.models.files import Arrays, open_arrays, pack_arrays, save_arrays, unpack_arrays
from coartic.warehouse.models.hmm.arrays import model_from_arrays, model_to_arrays
from coartic.warehouse.models.hmm.model import Model

KIND = "alignment"


class PhoneModel(NamedTuple):
    """Phone HMMs for audio at `rate`. `lag` is how late they put a boundary, in ticks.

    `words` has some of the commonest words that they were trained on, each followed by a tab and its phones.
    """

    hmm: Model
    rate: int
    lag: int = 0
    words: tuple[str, ...] = ()


def save_phone_model(path: StrPath, model: PhoneModel) -> None:
    save_arrays(path, KIND, _to_arrays(model))


def load_phone_model(path: StrPath) -> PhoneModel:
    with open_arrays(path, KIND) as arrays:
        return _from_arrays(arrays)


def phone_model_bytes(model: PhoneModel) -> bytes:
    """Return a model as a warehouse keeps it."""
    return pack_arrays(KIND, _to_arrays(model))


def phone_model_of_bytes(content: bytes) -> PhoneModel:
    with unpack_arrays(content, KIND, "the warehouse's aligner") as arrays:
        return _from_arrays(arrays)


def _to_arrays(model: PhoneModel) -> Arrays:
    own = {"rate": np.array(model.rate), "lag": np.array(model.lag), "words": np.array(model.words, str)}
    return {**own, **model_to_arrays(model.hmm)}


def _from_arrays(arrays: Arrays) -> PhoneModel:
    words = tuple(map(str, arrays.get("words", ())))  # release 0.1.0 recorded none
    model = PhoneModel(model_from_arrays(arrays), int(arrays["rate"]), int(arrays["lag"]), words)
    units = model.hmm.units
    if model.rate not in ANALYSIS_RATES or (units.pause, units.noise) != (PAUSE, NOISE):
        raise ValueError("its rate or its units are not an aligner's")
    features = front_end(model.rate)
    if abs(model.lag) > REACH * features.grid.step:
        raise ValueError(f"its lag is over {REACH} frames")
    n_channels = len(model.hmm.mixtures.transform)
    if n_channels != 3 * len(features.channels):  # the cepstra, and their first and second deltas
        raise ValueError(f"it takes frames of {n_channels} channels")
    return model
