"""Viterbi training from a flat or given start: context-free units first, then units in context, tied by a tree."""

import copy
import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import repeat
from typing import NamedTuple, Self

import numpy as np

from coartic.ingest.errors import CoarticError
from coartic.warehouse.models.hmm import estimation
from coartic.warehouse.models.hmm.estimation import Groups
from coartic.warehouse.models.hmm.mixtures import Mixtures
from coartic.warehouse.models.hmm.model import Model, Units
from coartic.warehouse.models.hmm.state_spans import StateSpans, aligned_spans, even_spans
from coartic.warehouse.models.search.graph import Graph
from coartic.warehouse.models.search.network import Network
from coartic.warehouse.models.tree.growth import StateStatistics, grow_tree
from coartic.warehouse.models.tree.model import MIN_GAIN, MIN_OCCUPANCY, Tree
from coartic.warehouse.runtime import progress
from coartic.warehouse.runtime.parallel import parallel_map

_STEPS_PER_SIZE = 3  # of expectation and maximisation
_TRANSFORM_ROUNDS = 3
_FIT_ROUNDS = 6  # at least: the transform takes that many to settle, however few the Gaussians
_BACKGROUND_STEP = 8  # the pdf of all speech is trained on one frame in this many
_BACKGROUND_STAY = 0.9


class Example(NamedTuple):
    """An utterance: finite (frames, channels), what may have been said, and which frames seem to be speech."""

    frames: np.ndarray
    network: Network
    loud: np.ndarray | None = None
    start: StateSpans | None = None  # another model's alignment; if any example has one, there is no flat start


@dataclass(frozen=True)
class TrainingRecipe:
    """A state gets `gaussians`, or one for every `frames_per_gaussian` where that is fewer.

    `questions` names sets of units for the tree, which also asks about each unit. `min_gain` and `min_occupancy`
    are HTK's TB and RO. Without `contexts`, training stops at the context-free model.

    That model is aligned `flat_passes` times with single Gaussians, then `passes_per_size` times at each size. The
    tied one is aligned only `tied_passes` times: a unit that knows its neighbours takes more of their frames with each.
    """

    gaussians: int = 7
    contexts: bool = True
    questions: Mapping[str, Collection[str]] = field(default_factory=dict)
    min_gain: float = MIN_GAIN
    min_occupancy: float = MIN_OCCUPANCY
    semi_tied: bool = True
    frames_per_gaussian: int = 20
    flat_passes: int = 4
    passes_per_size: int = 1
    tied_passes: int = 1


class Trained(NamedTuple):
    """The context-free model and the tied one, which is the same where the recipe has no contexts."""

    monophone: Model
    triphone: Model


def train(examples: Sequence[Example], units: Units, recipe: TrainingRecipe, threads: int = 1) -> Trained:
    """Train both models. The same examples give the same models, with any number of threads."""
    trainer = Trainer(examples, units, threads)
    monophone = trainer.train_context_free(recipe)
    return Trained(monophone, trainer.train_in_context(monophone, recipe) if recipe.contexts else monophone)


class Trainer:
    """Holds the frames of a training set. One context-free model can start many tied ones."""

    def __init__(self, examples: Sequence[Example], units: Units, threads: int = 1) -> None:
        if not sum(len(example.frames) for example in examples):
            raise CoarticError("there is no speech to train on")
        self.units = units
        self.threads = threads
        self.networks = [example.network for example in examples]
        self.loud = [np.ones(len(frames), bool) if loud is None else loud for frames, _, loud, _ in examples]
        self.starts = [example.start for example in examples]
        self.frames = np.concatenate([example.frames for example in examples], dtype=np.float32)
        self.offsets = np.cumsum([0, *(len(example.frames) for example in examples)]).tolist()
        sample = self.frames[:: 1 + len(self.frames) // 100_000].astype(np.float64)
        self.mean = sample.mean(axis=0)
        self.variance = sample.var(axis=0) + 1e-6
        if not math.isfinite(self.frames.sum()):
            raise ValueError("the frames hold undefined values")

    def train_context_free(self, recipe: TrainingRecipe) -> Model:
        sizes = [1] * recipe.flat_passes + sorted(_growth(recipe.gaussians) * recipe.passes_per_size)
        steps = math.ceil(_STEPS_PER_SIZE / recipe.passes_per_size)
        with progress.step("Training context-free models", len(sizes)) as advance:
            spans = self._join(self._first_spans())
            model = self._flat_model(self.context_free_tree())
            graphs = [model.graph(network) for network in self.networks]
            for index, size in enumerate(sizes):
                if index:
                    spans = self._align(model, graphs)
                model = self._estimate(model, spans, size, recipe, steps, semi_tied=False)
                advance(1)
            if recipe.semi_tied:
                for _ in range(_TRANSFORM_ROUNDS):
                    model = self._estimate(model, spans, recipe.gaussians, recipe, steps, semi_tied=True)
        return model

    def train_in_context(self, start: Model, recipe: TrainingRecipe) -> Model:
        """Train on the alignment that `start` gives. The tree is grown before any transform, which generalises best."""
        sizes = [1, *_growth(recipe.gaussians)]
        with progress.step("Training tied models in context", len(sizes)) as advance:
            spans = self.align(start)
            model = self._flat_model(self.grow_tree(spans, recipe))
            graphs = [model.graph(network) for network in self.networks]
            first_realigned = max(len(sizes) - recipe.tied_passes, 1)
            for index, size in enumerate(sizes):
                if index >= first_realigned:
                    spans = self._align(model, graphs)
                model = self._estimate(model, spans, size, recipe, _STEPS_PER_SIZE, recipe.semi_tied)
                advance(1)
        return model

    def align(self, model: Model) -> StateSpans:
        return self._align(model, [model.graph(network) for network in self.networks])

    def fit(self, tree: Tree, spans: StateSpans, recipe: TrainingRecipe) -> Model:
        """Train a mixture for each of a tree's clusters, on an alignment that stays as it is."""
        sizes = [1, *_growth(recipe.gaussians)]
        sizes += [recipe.gaussians] * (_FIT_ROUNDS - len(sizes))
        model = self._flat_model(tree)
        for size in sizes:
            model = self._estimate(model, spans, size, recipe, _STEPS_PER_SIZE, recipe.semi_tied)
        return model

    def less(self, spans: StateSpans, shifts: np.ndarray) -> Self:
        """Return a trainer whose frames have each lost the shift of their span."""
        other = copy.copy(self)
        other.frames = self.frames.copy()
        other.frames[spans.frames()] -= np.repeat(shifts, spans.length, axis=0)
        return other

    def _first_spans(self) -> list[StateSpans | None]:
        if not any(self.starts):
            return list(map(even_spans, self.networks, repeat(self.units), self.loud, self.offsets))
        pairs = zip(self.starts, self.offsets, strict=False)
        return [spans._replace(start=spans.start + offset) for spans, offset in pairs if spans]

    def _align(self, model: Model, graphs: Sequence[Graph]) -> StateSpans:
        def align(utterance: int) -> StateSpans | None:
            start, end = self.offsets[utterance : utterance + 2]
            trellis, _ = model.align(graphs[utterance], self.frames[start:end])
            return aligned_spans(trellis, self.units.pause, start) if trellis else None

        return self._join(list(parallel_map(align, range(len(graphs)), self.threads)))

    def _join(self, alignments: Sequence[StateSpans | None]) -> StateSpans:
        """Join the utterances that aligned, less their noise, which has no states of its own to train."""
        found = [spans for spans in alignments if spans]
        if not found:
            raise CoarticError("every transcript is too long for its audio; check that they belong together")
        spans = StateSpans(*(np.concatenate(column, dtype=np.int64) for column in zip(*found, strict=True)))
        kept = spans.unit != self.units.noise
        return StateSpans(*(column[kept] for column in spans))

    def _estimate(
        self, model: Model, spans: StateSpans, size: int, recipe: TrainingRecipe, steps: int, semi_tied: bool
    ) -> Model:
        """Grow the mixtures towards `size`, and fit them to one alignment."""
        background = model.tree.n_clusters
        clusters = model.tree.lookup(*spans.contexts())
        pdfs = np.where(clusters < 0, background, clusters)
        frames = spans.frames()
        is_speech = np.repeat(spans.unit != self.units.pause, spans.length)
        speech = frames[is_speech][::_BACKGROUND_STEP]
        owners = np.append(np.repeat(pdfs, spans.length), np.full(len(speech), background))
        groups = Groups.of(np.append(frames, speech), owners, background + 1)
        occupancy = np.diff(groups.bounds)
        mixtures = estimation.split(model.mixtures, np.minimum(size, occupancy // recipe.frames_per_gaussian))
        for _ in range(steps if size > 1 else 1):
            statistics = estimation.gather_statistics(mixtures, self.frames, groups, self.threads)
            mixtures = estimation.update(mixtures, statistics)
        if semi_tied:
            statistics = estimation.gather_statistics(mixtures, self.frames, groups, self.threads)
            mixtures = estimation.update_transform(mixtures, self.frames, groups, statistics)
            statistics = estimation.gather_statistics(mixtures, self.frames, groups, self.threads)
            mixtures = estimation.update(mixtures, statistics)
        visits = np.bincount(pdfs, minlength=background + 1)
        stay = (occupancy - visits + 1) / (occupancy + 2)
        stay[background] = _BACKGROUND_STAY
        return replace(model, mixtures=mixtures, stay=stay)

    def _flat_model(self, tree: Tree) -> Model:
        mixtures = Mixtures.flat(tree.n_clusters + 1, self.mean, self.variance)
        return Model(self.units, tree, mixtures, np.full(mixtures.n_pdfs, 0.5))

    def context_free_tree(self) -> Tree:
        """Return a tree with one leaf for each state of each unit that may have been said."""
        said = {self.units.pause}.union(*(network.units for network in self.networks)) - {self.units.noise}
        unit, state = np.array([(unit, state) for unit in sorted(said) for state in range(self.units.n_states[unit])]).T
        ones = np.ones((len(unit), 1))
        # With one row of statistics for each state, there is nothing to split.
        statistics = StateStatistics(unit, unit, unit, state, counts=ones[:, 0], sums=np.zeros_like(ones), squares=ones)
        return grow_tree(self.units.names, statistics, questions={})

    def grow_tree(self, spans: StateSpans, recipe: TrainingRecipe) -> Tree:
        n_units = len(self.units.names)
        shape = (n_units, n_units, n_units, max(self.units.n_states))
        keys, row = np.unique(np.ravel_multi_index(spans.contexts(), shape), return_inverse=True)
        groups = Groups.of(spans.frames(), np.repeat(row, spans.length), len(keys))
        singles = Mixtures.flat(len(keys), self.mean, self.variance)
        counts, sums, squares, _ = estimation.gather_statistics(singles, self.frames, groups, self.threads)
        left, unit, right, state = np.unravel_index(keys, shape)
        statistics = StateStatistics(left, unit, right, state, counts, sums, squares)
        return grow_tree(self.units.names, statistics, recipe.questions, recipe.min_gain, recipe.min_occupancy)


def _growth(gaussians: int) -> list[int]:
    """Return the mixture size of each pass: half as many again each time, and the full size twice."""
    sizes = [min(2, gaussians)]
    while sizes[-1] < gaussians:
        sizes.append(min(math.ceil(1.5 * sizes[-1]), gaussians))
    return [*sizes, gaussians]
