"""Aligns one recording at a time."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.sources import Source
from coartic.ingest.corpus.voices import read_recording
from coartic.ingest.errors import InputError, Problem
from coartic.ingest.phonology.rules.reader import find_rules
from coartic.ingest.records import Interval, Phone, Recording, State, Voice
from coartic.ingest.stamps import content_stamp
from coartic.ingest.timing import TICKS_PER_MS
from coartic.warehouse.alignment.front_end import front_end
from coartic.warehouse.alignment.networks import NOISE, SPOKEN_NOISE, SaidWord, unit_of, utterance_network
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.alignment.phone_models import PhoneModel
from coartic.warehouse.alignment.respelling import respell
from coartic.warehouse.alignment.spelling import SpeltUtterance, load_speller
from coartic.warehouse.alignment.utterances import FramedUtterance, read_utterances
from coartic.warehouse.models.hmm.model import ALIGNMENT_BEAMS
from coartic.warehouse.models.search.network import NO_LABEL, Network
from coartic.warehouse.models.search.trellis import Trellis

_PAUSE = Phone(0, 0, "", "", "pause")
_PHONES_SHOWN = 12

Fit = Literal["aligned", "retried", "failed"]


class UtteranceScore(NamedTuple):
    speaker: str
    start_tick: int
    end_tick: int
    transcript: str
    outcome: Fit
    n_missing_words: int


class PhoneScore(NamedTuple):
    """Both figures are means over the phone's frames. `score` is the log likelihood less that of speech in general."""

    speaker: str
    start_tick: int
    utterance_start_tick: int
    log_likelihood: float
    score: float


@dataclass
class Aligned:
    """A recording whose voices have their words, phones and states, and how well each utterance and phone fitted."""

    recording: Recording
    utterances: list[UtteranceScore] = field(default_factory=list)
    phones: list[PhoneScore] = field(default_factory=list)
    missing_words: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class Aligner:
    """Places words and phones in time. It can be pickled, and shared by threads."""

    model: PhoneModel
    reading: CorpusOptions
    options: AlignOptions

    @property
    def stamp(self) -> str:
        """Changes with anything that decides the alignments."""
        hmm = self.model.hmm
        model = (hmm.mixtures.means.tobytes(), hmm.units.names, self.model.lag)
        return content_stamp(load_speller(self.options).stamp, rules_content(self.options), model)

    def align(self, source: Source) -> Aligned:
        """Read a recording, and align it."""
        return self.align_recording(source, read_recording(source, self.reading))

    def align_recording(self, source: Source, recording: Recording) -> Aligned:
        utterances = read_utterances(source, recording, load_speller(self.options), self.model.rate)
        return self.align_utterances(source, recording, utterances)

    def align_utterances(self, source: Source, recording: Recording, utterances: Iterable[FramedUtterance]) -> Aligned:
        """Align utterances that were read from a recording. The result holds a copy of it, with the new times."""
        voices = [replace(voice, phones=[], words=[], states=[]) for voice in recording.voices]
        aligned = Aligned(replace(recording, voices=voices, problems=list(recording.problems)))
        for utterance in utterances:
            self._add_utterance(utterance, aligned)
        self._check_phones(aligned.recording, source)
        return aligned

    def _add_utterance(self, utterance: FramedUtterance, aligned: Aligned) -> None:
        hmm = self.model.hmm
        spelt = self._with_variants(utterance.spelt)
        voice = aligned.recording.voices[utterance.voice]
        network, choices = utterance_network(spelt, hmm.units)
        trellis, beam = hmm.align(hmm.graph(network), utterance.frames)
        outcome: Fit
        if trellis:
            outcome = "aligned" if beam == ALIGNMENT_BEAMS[0] else "retried"
            aligned.phones += self._add_path(trellis, network, choices, utterance, voice)
        else:
            outcome = "failed"
            voice.phones.append(SPOKEN_NOISE.phones[0]._replace(start=spelt.start, end=spelt.end))
            message = (
                f"the transcript {spelt.span_text} does not fit the audio, even with a wider beam, and was left "
                "unaligned; check that they belong together"
            )
            aligned.recording.problems.append(Problem(utterance.source.path, None, "error", message))
        missing = spelt.missing_words
        aligned.missing_words.update(missing)
        score = UtteranceScore(voice.speaker, spelt.start, spelt.end, spelt.transcript, outcome, len(missing))
        aligned.utterances.append(score)

    def _with_variants(self, spelt: SpeltUtterance) -> SpeltUtterance:
        """With rules, each word may take any variant that its neighbours allow."""
        if not self.options.rules:
            return spelt
        trained = self.model.hmm.units.index
        return spelt._replace(words=respell(spelt.words, load_speller(self.options), str(self.options.rules), trained))

    def _add_path(
        self, trellis: Trellis, network: Network, choices: list[SaidWord], utterance: FramedUtterance, voice: Voice
    ) -> list[PhoneScore]:
        """Add the best path's states, phones and words to a voice, and return the phones' scores."""
        path = trellis.path()
        state_edges = self._state_edges(path.start, utterance)
        positions = trellis.graph.position[path.state]
        voice.states += map(State, state_edges, state_edges[1:], positions.tolist())

        first_states = np.flatnonzero(positions == 0)
        phone_starts = [state_edges[state] for state in first_states.tolist()]
        nodes = trellis.graph.node[path.state[first_states]].tolist()
        word_ends = [None if network.labels[node] == NO_LABEL else choices[network.labels[node]] for node in nodes]
        _add_phones_and_words(voice, word_ends, [*phone_starts, utterance.spelt.end])

        first_frames = path.start[first_states]
        lengths = np.diff(first_frames, append=len(utterance.frames))
        background = self.model.hmm.background_log_likelihoods(utterance.frames)
        own = np.add.reduceat(path.score, first_states) / lengths
        general = np.add.reduceat(background, first_frames) / lengths
        return [
            PhoneScore(voice.speaker, start, utterance.spelt.start, log_likelihood, score)
            for start, log_likelihood, score in zip(phone_starts, own.tolist(), (own - general).tolist(), strict=True)
        ]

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


def rules_content(options: AlignOptions) -> bytes | None:
    """Return the text of the options' rules, for a stamp."""
    return find_rules(options.rules).read_bytes() if options.rules else None


def _add_phones_and_words(voice: Voice, word_ends: list[SaidWord | None], edges: list[int]) -> None:
    """`word_ends` has, for each phone of a path, the word that ends with it. A phone in no word is a pause."""
    phones = [_PAUSE] * len(word_ends)
    for last, said in enumerate(word_ends):
        if said:
            first = last + 1 - len(said.form.phones)
            phones[first : last + 1] = said.form.phones
            if said.word.text:
                voice.words.append(Interval(edges[first], edges[last + 1], said.word.text))
    voice.phones += [
        Phone(start, end, phone.label, phone.phone, phone.kind, phone.stress, phone.position)
        for (start, end), phone in zip(pairwise(edges), phones, strict=True)
    ]
