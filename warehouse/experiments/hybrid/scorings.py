"""Three ways to turn a net's outputs into a posterior for each phone.

With `p` a phone, `h` one of its halves, and `c` the class of the token's true neighbour on that side:

    summed        Σ net(p, h, any class)             over both halves: the neighbours are not used
    own_context   Σ net(p, h, c) / P(c | p, h)       how well the sound fits `p` between these neighbours
    with_prior    the same terms, times P(c | p, h)  which adds how often `p` stands between them

A context-independent net is told as much: its `own_context` is its `summed`, and `with_prior` multiplies that by
the same P(c | p, h).
"""

from typing import Literal

import numpy as np

from coartic.warehouse.experiments.hybrid.units import LEFT, N_CLASSES, PAUSE, RIGHT, NetOutputs, neighbours_of

Scoring = Literal["summed", "own_context", "with_prior"]
_ADDED_FRAMES = 1  # to each context's count, so that none is impossible


class PhoneScorer:
    """Scores the phones of an utterance's frames in each way. `in_context` counts a context-dependent net's keys."""

    def __init__(self, units: NetOutputs, in_context: NetOutputs) -> None:
        assert in_context.classes is not None
        self.units = units
        self.classes = in_context.classes
        counts = in_context.counts.reshape(-1, 2, N_CLASSES)
        self.half_shares = counts.sum(axis=2) / counts.sum(axis=(1, 2)).clip(1)[:, None]
        self.context_priors = (counts + _ADDED_FRAMES) / (counts + _ADDED_FRAMES).sum(axis=2, keepdims=True)
        self.context_priors[PAUSE] = 1 / N_CLASSES  # its neighbours are not counted

    def __call__(self, posteriors: np.ndarray, phones: np.ndarray, lengths: np.ndarray) -> dict[Scoring, np.ndarray]:
        """`posteriors` has a row for each frame of `phones`, which last `lengths` frames. So has each result."""
        summed = self.units.phone_posteriors(posteriors)
        own_context = np.zeros(summed.shape)
        with_prior = np.zeros(summed.shape)
        for half, neighbours in zip((LEFT, RIGHT), neighbours_of(phones), strict=True):
            contexts = np.repeat(self.classes[neighbours], lengths)
            if self.units.classes is None:
                fit = summed * self.half_shares[:, half]
            else:
                fit = self.units.half_posteriors(posteriors, half, contexts)
            own_context += fit
            with_prior += fit * self.context_priors[:, half, contexts].T
        return {"summed": summed, "own_context": _normalised(own_context), "with_prior": _normalised(with_prior)}


def _normalised(scores: np.ndarray) -> np.ndarray:
    return scores / scores.sum(axis=1, keepdims=True).clip(np.finfo(float).tiny)
