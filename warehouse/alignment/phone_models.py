"""An aligner's model, and how it is kept in a file or in a warehouse."""

import json
from collections.abc import Container
from typing import NamedTuple

import numpy as np

from coartic.ingest.files import StrPath
from coartic.ingest.limits import ANALYSIS_RATES
from coartic.ingest.stamps import content_stamp
from coartic.warehouse.alignment.front_end import front_end
from coartic.warehouse.alignment.guide.phone_map import PhoneMap
from coartic.warehouse.alignment.lag import REACH
from coartic.warehouse.alignment.networks import NOISE, PAUSE
from coartic.warehouse.models.files import Arrays, open_arrays, pack_arrays, save_arrays, unpack_arrays
from coartic.warehouse.models.hmm.arrays import model_from_arrays, model_to_arrays
from coartic.warehouse.models.hmm.model import Model
from coartic.warehouse.models.pretrained.model import STATES
from coartic.warehouse.models.pretrained.sphinx import NAME, english_model

KIND = "alignment"


class PhoneModel(NamedTuple):
    """Phone HMMs for audio at `rate`. `lag` is how late they put a boundary, in ticks."""

    hmm: Model
    rate: int
    lag: int = 0


class AlignerModel(NamedTuple):
    """The map of a corpus's phones onto the pretrained model's, and any HMMs of its `own`. Format 1 has only those.

    With `prefers_own`, the HMMs place the phones of the words that the pretrained model has found. `words` has some
    of the commonest words, each followed by a tab and its phones. `origin` says what the model was made from.
    """

    phone_map: PhoneMap | None
    own: PhoneModel | None
    prefers_own: bool
    words: tuple[str, ...]
    origin: dict[str, object]

    @property
    def stamp(self) -> str:
        own = self.own and (self.own.hmm.mixtures.means.tobytes(), self.own.hmm.units.names, self.own.lag)
        weights = self.phone_map and [(phone, one.tobytes()) for phone, one in self.phone_map.weights.items()]
        return content_stamp(NAME, own, weights, self.prefers_own)

    @property
    def phones(self) -> Container[str]:
        if self.own:
            return self.own.hmm.units.index
        return self.phone_map.weights if self.phone_map else ()


def save_aligner_model(path: StrPath, model: AlignerModel) -> None:
    save_arrays(path, KIND, _to_arrays(model))


def load_aligner_model(path: StrPath) -> AlignerModel:
    with open_arrays(path, KIND) as arrays:
        return _from_arrays(arrays)


def aligner_model_bytes(model: AlignerModel) -> bytes:
    """Return a model as a warehouse keeps it."""
    return pack_arrays(KIND, _to_arrays(model))


def aligner_model_of_bytes(content: bytes) -> AlignerModel:
    with unpack_arrays(content, KIND, "the warehouse's aligner") as arrays:
        return _from_arrays(arrays)


def _to_arrays(model: AlignerModel) -> Arrays:
    arrays = {
        "prefers_own": np.array(model.prefers_own),
        "words": np.array(model.words, str),
        "origin": np.array(json.dumps(model.origin, ensure_ascii=False)),
    }
    if model.phone_map:
        arrays["map_phones"] = np.array(list(model.phone_map.weights), str)
        arrays["map_weights"] = np.array(list(model.phone_map.weights.values()))
        arrays["map_is_english"] = np.array(model.phone_map.is_english)
        arrays["map_is_unsure"] = np.array(model.phone_map.is_unsure)
    if model.own:
        arrays |= {"rate": np.array(model.own.rate), "lag": np.array(model.own.lag), **model_to_arrays(model.own.hmm)}
    return arrays


def _from_arrays(arrays: Arrays) -> AlignerModel:
    phone_map = _phone_map(arrays) if "map_phones" in arrays else None
    prefers_own = bool(arrays.get("prefers_own", True))
    own = _own_model(arrays) if "rate" in arrays or prefers_own or not phone_map else None
    words = tuple(map(str, arrays.get("words", ())))
    return AlignerModel(phone_map, own, prefers_own, words, dict(json.loads(str(arrays.get("origin", "{}")))))


def _phone_map(arrays: Arrays) -> PhoneMap:
    phones, weights = arrays["map_phones"].tolist(), arrays["map_weights"]
    is_whole = weights.shape == (len(phones), STATES, english_model().n_plain)
    if not (is_whole and np.all(weights >= 0) and np.allclose(weights.sum(axis=2), 1)):
        raise ValueError("its phones are no mixtures of the pretrained model's")
    by_phone = dict(zip(map(str, phones), weights, strict=True))
    return PhoneMap(by_phone, bool(arrays["map_is_english"]), bool(arrays["map_is_unsure"]))


def _own_model(arrays: Arrays) -> PhoneModel:
    model = PhoneModel(model_from_arrays(arrays), int(arrays["rate"]), int(arrays["lag"]))
    units = model.hmm.units
    if model.rate not in ANALYSIS_RATES or (units.pause, units.noise) != (PAUSE, NOISE):
        raise ValueError("its rate or its units are not an aligner's")
    features = front_end(model.rate)
    if abs(model.lag) > REACH * features.grid.step:
        raise ValueError(f"its lag is over {REACH} frames")
    n_channels = len(model.hmm.mixtures.transform)
    if n_channels != 3 * len(features.channels) or set(units.n_states) != {STATES}:  # cepstra and two kinds of deltas
        raise ValueError(f"it takes frames of {n_channels} channels, or its phones have other than {STATES} states")
    return model
