"""Aligns strictly, with phone HMMs that were trained on a corpus. The studies take their targets from it."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.sources import Source
from coartic.ingest.corpus.voices import read_recording
from coartic.ingest.errors import InputError, Problem
from coartic.ingest.records import Phone, Recording, State
from coartic.ingest.timing import TICKS_PER_MS
from coartic.warehouse.alignment.front_end import front_end
from coartic.warehouse.alignment.networks import NOISE, NOISE_PHONE, PAUSE_PHONE, SaidWord, unit_of, utterance_network
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.alignment.passages import HeardWord, Placement, unaligned_copy
from coartic.warehouse.alignment.phone_models import PhoneModel
from coartic.warehouse.alignment.respelling import respell
from coartic.warehouse.alignment.spelling import SpeltUtterance, load_speller
from coartic.warehouse.alignment.utterances import FramedUtterance, read_utterances
from coartic.warehouse.models.search.network import NO_LABEL

_PHONES_SHOWN = 12


@dataclass
class StrictlyAligned:
    """A recording whose voices have their words, phones and states, and whether each utterance found a path."""

    recording: Recording
    fitted: list[bool] = field(default_factory=list)
    missing_words: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class HmmAligner:
    """Places words and phones in time. It can be pickled, and shared by threads."""

    model: PhoneModel
    reading: CorpusOptions
    options: AlignOptions

    def align(self, source: Source) -> StrictlyAligned:
        """Read a recording, and align it."""
        recording = read_recording(source, self.reading)
        utterances = read_utterances(source, recording, load_speller(self.options), self.model.rate)
        return self.align_utterances(source, recording, utterances)

    def align_utterances(
        self, source: Source, recording: Recording, utterances: Iterable[FramedUtterance]
    ) -> StrictlyAligned:
        """Align utterances that were read from a recording. The result holds a copy of it, with the new times."""
        aligned = StrictlyAligned(unaligned_copy(recording))
        for utterance in utterances:
            self._add_utterance(utterance, aligned)
        self._check_phones(aligned.recording, source)
        return aligned

    def place(self, utterance: FramedUtterance) -> Placement | None:
        """Return the best path's phones, states and words, or None where even the wider beam holds no path."""
        hmm = self.model.hmm
        network, choices = utterance_network(self._with_variants(utterance.spelt), hmm.units)
        trellis, _ = hmm.align(hmm.graph(network), utterance.frames)
        if trellis is None:
            return None
        path = trellis.path()
        state_edges = self._state_edges(path.start, utterance)
        positions = trellis.graph.position[path.state]
        first_states = np.flatnonzero(positions == 0)
        phone_starts = [state_edges[state] for state in first_states.tolist()]
        nodes = trellis.graph.node[path.state[first_states]].tolist()
        word_ends = [None if network.labels[node] == NO_LABEL else choices[network.labels[node]] for node in nodes]
        placement = _phones_and_words(word_ends, [*phone_starts, utterance.spelt.end])
        placement.states += map(State, state_edges, state_edges[1:], positions.tolist())
        return placement

    def _add_utterance(self, utterance: FramedUtterance, aligned: StrictlyAligned) -> None:
        spelt = utterance.spelt
        voice = aligned.recording.voices[utterance.voice]
        placement = self.place(utterance)
        if placement:
            placement.add_to(voice)
        else:
            voice.phones.append(NOISE_PHONE._replace(start=spelt.start, end=spelt.end))
            message = (
                f"the transcript {spelt.span_text} does not fit the audio, even with a wider beam, and was left "
                "unaligned; check that they belong together"
            )
            aligned.recording.problems.append(Problem(utterance.source.path, None, "error", message))
        aligned.missing_words.update(spelt.missing_words)
        aligned.fitted.append(placement is not None)

    def _with_variants(self, spelt: SpeltUtterance) -> SpeltUtterance:
        """With rules, each word may take any variant that its neighbours allow."""
        if not self.options.rules:
            return spelt
        trained = self.model.hmm.units.index
        return spelt._replace(words=respell(spelt.words, load_speller(self.options), str(self.options.rules), trained))

    def _state_edges(self, first_frames: np.ndarray, utterance: FramedUtterance) -> list[int]:
        """Return the tick at which each state starts, and last the utterance's end."""
        spelt = utterance.spelt
        grid = front_end(self.model.rate).grid
        starts = grid.boundary_before(first_frames.astype(np.int64) + utterance.first_frame) - self.model.lag
        # Whatever the lag, every state keeps a millisecond inside the utterance.
        states_before = np.arange(len(starts))
        earliest = spelt.start + states_before * TICKS_PER_MS
        latest = spelt.end - (len(starts) - states_before) * TICKS_PER_MS
        return [spelt.start, *np.clip(starts, earliest, latest)[1:].tolist(), spelt.end]

    def _check_phones(self, recording: Recording, source: Source) -> None:
        units = self.model.hmm.units
        speech = [phone for voice in recording.voices for phone in voice.phones if phone.kind == "speech"]
        untrained = [phone.phone for phone in speech if unit_of(phone, units) == NOISE]
        if not untrained:
            return
        message = f"has phones that the model was not trained on ({' '.join(sorted(set(untrained))[:_PHONES_SHOWN])})"
        if len(untrained) > len(speech) / 2:
            raise InputError(source.path, f"{message}; use the lexicon that it was trained with, or train another")
        recording.problems.append(Problem(source.path, None, "warning", f"{message}, so their times are rough"))


def _phones_and_words(word_ends: list[SaidWord | None], edges: list[int]) -> Placement:
    """`word_ends` has, for each phone of a path, the word that ends with it. A phone in no word is a pause."""
    placement = Placement()
    phones = [PAUSE_PHONE] * len(word_ends)
    for last, said in enumerate(word_ends):
        if said:
            first = last + 1 - len(said.form.phones)
            phones[first : last + 1] = said.form.phones
            placement.words.append(HeardWord(edges[first], edges[last + 1], len(placement.words), said.word))
    placement.phones += [
        Phone(start, end, *phone[2:]) for (start, end), phone in zip(pairwise(edges), phones, strict=True)
    ]
    return placement
