"""The loose network of a passage: its words in order, where any may go unsaid and other speech may come between."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain, groupby, pairwise
from typing import NamedTuple

from coartic.ingest.records import Phone, State
from coartic.warehouse.alignment.networks import NOISE_PHONE, PAUSE_PHONE, distinct_forms, pause_weight
from coartic.warehouse.alignment.passages import Gap, HeardWord, Passage, Placement, Reading, TypedEntry
from coartic.warehouse.alignment.spelling import Word
from coartic.warehouse.models.pretrained.model import ALONE, FIRST, INSIDE, LAST
from coartic.warehouse.models.search.network import PAUSE_WEIGHT, Network

# The first three units. A skip takes one frame, in which one or more entries are passed over.
PAUSE, OTHER, SKIP = range(3)

# Costs in log likelihood.
_INNER_PAUSE_COST = 10.0  # so that the closure of a stop is no pause
_OTHER_COST = 50.0
_NOTED_OTHER_COST = 10.0  # where the transcript has a note such as (laughs)
_REPEAT_COST = 50.0
_HOP_COSTS = {1: 2.0, 8: 6.0, 64: 12.0, 512: 20.0}  # of going on by so many entries
_LATER_READING_COST = 2.0

UnitOf = Callable[[Phone, int], int]  # takes a phone and its place in its word
Source = int | None  # a node, or the passage's start
Visit = tuple[int, list[State]]  # a node, and the states in which the path passed it


class _SpokenPhone(NamedTuple):
    """What the node of a word's phone stands for."""

    entry: int
    word: Word
    phone: Phone
    starts_word: bool


class LooseNetwork:
    """With `may_repeat`, a word may be said again after a pause. Only its best token counts as the word."""

    def __init__(self, passage: Passage, unit_of: UnitOf, skip_cost: float, may_repeat: bool) -> None:
        self.passage = passage
        self.network = Network()
        self._unit_of = unit_of
        self._skip_cost = skip_cost
        self.may_repeat = may_repeat
        self._repeat = self.network.add(OTHER)  # unlinked: it stands for a word said again
        self._repeatable: list[int] = []  # the first nodes of the last entry
        self._spoken: dict[int, _SpokenPhone] = {}
        self._noted: set[int] = set()  # the nodes of other sound that the transcript foretells
        self._skips: list[int] = []
        ends: list[Source] = [None]
        is_noted = False
        for number, entry in enumerate(passage.entries):
            is_noted = is_noted or entry.is_optional
            if any(entry.readings):
                ends = self._add_entry(number, entry, self._add_gap(ends, is_noted, is_edge=not self._skips))
                is_noted = entry.is_optional
        for end in self._add_gap(ends, is_noted, is_edge=True):
            self.network.join(end, None, 0.0)

    def _add_gap(self, ends: list[Source], is_noted: bool, is_edge: bool) -> list[Source]:
        """Add the optional pause and other speech after some nodes, and return all that the next entry may follow."""
        network = self.network
        pause, other = network.add(PAUSE), network.add(OTHER)
        other_weight = -_NOTED_OTHER_COST if is_noted else -_OTHER_COST
        if is_noted:
            self._noted.add(other)
        inner_weight = pause_weight(self.passage.has_word_edges) - _INNER_PAUSE_COST
        ends = [*ends, *self._skips[-1:]]
        for end in ends:
            network.join(end, pause, PAUSE_WEIGHT if is_edge else inner_weight)
            network.join(end, other, other_weight)
        network.links += [(pause, pause, PAUSE_WEIGHT), (pause, other, other_weight), (other, pause, PAUSE_WEIGHT)]
        network.links += [(pause, first, -_REPEAT_COST) for first in self._repeatable]
        return [*ends, pause, other]

    def _add_entry(self, number: int, entry: TypedEntry, sources: list[Source]) -> list[Source]:
        """Add an entry's readings, and return their last nodes. Add too the skip that passes over it."""
        network = self.network
        skip = network.add(SKIP)
        for source in {*sources, None}.difference(self._skips[-1:]):
            network.join(source, skip, 0.0 if entry.is_optional and source in sources else -self._skip_cost)
        network.links += [
            (self._skips[-hop], skip, -cost) for hop, cost in _HOP_COSTS.items() if hop <= len(self._skips)
        ]
        network.finish(skip)
        self._skips.append(skip)
        readings = enumerate(filter(None, entry.readings))
        ends = [end for rank, reading in readings for end in self._add_reading(number, reading, rank, sources)]
        nodes = range(skip + 1, len(network.units)) if self.may_repeat and entry.is_one_word else ()
        self._repeatable = [node for node in nodes if self._spoken[node].starts_word and node not in ends]
        return ends

    def _add_reading(self, number: int, reading: Reading, rank: int, sources: list[Source]) -> list[Source]:
        ends = self._add_word(number, reading[0], sources, -_LATER_READING_COST * math.log1p(rank))
        for word in reading[1:]:
            pause = self.network.add(PAUSE)
            for end in ends:
                self.network.join(end, pause, PAUSE_WEIGHT)
            ends = self._add_word(number, word, [*ends, pause], 0.0)
        return ends

    def _add_word(self, number: int, word: Word, sources: list[Source], weight: float) -> list[Source]:
        network = self.network
        ends: list[Source] = []
        for form, form_weight in distinct_forms(word):
            places = [ALONE] if len(form.phones) == 1 else [FIRST, *[INSIDE] * (len(form.phones) - 2), LAST]
            nodes = [network.add(unit) for unit in map(self._unit_of, form.phones, places)]
            for node, phone in zip(nodes, form.phones, strict=True):
                self._spoken[node] = _SpokenPhone(number, word, phone, node == nodes[0])
            network.links += [(node, following, 0.0) for node, following in pairwise(nodes)]
            for source in sources:
                network.join(source, nodes[0], weight + form_weight)
            ends.append(nodes[-1])
        return ends

    def placement(self, visits: Sequence[Visit]) -> Placement:
        """Read a path."""
        placement = Placement()
        between: list[Visit] = []  # the visits since the last word
        for node, states in visits:
            spoken = self._spoken.get(node)
            if spoken is None:
                between.append((node, states))
                continue
            self._place_gap(between, spoken.entry, placement)
            between = []
            start, end = states[0].start, states[-1].end
            placement.phones.append(Phone(start, end, *spoken.phone[2:]))
            placement.states += states
            word_start = start if spoken.starts_word else placement.words.pop().start
            placement.words.append(HeardWord(word_start, end, spoken.entry, spoken.word))
        self._place_gap(between, len(self.passage.entries), placement)
        return placement

    def with_repeats_marked(self, visits: Sequence[Visit], gains: Sequence[float]) -> list[Visit]:
        """Keep each word's best token. `gains` says how much better than other speech each visit fits."""
        tokens: defaultdict[int, list[list[int]]] = defaultdict(list)  # by entry, each as the indexes of its visits
        for index, (node, _) in enumerate(visits):
            spoken = self._spoken.get(node)
            if spoken and self.passage.entries[spoken.entry].is_one_word:
                if spoken.starts_word:
                    tokens[spoken.entry].append([])
                tokens[spoken.entry][-1].append(index)
        marked = list(visits)
        for of_entry in tokens.values():
            of_entry.remove(max(of_entry, key=lambda token: sum(gains[index] for index in token)))
            for index in chain.from_iterable(of_entry):
                marked[index] = self._repeat, visits[index][1]
        return marked

    def _is_other(self, node: int) -> bool:
        return self.network.units[node] == OTHER

    def _place_gap(self, visits: list[Visit], next_entry: int, placement: Placement) -> None:
        first_entry = placement.words[-1].entry + 1 if placement.words else 0
        unsaid = [entry for entry in range(first_entry, next_entry) if not self.passage.entries[entry].is_optional]
        if not visits:
            if unsaid:  # entries with no readings, which take no time
                time = placement.phones[-1].end if placement.phones else self.passage.start
                placement.gaps.append(Gap(time, time, unsaid, False))
            return
        sounds = []
        for is_other, run in groupby(visits, lambda visit: self._is_other(visit[0])):
            states = [state for _, of_node in run for state in of_node]
            sound = NOISE_PHONE if is_other else PAUSE_PHONE
            sounds.append(sound._replace(start=states[0].start, end=states[-1].end))
        placement.phones += sounds
        placement.states += [State(sound.start, sound.end, 0) for sound in sounds]

        speech = {node for node, _ in visits if self._is_other(node)} - self._noted
        if unsaid or speech:
            extent = [sound for sound in sounds if sound.kind != "pause"] or sounds
            is_repeat = speech == {self._repeat} and not unsaid
            placement.gaps.append(Gap(extent[0].start, extent[-1].end, unsaid, bool(speech), is_repeat))
