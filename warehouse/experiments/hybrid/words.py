"""The experiment on isolated words: a large vocabulary, no language model, and lexicons with and without variants."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple, Unpack

import numpy as np

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath
from coartic.ingest.phonology.rules.expansion import MAX_VARIANTS
from coartic.warehouse.alignment.options import AlignOptions, Cap, RequiredRules
from coartic.warehouse.alignment.spelling import load_speller
from coartic.warehouse.alignment.training import check_inputs
from coartic.warehouse.experiments.hybrid.corpus import AlignedCorpus, align_corpus
from coartic.warehouse.experiments.hybrid.holdout import hold_out
from coartic.warehouse.experiments.hybrid.model import NET_KINDS, Hybrid, start_pytorch, train_hybrid
from coartic.warehouse.experiments.hybrid.settings import (
    FOLDS,
    MIN_PHONES,
    VOCABULARY,
    WEIGHTS,
    WORD_WINDOW_MS,
    Epochs,
    HybridFolds,
    HybridSettings,
    Rasta,
    Weights,
    Wiener,
    one_test_set,
    window_frames,
)
from coartic.warehouse.experiments.hybrid.units import UNKNOWN, NetOutputs
from coartic.warehouse.experiments.hybrid.vocabulary import WordList
from coartic.warehouse.experiments.run import Hypothesis, Run
from coartic.warehouse.models.search.graph import compile_graph
from coartic.warehouse.models.search.prefix_tree import PrefixTree, prefix_tree
from coartic.warehouse.models.search.scores import matrix_scores
from coartic.warehouse.models.search.viterbi import viterbi
from coartic.warehouse.runtime.options import (
    CorpusFolder,
    Db,
    MemoryLimit,
    OnlyFold,
    PhoneSetName,
    ReadingKeywords,
    TestSet,
    Threads,
)
from coartic.warehouse.runtime.parallel import parallel_map
from coartic.warehouse.runtime.progress import say
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.runtime.signatures import Option, public

if TYPE_CHECKING:
    import polars as pl

# Chosen on the training part of arctic-slt.
BEAM = 100.0
MAX_ACTIVE = 8000
_WORDS_PER_BATCH = 64


class CutWord(NamedTuple):
    """A held-out word, and its rows of the corpus's frames."""

    name: str
    speaker: str
    word: str
    rows: np.ndarray


class WordSearch:
    """Finds the likeliest word of a prefix tree. A word's first and last halves are scored in any context."""

    def __init__(self, tree: PrefixTree, units: NetOutputs) -> None:
        self.tree = tree
        self.graph = compile_graph(tree.network, units.pdfs_of, UNKNOWN)

    def __call__(self, log_likelihoods: np.ndarray, pruned: bool = True) -> int | None:
        limits = (BEAM, MAX_ACTIVE) if pruned else (math.inf, None)
        trellis = viterbi(self.graph, matrix_scores(log_likelihoods), *limits)
        return self.tree.recognised(trellis).label if trellis else None


@public
def words(
    corpus: CorpusFolder,
    db: Db = DEFAULT_DB,
    *,
    lexicon: Annotated[StrPath, Option("The base forms, from which words are drawn.", "FILE")],
    rules: RequiredRules,
    vocabulary: Annotated[int, Option("The number of words to choose among.", "N", min=1)] = VOCABULARY,
    window: Annotated[int, Option("The nets' window.", "MS")] = WORD_WINDOW_MS,
    min_phones: Annotated[int, Option("Test words this long or more.", "N")] = MIN_PHONES,
    cap: Cap = MAX_VARIANTS,
    phone_set: PhoneSetName = None,
    wiener: Wiener = True,
    rasta: Rasta = True,
    weights: Weights = WEIGHTS,
    epochs: Epochs = None,
    folds: HybridFolds = FOLDS,
    only_fold: OnlyFold = None,
    test: TestSet = None,
    threads: Threads = None,
    memory_limit: MemoryLimit = None,
    **keywords: Unpack[ReadingKeywords],
) -> "pl.DataFrame":
    """Recognise the held-out words one by one, and return the report `word-recognition`.

    The systems `ci_base`, `cd_base`, `ci_expanded` and `cd_expanded` pair a context-independent or context-dependent
    net with the lexicon's base forms or with the rules' variants of them.
    """
    options = AlignOptions.of({**keywords, "lexicon": lexicon, "rules": rules, "phone_set": phone_set})
    reading = CorpusOptions.of({**keywords, "phone_set": phone_set})
    settings = HybridSettings(wiener=wiener, rasta=rasta, weights=weights, epochs=epochs)
    split = one_test_set(folds, only_fold, test)
    width = window_frames(window)
    described = {
        "corpus": Path(corpus).absolute(), "lexicon": lexicon, "rules": rules, "phone_set": phone_set,
        "vocabulary": vocabulary, "window": window, "min_phones": min_phones, "cap": cap,
    }  # fmt: skip
    described |= asdict(settings) | asdict(split) | asdict(reading)
    run = Run(db, "words", described, threads=threads, memory_limit=memory_limit)
    start_pytorch(run.threads)
    check_inputs(options)

    found = run.find_inputs(words, corpus, reading)
    recordings = hold_out(found.sources, reading, options, split, run.problems, run.threads)
    aligned = align_corpus(recordings, settings.features, width, run.problems, run.threads)
    tests = cut_words(aligned, min_phones)
    word_list = WordList.draw(
        load_speller(options), str(rules), aligned.phones, {one.word for one in tests}, vocabulary
    )
    spellings = {"base": word_list.spellings(None), "expanded": word_list.spellings(cap)}
    run.settings["n_words"] = len(word_list.words)
    run.settings |= {f"n_{name}_pronunciations": len(forms) for name, forms in spellings.items()}

    trees = {name: prefix_tree(forms) for name, forms in spellings.items()}
    for kind in NET_KINDS:
        hybrid = train_hybrid(aligned, kind, window, settings)
        for name, tree in trees.items():
            say(f"Recognising {len(tests):,} words among {len(spellings[name]):,} pronunciations")
            search = WordSearch(tree, hybrid.units)
            batches = word_scores(hybrid, aligned, tests)
            labels = [label for batch in batches for label in parallel_map(search, batch, run.threads)]
            hypotheses = [
                Hypothesis(one.name, one.speaker, None, [one.word], word_list.heard_as(label, one.word))
                for one, label in zip(tests, labels, strict=True)
            ]
            run.add(f"{kind}_{name}", hypotheses)
    return run.finish("word-recognition")


def cut_words(corpus: AlignedCorpus, min_phones: int) -> list[CutWord]:
    """Cut the held-out words at their aligned edges. The net's windows still see the speech around them."""
    found = []
    for rows, utterance in corpus.tests():
        edges = utterance.frame_edges
        for word in utterance.words:
            span = utterance.phones_of(word)
            phones = utterance.phones[span]
            if len(phones) >= min_phones and UNKNOWN not in phones:
                own_rows = rows[edges[span.start] : edges[span.stop]]
                found.append(CutWord(utterance.name_at(word.start), utterance.speaker, word.label, own_rows))
    if not found:
        raise CoarticError(f"no held-out word has {min_phones} phones or more; give a lower --min-phones")
    return found


def word_scores(hybrid: Hybrid, corpus: AlignedCorpus, tests: Sequence[CutWord]) -> Iterator[list[np.ndarray]]:
    """Yield the words' log likelihoods, a batch at a time."""
    for first in range(0, len(tests), _WORDS_PER_BATCH):
        rows = [word.rows for word in tests[first : first + _WORDS_PER_BATCH]]
        scores = hybrid.units.log_likelihoods(hybrid.net.posteriors(corpus.frames, np.concatenate(rows)))
        word_ends = np.cumsum([len(own_rows) for own_rows in rows])
        yield np.split(scores, word_ends[:-1])
