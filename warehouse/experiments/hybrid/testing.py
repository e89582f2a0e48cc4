"""Tests a hybrid on the held-out part: each phone token's posterior and rank, and free phone recognition."""

from functools import partial
from itertools import groupby
from typing import NamedTuple

import numpy as np

from coartic.ingest.corpus.voices import read_recording
from coartic.warehouse.alignment.phone_loop import TRIPHONE_PENALTY, phone_loop, recognise_phones
from coartic.warehouse.alignment.spelling import load_speller
from coartic.warehouse.alignment.utterances import read_utterances
from coartic.warehouse.experiments.hybrid.corpus import AlignedCorpus, Take
from coartic.warehouse.experiments.hybrid.model import Hybrid, shortest_halves
from coartic.warehouse.experiments.hybrid.units import PAUSE, UNKNOWN
from coartic.warehouse.experiments.run import Hypothesis
from coartic.warehouse.models.search.graph import compile_graph
from coartic.warehouse.models.search.scores import matrix_scores
from coartic.warehouse.models.search.viterbi import viterbi

# The cost of a phone, chosen on the training part of festvox-ru.
CI_PENALTY, CD_PENALTY = 7.0, 3.0
_BEAM = 40.0


class TokenScores(NamedTuple):
    """For each speech token: its own phone's mean posterior and rank, and the phone ranked first."""

    posterior: np.ndarray
    rank: np.ndarray
    best: np.ndarray


def score_tokens(posteriors: np.ndarray, phones: np.ndarray, frame_edges: np.ndarray) -> TokenScores:
    """Rank phones by their mean posterior over a token's frames. A tie counts against the token's own phone."""
    means = np.add.reduceat(posteriors, frame_edges[:-1]) / np.diff(frame_edges)[:, None]
    means, phones = means[phones > PAUSE], phones[phones > PAUSE]
    own = means[np.arange(len(phones)), phones]
    return TokenScores(own, (means >= own[:, None]).sum(1), means.argmax(1))


def evaluate(hybrid: Hybrid, corpus: AlignedCorpus) -> tuple[TokenScores, list[Hypothesis]]:
    net, units = hybrid
    penalty = CI_PENALTY if units.classes is None else CD_PENALTY
    loop = phone_loop(range(PAUSE + 1, len(corpus.phones)), PAUSE, penalty)
    graph = compile_graph(loop, partial(units.pdfs_of, shortest=shortest_halves(corpus)), PAUSE)
    scores, hypotheses = [], []
    for rows, take in corpus.tests():
        posteriors = net.posteriors(corpus.frames, rows)
        scores.append(score_tokens(units.phone_posteriors(posteriors), take.phones, take.frame_edges))
        if UNKNOWN not in take.phones:
            trellis = viterbi(graph, matrix_scores(units.log_likelihoods(posteriors)), _BEAM)
            heard = [graph.node_unit[segment.node] for segment in trellis.segments()] if trellis else []
            hypotheses.append(_hypothesis(corpus, take, [corpus.phones[phone] for phone in heard if phone != PAUSE]))
    return TokenScores(*map(np.concatenate, zip(*scores, strict=True))), hypotheses


def triphone_hypotheses(corpus: AlignedCorpus, threads: int) -> list[Hypothesis]:
    """Recognise the same utterances with the Gaussian triphones that aligned them."""
    aligner, takes, utterances = corpus.aligner, [], []
    tests = (take for _, take in corpus.tests() if UNKNOWN not in take.phones)
    for _, group in groupby(tests, lambda take: take.source.name):
        together = list(group)
        source, speller = together[0].source, load_speller(aligner.options)
        found = read_utterances(source, read_recording(source, aligner.reading), speller, aligner.model.rate)
        by_start = {(one.speaker, one.stretch.start): one for _, one in found}
        takes += together
        utterances += [by_start[take.speaker, take.edges[0]] for take in together]
    heard = recognise_phones(aligner.model.hmm, utterances, TRIPHONE_PENALTY, threads)
    return [_hypothesis(corpus, take, phones) for take, phones in zip(takes, heard, strict=True)]


def _hypothesis(corpus: AlignedCorpus, take: Take, heard: list[str]) -> Hypothesis:
    said = [corpus.phones[phone] for phone in take.phones if phone != PAUSE]
    return Hypothesis(take.name_at(take.edges[0]), take.speaker, None, said, heard)
