"""A net's outputs: one for each phone, or the two halves of each phone in each class of context."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from coartic.ingest.phonology.phonesets import PhoneSet

PAUSE = 0
UNKNOWN = -1  # a phone that is not trained on or scored, and the context that stands for any
LEFT, RIGHT = 0, 1
# After the pause's own class, a phone takes the first class whose features it has; the last takes the rest.
CONTEXT_CLASSES: tuple[set[str], ...] = (
    {"vowel", "open"}, {"vowel", "front"}, {"vowel"}, {"nasal"}, {"liquid"}, {"sonorant"}, {"labial"},
    {"coronal", "stop"}, {"coronal"}, set(),
)  # fmt: skip
N_CLASSES = len(CONTEXT_CLASSES) + 1
KEYS_PER_PHONE = 2 * N_CLASSES
# A unit with fewer training frames gives way to its half in any context, which also has a share in every unit's score.
MIN_FRAMES, SHARE_OF_ANY_CONTEXT = 30, 0.35
_FLOOR = 1e-12


def context_classes(phones: Sequence[str], phone_set: PhoneSet) -> np.ndarray:
    """Return the class of each phone, the first being the pause."""
    features = [phone_set.phones[phone].features if phone in phone_set.phones else set() for phone in phones[1:]]
    return np.array([0, *(1 + [needed <= found for needed in CONTEXT_CLASSES].index(True) for found in features)])


def acoustic_classes(means: np.ndarray) -> np.ndarray:
    """Class phones of an unknown alphabet by their mean frames, merging the pair that adds least variance (Ward)."""
    groups = [[phone] for phone in range(1, len(means))]
    while len(groups) >= N_CLASSES:
        centres, sizes = np.array([means[group].mean(0) for group in groups]), np.array(list(map(len, groups)))
        costs = np.square(centres[:, None] - centres).sum(2) / (1 / sizes[:, None] + 1 / sizes)
        np.fill_diagonal(costs, np.inf)
        first, second = sorted(divmod(int(costs.argmin()), len(groups)))
        groups[first] += groups.pop(second)
    classes = np.zeros(len(means), int)
    for number, group in enumerate(groups, 1):
        classes[group] = number
    return classes


def frame_keys(phones: np.ndarray, halves: np.ndarray, classes: np.ndarray | None) -> np.ndarray:
    """Return each frame's phone, half and context class as one number, or -1. Without classes, only phones differ.

    `halves` holds the number of frames in the left and the right half of each phone.
    """
    contexts = np.zeros((len(phones), 2), int)
    if classes is not None:
        around = classes[np.pad(np.maximum(phones, PAUSE), 1)]
        contexts = np.stack([around[:-2], N_CLASSES + around[2:]], 1) * (phones > PAUSE)[:, None]
    keys = np.where(phones[:, None] == UNKNOWN, -1, phones[:, None] * KEYS_PER_PHONE + contexts)
    return np.repeat(keys.reshape(-1), halves.reshape(-1))


@dataclass(frozen=True)
class NetOutputs:
    """`counts` holds the training frames of each key of `frame_keys`. Keys with none get no output."""

    counts: np.ndarray
    classes: np.ndarray | None

    @cached_property
    def keys(self) -> np.ndarray:
        return np.flatnonzero(self.counts)

    @cached_property
    def outputs(self) -> np.ndarray:
        """The output of each key, and -1 for a key with none, which key -1 is too."""
        outputs = np.full(len(self.counts) + 1, -1, np.int16)
        outputs[self.keys] = np.arange(len(self.keys))
        return outputs

    def phone_posteriors(self, posteriors: np.ndarray) -> np.ndarray:
        return self._sum_by(posteriors, KEYS_PER_PHONE)

    def log_likelihoods(self, posteriors: np.ndarray) -> np.ndarray:
        """Divide by the priors. After the outputs come columns for each phone's two halves in any context."""
        priors = (self.counts[self.keys] / self.counts.sum()).astype(np.float32)[None]
        posteriors, priors = (np.hstack([values, self._sum_by(values, N_CLASSES)]) for values in (posteriors, priors))
        scores = np.log((posteriors + _FLOOR) / np.where(priors > 0, priors, 1))
        own, in_any_context = np.hsplit(scores, [len(self.keys)])
        own += SHARE_OF_ANY_CONTEXT * (in_any_context[:, self.keys // N_CLASSES] - own)
        return scores

    def pdfs_of(self, left: int, phone: int, right: int, shortest: np.ndarray | None = None) -> list[int]:
        """Return each state's column of `log_likelihoods`: three states, or for each half its `shortest` frames."""
        if self.classes is None or phone == PAUSE:
            first = last = self._column(phone, LEFT, None)
        else:
            first = self._column(phone, LEFT, None if left == UNKNOWN else self.classes[left])
            last = self._column(phone, RIGHT, None if right == UNKNOWN else self.classes[right])
        n_first, n_last = (2, 1) if shortest is None else shortest[phone]
        return [first] * n_first + [last] * n_last

    def _column(self, phone: int, half: int, context: int | None) -> int:
        in_any_context = 2 * phone + half
        if context is None or self.counts[key := in_any_context * N_CLASSES + context] < MIN_FRAMES:
            return len(self.keys) + in_any_context
        return int(self.outputs[key])

    def _sum_by(self, values: np.ndarray, keys_per_group: int) -> np.ndarray:
        groups, firsts = np.unique(self.keys // keys_per_group, return_index=True)
        sums = np.zeros((len(values), len(self.counts) // keys_per_group), np.float32)
        sums[:, groups] = np.add.reduceat(values, firsts, axis=1)
        return sums
