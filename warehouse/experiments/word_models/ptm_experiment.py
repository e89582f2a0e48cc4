"""`coartic experiment ptm`: how well do trajectory models classify words whose boundaries are given?"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Unpack

import numpy as np

from coartic.ingest.errors import CoarticError
from coartic.warehouse.experiments.run import Hypothesis, Run
from coartic.warehouse.experiments.splits import Assignment, Split
from coartic.warehouse.experiments.word_models.frames import centre_of, normalised
from coartic.warehouse.experiments.word_models.options import (
    DEFAULT_FOLDS,
    DEFAULT_STATES,
    ContextLexicon,
    States,
    VocabularyName,
    WordKeywords,
)
from coartic.warehouse.experiments.word_models.runs import start_run
from coartic.warehouse.experiments.word_models.speech import Speech, WordUtterance
from coartic.warehouse.experiments.word_models.tokens import DESIGNS, CutWords, TimedWords, cut_tokens, endpoints
from coartic.warehouse.experiments.word_models.word_hmms import align_words, span_edges, train_word_hmms
from coartic.warehouse.models.trajectory.classifier import train_classifier
from coartic.warehouse.runtime.options import CorpusFolder, Db, Folds, OnlyFold, TestSet
from coartic.warehouse.runtime.progress import counted, step, warn
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.runtime.signatures import public

if TYPE_CHECKING:
    import polars as pl


@public
def ptm(
    corpus: CorpusFolder,
    db: Db = DEFAULT_DB,
    *,
    vocabulary: VocabularyName = None,
    lexicon: ContextLexicon = None,
    states: States = DEFAULT_STATES,
    folds: Folds = DEFAULT_FOLDS,
    only_fold: OnlyFold = None,
    test: TestSet = None,
    **keywords: Unpack[WordKeywords],
) -> "pl.DataFrame":
    """Classify words one at a time with six designs of polynomial trajectory model, and return the report `ptm`."""
    split = Split(folds=folds, only_fold=only_fold, test=test, default_folds=DEFAULT_FOLDS)
    settings = {"corpus": corpus, "vocabulary": vocabulary, "lexicon": lexicon, "states": states}
    run, speech = start_run(ptm, db, settings, split, keywords)
    assignment = split.assign(speech.origins())
    spans = _word_spans(speech, states, run.threads)
    words = cut_tokens(_centred_by_speaker(speech.utterances, spans), speech.vocabulary)
    _classify(run, speech, words, assignment)
    return run.finish("ptm")


def _word_spans(speech: Speech, states: int, threads: int | None) -> list[np.ndarray | None]:
    """Keep the corpus's own word times. Find the others by energy if they are isolated words, else by alignment."""
    untimed = [utterance for utterance in speech.utterances if utterance.spans is None]
    found: dict[WordUtterance, np.ndarray | None]
    if all(len(utterance.words) == 1 for utterance in untimed):
        found = {utterance: endpoints(utterance.measured) for utterance in untimed}
    else:
        model = train_word_hmms(speech, states=states, threads=threads, contexts=False)["uniphone"]
        found = {utterance: span_edges(align_words(model, utterance)) for utterance in untimed}
    failed = [utterance.name for utterance, spans in found.items() if spans is None]
    if failed:
        warn(f"Left out {counted(len(failed), 'utterance')} with too little audio for the words, such as {failed[0]}.")
    return [found.get(utterance, utterance.spans) for utterance in speech.utterances]


def _centred_by_speaker(
    utterances: Sequence[WordUtterance], all_spans: Sequence[np.ndarray | None]
) -> Iterator[TimedWords]:
    """Normalise each speaker by the frames inside their words."""
    spoken: dict[str, list[np.ndarray]] = defaultdict(list)
    for utterance, spans in zip(utterances, all_spans, strict=True):
        if spans is not None:
            spoken[utterance.speaker] += [utterance.measured[start:end] for start, end in spans if start < end]
    centres = {speaker: centre_of(words) for speaker, words in spoken.items() if words}
    for utterance, spans in zip(utterances, all_spans, strict=True):
        frames = normalised(utterance.measured, centres.get(utterance.speaker))
        yield TimedWords(utterance.speaker, utterance.words, spans, frames)


def _classify(run: Run, speech: Speech, words: CutWords, assignment: Assignment) -> None:
    """Train each design for each tested fold, and add its guesses to the run."""
    vocabulary = speech.vocabulary
    fold_of_token = assignment.fold_of[words.utterances]
    tested = [fold for fold in assignment.tested if fold in fold_of_token]
    if not tested or len(np.unique(fold_of_token)) < 2:
        raise CoarticError("no words are left for training or for testing; check the transcripts and the split")
    with step("Classifying", len(tested) * len(DESIGNS)) as advance:
        for fold in tested:
            is_test = fold_of_token == fold
            training = words.tokens.take(~is_test)
            test = words.tokens.take(is_test)
            utterances = [speech.utterances[index] for index in words.utterances[is_test]]
            same_speakers = set(test.speakers) <= set(training.speakers)
            for system, usual_design in DESIGNS.items():
                design = usual_design._replace(same_speakers=same_speakers)
                classifier = train_classifier(training, design, vocabulary.symbols, vocabulary.questions)
                guesses = [vocabulary.words[unit] for unit in classifier.classify(test.segments, test.speakers)]
                hypotheses = (
                    Hypothesis(f"{said.name} #{place + 1}", said.speaker, fold, [said.words[place]], [guess])
                    for said, place, guess in zip(utterances, words.places[is_test], guesses, strict=True)
                )
                run.add(system, hypotheses)
                advance(1)
