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
SPOKEN_NOISE = SpokenForm((Phone(0, 0, "spn", "spn", "unknown"),))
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
        left = choices[first.label].form if first else SPOKEN_NOISE
        right = choices[second.label].form if second else SPOKEN_NOISE
        left_base = None if is_paused else left.base
        right_base = None if is_paused else right.base
        suits_left = left.before is None or right_base in left.before
        suits_right = right.after is None or left_base in right.after
        return suits_left and suits_right

    has_rules = any(choice.form.base is not None for choice in choices)
    pause_weight = PAUSE_WEIGHT if utterance.has_word_edges else _UNMARKED_PAUSE_WEIGHT
    return transcript_network(slots, PAUSE, pause_weight, may_meet if has_rules else None), choices


def _spellings(word: Word, units: Units, choices: list[SaidWord]) -> list[Spelling]:
    """Return a word's distinct strings of units. Each is added to `choices`, and labelled with its place there."""
    forms = sorted(word.variants or [SPOKEN_NOISE], key=lambda form: -form.probability)
    likeliest = max(forms[0].probability, _LEAST_PROBABILITY)
    spellings: dict[tuple, Spelling] = {}
    for form in forms:
        said = tuple([unit_of(phone, units) for phone in form.phones])
        # Forms that differ only in stress sound the same to the model, so the first stands for them all.
        key = (said, form.base, form.after, form.before)
        if key not in spellings:
            weight = math.log(max(form.probability, _LEAST_PROBABILITY) / likeliest)
            spellings[key] = Spelling(said, len(choices), weight)
            choices.append(SaidWord(word, form))
    return list(spellings.values())
