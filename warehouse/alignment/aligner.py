"""Aligns one recording at a time."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.sources import Source
from coartic.ingest.corpus.voices import read_recording
from coartic.ingest.errors import InputError, Problem
from coartic.ingest.phonology.rules.reader import find_rules
from coartic.ingest.records import Interval, Phone, Recording, State, Voice
from coartic.ingest.stamps import content_stamp
from coartic.ingest.timing import TICKS_PER_MS, to_seconds
from coartic.warehouse.alignment import phone_models
from coartic.warehouse.alignment.front_end import front_end
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.alignment.phone_models import NOISE, SPOKEN_NOISE, PhoneModel, stretch_network, unit_of
from coartic.warehouse.alignment.respelling import bind_rules, respell
from coartic.warehouse.alignment.spelling import SpokenForm, Word, load_speller
from coartic.warehouse.alignment.utterances import FramedUtterance, choose_rate, load_utterances, read_utterances
from coartic.warehouse.models.hmm.model import ALIGNMENT_BEAMS
from coartic.warehouse.models.search.network import NO_LABEL, Network
from coartic.warehouse.models.search.trellis import Trellis
from coartic.warehouse.runtime import progress

_PAUSE = Phone(0, 0, "", "", "pause")
_SCANT_SECONDS = 120


class UtteranceScore(NamedTuple):
    speaker: str
    start_tick: int
    end_tick: int
    transcript: str
    outcome: Literal["aligned", "retried", "failed"]
    n_missing_words: int


class PhoneScore(NamedTuple):
    """Both figures are for a frame. `score` is the log likelihood less that of speech in general."""

    speaker: str
    start_tick: int
    utterance_start_tick: int
    log_likelihood: float
    score: float


@dataclass
class Aligned:
    """A recording whose voices have their words, phones and states."""

    recording: Recording
    utterances: list[UtteranceScore] = field(default_factory=list)
    phones: list[PhoneScore] = field(default_factory=list)
    missing_words: Counter[str] = field(default_factory=Counter)


@dataclass(frozen=True)
class Aligner:
    """Picklable, and safe in threads. `stamp` changes with anything that decides its alignments."""

    model: PhoneModel
    reading: CorpusOptions
    options: AlignOptions

    @property
    def stamp(self) -> str:
        rules = find_rules(self.options.rules).read_bytes() if self.options.rules else None
        hmm = self.model.hmm
        model = hmm.mixtures.means.tobytes(), hmm.units.names, self.model.lag
        return content_stamp(load_speller(self.options).stamp, rules, model)

    def align(self, source: Source) -> Aligned:
        """Align a recording. With rules, each word may take any variant that its neighbours allow."""
        aligned = Aligned(read_recording(source, self.reading))
        speller, recording = load_speller(self.options), aligned.recording
        fresh = {id(voice): Voice(voice.speaker) for voice in recording.voices}
        for voice, utterance in read_utterances(source, recording, speller, self.model.rate):
            if self.options.rules:
                words = respell(utterance.stretch.words, speller, str(self.options.rules), self.model.hmm.units.index)
                utterance = utterance._replace(stretch=utterance.stretch._replace(words=words))
            self._align_utterance(utterance, fresh[id(voice)], aligned, source.path)
        for voice in recording.voices:
            found = fresh[id(voice)]
            voice.phones, voice.words, voice.states = found.phones, found.words, found.states
        self._check_phones(recording, source)
        return aligned

    def _align_utterance(self, utterance: FramedUtterance, voice: Voice, aligned: Aligned, path: str) -> None:
        hmm, (start, end, transcript, words, _) = self.model.hmm, utterance.stretch
        missing = [word.text for word in words if not word.variants]
        aligned.missing_words.update(missing)
        network, choices = stretch_network(utterance.stretch, hmm.units)
        trellis, beam = hmm.align(hmm.graph(network), utterance.frames)
        outcome: Literal["aligned", "retried", "failed"] = "aligned" if beam == ALIGNMENT_BEAMS[0] else "retried"
        if trellis:
            aligned.phones += self._read_path(trellis, network, choices, utterance, voice)
        else:
            outcome = "failed"
            voice.phones.append(SPOKEN_NOISE.phones[0]._replace(start=start, end=end))
            message = (
                f"the transcript from {to_seconds(start):g} to {to_seconds(end):g} s does not fit the audio, even with "
                "a wider beam, and was left unaligned; check that they belong together"
            )
            aligned.recording.problems.append(Problem(path, None, "error", message))
        aligned.utterances.append(UtteranceScore(voice.speaker, start, end, transcript, outcome, len(missing)))

    def _read_path(
        self,
        trellis: Trellis,
        network: Network,
        choices: list[tuple[Word, SpokenForm]],
        utterance: FramedUtterance,
        voice: Voice,
    ) -> list[PhoneScore]:
        """Add the path's words, phones and states to a voice, and return the phones' scores."""
        path, graph, stretch = trellis.path(), trellis.graph, utterance.stretch
        ticks = front_end(self.model.rate).grid.boundary_before(path.start.astype(np.int64) + utterance.first_frame)
        # A state at either end keeps a millisecond, whatever the lag.
        room = np.arange(len(ticks)) * TICKS_PER_MS
        ticks = np.clip(ticks - self.model.lag, stretch.start + room, stretch.end - TICKS_PER_MS - room[::-1])
        edges = [stretch.start, *ticks[1:].tolist(), stretch.end]
        positions = graph.position[path.state]
        voice.states += map(State, edges, edges[1:], positions.tolist())
        firsts = np.flatnonzero(positions == 0)
        bounds = [edges[first] for first in (*firsts.tolist(), -1)]
        said = [_PAUSE] * len(firsts)
        for index, node in enumerate(graph.node[path.state[firsts]].tolist()):
            if network.labels[node] != NO_LABEL:
                word, variant = choices[network.labels[node]]
                first = index + 1 - len(variant.phones)
                said[first : index + 1] = variant.phones
                if word.text:
                    voice.words.append(Interval(bounds[first], bounds[index + 1], word.text))
        voice.phones += [
            Phone(start, end, *phone[2:]) for start, end, phone in zip(bounds, bounds[1:], said, strict=False)
        ]

        starts = path.start[firsts]
        lengths = np.diff(starts, append=len(utterance.frames))
        own = np.add.reduceat(path.score, firsts) / lengths
        general = np.add.reduceat(self.model.hmm.background_log_likelihoods(utterance.frames), starts) / lengths
        figures = zip(bounds, own.tolist(), (own - general).tolist(), strict=False)
        return [PhoneScore(voice.speaker, start, stretch.start, mean, score) for start, mean, score in figures]

    def _check_phones(self, recording: Recording, source: Source) -> None:
        units = self.model.hmm.units
        speech = [phone for voice in recording.voices for phone in voice.phones if phone.kind == "speech"]
        if foreign := [phone.phone for phone in speech if unit_of(phone, units) == NOISE]:
            message = f"has phones that the model was not trained on ({' '.join(sorted(set(foreign))[:12])})"
            if 2 * len(foreign) > len(speech):
                raise InputError(source.path, f"{message}; use the lexicon that it was trained with, or train another")
            recording.problems.append(Problem(source.path, None, "warning", f"{message}, so their times are rough"))


def obtain_model(
    sources: Sequence[Source], reading: CorpusOptions, options: AlignOptions, rate: int | None = None, threads: int = 1
) -> PhoneModel:
    """Load the options' model file if it exists. Otherwise train, and save to that file if one is named."""
    if options.rules:
        bind_rules(load_speller(options), str(options.rules))
    if options.model and Path(options.model).exists():
        return phone_models.load_phone_model(options.model)
    rate = rate or choose_rate(sources)
    utterances = load_utterances(sources, reading, load_speller(options), rate, threads)
    model = phone_models.train_phone_model(utterances, rate, threads)
    seconds = sum(to_seconds(one.stretch.end - one.stretch.start) for one in utterances)
    if seconds < _SCANT_SECONDS:
        progress.say(
            f"warning: {seconds:.0f} s is little to train on, so times are rough; add audio, or give a --model"
        )
    if options.model:
        phone_models.save_phone_model(options.model, model)
        progress.say(f"Saved the model as {options.model}")
    return model


def training_stamp(sources: Sequence[Source], options: AlignOptions) -> str:
    """Digest all that a model trained on these recordings depends on."""
    files = [(source.name, source.audio_stamp, source.label_stamp) for source in sources]
    phone_set = options.phone_set
    classes = Path(phone_set).read_bytes() if phone_set and Path(phone_set).is_file() else phone_set
    return content_stamp(files, load_speller(options).stamp, classes)
