"""Classify segments by their trajectories and durations."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from coartic.warehouse.models.folds import halves
from coartic.warehouse.models.trajectory.clustering import k_means
from coartic.warehouse.models.trajectory.durations import DurationModel, train_durations
from coartic.warehouse.models.trajectory.polynomials import Polynomials, train_mixtures
from coartic.warehouse.models.trajectory.segments import Segments
from coartic.warehouse.models.trajectory.speakers import Normaliser, train_normaliser
from coartic.warehouse.models.trajectory.weighting import fit_weights, log_softmax
from coartic.warehouse.models.tree.growth import StateStatistics, grow_tree

MAX_SEGMENTS = 20_000  # a larger training set is sampled evenly, with an equal share for each unit
MIN_SEGMENTS = 30  # of a tied model or a mixture's component
MIN_SPEAKERS = 5  # for each component, which would otherwise learn one voice
MIXTURE_PASSES = 2
ADAPTATION_PASSES = 3
# Segments are grouped by the shape of these first channels, as polynomials of this degree.
_CLUSTERED_CHANNELS = 13
_CLUSTERED_DEGREE = 3


class Design(NamedTuple):
    """A classifier over the first `n_channels` of the frames, with a covariance for each of `n_parts` of time.

    With `same_speakers` it is to hear the speakers that it was trained on, and may learn their voices.
    """

    n_channels: int
    contexts: bool = False
    durations: bool = False
    degree: int = 2
    n_parts: int = 1
    components: int = 1
    normalises: bool = False
    same_speakers: bool = False


class LabelledSegments(NamedTuple):
    """Segments with their units, the units on either side, and their speakers."""

    segments: Segments
    units: np.ndarray
    left: np.ndarray
    right: np.ndarray
    speakers: np.ndarray

    def take(self, chosen: np.ndarray) -> "LabelledSegments":
        return LabelledSegments(self.segments[chosen], *(column[chosen] for column in self[1:]))


@dataclass(frozen=True)
class Classifier:
    """`counts` holds each unit's training segments. The inner models number only the units that had some.

    `weights` scale the mean log likelihood a frame and the log likelihood of the duration into log posteriors.
    """

    n_channels: int
    counts: np.ndarray
    polynomials: Polynomials
    durations: DurationModel
    weights: np.ndarray
    normaliser: Normaliser | None

    def terms(self, segments: Segments) -> np.ndarray:
        """Return (segments, trained units, 2): the two log likelihoods that `weights` scale."""
        totals = self.polynomials.log_likelihoods(segments.channels(self.n_channels))
        return np.stack([totals / segments.lengths[:, None], self.durations.log_likelihoods(segments.lengths)], axis=2)

    def log_posteriors(self, terms: np.ndarray) -> np.ndarray:
        """All units are equally likely beforehand."""
        return log_softmax(terms @ self.weights)

    def columns_of(self, units: np.ndarray) -> np.ndarray:
        """Return each unit's place among the trained ones, or -1."""
        return np.where(self.counts > 0, np.cumsum(self.counts > 0) - 1, -1)[units]

    def adapted(self, segments: Segments, speakers: np.ndarray) -> Segments:
        """Normalise new speakers, with the classifier's own guesses as their labels."""
        mapped = segments
        if self.normaliser:
            for _ in range(ADAPTATION_PASSES):
                mapped = self.normaliser.normalise(segments, self._best_columns(mapped), speakers)
        return mapped

    def classify(self, segments: Segments, speakers: np.ndarray) -> np.ndarray:
        return np.flatnonzero(self.counts)[self._best_columns(self.adapted(segments, speakers))]

    def _best_columns(self, segments: Segments) -> np.ndarray:
        segments = segments.channels(self.n_channels)
        return np.concatenate([(self.terms(batch) @ self.weights).argmax(axis=1) for batch in segments.batches()])


def train_classifier(
    tokens: LabelledSegments, design: Design, symbols: Sequence[str], questions: Mapping[str, Sequence[str]]
) -> Classifier:
    """`symbols` names the units and contexts. The weights come from half of the data, held out in a first run."""
    tokens = _sampled(tokens._replace(segments=tokens.segments.channels(design.n_channels)))
    classifier = _train(tokens, design, symbols, questions)
    held_out = np.arange(len(tokens.units)) % 2 == 1 if design.same_speakers else halves(tokens.speakers)
    if not design.durations or not held_out.any():
        return classifier
    trial = _train(tokens.take(~held_out), design, symbols, questions)
    tuning = tokens.take(held_out)
    terms = trial.terms(trial.adapted(tuning.segments, tuning.speakers))
    is_right = trial.columns_of(tuning.units)[:, None] == np.arange(terms.shape[1])
    weights = fit_weights(terms, is_rival=np.ones_like(is_right), is_right=is_right, start=classifier.weights)
    return replace(classifier, weights=weights)


def _train(
    tokens: LabelledSegments, design: Design, symbols: Sequence[str], questions: Mapping[str, Sequence[str]]
) -> Classifier:
    trained, units = np.unique(tokens.units, return_inverse=True)
    segments = tokens.segments
    normaliser = None
    if design.normalises:
        segments = train_normaliser(segments, units).normalise(segments, units, tokens.speakers)
        normaliser = train_normaliser(segments, units)
    shapes = segments.channels(_CLUSTERED_CHANNELS).shapes(_CLUSTERED_DEGREE).astype(np.float64)
    groups = _tied(tokens, shapes, symbols, questions) if design.contexts else _mixed(tokens, shapes, design)
    # Number the groups of all units in one run, in the order of their units.
    distinct, groups = np.unique(units * (groups.max() + 1) + groups, return_inverse=True)
    has_mixtures = len(distinct) > len(trained) and not design.contexts
    passes = MIXTURE_PASSES if has_mixtures else 0
    statistics = segments.statistics(design.degree, design.n_parts)
    return Classifier(
        n_channels=design.n_channels,
        counts=np.bincount(tokens.units, minlength=len(symbols)),
        polynomials=train_mixtures(statistics, design.degree, units, groups, passes),
        durations=train_durations(segments.lengths, units, len(trained)),
        weights=np.array([1.0, 0.0]),
        normaliser=normaliser,
    )


def _tied(
    tokens: LabelledSegments, shapes: np.ndarray, symbols: Sequence[str], questions: Mapping[str, Sequence[str]]
) -> np.ndarray:
    """Split each unit by its contexts for as long as both answers keep enough segments."""
    contexts = (tokens.left, tokens.units, tokens.right, np.zeros_like(tokens.units))
    statistics = StateStatistics(*contexts, np.ones(len(shapes)), shapes, shapes**2)
    return grow_tree(symbols, statistics, questions, min_gain=1, min_occupancy=MIN_SEGMENTS).lookup(*contexts)


def _mixed(tokens: LabelledSegments, shapes: np.ndarray, design: Design) -> np.ndarray:
    """Split each unit by its segments' shapes, into as many components as its data can fill."""
    groups = np.zeros_like(tokens.units)
    for unit in np.unique(tokens.units):
        own = tokens.units == unit
        size = min(design.components, int(own.sum()) // MIN_SEGMENTS)
        if not design.same_speakers:
            size = min(size, len(set(tokens.speakers[own])) // MIN_SPEAKERS)
        if size > 1:
            groups[own] = k_means(shapes[own], size)
    return groups


def _sampled(tokens: LabelledSegments) -> LabelledSegments:
    if len(tokens.units) <= MAX_SEGMENTS:
        return tokens
    members = [np.flatnonzero(tokens.units == unit) for unit in np.unique(tokens.units)]
    share = MAX_SEGMENTS // len(members)
    evenly_spaced = [own[np.unique(np.arange(share) * len(own) // share)] for own in members]
    return tokens.take(np.concatenate(evenly_spaced))
