"""Regroups a narrow transcription, so that it has a label for each phone that a lexicon would write."""

from collections.abc import Sequence
from typing import NamedTuple

from coartic.ingest.phonology.rules.allophones import REDUCED_VOWEL, SYLLABIC, is_release
from coartic.ingest.phonology.rules.inventory import Inventory


class HeardPhone(NamedTuple):
    """`places` index the labels that it was made from."""

    label: str
    places: range


def heard_phones(labels: Sequence[str], inventory: Inventory) -> list[HeardPhone]:
    """Join each closure to its release, split each syllabic consonant, and drop the marks that are not phones."""
    phones: list[HeardPhone] = []
    for place, label in enumerate(labels):
        if label in inventory.ignored:
            continue
        first = place
        if phones and phones[-1].label in inventory.allophones and is_release(phones[-1].label.upper(), label.upper()):
            first = phones.pop().places.start
        places = range(first, place + 1)
        if label in inventory.allophones and label.upper() in SYLLABIC and REDUCED_VOWEL in inventory.allophones:
            phones.append(HeardPhone(REDUCED_VOWEL, places))
        phones.append(HeardPhone(label, places))
    return phones
