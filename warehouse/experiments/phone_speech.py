"""The utterances that phone recognisers are trained and tested on, and the phones said in them."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from coartic.ingest.corpus.finding import Corpus
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.errors import CoarticError
from coartic.ingest.phonology.phonesets import load_phone_set
from coartic.ingest.text import first_few
from coartic.warehouse.alignment.missing_words import warn_of_missing
from coartic.warehouse.alignment.networks import speech_phones, utterance_network
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.alignment.spelling import load_speller
from coartic.warehouse.alignment.training import phone_units, training_examples
from coartic.warehouse.alignment.utterances import FramedUtterance, load_training_speech, training_rate
from coartic.warehouse.experiments.run import Hypothesis, Run
from coartic.warehouse.experiments.splits import Assignment, Split, Spoken
from coartic.warehouse.models.hmm.model import Model
from coartic.warehouse.models.hmm.training import Trainer
from coartic.warehouse.runtime.progress import warn

_PHONES_SHOWN = 12


class FoldedSpeech(NamedTuple):
    """A corpus's utterances, and the fold of each."""

    utterances: list[FramedUtterance]
    assignment: Assignment

    def training(self, fold: int) -> list[FramedUtterance]:
        return [one for one, own in zip(self.utterances, self.assignment.fold_of, strict=True) if own != fold]

    def tests(self, fold: int) -> list[FramedUtterance]:
        folded = zip(self.utterances, self.assignment.fold_of, strict=True)
        return [one for one, own in folded if own == fold and is_scorable(one)]

    def hypotheses(self, fold: int, references: Sequence[list[str]], heard: Sequence[list[str]]) -> list[Hypothesis]:
        """Name what was said and what was heard in each of a fold's tests."""
        has_one_per_recording = len({one.source.name for one in self.utterances}) == len(self.utterances)
        return [
            Hypothesis(one.source.name if has_one_per_recording else _full_name(one), one.speaker, fold, said, guess)
            for one, said, guess in zip(self.tests(fold), references, heard, strict=True)
        ]


def read_folds(run: Run, found: Corpus, reading: CorpusOptions, options: AlignOptions, split: Split) -> FoldedSpeech:
    """Read a corpus and divide it. The run's problems get the files and utterances that were left out."""
    rate = training_rate(found.sources)
    speech = load_training_speech(found.sources, reading, load_speller(options), rate, run.threads)
    run.problems.extend([*speech.faults, *speech.too_long])
    utterances = speech.utterances
    warn_of_missing(Counter(word for one in utterances for word in one.spelt.missing_words))
    _warn_of_unknown_phones(utterances, options)
    assignment = split.assign([Spoken(one.source, one.speaker) for one in utterances], finest="utterance")
    folded = FoldedSpeech(utterances, assignment)
    if not any(map(folded.tests, assignment.tested)):
        raise CoarticError("every test utterance has a word with no pronunciation; add the words to the lexicon")
    return folded


def _warn_of_unknown_phones(utterances: Sequence[FramedUtterance], options: AlignOptions) -> None:
    phones = speech_phones(phone_units(utterances))
    if unknown := load_phone_set(phones, options.phone_set or None, options.encoding).unknown:
        warn(
            f"warning: the phone set lacks {first_few(unknown, _PHONES_SHOWN)}, so the models cannot tell which phones "
            "they are like; name a set or a CSV with --phone-set"
        )


def phone_trainer(training: Sequence[FramedUtterance], threads: int) -> Trainer:
    units = phone_units(training)
    return Trainer(training_examples(training, units), units, threads)


def is_scorable(utterance: FramedUtterance) -> bool:
    """An utterance with a missing word has no reference to be scored against."""
    return not utterance.spelt.missing_words


def has_choices(utterance: FramedUtterance) -> bool:
    return any(len(word.variants) > 1 for word in utterance.spelt.words)


def reference_phones(utterance: FramedUtterance, model: Model | None) -> list[str]:
    """Return the phones that were said. Where a word has several variants, forced alignment chooses."""
    words = utterance.spelt.words
    forms = [word.variants[0] for word in words]
    if model and has_choices(utterance):
        network, choices = utterance_network(utterance.spelt, model.units)
        trellis, _ = model.align(model.graph(network), utterance.frames)
        if trellis:
            forms = [choices[token.label].form for token in trellis.tokens()]
    return [phone.phone for form in forms for phone in form.phones if phone.kind == "speech"]


def _full_name(utterance: FramedUtterance) -> str:
    return f"{utterance.source.name} {utterance.speaker} {utterance.first_frame}"
