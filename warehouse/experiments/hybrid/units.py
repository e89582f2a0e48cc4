"""A net's outputs: one for each phone, or one for each half of a phone beside each class of neighbour.

A frame's phone, half and class of neighbour make one number, its key:

    key = (2 * phone + half) * N_CLASSES + class

A left half depends on the previous phone's class, and a right half on the next one's. The pause, and every phone of a
context-independent net, has just the key with a half and class of 0.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coartic.ingest.phonology.phonesets import PhoneSet
from coartic.warehouse.models.ward import ward_clusters

PAUSE = 0  # the number of the pause among the phones, and of its class
UNKNOWN = -1  # a phone that is neither trained on nor scored; as a neighbour in a search, any phone
NO_KEY = -1
LEFT = 0
RIGHT = 1
# After the pause's own class, a phone takes the first class whose features it has; the last takes the rest.
CONTEXT_CLASSES: tuple[set[str], ...] = (
    {"vowel", "open"}, {"vowel", "front"}, {"vowel"}, {"nasal"}, {"liquid"}, {"sonorant"}, {"labial"},
    {"coronal", "stop"}, {"coronal"}, set(),
)  # fmt: skip
N_CLASSES = len(CONTEXT_CLASSES) + 1
KEYS_PER_PHONE = 2 * N_CLASSES
MIN_FRAMES = 30  # an output with fewer training frames gives way to its half in any context
SHARE_OF_ANY_CONTEXT = 0.35  # the weight, in every output's score, of its half in any context
_THREE_STATES = (2, 1)  # in the left and the right half
_FLOOR = 1e-12


def context_classes(phones: Sequence[str], phone_set: PhoneSet) -> np.ndarray:
    """Return the class of each phone, by its features. The first phone is the pause."""
    classes = [PAUSE]
    for phone in phones[1:]:
        features = phone_set.phones[phone].features if phone in phone_set.phones else frozenset()
        classes.append(next(number for number, needed in enumerate(CONTEXT_CLASSES, 1) if needed <= features))
    return np.array(classes)


def acoustic_classes(means: np.ndarray) -> np.ndarray:
    """Return the class of each phone of an unknown alphabet, by its mean frame. The first phone is the pause."""
    return np.append(PAUSE, 1 + ward_clusters(means[1:], len(CONTEXT_CLASSES)))


def neighbours_of(phones: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the phone before each phone, and the one after. Unknown phones and the edges count as pauses."""
    padded = np.pad(np.where(phones == UNKNOWN, PAUSE, phones), 1, constant_values=PAUSE)
    return padded[:-2], padded[2:]


def frame_keys(phones: np.ndarray, half_lengths: np.ndarray, classes: np.ndarray | None) -> np.ndarray:
    """Return the key of each frame of an utterance. `classes` is None for a context-independent net.

    `half_lengths` holds the number of frames in the left and the right half of each phone.
    """
    keys = np.repeat(phones[:, None].astype(int) * KEYS_PER_PHONE, 2, axis=1)
    if classes is not None:
        previous, following = (classes[neighbours] for neighbours in neighbours_of(phones))
        is_speech = phones > PAUSE
        keys[is_speech, LEFT] += previous[is_speech]
        keys[is_speech, RIGHT] += N_CLASSES + following[is_speech]
    keys[phones == UNKNOWN] = NO_KEY
    return np.repeat(keys.reshape(-1), half_lengths.reshape(-1))


@dataclass(frozen=True)
class NetOutputs:
    """`counts` holds the training frames of each key. A net has an output for each key that has some."""

    counts: np.ndarray
    classes: np.ndarray | None

    @classmethod
    def counting(cls, keys: np.ndarray, n_phones: int, classes: np.ndarray | None) -> "NetOutputs":
        return cls(np.bincount(keys[keys != NO_KEY], minlength=n_phones * KEYS_PER_PHONE), classes)

    @cached_property
    def keys(self) -> np.ndarray:
        """The key of each output."""
        return np.flatnonzero(self.counts)

    def outputs_of(self, keys: np.ndarray) -> np.ndarray:
        """Return the output of each of these keys, and -1 for NO_KEY or a key with no output."""
        return np.where(keys == NO_KEY, np.int16(-1), self._output_of_key[keys])

    def phone_posteriors(self, posteriors: np.ndarray) -> np.ndarray:
        return self._sum_by(posteriors, KEYS_PER_PHONE)

    def half_posteriors(self, posteriors: np.ndarray, half: int, contexts: np.ndarray) -> np.ndarray:
        """Return the posterior of one half of each phone, as if it always had the frame's class of neighbour.

        That is its output for this class, divided by the class's share of the half's training frames.
        """
        counts = self.counts.reshape(-1, 2, N_CLASSES)[:, half]
        columns = np.array([[self._column(phone, half, c) for c in range(N_CLASSES)] for phone in range(len(counts))])
        columns[PAUSE] = self._column(PAUSE, half, None)
        has_own_output = columns < len(self.keys)
        shares = np.where(has_own_output, counts / counts.sum(axis=1, keepdims=True).clip(1), 1)
        return np.take_along_axis(self._with_halves(posteriors), columns.T[contexts], axis=1) / shares.T[contexts]

    def log_likelihoods(self, posteriors: np.ndarray) -> np.ndarray:
        """Divide by the priors. After the outputs come columns for each phone's two halves in any context."""
        shares = (self.counts[self.keys] / self.counts.sum()).astype(np.float32)
        priors = self._with_halves(shares[None])
        scores = np.log((self._with_halves(posteriors) + _FLOOR) / np.where(priors > 0, priors, 1))
        in_context, in_any_context = np.hsplit(scores, [len(self.keys)])  # both are views of `scores`
        in_context += SHARE_OF_ANY_CONTEXT * (in_any_context[:, self.keys // N_CLASSES] - in_context)
        return scores

    def pdfs_of(self, left: int, phone: int, right: int, shortest: np.ndarray | None = None) -> list[int]:
        """Return the column of `log_likelihoods` that scores each state of a phone between two neighbours.

        A phone has three states, or with `shortest` one for each frame that each of its halves must last.
        """
        if self.classes is None or phone == PAUSE:
            left_column = right_column = self._column(phone, LEFT, None)
        else:
            left_column = self._column(phone, LEFT, None if left == UNKNOWN else self.classes[left])
            right_column = self._column(phone, RIGHT, None if right == UNKNOWN else self.classes[right])
        n_left, n_right = _THREE_STATES if shortest is None else shortest[phone]
        return [left_column] * n_left + [right_column] * n_right

    @cached_property
    def _output_of_key(self) -> np.ndarray:
        outputs = np.full(len(self.counts), -1, np.int16)
        outputs[self.keys] = np.arange(len(self.keys))
        return outputs

    def _column(self, phone: int, half: int, neighbour_class: int | None) -> int:
        half_number = 2 * phone + half
        if neighbour_class is not None:
            key = half_number * N_CLASSES + neighbour_class
            if self.counts[key] >= MIN_FRAMES:
                return int(self._output_of_key[key])
        return len(self.keys) + half_number

    def _with_halves(self, values: np.ndarray) -> np.ndarray:
        return np.hstack([values, self._sum_by(values, N_CLASSES)])

    def _sum_by(self, values: np.ndarray, keys_per_group: int) -> np.ndarray:
        """Add up the outputs' columns for each run of so many keys: a phone's, or a half's."""
        groups, first_outputs = np.unique(self.keys // keys_per_group, return_index=True)
        sums = np.zeros((len(values), len(self.counts) // keys_per_group), np.float32)
        sums[:, groups] = np.add.reduceat(values, first_outputs, axis=1)
        return sums
