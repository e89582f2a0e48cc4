"""Makes an aligner for a corpus: from the pretrained model where that fits its phones, and else from a flat start."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from coartic.ingest.errors import CoarticError
from coartic.warehouse.alignment.aligner import Aligner
from coartic.warehouse.alignment.guide.adapting import (
    Lesson,
    beats_nonsense,
    first_fit,
    fit_speaker,
    learn_from,
    learnt_map,
)
from coartic.warehouse.alignment.guide.listener import Listener
from coartic.warehouse.alignment.guide.phone_map import PhoneGuide, PhoneMap, guess_phone_map
from coartic.warehouse.alignment.guide.speaker_fit import SpeakerFit
from coartic.warehouse.alignment.model_files import check_phone_strings, commonest_words
from coartic.warehouse.alignment.own_models import LEAST_SECONDS, SAMPLE_SECONDS, map_of_own, train_own_model
from coartic.warehouse.alignment.phone_models import AlignerModel
from coartic.warehouse.alignment.survey import Survey
from coartic.warehouse.alignment.training import phones_to_train
from coartic.warehouse.alignment.utterances import training_rate
from coartic.warehouse.models.pretrained.sphinx import NAME
from coartic.warehouse.runtime.parallel import batches, parallel_map
from coartic.warehouse.runtime.progress import counted, step, warn
from coartic.warehouse.runtime.release import RELEASE

_SPEAKER_SECONDS = 60  # that a speaker's transform is estimated from
_LEAST_MAP_SECONDS = 20  # from less it would learn to fit any transcript
_MAP_ROUNDS = 2
_SPEAKERS_AT_ONCE = 32
# For the pretrained model to fit a corpus: the share of sure words, and of wins less losses against nonsense.
_LEAST_SURE, _LEAST_WINS = 0.5, 0.45
_EXCERPTS_TRIED = 30


def train_model(survey: Survey, *, threads: int, rate: int | None = None) -> AlignerModel:
    """Fit the pretrained model to a corpus's phones. Unless those are English, train the corpus's own HMMs from it."""
    options = survey.options
    if not survey.sources:
        raise CoarticError(f"no recording has both audio and a transcript to align{survey.faults.errors().listing()}")
    guessed = guess_phone_map(phones_to_train(survey.tokens), options)
    model = AlignerModel(guessed, None, False, commonest_words(survey), _origin(survey))
    is_english = guessed.is_english and options.language == "en"
    if is_english and not options.rules:
        return model
    with step("Fitting the pretrained model"):
        fitted = guessed if is_english else _fitted_map(survey, guessed, threads)
    first_model = model if guessed.is_english else model._replace(phone_map=fitted)
    guide = adapted_aligner(first_model, survey, threads) if fitted else None
    own, is_sound = train_own_model(survey, guide, rate or training_rate(survey.sources), threads)
    if fitted:
        return model._replace(phone_map=fitted, own=own, prefers_own=is_sound and not is_english)
    if own and is_sound:
        warn("warning: the phones do not sound as their symbols suggest, so the aligner was trained from a flat start")
        return AlignerModel(map_of_own(survey, own, threads), own, True, model.words, model.origin | {"start": "flat"})
    if not guessed.is_english and survey.total_seconds >= LEAST_SECONDS:
        raise CoarticError(
            "the transcripts do not fit the audio, and no aligner could be trained on them; check that each belongs to "
            "its recording, and name the phones' alphabet with --phone-set or mark short utterances in a tier"
        )
    return model._replace(phone_map=replace(guessed, is_unsure=not guessed.is_english), own=own)


def adapted_aligner(
    model: AlignerModel, survey: Survey, threads: int, kept: Mapping[str, SpeakerFit] | None = None
) -> Aligner:
    """Return an aligner that is fitted to each speaker of the survey. The fits that were `kept` stay as they are."""
    check_phone_strings(model, survey)
    phone_map = model.phone_map
    if phone_map is None:
        assert model.own is not None
        phone_map = map_of_own(survey, model.own, threads)
    fits = dict(kept or {})
    aligner = Aligner(model, phone_map, fits, survey.reading, survey.options)
    speakers = sorted(survey.seconds.keys() - fits.keys())
    if not speakers:
        return aligner
    samples = survey.samples(speakers, _SPEAKER_SECONDS, aligner.listener, threads)
    with step(f"Adapting to {counted(len(speakers), 'speaker')}", len(speakers)) as advance:
        for batch in batches(samples, lambda _: 1, _SPEAKERS_AT_ONCE):
            adapted = parallel_map(lambda sample: (sample[0], fit_speaker(sample[1], aligner.listener)), batch, threads)
            fits.update(adapted)
            advance(len(batch))
    return aligner


def _listener(survey: Survey, phone_map: PhoneMap) -> Listener:
    return Listener(PhoneGuide(phone_map, survey.options))


def _fitted_map(survey: Survey, guessed: PhoneMap, threads: int) -> PhoneMap | None:
    """Return the map that a sample teaches, or None if too few of its words fit the guess."""
    speakers = list(survey.seconds)[: SAMPLE_SECONDS // 15]
    seconds = SAMPLE_SECONDS / len(speakers)
    samples = [excerpts for _, excerpts in survey.samples(speakers, seconds, _listener(survey, guessed), threads)]

    def next_lessons(phone_map: PhoneMap, last: list[SpeakerFit]) -> list[Lesson]:
        listener = _listener(survey, phone_map)
        pairs = list(zip(samples, last, strict=True))
        return list(parallel_map(lambda pair: learn_from(pair[0], listener, pair[1]), pairs, threads))

    lessons = next_lessons(guessed, list(map(first_fit, samples)))
    n_tried = -(-_EXCERPTS_TRIED // max(len(samples), 1))
    trials = [(excerpts[:n_tried], _listener(survey, guessed), first_fit(excerpts)) for excerpts in samples]
    wins = [win for some in parallel_map(lambda trial: beats_nonsense(*trial), trials, threads) for win in some]
    lessons = next_lessons(guessed, [lesson.fit for lesson in lessons])
    n_sure, n_entries = sum(lesson.n_sure for lesson in lessons), sum(lesson.n_entries for lesson in lessons)
    if not n_entries or n_sure < _LEAST_SURE * n_entries or sum(wins) < _LEAST_WINS * len(wins):
        return None
    if survey.total_seconds < (LEAST_SECONDS if guessed.is_english else _LEAST_MAP_SECONDS):
        return guessed
    for _ in range(_MAP_ROUNDS - 1):
        lessons = next_lessons(learnt_map(guessed, lessons), [lesson.fit for lesson in lessons])
    return learnt_map(guessed, lessons)


def _origin(survey: Survey) -> dict[str, object]:
    options = survey.options
    if lexicon := options.lexicon or options.grapheme_table:
        pronunciations = Path(lexicon).name
    else:
        pronunciations = "CMUdict" if options.has_english_lexicon else options.spelling
    return {
        "corpus": Path(survey.sources[0].root).name,
        "recordings": len(survey.sources),
        "speakers": len(survey.seconds),
        "seconds": round(survey.total_seconds),
        "language": options.language,
        "pronunciations": pronunciations,
        "start": NAME,
        "release": RELEASE,
    }
