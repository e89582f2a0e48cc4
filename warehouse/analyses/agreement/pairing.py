"""Pairs two strings of phones, or of words, by edit distance.

Leaving a segment out costs 1. Pairing two costs their unlikeness, and a little for the time between them, which settles
ties and cannot outweigh the labels. A segment is tried only against those near its own time, so the work is linear.
"""

from collections.abc import Callable, Mapping
from functools import cache
from itertools import product, starmap
from typing import NamedTuple

import numpy as np

from coartic.ingest.compiling import compiled
from coartic.ingest.phonology.phonesets.ipa import VOWELS, PhoneInfo
from coartic.ingest.timing import TICKS_PER_SECOND
from coartic.warehouse.analyses.agreement.segments import SpokenTier

_REACH = 500  # segments of the other string, on each side of a segment's own time
_NEVER = 3.0  # more than leaving both out
_UNLIKE = 0.8  # where a phone set does not know one of the labels
_LEAST_UNLIKE, _MOST_UNLIKE = 0.2, 1.2  # two phones that share every feature, and none
_ALIKE = 0.5  # two phones that cost no more than this are near enough to be one phone in two alphabets
_TIME_COST = 0.5  # for a second or more
_FIRST, _SECOND, _BOTH = range(3)

PhoneCost = Callable[[str, str], float]


class Pairing(NamedTuple):
    """For each segment of the reference, the index of its partner or -1; and how many have one that is alike."""

    partners: np.ndarray
    n_alike: int


def phone_costs(sounds: Mapping[str, PhoneInfo], other_sounds: Mapping[str, PhoneInfo]) -> PhoneCost:
    """Return the cost of pairing a label of the reference with one of the other, worked out when first needed."""

    @cache
    def cost(label: str, other_label: str) -> float:
        return _unlikeness(sounds.get(label), other_sounds.get(other_label), label == other_label)

    return cost


def pair_phones(reference: SpokenTier, other: SpokenTier, cost: PhoneCost) -> Pairing:
    labels, codes = np.unique(reference.labels, return_inverse=True)
    other_labels, other_codes = np.unique(other.labels, return_inverse=True)
    label_pairs = product(labels.tolist(), other_labels.tolist())
    costs = np.fromiter(starmap(cost, label_pairs), float).reshape(len(labels), len(other_labels))
    partners = _pair(reference, other, codes, other_codes, costs)
    is_paired = partners >= 0
    return Pairing(partners, int(np.sum(costs[codes[is_paired], other_codes[partners[is_paired]]] <= _ALIKE)))


def pair_words(reference: SpokenTier, other: SpokenTier) -> np.ndarray:
    """Return the index of each word's partner, which is spelt alike, or -1."""
    _, codes = np.unique([*reference.labels, *other.labels], return_inverse=True)
    return _pair(reference, other, codes[: len(reference.labels)], codes[len(reference.labels) :], np.zeros((0, 0)))


def _unlikeness(first: PhoneInfo | None, second: PhoneInfo | None, have_one_label: bool) -> float:
    if first is None or second is None:
        return 0.0 if have_one_label else _UNLIKE
    if first == second:
        return 0.0
    if (first.broad_class in VOWELS) != (second.broad_class in VOWELS):
        return _NEVER
    unshared = len(first.features ^ second.features) / len(first.features | second.features)
    return _LEAST_UNLIKE + unshared * (_MOST_UNLIKE - _LEAST_UNLIKE)


def _pair(
    reference: SpokenTier, other: SpokenTier, codes: np.ndarray, other_codes: np.ndarray, costs: np.ndarray
) -> np.ndarray:
    seconds = (reference.starts + reference.ends) / 2 / TICKS_PER_SECOND
    other_seconds = (other.starts + other.ends) / 2 / TICKS_PER_SECOND
    # Each row of the table reaches to where the next begins, so a path always exists.
    nearest = np.searchsorted(other_seconds, seconds)
    lows = np.maximum(np.concatenate([[0], nearest]) - _REACH, 0)
    highs = np.minimum(np.concatenate([nearest, [len(other_seconds)]]) + _REACH, len(other_seconds)) + 1
    return _cheapest_edits(codes, other_codes, costs, seconds, other_seconds, lows, highs)


@compiled(nogil=True)
def _cheapest_edits(
    codes: np.ndarray,
    other_codes: np.ndarray,
    costs: np.ndarray,
    seconds: np.ndarray,
    other_seconds: np.ndarray,
    lows: np.ndarray,
    highs: np.ndarray,
) -> np.ndarray:
    """Fill the table of edit distances, in each row from `lows[row]` to `highs[row]`, and return the partners.

    With no `costs`, only equal codes are paired.
    """
    offsets = np.cumsum(highs - lows) - highs  # a cell's step is at its row's offset plus its column
    steps = np.full(offsets[-1] + highs[-1], _SECOND, np.uint8)
    totals = np.full(len(other_codes) + 1, np.inf)  # one row of the table, overwritten by the next
    for column in range(highs[0]):
        totals[column] = column
    for row in range(1, len(codes) + 1):
        low = lows[row]
        diagonal = totals[low - 1] if low > lows[row - 1] else np.inf
        left = np.inf
        for column in range(low, highs[row]):
            best, step = totals[column] + 1, _FIRST
            if left + 1 < best:
                best, step = left + 1, _SECOND
            if column:
                code, other_code = codes[row - 1], other_codes[column - 1]
                unlikeness = costs[code, other_code] if costs.size else _NEVER * (code != other_code)
                paired = diagonal + unlikeness + _TIME_COST * min(abs(seconds[row - 1] - other_seconds[column - 1]), 1)
                if paired <= best:
                    best, step = paired, _BOTH
            diagonal = totals[column]
            totals[column] = left = best
            steps[offsets[row] + column] = step
    partners = np.full(len(codes), -1)
    row, column = len(codes), len(other_codes)
    while row and column:
        step = steps[offsets[row] + column]
        if step == _BOTH:
            partners[row - 1] = column - 1
        row -= step != _SECOND
        column -= step != _FIRST
    return partners
