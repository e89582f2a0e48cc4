"""Phone HMMs for a corpus: their units, the network of each utterance, their training and their file."""

import io
import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from coartic.ingest.errors import CoarticError
from coartic.ingest.limits import ANALYSIS_RATES
from coartic.ingest.phonology.labels import role_of_labels
from coartic.ingest.phonology.phonesets import load_phone_set
from coartic.ingest.records import Phone
from coartic.warehouse.alignment.front_end import front_end, loud_frames
from coartic.warehouse.alignment.lag import REACH, measure_lag
from coartic.warehouse.alignment.spelling import SpokenForm, Stretch, Word
from coartic.warehouse.alignment.utterances import FramedUtterance
from coartic.warehouse.models.files import open_arrays, save_arrays
from coartic.warehouse.models.hmm.arrays import model_from_arrays, model_to_arrays
from coartic.warehouse.models.hmm.model import Model, Units
from coartic.warehouse.models.hmm.training import Example, TrainingRecipe, train
from coartic.warehouse.models.search.network import PAUSE_WEIGHT, Network, Spelling, transcript_network

KIND = "alignment"
MAX_PHONES = 400
STATES = 3
PAUSE, NOISE = 0, 1
# Chosen on the training parts of festvox-ru and AN4.
RECIPE = TrainingRecipe(min_gain=350.0, min_occupancy=100.0, passes_per_size=3, tied_passes=3)
SPOKEN_NOISE = SpokenForm((Phone(0, 0, "spn", "spn", "unknown"),))
# Where a pause may fall between any two phones, it must not take the closure of a stop.
_UNMARKED_PAUSE_WEIGHT = -40.0
_LEAST_PROBABILITY = 1e-6
_SHORTEST_PAUSE = 20  # in frames, for the flat start: a shorter quiet may be a stop or a weak fricative


class PhoneModel(NamedTuple):
    """`lag` is how late the model puts a boundary, in ticks."""

    hmm: Model
    rate: int
    lag: int = 0


def phone_units(utterances: Sequence[FramedUtterance]) -> Units:
    words = [word for utterance in utterances for word in utterance.stretch.words]
    if 2 * sum(not word.variants for word in words) > len(words):
        examples = ", ".join(list(dict.fromkeys(word.text for word in words if not word.variants))[:8])
        raise CoarticError(f"most words have no pronunciation, such as {examples}; give a lexicon of this language")
    phones = sorted(
        {
            phone.phone
            for word in words
            for variant in word.variants
            for phone in variant.phones
            if phone.kind == "speech"
        }
    )
    if not phones:
        raise CoarticError("the transcripts hold no speech to train on")
    unspelt = [phone.phone for word in words if not word.text for phone in word.variants[0].phones]
    if role_of_labels(unspelt) == "words":
        raise CoarticError("the transcripts hold words and not phones; give --lexicon or --graphemes")
    if len(phones) > MAX_PHONES:
        raise CoarticError(
            f"the transcripts hold {len(phones):,} different phones, over the limit of {MAX_PHONES}, such as "
            f"{' '.join(phones[:: len(phones) // 8])}; in a lexicon, put spaces between the phones"
        )
    return Units(("sil", "spn", *phones), (STATES,) * (len(phones) + 2), PAUSE, NOISE)


def unit_of(phone: Phone, units: Units) -> int:
    """Return a phone's unit. One that the model has never met is aligned as noise."""
    return PAUSE if phone.kind == "pause" else units.index.get(phone.phone, NOISE)


def stretch_network(stretch: Stretch, units: Units) -> tuple[Network, list[tuple[Word, SpokenForm]]]:
    """Return what may have been said, and the word and variant that each of the network's labels stands for."""
    choices: list[tuple[Word, SpokenForm]] = []
    slots = []
    for word in stretch.words:
        variants = sorted(word.variants or [SPOKEN_NOISE], key=lambda variant: -variant.probability)
        likeliest = max(variants[0].probability, _LEAST_PROBABILITY)
        # Variants that differ only in stress sound the same to the model, so the first stands for them all.
        spellings: dict[tuple, Spelling] = {}
        for variant in variants:
            said = tuple([unit_of(phone, units) for phone in variant.phones])
            if (key := (said, variant.base, variant.after, variant.before)) not in spellings:
                weight = math.log(max(variant.probability, _LEAST_PROBABILITY) / likeliest)
                spellings[key] = Spelling(said, len(choices), weight)
                choices.append((word, variant))
        slots.append(list(spellings.values()))

    def allowed(first: Spelling | None, second: Spelling | None, paused: bool) -> bool:
        left, right = (choices[one.label][1] if one else SPOKEN_NOISE for one in (first, second))
        return (left.before is None or (None if paused else right.base) in left.before) and (
            right.after is None or (None if paused else left.base) in right.after
        )

    has_rules = any(variant.base is not None for _, variant in choices)
    pause_weight = PAUSE_WEIGHT if stretch.has_word_edges else _UNMARKED_PAUSE_WEIGHT
    return transcript_network(slots, PAUSE, pause_weight, allowed if has_rules else None), choices


def training_examples(utterances: Sequence[FramedUtterance], units: Units) -> list[Example]:
    return [
        Example(one.frames, stretch_network(one.stretch, units)[0], loud_frames(one.frames[:, 0], _SHORTEST_PAUSE))
        for one in utterances
    ]


def with_questions(recipe: TrainingRecipe, units: Units) -> TrainingRecipe:
    """Let the tree ask about phone classes, where the phones are of a known set."""
    return replace(recipe, questions=load_phone_set(units.names[NOISE + 1 :]).questions())


def train_phone_model(utterances: Sequence[FramedUtterance], rate: int, threads: int = 1) -> PhoneModel:
    units = phone_units(utterances)
    examples = training_examples(utterances, units)
    hmm = train(examples, units, with_questions(RECIPE, units), threads).triphone
    return PhoneModel(hmm, rate, round(measure_lag(hmm, examples) * front_end(rate).grid.step))


def phone_model_arrays(model: PhoneModel) -> dict[str, np.ndarray]:
    return {"rate": np.array(model.rate), "lag": np.array(model.lag), **model_to_arrays(model.hmm)}


def phone_model_from(arrays: Mapping[str, np.ndarray]) -> PhoneModel:
    model = PhoneModel(model_from_arrays(arrays), int(arrays["rate"]), int(arrays["lag"]))
    units, n_channels = model.hmm.units, len(model.hmm.mixtures.transform)
    if model.rate not in ANALYSIS_RATES or (units.pause, units.noise) != (PAUSE, NOISE):
        raise ValueError("its rate or its units are not an aligner's")
    if abs(model.lag) > REACH * front_end(model.rate).grid.step:
        raise ValueError(f"its lag is over {REACH} frames")
    if n_channels != 3 * len(front_end(model.rate).channels):
        raise ValueError(f"it takes frames of {n_channels} channels")
    return model


def save_phone_model(path: str | Path, model: PhoneModel) -> None:
    save_arrays(path, KIND, phone_model_arrays(model))


def load_phone_model(path: str | Path) -> PhoneModel:
    with open_arrays(path, KIND) as arrays:
        return phone_model_from(arrays)


def phone_model_bytes(model: PhoneModel) -> bytes:
    """Return a model as a warehouse keeps it."""
    packed = io.BytesIO()
    np.savez(packed, allow_pickle=False, **phone_model_arrays(model))
    return packed.getvalue()


def phone_model_of_bytes(content: bytes) -> PhoneModel:
    return phone_model_from(np.load(io.BytesIO(content), allow_pickle=False))
