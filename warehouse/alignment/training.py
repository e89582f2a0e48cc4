"""Trains a corpus's own phone HMMs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import CoarticError, Problems
from coartic.ingest.phonology.labels import role_of_labels
from coartic.ingest.phonology.phonesets import load_phone_set
from coartic.warehouse.alignment.front_end import front_end, loud_frames
from coartic.warehouse.alignment.lag import measure_lag
from coartic.warehouse.alignment.networks import NOISE, PAUSE, speech_phones, unit_of, utterance_network
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.alignment.phone_models import PhoneModel
from coartic.warehouse.alignment.respelling import bind_rules
from coartic.warehouse.alignment.spelling import Word, load_speller
from coartic.warehouse.alignment.utterances import TRAINING_HOURS, FramedUtterance, load_training_speech, training_rate
from coartic.warehouse.models.hmm.model import Units
from coartic.warehouse.models.hmm.state_spans import StateSpans
from coartic.warehouse.models.hmm.training import Example, TrainingRecipe, train
from coartic.warehouse.models.pretrained.model import STATES
from coartic.warehouse.runtime.progress import warn

MAX_PHONES = 400
# Chosen on the training parts of festvox-ru and AN4.
RECIPE = TrainingRecipe(min_gain=350.0, min_occupancy=100.0, passes_per_size=3, tied_passes=3)
_GUIDED_RECIPE = replace(RECIPE, flat_passes=1, passes_per_size=1, tied_passes=2)  # from a good start
_SHORTEST_PAUSE = 20  # in frames, for the flat start: a shorter quiet may be a stop or a weak fricative
_SCANT_SECONDS = 120
_EXAMPLES_SHOWN = 8
_FEW_WORDS = 50


def check_inputs(options: AlignOptions) -> None:
    """Read the lexicon, the rules and the phone set, so that a fault in one is found before any long work."""
    speller = load_speller(options)
    if options.rules:
        bind_rules(speller, str(options.rules))
    if options.phone_set:
        load_phone_set([], options.phone_set, options.encoding)


def train_on_corpus(
    sources: Sequence[Source], reading: CorpusOptions, options: AlignOptions, problems: Problems, *, threads: int = 1
) -> PhoneModel:
    """`problems` gets the utterances that were too long to train on. Other faults are met again in aligning."""
    rate = training_rate(sources)
    speech = load_training_speech(sources, reading, load_speller(options), rate, threads, TRAINING_HOURS)
    problems.extend(speech.too_long)
    model = train_phone_model(speech.utterances, rate, options, threads)
    seconds = sum(utterance.spelt.seconds for utterance in speech.utterances)
    if seconds < _SCANT_SECONDS:
        warn(f"warning: {seconds:.0f} s is little to train on, so times are rough; add audio")
    return model


def train_phone_model(
    utterances: Sequence[FramedUtterance], rate: int, options: AlignOptions | None = None, threads: int = 1
) -> PhoneModel:
    units = phone_units(utterances)
    examples = training_examples(utterances, units)
    examples = [one._replace(start=_first_spans(of, units, rate)) for one, of in zip(examples, utterances, strict=True)]
    recipe = _GUIDED_RECIPE if any(example.start for example in examples) else RECIPE
    hmm = train(examples, units, with_questions(recipe, units, options or AlignOptions()), threads).triphone
    lag = round(measure_lag(hmm, examples) * front_end(rate).grid.step)
    return PhoneModel(hmm, rate, lag)


def _first_spans(utterance: FramedUtterance, units: Units, rate: int) -> StateSpans | None:
    """Return the frames of each state of an utterance's `start`. The states of a phone share its frames evenly."""
    phones = utterance.start.phones if utterance.start else []
    edges = [front_end(rate).grid.frame_from(tick) - utterance.first_frame for one in phones for tick in one[:2]]
    starts, ends = np.clip(edges, 0, len(utterance.frames)).reshape(-1, 2).T
    unit = np.repeat([unit_of(phone, units) for phone in phones], STATES)
    position = np.tile(np.arange(STATES), len(phones))
    first, length = np.repeat(starts, STATES), np.repeat(ends - starts, STATES)
    start, end = (first + length * (position + step) // STATES for step in (0, 1))
    kept = end > start
    unit = unit[kept]
    return StateSpans(unit, unit, unit, position[kept], start[kept], (end - start)[kept]) if kept.any() else None


def phone_units(utterances: Sequence[FramedUtterance]) -> Units:
    """Return the units to train: the pause, spoken noise, and each phone of the utterances."""
    words = [word for utterance in utterances for word in utterance.spelt.words]
    names = ("sil", "spn", *phones_to_train(words))
    return Units(names, (STATES,) * len(names), PAUSE, NOISE)


def phones_to_train(words: Sequence[Word]) -> list[str]:
    """Return the phones of a corpus's words, unless those show that the lexicon is the wrong one."""
    may_be_names = len(words) < _FEW_WORDS
    missing = [word.text for word in words if not word.variants or (word.is_guessed and not may_be_names)]
    if len(missing) > len(words) / 2:
        examples = ", ".join(list(dict.fromkeys(missing))[:_EXAMPLES_SHOWN])
        remedy = "give a lexicon of this language, or add the words with --extra-lexicon"
        raise CoarticError(f"most words have no pronunciation, such as {examples}; {remedy}")
    forms = (form for word in words for form in word.variants)
    phones = sorted({phone.phone for form in forms for phone in form.phones if phone.kind == "speech"})
    if not phones:
        raise CoarticError("the transcripts hold no speech to train on")
    read_as_phones = [phone.phone for word in words if not word.text for phone in word.phones]
    # Spelt-out letters and other short words can outnumber the long ones in tokens, but not in kinds.
    if "words" in (role_of_labels(read_as_phones), role_of_labels(sorted(set(read_as_phones)))):
        raise CoarticError("the transcripts hold words and not phones; give --language en, --lexicon or --graphemes")
    if len(phones) > MAX_PHONES:
        raise CoarticError(
            f"the transcripts hold {len(phones):,} different phones, over the limit of {MAX_PHONES}, such as "
            f"{' '.join(phones[:: len(phones) // _EXAMPLES_SHOWN])}; in a lexicon, put spaces between the phones"
        )
    return phones


def training_examples(utterances: Sequence[FramedUtterance], units: Units) -> list[Example]:
    examples = []
    for utterance in utterances:
        network, _ = utterance_network(utterance.spelt, units)
        energy = utterance.frames[:, 0]
        examples.append(Example(utterance.frames, network, loud_frames(energy, _SHORTEST_PAUSE)))
    return examples


def with_questions(recipe: TrainingRecipe, units: Units, options: AlignOptions) -> TrainingRecipe:
    """Let the tree ask about the classes of the phone set named, or else of one that the phones suggest."""
    known = load_phone_set(speech_phones(units), options.phone_set or None, options.encoding)
    return replace(recipe, questions=known.questions())
