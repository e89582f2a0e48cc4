"""Holds an alignment, whichever model made it, against free recognition by the pretrained model."""

from typing import NamedTuple

import numpy as np

from coartic.warehouse.alignment.guide.hearing import Hearing
from coartic.warehouse.alignment.guide.phone_map import PhoneGuide
from coartic.warehouse.alignment.guide.sound import STEP
from coartic.warehouse.alignment.passages import Placement
from coartic.warehouse.models.pretrained.model import STATES

_STRETCH = 100  # frames


class FrameEvidence(NamedTuple):
    """For each frame of a placement: its phone's index, its state, and what that state expects to hear.

    `own` is the log likelihood under those `weights`. A pause or noise expects what free recognition heard.
    """

    hearing: Hearing
    phone: np.ndarray
    state: np.ndarray
    is_speech: np.ndarray
    weights: np.ndarray  # (frames, plain senones)
    own: np.ndarray

    @classmethod
    def of(cls, placement: Placement, hearing: Hearing, first_frame: int, guide: PhoneGuide) -> "FrameEvidence":
        phones, states = placement.phones, placement.states
        n_senones, n_frames = hearing.likelihoods.shape
        middles = (first_frame + np.arange(n_frames)) * STEP + STEP // 2
        phone = np.searchsorted([one.start for one in phones[1:]], middles, side="right")
        in_state = np.searchsorted([one.start for one in states[1:]], middles, side="right")
        state = np.array([one.state for one in states])[in_state]
        is_speech = np.array([one.kind == "speech" for one in phones])[phone]

        names = dict.fromkeys(one.phone for one in phones if one.kind == "speech")
        rows = {name: n_senones + STATES * number for number, name in enumerate(names)}
        table = np.vstack([np.eye(n_senones), *map(guide.weights, names)], dtype=np.float32)
        first_rows = np.array([rows.get(one.phone, 0) for one in phones])
        weights = table[np.where(is_speech, first_rows[phone] + state, hearing.senones)]
        own = np.log(np.einsum("ts,st->t", weights, hearing.likelihoods)) + hearing.best
        return cls(hearing, phone, state, is_speech, weights, own)

    def by_phone(self, values: np.ndarray, n_phones: int) -> np.ndarray:
        return np.bincount(self.phone, values, n_phones)

    @property
    def shortfall(self) -> np.ndarray:
        """How far each frame falls from free recognition towards chance, in log likelihood."""
        return np.minimum(self.hearing.free - self.own, self.hearing.scope)

    @property
    def scope(self) -> np.ndarray:
        return self.hearing.scope * self.is_speech

    @property
    def doubt(self) -> float | None:
        """0 where the phones fit as well as any could, and 1 where they fit as badly as phones drawn at random."""
        return float(self.shortfall.sum() / self.scope.sum()) if self.is_speech.any() else None

    def doubts_by_stretch(self) -> list[float]:
        """Return the doubt of each second or so of speech."""
        starts = np.arange(0, max(self.is_speech.sum() - _STRETCH // 2, self.is_speech.any()), _STRETCH)
        shortfall, scope = (np.add.reduceat(values[self.is_speech], starts) for values in (self.shortfall, self.scope))
        return (shortfall / scope).tolist()
