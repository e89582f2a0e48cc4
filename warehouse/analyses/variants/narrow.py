"""Regroups a narrow transcription, so that it has a label for each phone that a lexicon would write."""

from collections.abc import Sequence
from typing import NamedTuple

from coartic.ingest.phonology.rules.allophones import CLOSURES, REDUCED_VOWEL, SYLLABIC, is_release
from coartic.ingest.phonology.rules.inventory import Inventory


class HeardPhone(NamedTuple):
    """`places` index the labels that it was made from."""

    label: str
    places: range


def heard_phones(labels: Sequence[str], inventory: Inventory, owners: Sequence[int] | None = None) -> list[HeardPhone]:
    """Join each closure to its release, split each syllabic consonant, and drop the marks that are not phones.

    A stop whose closure and release lie in two words, as `owners` has them, is two stops, as in "not to". The
    affricate of "had your" stays one.
    """
    phones: list[HeardPhone] = []
    for place, label in enumerate(labels):
        if label in inventory.ignored:
            continue
        first = place
        last = phones[-1].label if phones else ""
        is_parted = owners and owners[place - 1] != owners[place] and CLOSURES.get(last.upper()) == label.upper()
        if last in inventory.allophones and is_release(last.upper(), label.upper()) and not is_parted:
            first = phones.pop().places.start
        places = range(first, place + 1)
        if label in inventory.allophones and label.upper() in SYLLABIC and REDUCED_VOWEL in inventory.allophones:
            phones.append(HeardPhone(REDUCED_VOWEL, places))
        phones.append(HeardPhone(label, places))
    return phones
