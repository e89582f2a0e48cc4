"""Tells which tokens of a tier, before and after an edit or a realignment, are the same token.

Two tokens are the same if they have the same label and the same place among their neighbours, wherever their
boundaries now are; or if the sound is unchanged and one has replaced the other's label over the same span. The pairs
come from an alignment of the two sequences, in which overlap in time settles what labels alone cannot.
"""

from collections import Counter
from typing import NamedTuple

import numpy as np

from coartic.ingest.compiling import compiled
from coartic.ingest.timing import TICKS_PER_MS

_SAME_SPAN = 2 * TICKS_PER_MS
_SAME_SHIFT = 20 * TICKS_PER_MS
_LEAST_OVERLAP = 0.5  # of a relabelled token with its old span, as a share of their union
_CONVINCING_RUN = 3  # equal labels in a row, which are the same tokens however far they have moved
_MOST_CELLS = 4_000_000  # a longer pair of sequences is split before it is aligned
_ANCHOR_LENGTH = 8


class TokenRun(NamedTuple):
    """The tokens of one tier, in order. Labels are numbers that are equal where the labels are."""

    starts: np.ndarray
    ends: np.ndarray
    labels: np.ndarray

    def take(self, chosen: np.ndarray | slice) -> "TokenRun":
        return TokenRun(self.starts[chosen], self.ends[chosen], self.labels[chosen])


class TokenPairs(NamedTuple):
    """The places, in the old and the new run, of the tokens that are the same."""

    old: np.ndarray
    new: np.ndarray


def match_tokens(old: TokenRun, new: TokenRun, *, same_sound: bool, may_move: bool = True) -> TokenPairs:
    """Without `may_move`, a token must overlap its old span: on a sparse tier, neighbours say little."""
    same_labels = np.array_equal(old.labels, new.labels)
    if same_labels and (not same_sound or all(map(np.array_equal, old, new))):
        return TokenPairs(np.arange(len(old.labels)), np.arange(len(new.labels)))
    pairs = _align(old, new, same_sound)
    before = old.take(pairs.old)
    after = new.take(pairs.new)
    is_alike = before.labels == after.labels
    overlaps = np.minimum(before.ends, after.ends) >= np.maximum(before.starts, after.starts)
    run_lengths = _run_lengths(pairs)
    in_long_run = run_lengths >= min(_CONVINCING_RUN, max(len(old.labels), len(new.labels)))
    has_moved = in_long_run if may_move or not same_sound else False
    same_span = _within(before.starts - after.starts, _SAME_SPAN) & _within(before.ends - after.ends, _SAME_SPAN)
    # A label that changed on its own was corrected. Several in a row, with other boundaries, are another reading.
    among_alike = np.r_[True, is_alike[:-1]] & np.r_[is_alike[1:], True] & (run_lengths > 1)
    is_same = np.where(is_alike, overlaps | has_moved, same_span | among_alike)
    return TokenPairs(pairs.old[is_same], pairs.new[is_same])


def count_steady(old: TokenRun, new: TokenRun, pairs: TokenPairs) -> int:
    """Count the pairs whose timing shows the same performance: equally long, or shifted as most others are.

    Sound that was filtered, resampled or trimmed keeps its timing. The same words said again do not.
    """
    if not len(pairs.old):
        return 0
    start_shifts = new.starts[pairs.new] - old.starts[pairs.old]
    end_shifts = new.ends[pairs.new] - old.ends[pairs.old]
    usual = np.median(start_shifts)
    shifted_alike = _within(start_shifts - usual, _SAME_SHIFT) & _within(end_shifts - usual, _SAME_SHIFT)
    return int(np.count_nonzero(shifted_alike | _within(end_shifts - start_shifts, _SAME_SPAN)))


def _within(differences: np.ndarray, limit: int) -> np.ndarray:
    return np.abs(differences) <= limit


def _run_lengths(pairs: TokenPairs) -> np.ndarray:
    """Return for each pair how many stand in a row with it, with no token left out on either side."""
    starts_run = (np.diff(pairs.old, prepend=-2) != 1) | (np.diff(pairs.new, prepend=-2) != 1)
    run = np.cumsum(starts_run)
    return np.bincount(run)[run]


def _align(old: TokenRun, new: TokenRun, same_sound: bool) -> TokenPairs:
    if len(old.labels) * len(new.labels) <= _MOST_CELLS:
        return TokenPairs(*_best_pairs(*old, *new, same_sound))
    old_cut, new_cut = _cut_point(old, new)
    head = _align(old.take(slice(old_cut)), new.take(slice(new_cut)), same_sound)
    tail = _align(old.take(slice(old_cut, None)), new.take(slice(new_cut, None)), same_sound)
    return TokenPairs(np.r_[head.old, old_cut + tail.old], np.r_[head.new, new_cut + tail.new])


def _cut_point(old: TokenRun, new: TokenRun) -> tuple[int, int]:
    """Return places near the middle that surely belong together: a string of labels that each run has just once."""
    old_places = _unique_strings(old.labels)
    new_places = _unique_strings(new.labels)
    shared = [(place, new_places[string]) for string, place in old_places.items() if place and string in new_places]
    if shared:
        # A string that chance repeats lies far from the others; those of the median shift do not.
        middle = shared[len(shared) // 3 : 2 * len(shared) // 3 + 1]
        return sorted(middle, key=lambda places: places[1] - places[0])[len(middle) // 2]
    longer = old if len(old.labels) >= len(new.labels) else new
    half = len(longer.labels) // 2
    time = longer.starts[half]
    return (half, int(new.starts.searchsorted(time))) if longer is old else (int(old.starts.searchsorted(time)), half)


def _unique_strings(labels: np.ndarray) -> dict[bytes, int]:
    strings = [labels[place : place + _ANCHOR_LENGTH].tobytes() for place in range(len(labels) - _ANCHOR_LENGTH + 1)]
    counts = Counter(strings)
    return {string: place for place, string in enumerate(strings) if counts[string] == 1}


@compiled(nogil=True)
def _best_pairs(
    old_starts: np.ndarray,
    old_ends: np.ndarray,
    old_labels: np.ndarray,
    new_starts: np.ndarray,
    new_ends: np.ndarray,
    new_labels: np.ndarray,
    same_sound: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the pairs, in order, of greatest total worth. Equal labels are always worth more than unequal ones."""
    n_old = len(old_labels)
    n_new = len(new_labels)
    best = np.zeros((n_old + 1, n_new + 1))
    for i in range(n_old):
        for j in range(n_new):
            union = max(old_ends[i], new_ends[j]) - min(old_starts[i], new_starts[j])
            common = min(old_ends[i], new_ends[j]) - max(old_starts[i], new_starts[j])
            overlap = max(common, 0) / union if union else 1.0
            worth = 0.0
            if old_labels[i] == new_labels[j]:
                worth = 1 + (2.0 if same_sound else 0.01) * overlap
            elif same_sound and overlap >= _LEAST_OVERLAP:
                worth = 0.5 * overlap
            best[i + 1, j + 1] = max(best[i, j] + worth, best[i, j + 1], best[i + 1, j])
    pairs = np.empty((2, min(n_old, n_new)), np.int64)
    first = pairs.shape[1]
    i = n_old
    j = n_new
    while i and j:
        if best[i, j] == best[i - 1, j]:
            i -= 1
        elif best[i, j] == best[i, j - 1]:
            j -= 1
        else:
            i -= 1
            j -= 1
            first -= 1
            pairs[0, first] = i
            pairs[1, first] = j
    return pairs[0, first:], pairs[1, first:]
