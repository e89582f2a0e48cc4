"""`coartic experiment ptm`: how well do trajectory models classify words whose boundaries are given?"""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import asdict

import numpy as np

from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath
from coartic.warehouse.experiments.run import Hypothesis, start_run, store_hypotheses
from coartic.warehouse.experiments.splits import assign_folds
from coartic.warehouse.experiments.word_models.frames import centre_of, normalised
from coartic.warehouse.experiments.word_models.setup import Setup, check_writable
from coartic.warehouse.experiments.word_models.speech import Speech, WordUtterance, read_speech
from coartic.warehouse.experiments.word_models.tokens import SYSTEMS, cut_words, endpoints
from coartic.warehouse.experiments.word_models.word_hmms import align_words, train_word_hmms
from coartic.warehouse.models.trajectory.classifier import train_classifier
from coartic.warehouse.runtime.progress import say, step
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.store.database import transaction


def run_ptm(setup: Setup, db: StrPath = DEFAULT_DB) -> None:
    """Train and test each system, and store the result as the latest run of the experiment `ptm`."""
    check_writable(db)
    speech = read_speech(setup)
    vocabulary, utterances = speech.vocabulary, speech.utterances
    folds = assign_folds([u.recording for u in utterances], [u.speaker for u in utterances], setup.folds, setup.test)
    utterances = _with_spans(speech, setup)
    tokens, origins = cut_words(utterances, _speaker_frames(utterances), vocabulary)
    folds, tested = folds[origins[:, 0]], np.unique(folds[origins[:, 0]].clip(0))
    if len(np.unique(folds)) < 2:
        raise CoarticError("no words are left for training or for testing; check the transcripts and the split")

    results = defaultdict(list)
    with step("Classifying", len(tested) * len(SYSTEMS)) as advance:
        for fold in tested.tolist():
            training, test = tokens.take(folds != fold), tokens.take(folds == fold)
            same_speakers = set(test.speakers) <= set(training.speakers)
            for system, usual in SYSTEMS.items():
                design = usual._replace(same_speakers=same_speakers)
                classifier = train_classifier(training, design, vocabulary.symbols, vocabulary.questions)
                guesses = classifier.classify(test.segments, test.speakers)
                for (number, place), guess in zip(origins[folds == fold], guesses, strict=True):
                    said = utterances[number]
                    name, heard = f"{said.name} #{place + 1}", vocabulary.words[guess]
                    results[system].append(Hypothesis(name, said.speaker, fold, [said.words[place]], [heard]))
                advance(1)
    with transaction(db) as con:
        run = start_run(con, "ptm", asdict(setup))
        for system, hypotheses in results.items():
            store_hypotheses(con, run, system, hypotheses)


def _with_spans(speech: Speech, setup: Setup) -> list[WordUtterance]:
    """Keep the corpus's own word times; else endpoint isolated words; else force an alignment."""
    untimed = [utterance for utterance in speech.utterances if utterance.spans is None]
    if all(len(utterance.words) == 1 for utterance in untimed):
        return [u._replace(spans=endpoints(u)) if u.spans is None else u for u in speech.utterances]
    model = train_word_hmms(speech.utterances, speech.vocabulary, setup, contexts=False)["uniphone"]
    utterances = [u._replace(spans=align_words(model, u)) if u.spans is None else u for u in speech.utterances]
    if failed := [utterance.name for utterance in utterances if utterance.spans is None]:
        say(f"Left out {len(failed):,} utterances too short for their words, such as {failed[0]}.")
    return utterances


def _speaker_frames(utterances: list[WordUtterance]) -> Iterator[np.ndarray]:
    """Centre each speaker on the frames inside their words."""
    spoken: dict[str, list[np.ndarray]] = defaultdict(list)
    for utterance in utterances:
        if utterance.spans is not None:
            spoken[utterance.speaker] += [
                utterance.measured[start:end] for start, end in utterance.spans if start < end
            ]
    centres = {speaker: centre_of(words) for speaker, words in spoken.items() if words}
    return (normalised(utterance.measured, centres.get(utterance.speaker)) for utterance in utterances)
