"""Chooses settings by climbing a ladder of values for each in turn."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

Settings = dict[str, int]


class Ladder(NamedTuple):
    """The values that a setting may take, in order, and the one that it starts from."""

    values: Sequence[int]
    start: int


def climb(ladders: Mapping[str, Ladder], errors_of: Callable[[Settings], int]) -> Settings:
    """Move each setting up its ladder while the errors fall, or else down. A tie keeps the value that it has."""
    best = {name: ladder.start for name, ladder in ladders.items()}
    fewest = errors_of(best)
    for name, (values, start) in ladders.items():
        rung = values.index(start)
        for onward in (values[rung + 1 :], values[:rung][::-1]):
            for value in onward:
                errors = errors_of(best | {name: value})
                if errors >= fewest:
                    break
                best, fewest = best | {name: value}, errors
            if best[name] != start:
                break
    return best
