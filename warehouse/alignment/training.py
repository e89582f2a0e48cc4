"""Trains an aligner's phone models on a corpus."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import islice
from pathlib import Path
from statistics import mean

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import CoarticError, InputError, Problems
from coartic.ingest.files import require_writable
from coartic.ingest.phonology.labels import role_of_labels
from coartic.ingest.phonology.phonesets import load_phone_set
from coartic.warehouse.alignment.front_end import front_end, loud_frames
from coartic.warehouse.alignment.lag import measure_lag
from coartic.warehouse.alignment.networks import NOISE, PAUSE, speech_phones, utterance_network
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.alignment.phone_models import PhoneModel, load_phone_model, save_phone_model
from coartic.warehouse.alignment.respelling import bind_rules
from coartic.warehouse.alignment.spelling import SpokenForm, load_speller
from coartic.warehouse.alignment.utterances import FramedUtterance, load_training_speech, training_rate
from coartic.warehouse.models.hmm.model import Units
from coartic.warehouse.models.hmm.training import Example, TrainingRecipe, train
from coartic.warehouse.runtime.progress import say, warn

MAX_PHONES = 400
STATES = 3
# Chosen on the training parts of festvox-ru and AN4.
RECIPE = TrainingRecipe(min_gain=350.0, min_occupancy=100.0, passes_per_size=3, tied_passes=3)
_SHORTEST_PAUSE = 20  # in frames, for the flat start: a shorter quiet may be a stop or a weak fricative
_SCANT_SECONDS = 120
_EXAMPLES_SHOWN = 8
_WORDS_RECORDED = 200
_FEWEST_SHARED_WORDS = 5
_LEAST_LIKENESS = 0.5  # two accents share most of their phones, and two alphabets few


def check_inputs(options: AlignOptions) -> None:
    """Read the lexicon, the rules and the phone set, so that a fault in one is found before any long work."""
    speller = load_speller(options)
    if options.rules:
        bind_rules(speller, str(options.rules))
    if options.phone_set:
        load_phone_set([], options.phone_set, options.encoding)


def given_model(options: AlignOptions) -> PhoneModel | None:
    """Return the model in the options' file, or None if there is none yet."""
    if not options.model:
        return None
    if not Path(options.model).exists():
        require_writable(options.model)
        return None
    model = load_phone_model(options.model)
    if misfit := misfit_of_lexicon(model, options):
        raise InputError(options.model, f"{misfit}; use the lexicon that it was trained with, or train another model")
    return model


def save_new_model(model: PhoneModel, options: AlignOptions) -> None:
    """Write the options' model file, if one is named that does not exist yet."""
    if options.model and not Path(options.model).exists():
        save_phone_model(options.model, model)
        say(f"Saved the model as {options.model}")


def misfit_of_lexicon(model: PhoneModel, options: AlignOptions) -> str | None:
    """Say how the options' lexicon differs from the one that a model was trained with, if it spells in other phones."""
    speller = load_speller(options)
    if speller.lexicon is None:
        return None
    likenesses = {}
    for line in model.words:
        text, _, trained = line.partition("\t")
        if variants := speller.word(text).variants:
            likenesses[line] = max(SequenceMatcher(None, trained.split(), _phones_of(one)).ratio() for one in variants)
    if len(likenesses) >= _FEWEST_SHARED_WORDS and mean(likenesses.values()) < _LEAST_LIKENESS:
        text, _, trained = min(likenesses, key=likenesses.__getitem__).partition("\t")
        now = " ".join(_phones_of(speller.word(text).variants[0]))
        return f'it was trained with other pronunciations, such as "{trained}" for "{text}", which is now "{now}"'
    forms = [form for text in islice(speller.lexicon.entries, _WORDS_RECORDED) for form in speller.word(text).variants]
    is_trained = [phone in model.hmm.units.index for form in forms for phone in _phones_of(form)]
    if not likenesses and is_trained and mean(is_trained) < _LEAST_LIKENESS:
        return "it lacks most of this lexicon's phones"
    return None


def train_on_corpus(
    sources: Sequence[Source],
    reading: CorpusOptions,
    options: AlignOptions,
    problems: Problems,
    *,
    rate: int | None = None,
    threads: int = 1,
) -> PhoneModel:
    """`problems` gets the utterances that were too long to train on. Other faults are met again in aligning."""
    rate = rate or training_rate(sources)
    speech = load_training_speech(sources, reading, load_speller(options), rate, threads)
    problems.extend(speech.too_long)
    model = train_phone_model(speech.utterances, rate, options, threads)
    seconds = sum(utterance.spelt.seconds for utterance in speech.utterances)
    if seconds < _SCANT_SECONDS:
        warn(f"warning: {seconds:.0f} s is little to train on, so times are rough; add audio, or give a --model")
    return model


def train_phone_model(
    utterances: Sequence[FramedUtterance], rate: int, options: AlignOptions | None = None, threads: int = 1
) -> PhoneModel:
    units = phone_units(utterances)
    examples = training_examples(utterances, units)
    hmm = train(examples, units, with_questions(RECIPE, units, options or AlignOptions()), threads).triphone
    lag = round(measure_lag(hmm, examples) * front_end(rate).grid.step)
    return PhoneModel(hmm, rate, lag, _commonest_words(utterances))


def _commonest_words(utterances: Sequence[FramedUtterance]) -> tuple[str, ...]:
    spoken = [word for utterance in utterances for word in utterance.spelt.words if word.text and word.variants]
    forms = {word.text: word.variants[0] for word in spoken}
    commonest = Counter(word.text for word in spoken).most_common(_WORDS_RECORDED)
    return tuple(f"{text}\t{' '.join(_phones_of(forms[text]))}" for text, _ in commonest)


def _phones_of(form: SpokenForm) -> list[str]:
    return [phone.phone for phone in form.phones]


def phone_units(utterances: Sequence[FramedUtterance]) -> Units:
    """Return the units to train: the pause, spoken noise, and each phone of the utterances."""
    words = [word for utterance in utterances for word in utterance.spelt.words]
    missing = [word.text for word in words if not word.variants]
    if len(missing) > len(words) / 2:
        examples = ", ".join(list(dict.fromkeys(missing))[:_EXAMPLES_SHOWN])
        raise CoarticError(f"most words have no pronunciation, such as {examples}; give a lexicon of this language")
    forms = (form for word in words for form in word.variants)
    phones = sorted({phone.phone for form in forms for phone in form.phones if phone.kind == "speech"})
    if not phones:
        raise CoarticError("the transcripts hold no speech to train on")
    read_as_phones = [phone.phone for word in words if not word.text for phone in word.variants[0].phones]
    # Spelt-out letters and other short words can outnumber the long ones in tokens, but not in kinds.
    if "words" in (role_of_labels(read_as_phones), role_of_labels(sorted(set(read_as_phones)))):
        raise CoarticError("the transcripts hold words and not phones; give --lexicon or --graphemes")
    if len(phones) > MAX_PHONES:
        raise CoarticError(
            f"the transcripts hold {len(phones):,} different phones, over the limit of {MAX_PHONES}, such as "
            f"{' '.join(phones[:: len(phones) // _EXAMPLES_SHOWN])}; in a lexicon, put spaces between the phones"
        )
    names = ("sil", "spn", *phones)
    return Units(names, (STATES,) * len(names), PAUSE, NOISE)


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
