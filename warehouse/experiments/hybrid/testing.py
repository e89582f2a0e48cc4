"""Tests a hybrid on the held-out part: each phone token's posterior and rank, and free phone recognition."""

from collections import defaultdict
from functools import partial
from typing import NamedTuple

import numpy as np

from coartic.warehouse.alignment.phone_loop import phone_loop, units_on_path
from coartic.warehouse.experiments.hybrid.corpus import AlignedCorpus, AlignedUtterance
from coartic.warehouse.experiments.hybrid.model import Hybrid, shortest_halves, training_keys
from coartic.warehouse.experiments.hybrid.scorings import PhoneScorer, Scoring
from coartic.warehouse.experiments.hybrid.units import PAUSE, UNKNOWN, NetOutputs
from coartic.warehouse.experiments.run import Hypothesis
from coartic.warehouse.models.search.graph import compile_graph
from coartic.warehouse.models.search.scores import matrix_scores
from coartic.warehouse.models.search.viterbi import viterbi
from coartic.warehouse.runtime.parallel import batches, parallel_map

# The cost of a phone in log likelihood, chosen on the training part of festvox-ru.
CI_PENALTY = 7.0
CD_PENALTY = 3.0
_BEAM = 40.0
_FRAMES_AT_ONCE = 20_000  # whose posteriors are held together


class TokenScores(NamedTuple):
    """For each speech token: its own phone's mean posterior and rank, and the phone ranked first."""

    posterior: np.ndarray
    rank: np.ndarray
    best: np.ndarray


def score_tokens(posteriors: np.ndarray, phones: np.ndarray, frame_edges: np.ndarray) -> TokenScores:
    """Rank phones by their mean posterior over a token's frames. A tie counts against the token's own phone."""
    is_speech = phones > PAUSE
    all_means = np.add.reduceat(posteriors, frame_edges[:-1]) / np.diff(frame_edges)[:, None]
    means = all_means[is_speech]
    own = means[np.arange(len(means)), phones[is_speech]]
    rank = np.count_nonzero(means >= own[:, None], axis=1)
    return TokenScores(own, rank, means.argmax(axis=1))


def evaluate(
    hybrid: Hybrid, corpus: AlignedCorpus, threads: int
) -> tuple[dict[Scoring, TokenScores], list[Hypothesis]]:
    """Score every held-out token in each way, and recognise each held-out utterance whose phones are all known."""
    units = hybrid.units
    penalty = CI_PENALTY if units.classes is None else CD_PENALTY
    loop = phone_loop(range(PAUSE + 1, len(corpus.phones)), PAUSE, penalty)
    graph = compile_graph(loop, partial(units.pdfs_of, shortest=shortest_halves(corpus)), PAUSE)
    keys, classes = training_keys(corpus, "cd")
    scorer = PhoneScorer(units, NetOutputs.counting(keys, len(corpus.phones), classes))

    def test(
        utterance: AlignedUtterance, posteriors: np.ndarray
    ) -> tuple[dict[Scoring, TokenScores], list[Hypothesis]]:
        edges = utterance.frame_edges
        by_scoring = scorer(posteriors, utterance.phones, np.diff(edges))
        own = {scoring: score_tokens(by_phone, utterance.phones, edges) for scoring, by_phone in by_scoring.items()}
        if UNKNOWN in utterance.phones:
            return own, []
        trellis = viterbi(graph, matrix_scores(units.log_likelihoods(posteriors)), _BEAM)
        heard = [corpus.phones[phone] for phone in units_on_path(trellis) if phone != PAUSE]
        return own, [_hypothesis(corpus, utterance, heard)]

    scores: dict[Scoring, list[TokenScores]] = defaultdict(list)
    hypotheses = []
    # PyTorch's threads and ours take turns.
    for batch in batches(corpus.tests(), lambda one: len(one[0]), _FRAMES_AT_ONCE):
        outputs = [(utterance, hybrid.net.posteriors(corpus.frames, rows)) for rows, utterance in batch]
        for own, recognised in parallel_map(lambda pair: test(*pair), outputs, threads):
            hypotheses += recognised
            for scoring, of_tokens in own.items():
                scores[scoring].append(of_tokens)
    return {scoring: _joined(parts) for scoring, parts in scores.items()}, hypotheses


def triphone_hypotheses(corpus: AlignedCorpus) -> list[Hypothesis]:
    """Return what the Gaussian triphones that aligned the corpus recognised in the same utterances."""
    return [
        _hypothesis(corpus, utterance, utterance.others.triphone)
        for utterance in corpus.utterances
        if utterance.others and UNKNOWN not in utterance.phones
    ]


def _joined(parts: list[TokenScores]) -> TokenScores:
    return TokenScores(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def _hypothesis(corpus: AlignedCorpus, utterance: AlignedUtterance, heard: list[str]) -> Hypothesis:
    said = [corpus.phones[phone] for phone in utterance.phones if phone != PAUSE]
    return Hypothesis(utterance.name_at(utterance.edges[0]), utterance.speaker, None, said, heard)
