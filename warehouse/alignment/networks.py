"""The network of an utterance: every string of phones and pauses that its words allow."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from coartic.ingest.records import Phone
from coartic.warehouse.alignment.spelling import SpeltUtterance, SpokenForm, Word
from coartic.warehouse.models.hmm.model import Units
from coartic.warehouse.models.search.network import PAUSE_WEIGHT, Network, Spelling, transcript_network

# An aligner's first two units. The phones follow.
PAUSE = 0
NOISE = 1
PAUSE_PHONE = Phone(0, 0, "", "", "pause")
NOISE_PHONE = Phone(0, 0, "spn", "spn", "unknown")
_NOISE_FORM = SpokenForm((NOISE_PHONE,))
# Where a pause may fall between any two phones, it must not take the closure of a stop.
_UNMARKED_PAUSE_WEIGHT = -40.0
_LEAST_PROBABILITY = 1e-6


class SaidWord(NamedTuple):
    """A word, and one way to say it."""

    word: Word
    form: SpokenForm


def speech_phones(units: Units) -> Sequence[str]:
    return units.names[NOISE + 1 :]


def unit_of(phone: Phone, units: Units) -> int:
    """Return a phone's unit. One that the model has never met is aligned as noise."""
    return PAUSE if phone.kind == "pause" else units.index.get(phone.phone, NOISE)


def utterance_network(utterance: SpeltUtterance, units: Units) -> tuple[Network, list[SaidWord]]:
    """Return what may have been said, and what each of the network's labels stands for."""
    choices: list[SaidWord] = []
    slots = [_spellings(word, units, choices) for word in utterance.words]

    def may_meet(first: Spelling | None, second: Spelling | None, is_paused: bool) -> bool:
        left = choices[first.label].form if first else _NOISE_FORM
        right = choices[second.label].form if second else _NOISE_FORM
        left_base = None if is_paused else left.base
        right_base = None if is_paused else right.base
        suits_left = left.before is None or right_base in left.before
        suits_right = right.after is None or left_base in right.after
        return suits_left and suits_right

    has_rules = any(choice.form.base is not None for choice in choices)
    weight = pause_weight(utterance.has_word_edges)
    return transcript_network(slots, PAUSE, weight, may_meet if has_rules else None), choices


def pause_weight(has_word_edges: bool) -> float:
    return PAUSE_WEIGHT if has_word_edges else _UNMARKED_PAUSE_WEIGHT


def distinct_forms(word: Word) -> list[tuple[SpokenForm, float]]:
    """Return the ways to say a word, the likeliest first, each with its weight."""
    forms = sorted(word.variants or [_NOISE_FORM], key=lambda form: -form.probability)
    likeliest = max(forms[0].probability, _LEAST_PROBABILITY)
    distinct: dict[tuple, tuple[SpokenForm, float]] = {}
    for form in forms:
        # Forms that differ only in stress sound the same to a model, so the first stands for them all.
        key = (tuple([phone.phone for phone in form.phones]), form.base, form.after, form.before)
        distinct.setdefault(key, (form, math.log(max(form.probability, _LEAST_PROBABILITY) / likeliest)))
    return list(distinct.values())


def _spellings(word: Word, units: Units, choices: list[SaidWord]) -> list[Spelling]:
    """Return a word's distinct strings of units. Each is added to `choices`, and labelled with its place there."""
    spellings: dict[tuple, Spelling] = {}
    for form, weight in distinct_forms(word):
        said = tuple([unit_of(phone, units) for phone in form.phones])
        key = (said, form.base, form.after, form.before)  # phones that the model lacks are all one unit
        if key not in spellings:
            spellings[key] = Spelling(said, len(choices), weight)
            choices.append(SaidWord(word, form))
    return list(spellings.values())
