"""Speaker adaptation: affine maps of one speaker's frames, estimated from words that were said or only guessed."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from coartic.warehouse.experiments.word_models.frames import without_pitch
from coartic.warehouse.experiments.word_models.word_hmms import WordLoop, WordSpan
from coartic.warehouse.models.hmm.estimation import Groups, gather_statistics
from coartic.warehouse.models.hmm.mixtures import Mixtures
from coartic.warehouse.models.pretrained.adaptation import estimate_transform, transformed
from coartic.warehouse.models.trajectory.classifier import Classifier
from coartic.warehouse.models.trajectory.segments import Segments

# Guesses need no tuned penalty. A fixed one lets every penalty be tried on the same adapted frames.
GUESSING_PENALTY = 80.0


class Adapter(NamedTuple):
    """Brings a new speaker to the `adapted` HMMs in two steps, and needs no transcript.

    The `plain` HMMs guess the words, from which the classifier normalises the speaker, as it did those of training.
    Then the `adapted` HMMs guess again, and a second map fits the frames to their own Gaussians.
    """

    plain: WordLoop
    classifier: Classifier
    adapted: WordLoop

    def adapt(self, utterances: Sequence[np.ndarray]) -> list[np.ndarray]:
        """Return what the `adapted` HMMs are to see of each of a speaker's utterances."""
        guesses = [self.plain.best_spans(without_pitch(frames)) for frames in utterances]
        observed = [without_pitch(frames) for frames in normalise_speaker(self.classifier, utterances, guesses)]
        pdfs = [self.adapted.best_pdfs(frames) for frames in observed]
        return fit_to_mixtures(self.adapted.model.mixtures, observed, pdfs)


def normalise_speaker(
    classifier: Classifier, utterances: Sequence[np.ndarray], words: Sequence[Sequence[WordSpan]]
) -> list[np.ndarray]:
    """Map a speaker's frames so that the words of each utterance come closest to the classifier's trajectories."""
    assert classifier.normaliser
    pieces = [frames[word.start : word.end] for frames, own in zip(utterances, words, strict=True) for word in own]
    units = np.array([word.unit for own in words for word in own], int)
    segments = Segments.of(pieces) if pieces else Segments(utterances[0], np.empty(0, int), np.empty(0, int))
    matrix, shift = classifier.normaliser.map_for(segments, classifier.columns_of(units))
    return [frames @ matrix + shift for frames in utterances]


def fit_to_mixtures(
    mixtures: Mixtures, utterances: Sequence[np.ndarray], pdfs: Sequence[np.ndarray]
) -> list[np.ndarray]:
    """Map a speaker's frames so that they are likeliest under the nearest Gaussian of each one's pdf."""
    frames = np.concatenate(utterances)
    groups = Groups.of(np.arange(len(frames)), np.concatenate(pdfs), mixtures.n_pdfs)
    nearest = gather_statistics(mixtures, frames, groups).nearest
    precisions = 1 / mixtures.variances[nearest]
    # The Gaussians are diagonal only after the semi-tied transform, so the map is made there.
    rotated = frames @ mixtures.transform.T
    pulls = precisions * mixtures.means[nearest]
    speaker_map = estimate_transform(rotated[groups.order], precisions, pulls, np.ones(len(frames)))
    mapped = transformed(rotated, speaker_map) @ np.linalg.inv(mixtures.transform).T
    ends = np.cumsum([len(own) for own in utterances])
    return np.split(mapped.astype(np.float32), ends[:-1])
