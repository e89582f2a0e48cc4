"""Divides the training speech into a part to tune on, and nested shares to train on."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coartic.ingest.corpus.utterances import until_enough
from coartic.ingest.errors import CoarticError
from coartic.warehouse.alignment.utterances import FramedUtterance
from coartic.warehouse.experiments.phone_speech import is_scorable

_MOST_OVER = 1.25


class Shares(NamedTuple):
    """`training` has the utterances for each number of minutes. None of them is in `tuning`."""

    tuning: list[FramedUtterance]
    training: dict[float, list[FramedUtterance]]

    def minutes(self) -> dict[float, float]:
        """Return how much speech each share really has."""
        return {size: sum(map(_minutes, share)) for size, share in self.training.items()}


def draw_shares(
    utterances: Sequence[FramedUtterance], sizes: Sequence[float], tuning_minutes: float, seed: int
) -> Shares:
    """Draw whole utterances at random, until each part has its minutes. A share holds all the smaller ones."""
    drawn = [utterances[index] for index in np.random.default_rng(seed).permutation(len(utterances))]
    tuning = list(until_enough(filter(is_scorable, drawn), _minutes, tuning_minutes))
    if not tuning:
        raise CoarticError("every training utterance has a word with no pronunciation; add the words to the lexicon")
    tuned_on = set(map(id, tuning))
    rest = [one for one in drawn if id(one) not in tuned_on]
    available = sum(map(_minutes, rest))
    if available < max(sizes):
        raise _too_little(sum(map(_minutes, drawn)), available, tuning_minutes)
    shares = Shares(tuning, {size: list(until_enough(rest, _minutes, size)) for size in sizes})
    for size, minutes in shares.minutes().items():
        if minutes > _MOST_OVER * size:
            raise CoarticError(
                f"utterances are drawn whole, and {size:g} minutes would come to {minutes:.2f}; give larger --minutes"
            )
    return shares


def _minutes(utterance: FramedUtterance) -> float:
    return utterance.spelt.seconds / 60


def _too_little(total: float, available: float, tuning_minutes: float) -> CoarticError:
    most = math.floor(100 * available) / 100
    remedy = f"give --minutes of at most {most:g}, or fewer --tuning-minutes"
    if not most:
        remedy = "give --tuning-minutes and --minutes that add up to less"
    return CoarticError(
        f"the corpus has {total:.2f} minutes outside its test set, and tuning takes {tuning_minutes:g}; {remedy}"
    )
