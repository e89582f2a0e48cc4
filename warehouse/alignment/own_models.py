"""Trains a corpus's own HMMs: from the guide's alignment, or from a flat start that held-out speech then tests."""

import math
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

from coartic.ingest.corpus.reading import read_recordings
from coartic.ingest.corpus.sources import Source
from coartic.ingest.corpus.utterances import until_enough
from coartic.ingest.errors import Problems
from coartic.ingest.records import Recording
from coartic.warehouse.alignment.aligner import Aligner
from coartic.warehouse.alignment.guide.adapting import Lesson, learn_from, learnt_map
from coartic.warehouse.alignment.guide.cutting import is_short
from coartic.warehouse.alignment.guide.listener import Listener
from coartic.warehouse.alignment.guide.phone_map import PhoneGuide, PhoneMap, guess_phone_map
from coartic.warehouse.alignment.guide.speaker_fit import UNFITTED
from coartic.warehouse.alignment.hmm_aligner import HmmAligner
from coartic.warehouse.alignment.listening import OpenTake
from coartic.warehouse.alignment.networks import speech_phones, utterance_network
from coartic.warehouse.alignment.passages import Passage
from coartic.warehouse.alignment.phone_models import PhoneModel
from coartic.warehouse.alignment.runs import runs_of
from coartic.warehouse.alignment.spelling import SpeltUtterance
from coartic.warehouse.alignment.survey import Survey
from coartic.warehouse.alignment.training import STATES, train_phone_model
from coartic.warehouse.alignment.utterances import MAX_TRAINING_SECONDS, TRAINING_HOURS, FramedUtterance
from coartic.warehouse.runtime.parallel import in_parallel

SAMPLE_SECONDS = 300  # that a phone map is learnt from, and that the guide starts the HMMs with
LEAST_SECONDS = 60  # with less, a corpus's own HMMs fit any transcript
_FEWEST_HELD_OUT, _MOST_HELD_OUT = 4, 16
_LEAST_WINS = 0.8


class OwnModel(NamedTuple):
    """`is_sound` says that it had speech enough, and passed its test, to place phones."""

    model: PhoneModel | None
    is_sound: bool


def train_own_model(survey: Survey, guide: Aligner | None, rate: int, threads: int) -> OwnModel:
    utterances = _training_utterances(survey, guide, rate, threads)
    if not _has_speech(utterances):
        return OwnModel(None, False)
    has_enough = sum(utterance.spelt.seconds for utterance in utterances) >= LEAST_SECONDS
    n_held_out = min(len(utterances) // 5, _MOST_HELD_OUT)
    if guide or not has_enough or n_held_out < _FEWEST_HELD_OUT:
        return OwnModel(train_phone_model(utterances, rate, survey.options, threads), has_enough and bool(guide))
    step = len(utterances) // n_held_out
    trial = train_phone_model([one for at, one in enumerate(utterances) if at % step], rate, survey.options, threads)
    if not _tells_transcripts_apart(trial, utterances[::step]):
        return OwnModel(None, False)
    return OwnModel(train_phone_model(utterances, rate, survey.options, threads), True)


def _tells_transcripts_apart(model: PhoneModel, held_out: list[FramedUtterance]) -> bool:
    """A flat start learns some fit to wrong transcripts too, but one that does not hold for other utterances."""
    hmm = model.hmm

    def score(sound: FramedUtterance, text: FramedUtterance) -> float:
        trellis, _ = hmm.align(hmm.graph(utterance_network(text.spelt, hmm.units)[0]), sound.frames)
        return trellis.score if trellis else -math.inf

    by_length = sorted(held_out, key=lambda one: sum(word.n_phones for word in one.spelt.words))
    rivals = [pair for pair in pairwise(by_length) if pair[0].spelt.words != pair[1].spelt.words]
    wins = [score(one, one) > score(one, other) for pair in rivals for one, other in (pair, pair[::-1])]
    return sum(wins) >= _LEAST_WINS * len(wins)


def map_of_own(survey: Survey, own: PhoneModel, threads: int) -> PhoneMap:
    """Learn how the phones sound from where the corpus's own HMMs put them."""
    guessed = guess_phone_map(list(speech_phones(own.hmm.units)), survey.options)
    listener = Listener(PhoneGuide(guessed, survey.options))
    aligner = HmmAligner(own, survey.reading, replace(survey.options, rules=None))

    def read(source: Source, recording: Recording) -> tuple[Lesson, float]:
        take, passages = survey.read(source, recording)
        excerpts = take.excerpts([passage for passage in passages if _is_trainable(passage)])
        framed = take.framed([(one.passage.voice, _as_typed(one.passage)) for one in excerpts], own.rate)
        placed = [
            (one, placement) for one, placement in zip(excerpts, map(aligner.place, framed), strict=True) if placement
        ]
        lesson = learn_from([one for one, _ in placed], listener, UNFITTED, [placement for _, placement in placed])
        return lesson, sum(one.passage.seconds for one in excerpts)

    found = read_recordings(read, survey.sources, survey.reading, Problems(), in_parallel(threads))
    lessons = [lesson for _, (lesson, _) in until_enough(found, lambda one: one[1][1], SAMPLE_SECONDS)]
    return learnt_map(guessed, lessons) if any(one.counts for one in lessons) else guessed


def _training_utterances(survey: Survey, guide: Aligner | None, rate: int, threads: int) -> list[FramedUtterance]:
    """Return the passages as typed; but of long ones, and of a sample to start from, the runs that a `guide` hears."""
    sample = {source.name for source in until_enough(survey.sources, survey.seconds_of, SAMPLE_SECONDS)}

    def read(source: Source, recording: Recording) -> list[FramedUtterance]:
        take, passages = survey.read(source, recording)
        if guide and (source.name in sample or not all(map(is_short, passages))):
            return _heard_runs(take, passages, guide, rate)
        return list(take.framed([(one.voice, _as_typed(one)) for one in passages if _is_trainable(one)], rate))

    mapper = in_parallel(threads, "Reading audio and transcripts")
    found = read_recordings(read, survey.sources, survey.reading, Problems(), mapper)
    utterances = (utterance for _, some in found for utterance in some)
    enough = until_enough(utterances, lambda utterance: utterance.spelt.seconds, TRAINING_HOURS * 3600)
    return sorted(enough, key=lambda utterance: utterance.source.name)


def _heard_runs(take: OpenTake, passages: list[Passage], guide: Aligner, rate: int) -> list[FramedUtterance]:
    runs = []
    for excerpt in take.excerpts(list(take.pieces(passages, guide.listener, guide.fits))):
        placement, _ = guide.listen(take, excerpt)
        short = (run for run in runs_of(excerpt.passage, placement) if run.seconds <= MAX_TRAINING_SECONDS)
        runs += [(excerpt.passage.voice, run, placement) for run in short]
    framed = take.framed([(voice, run) for voice, run, _ in runs], rate)
    return [utterance._replace(start=placement) for utterance, (*_, placement) in zip(framed, runs, strict=True)]


def _is_trainable(passage: Passage) -> bool:
    return passage.seconds <= MAX_TRAINING_SECONDS and passage.has_one_voice


def _as_typed(passage: Passage) -> SpeltUtterance:
    return SpeltUtterance(
        passage.start, passage.end, passage.transcript, passage.likeliest_words, passage.has_word_edges
    )


def _has_speech(utterances: list[FramedUtterance]) -> bool:
    """Tell whether any utterance has pronunciations, and frames enough for them."""
    for utterance in utterances:
        words = utterance.spelt.words
        phones = [phone for word in words for phone in word.phones]
        has_room = len(utterance.frames) >= STATES * (len(phones) + len(words))
        if has_room and any(phone.kind == "speech" for phone in phones):
            return True
    return False
