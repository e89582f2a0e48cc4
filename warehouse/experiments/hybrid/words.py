"""The experiment on isolated words: a large vocabulary, no language model, and lexicons with and without variants."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from coartic.ingest.corpus.finding import find_corpus
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.errors import CoarticError
from coartic.ingest.phonology.rules.expansion import MAX_VARIANTS
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.alignment.respelling import bind_rules
from coartic.warehouse.alignment.spelling import load_speller
from coartic.warehouse.experiments.hybrid.corpus import AlignedCorpus, align_corpus
from coartic.warehouse.experiments.hybrid.model import KINDS, Hybrid, train_hybrid
from coartic.warehouse.experiments.hybrid.settings import (
    MIN_PHONES,
    VOCABULARY,
    WORD_WINDOW_MS,
    HybridSettings,
    window_frames,
)
from coartic.warehouse.experiments.hybrid.units import UNKNOWN, NetOutputs
from coartic.warehouse.experiments.hybrid.vocabulary import WordList
from coartic.warehouse.experiments.run import Hypothesis, start_run, store_hypotheses
from coartic.warehouse.models.net import use_threads
from coartic.warehouse.models.search.graph import compile_graph
from coartic.warehouse.models.search.prefix_tree import PrefixTree, prefix_tree
from coartic.warehouse.models.search.scores import matrix_scores
from coartic.warehouse.models.search.viterbi import viterbi
from coartic.warehouse.runtime import progress
from coartic.warehouse.runtime.parallel import thread_count
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.store.database import transaction

BEAM, MAX_ACTIVE = 100.0, 8000  # chosen on the training part of arctic-slt
_WORDS_A_BATCH = 64


class CutWord(NamedTuple):
    name: str
    speaker: str
    word: str
    rows: np.ndarray


class WordSearch:
    """Finds the likeliest word of a prefix tree. A word's first and last halves are scored in any context."""

    def __init__(self, tree: PrefixTree, units: NetOutputs) -> None:
        self.tree, self.graph = tree, compile_graph(tree.network, units.pdfs_of, UNKNOWN)

    def __call__(self, log_likelihoods: np.ndarray, pruned: bool = True) -> int | None:
        limits = (BEAM, MAX_ACTIVE) if pruned else (math.inf, None)
        trellis = viterbi(self.graph, matrix_scores(log_likelihoods), *limits)
        return self.tree.recognised(trellis).label if trellis else None


def run_word_experiment(
    corpus: str | Path,
    lexicon: str | Path,
    rules: str | Path,
    db: str | Path = DEFAULT_DB,
    reading: CorpusOptions | None = None,
    settings: HybridSettings | None = None,
    *,
    window_ms: int = WORD_WINDOW_MS,
    size: int = VOCABULARY,
    min_phones: int = MIN_PHONES,
    cap: int = MAX_VARIANTS,
    threads: int | None = None,
) -> None:
    """Recognise the words of the held-out part one by one, as `ci_base`, `cd_base`, `ci_expanded` and `cd_expanded`."""
    reading, settings = reading or CorpusOptions(), settings or HybridSettings(wiener=True, rasta=True)
    options, threads, width = (
        AlignOptions(lexicon, rules=rules),
        thread_count(threads),
        window_frames(window_ms),
    )
    speller = load_speller(options)
    bind_rules(speller, str(rules))
    with transaction(db):
        pass  # a warehouse that cannot be written is found before any training
    use_threads(threads)
    aligned = align_corpus(find_corpus(corpus, reading).sources, reading, options, settings, width, threads)
    words = cut_words(aligned, min_phones)
    vocabulary = WordList.draw(speller, str(rules), aligned.phones, {one.word for one in words}, size)
    spellings = {"base": vocabulary.spellings(None), "expanded": vocabulary.spellings(cap)}
    trees = {name: prefix_tree(found) for name, found in spellings.items()}
    results = {}
    for kind in KINDS:
        hybrid = train_hybrid(aligned, kind, window_ms, settings)
        for name, tree in trees.items():
            progress.say(f"Recognising {len(words):,} words among {len(spellings[name]):,} pronunciations")
            heard = _recognise(WordSearch(tree, hybrid.units), word_scores(hybrid, aligned, words), threads)
            results[f"{kind}_{name}"] = [
                Hypothesis(one.name, one.speaker, None, [one.word], vocabulary.heard_as(label, one.word))
                for one, label in zip(words, heard, strict=True)
            ]
    described: Mapping[str, object] = {
        "corpus": Path(corpus).absolute(), "lexicon": lexicon, "rules": rules, "window_ms": window_ms, "cap": cap,
        "min_phones": min_phones, "n_words": len(vocabulary.words),
        **{f"n_{name}_pronunciations": len(found) for name, found in spellings.items()},
        **asdict(settings), **asdict(reading),
    }  # fmt: skip
    with transaction(db) as con:
        run = start_run(con, "words", described)
        for system, hypotheses in results.items():
            store_hypotheses(con, run, system, hypotheses)


def cut_words(corpus: AlignedCorpus, min_phones: int) -> list[CutWord]:
    """Cut the held-out words at their aligned edges. The net's windows still see the speech around them."""
    words = []
    for rows, take in corpus.tests():
        edges = take.frame_edges
        for word in take.words:
            span = take.phones_of(word)
            if span.stop - span.start >= min_phones and UNKNOWN not in take.phones[span]:
                cut = rows[edges[span.start] : edges[span.stop]]
                words.append(CutWord(take.name_at(word.start), take.speaker, word.label, cut))
    if not words:
        raise CoarticError(f"no held-out word has {min_phones} phones or more; give a lower --min-phones")
    return words


def word_scores(hybrid: Hybrid, corpus: AlignedCorpus, words: Sequence[CutWord]) -> Iterator[list[np.ndarray]]:
    """Yield the words' log likelihoods, a batch at a time."""
    for first in range(0, len(words), _WORDS_A_BATCH):
        rows = [word.rows for word in words[first : first + _WORDS_A_BATCH]]
        scores = hybrid.units.log_likelihoods(hybrid.net.posteriors(corpus.frames, np.concatenate(rows)))
        yield np.split(scores, np.cumsum(list(map(len, rows)))[:-1])


def _recognise(search: WordSearch, batches: Iterable[list[np.ndarray]], threads: int) -> list[int | None]:
    with ThreadPoolExecutor(threads) as pool:
        return [label for batch in batches for label in pool.map(search, batch)]
