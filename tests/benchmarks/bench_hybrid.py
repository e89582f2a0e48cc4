"""The nets' training rate and memory, and the search among 35,000 words. Times are CPU seconds on one thread."""

import json
import sys
import time
from itertools import chain, compress, cycle, islice

import numpy as np

from coartic.ingest.corpus.finding import find_corpus
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.errors import CoarticError, Problems
from coartic.ingest.phonology.rules.expansion import MAX_VARIANTS
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.alignment.spelling import load_speller
from coartic.warehouse.experiments.hybrid import settings
from coartic.warehouse.experiments.hybrid.corpus import align_corpus
from coartic.warehouse.experiments.hybrid.holdout import hold_out
from coartic.warehouse.experiments.hybrid.vocabulary import WordList
from coartic.warehouse.models.search.prefix_tree import prefix_tree
from coartic.warehouse.models.windows import PaddedFrames
from tests.benchmarks.harness import Unavailable
from tests.shared import ROOT

HOURS, WIDTH, CHANNELS, OUTPUTS = 100, 31, 13, 748
ROUNDS, STEPS = 5, 15


def run(bench):
    try:
        from coartic.warehouse.models.net import use_threads
    except CoarticError as error:
        raise Unavailable(str(error)) from None
    use_threads(1)
    timing = bench.process([sys.executable, "-m", __name__], cwd=ROOT)
    gathered, ready = json.loads(timing.result)
    bench.record(f"Hybrid training, windows gathered from {HOURS} h of random frames", gathered, "frames/CPU s")
    bench.record("Hybrid training: rate against tensors already in memory", gathered / ready, "x", at_least=0.8)
    bench.record(f"Hybrid training on {HOURS} h: peak memory", timing.megabytes, "MB", at_most=3000)
    brief = ["--windows", 310, "--net", "cd", "--epochs", 0.1, "--threads", 1, "--db", bench.work / "context.duckdb"]
    timing = bench.coartic("experiment", "context", bench.festvox_ru, *brief)
    bench.record("experiment context, festvox-ru: peak memory", timing.megabytes, "MB", at_most=3000)
    word_search(bench)


def training_rates():
    """Return the frames a second with windows gathered and with windows ready, measured in turns."""
    from coartic.warehouse.models.net import BATCH, Net, falling_rates, use_threads

    use_threads(1)
    random = np.random.default_rng(0)
    frames = PaddedFrames.join([random.standard_normal((1000, CHANNELS)).astype(np.float16)] * 360 * HOURS, WIDTH)
    targets = np.full(len(frames.values), -1, np.int16)
    for utterance in range(len(frames.starts)):
        targets[frames.rows(utterance)] = random.integers(OUTPUTS, size=1000)
    net = Net(WIDTH, CHANNELS, OUTPUTS, settings.WEIGHTS)
    gathered = net.batches(frames, targets, BATCH)
    ready = list(islice(gathered, STEPS))
    list(net.descend(ready, falling_rates(2)))
    seconds = np.zeros(2)
    for _ in range(ROUNDS):
        for side, batches in enumerate((gathered, cycle(ready))):
            began = time.process_time()
            list(net.descend(batches, falling_rates(STEPS)))
            seconds[side] += time.process_time() - began
    return (ROUNDS * STEPS * BATCH / seconds).tolist()


def word_search(bench):
    from coartic.warehouse.experiments.hybrid.model import train_hybrid
    from coartic.warehouse.experiments.hybrid.words import WordSearch, cut_words, word_scores

    options = AlignOptions(bench.data("lexicons/cmudict.dict"))
    recipe = settings.HybridSettings(wiener=True, rasta=True, epochs=3)
    sources = find_corpus(bench.data("arctic-slt")).sources
    split = settings.one_test_set(settings.FOLDS, only_fold=None, test=None)
    recordings = hold_out(sources, CorpusOptions(), options, split, Problems(), threads=1)
    corpus = align_corpus(recordings, recipe.features, WIDTH, Problems(), threads=1)
    hybrid, words = train_hybrid(corpus, "cd", settings.WORD_WINDOW_MS, recipe), cut_words(corpus, settings.MIN_PHONES)
    said = [one.word for one in words]
    vocabulary = WordList.draw(load_speller(options), "english", corpus.phones, set(said), settings.VOCABULARY)
    search = WordSearch(prefix_tree(vocabulary.spellings(MAX_VARIANTS)), hybrid.units)
    scored = bench.call(lambda: list(chain.from_iterable(word_scores(hybrid, corpus, words))))
    search(scored.result[0])
    pruned = bench.call(lambda: [search(scores) for scores in scored.result])
    # An unpruned search takes about a second, so it runs only where pruning can have lost the word.
    is_wrong = [vocabulary.heard_as(label, word) != [word] for label, word in zip(pruned.result, said, strict=True)]
    missed = compress(zip(scored.result, said, strict=True), is_wrong)
    lost = sum(vocabulary.heard_as(search(scores, pruned=False), word) == [word] for scores, word in missed)
    right, speech = is_wrong.count(False), sum(len(one.rows) for one in words) * settings.STEP_MS / 1000
    bench.record("Word search, CD net, expanded lexicon: states", len(search.graph.pdf))
    bench.record("Word search: words right", right, f"of {len(words)}")
    bench.record("Word search with the net: speed", speech / (pruned.cpu + scored.cpu), "x real time", at_least=20)
    bench.record("Word search: words lost to pruning", 100 * lost / (right + lost), "%", at_most=1)


if __name__ == "__main__":
    print(json.dumps(training_rates()))
