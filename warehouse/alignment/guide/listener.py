"""Aligns a passage loosely with the pretrained model."""

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from threading import Lock
from typing import NamedTuple

import numpy as np

from coartic.ingest.records import Phone, State
from coartic.warehouse.alignment.guide.hearing import NOISE, SILENCE, Hearing, senones_named
from coartic.warehouse.alignment.guide.loose import OTHER, PAUSE, SKIP, LooseNetwork
from coartic.warehouse.alignment.guide.phone_map import PhoneGuide
from coartic.warehouse.alignment.guide.sound import STEP, ChannelSound, Level, model_for
from coartic.warehouse.alignment.guide.speaker_fit import SpeakerFit
from coartic.warehouse.alignment.passages import Passage, Placement
from coartic.warehouse.models.pretrained.model import INSIDE, STATES
from coartic.warehouse.models.pretrained.sphinx import english_model
from coartic.warehouse.models.search.graph import GraphCompiler
from coartic.warehouse.models.search.scores import matrix_scores
from coartic.warehouse.models.search.trellis import Trellis
from coartic.warehouse.models.search.viterbi import viterbi

_OTHER_MARGIN = 0.05  # other speech scores as words would whose doubt is this far past the limit
_SKIP_COST = 450.0  # times the limit, since those who speak unclearly also swallow words
_MAPPED_SKIP_COST = 150.0  # of a word whose phones are mixtures, which fit other sounds far more easily
_NO_SKIP_COST = 1e6
_LOUD_SKIP_COST = 30.0  # for each frame; much is left unsaid only in a pause, and the search is the narrower
_BEAM = 300.0
# With mixtures, wrong words fit speech better than "other speech" does, and keep ahead until the text runs out.
_MAPPED_BEAMS, _MOST_ACTIVE = [150.0, 3000.0], 4000
_LONGEST_IN_CONTEXT = 6000  # frames; a longer passage has too many senones to score them all
_MAPPED_STAY, _OTHER_STAY, _SKIP_STAY = 0.7, 0.7, 1e-9
_SILENT_PHONE_COST, _QUIET_REACH = 3.0, 12  # for each frame of a phone that is so many frames from any sound
_NOISE_COST = 1.0  # for each frame of a pause that is a noise


class FramedExcerpt(NamedTuple):
    """A passage with its frames, from frame `first` of the sound on, before any adaptation."""

    passage: Passage
    first: int
    frames: np.ndarray
    level: Level
    n_bands: int

    @property
    def is_quiet(self) -> np.ndarray:
        return self.frames[:, 0] + self.level.mean[0] <= self.level.background


def excerpts_of(passages: list[Passage], sound: ChannelSound) -> list[FramedExcerpt]:
    """Return the passages of one voice, whose frames lose their common mean."""
    level = sound.level(sound.span(passage.start, passage.end) for passage in passages)
    return [excerpt_of(passage, sound, level) for passage in passages]


def excerpt_of(passage: Passage, sound: ChannelSound, level: Level) -> FramedExcerpt:
    span = sound.span(passage.start, passage.end)
    return FramedExcerpt(passage, span.start, sound.frames(span, level.mean), level, sound.n_bands)


@dataclass(frozen=True)
class _Unit:
    phone: str
    place: int  # in its word
    nearest: int  # the model's phone that is most like it
    is_own: bool  # it is that phone


class Listener:
    """Threads may share it. A graph's pdfs are the model's senones and then, for each unit, its mixtures of them."""

    def __init__(self, guide: PhoneGuide) -> None:
        self.guide = guide
        self._model = english_model()
        silence = self._model.phones.index(SILENCE)
        self._units = [_Unit("", INSIDE, silence, False)] * (SKIP + 1)
        self._numbers: dict[tuple[str, int], int] = {}
        self._lock = Lock()
        self._compilers = {
            flag: GraphCompiler(partial(self._pdfs_of, flag), PAUSE, in_context=flag) for flag in (False, True)
        }

    def listen(self, excerpt: FramedExcerpt, fit: SpeakerFit) -> tuple[Placement, Hearing] | None:
        """Return what was said and what free recognition heard, or None if there are no frames."""
        if not len(excerpt.frames):
            return None
        in_context = self.guide.phone_map.is_english and len(excerpt.frames) <= _LONGEST_IN_CONTEXT
        skip_cost, beams = self._strictness(excerpt, fit)
        may_repeat = excerpt.passage.has_word_edges and not self.guide.phone_map.is_english
        loose = LooseNetwork(excerpt.passage, partial(self._unit_of, in_context), skip_cost, may_repeat)
        graph = self._compilers[in_context](loose.network)
        emits = graph.pdf >= 0
        pdfs, graph.pdf[emits] = np.unique(graph.pdf[emits], return_inverse=True)
        senones = pdfs[pdfs < len(self._model.stay)]

        frames = fit.adapted(excerpt.frames, excerpt.level)
        n_plain = self._model.n_plain
        scores = model_for(excerpt.n_bands).log_likelihoods(frames, np.append(np.arange(n_plain), senones))
        hearing = Hearing.of(scores[:n_plain])
        other = hearing.free - (fit.doubt_limit + _OTHER_MARGIN) * hearing.scope
        mixed, stay = self._mixed_scores(pdfs[len(senones) :], scores[:n_plain], hearing, other, excerpt.is_quiet)
        matrix = np.vstack([scores[n_plain:], mixed]).T
        frame_scores = matrix_scores(matrix, np.append(self._model.stay[senones], stay))
        heard = None
        for beam in beams:
            if trellis := viterbi(graph, frame_scores, beam, _MOST_ACTIVE):
                heard = _placement_of(trellis, loose, excerpt, matrix, other), hearing
                if not heard[0].gaps:
                    break
        return heard

    def _strictness(self, excerpt: FramedExcerpt, fit: SpeakerFit) -> tuple[float, list[float]]:
        """Return the cost of passing over text, and the beams to try until a path has no gap."""
        phone_map = self.guide.phone_map
        if phone_map.is_unsure and len(excerpt.frames) <= _LONGEST_IN_CONTEXT:
            return _NO_SKIP_COST, [np.inf]
        if phone_map.is_english:
            return _SKIP_COST * fit.doubt_limit, [_BEAM]
        skip_cost = _MAPPED_SKIP_COST if excerpt.passage.has_word_edges else _SKIP_COST
        return skip_cost * fit.doubt_limit, _MAPPED_BEAMS

    def _unit_of(self, in_context: bool, phone: Phone, place: int) -> int:
        if phone.kind != "speech":
            return PAUSE if phone.kind == "pause" else OTHER
        key = phone.phone, place if in_context else INSIDE
        if key not in self._numbers:
            weights = self.guide.weights(phone.phone)
            nearest = int(self._model.phone_of[weights[1].argmax()])
            with self._lock:
                self._units.append(_Unit(*key, nearest, is_own=self._model.phones[nearest] == phone.phone.upper()))
                self._numbers.setdefault(key, len(self._units) - 1)
        return self._numbers[key]

    def _pdfs_of(self, in_context: bool, left: int, number: int, right: int) -> list[int]:
        unit = self._units[number]
        if in_context and unit.is_own:
            return self._model.senones_of(
                self._units[left].nearest, unit.nearest, self._units[right].nearest, unit.place
            )
        first = len(self._model.stay) + STATES * number
        return list(range(first, first + (1 if number == SKIP else STATES)))

    def _mixed_scores(
        self, pdfs: np.ndarray, plain_scores: np.ndarray, hearing: Hearing, other: np.ndarray, is_quiet: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """Return the (pdfs, frames) scores of the pdfs that are no single senone, and their chances of looping."""
        noise = plain_scores[senones_named(NOISE)].max(axis=0) - _NOISE_COST
        # However odd a room sounds, its quiet frames are no speech.
        pauses = np.maximum(plain_scores[senones_named(SILENCE)], np.where(is_quiet, np.maximum(noise, other), noise))
        pause_stay = self._model.stay[senones_named(SILENCE)]
        scores = np.empty((len(pdfs), len(other)), np.float32)
        stay = np.full(len(pdfs), _MAPPED_STAY)
        mixtures = {}
        for row, pdf in enumerate(pdfs.tolist()):
            number, state = divmod(pdf - len(self._model.stay), STATES)
            if number == PAUSE:
                scores[row], stay[row] = pauses[state], pause_stay[state]
            elif number == OTHER:
                scores[row], stay[row] = other, _OTHER_STAY
            elif number == SKIP:
                scores[row], stay[row] = np.maximum(other, pauses.max(axis=0)) - _LOUD_SKIP_COST * ~is_quiet, _SKIP_STAY
            else:
                mixtures[row] = self.guide.weights(self._units[number].phone)[state]
        if mixtures:
            mixed = hearing.relative_scores(np.array(list(mixtures.values()))) + hearing.best
            # A stop's closure fits silence, and would swallow the pause before it.
            ceiling = np.where(_deep_inside(is_quiet), pauses.max(axis=0) - _SILENT_PHONE_COST, np.inf)
            scores[list(mixtures)] = np.minimum(mixed, ceiling)
        return scores, stay


def _deep_inside(is_quiet: np.ndarray) -> np.ndarray:
    loud_before = np.append(0, np.cumsum(~is_quiet))
    frames = np.arange(len(is_quiet))
    firsts, ends = np.maximum(frames - _QUIET_REACH, 0), np.minimum(frames + _QUIET_REACH + 1, len(frames))
    return loud_before[ends] == loud_before[firsts]


def _placement_of(
    trellis: Trellis, loose: LooseNetwork, excerpt: FramedExcerpt, scores: np.ndarray, other: np.ndarray
) -> Placement:
    """Read the best path. `scores` is (frames, pdfs), and `other` has each frame's score as other speech."""
    graph, path = trellis.graph, trellis.path()
    edges = [excerpt.passage.start, *((excerpt.first + path.start[1:].astype(np.int64)) * STEP).tolist()]
    positions = graph.position[path.state]
    states = list(map(State, edges, [*edges[1:], excerpt.passage.end], positions.tolist()))
    firsts = np.flatnonzero(positions == 0)
    nodes = graph.node[path.state[firsts]].tolist()
    spans = pairwise([*firsts.tolist(), len(states)])
    visits = [(node, states[first:end]) for node, (first, end) in zip(nodes, spans, strict=True)]
    if loose.may_repeat:
        on_path = scores[np.arange(len(scores)), np.repeat(graph.pdf[path.state], path.end - path.start)]
        visits = loose.with_repeats_marked(visits, np.add.reduceat(on_path - other, path.start[firsts]).tolist())
    return replace(loose.placement(visits), score=trellis.score)
