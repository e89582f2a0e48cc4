"""The held-out phone tokens, with what was said in place of each."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

import numpy as np

from coartic.ingest.corpus.sources import Source
from coartic.ingest.corpus.voices import read_recording
from coartic.ingest.errors import CoarticError, InputError
from coartic.ingest.phonology.lexicon import Phones
from coartic.ingest.phonology.rules.reader import rules_for
from coartic.ingest.records import Voice
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.alignment.spelling import load_speller
from coartic.warehouse.experiments.hybrid.corpus import AlignedCorpus, Take
from coartic.warehouse.experiments.hybrid.units import PAUSE, UNKNOWN
from coartic.warehouse.experiments.variants.comparison import Comparer, Pair
from coartic.warehouse.experiments.variants.study import aligned_labels, tier_labels

COLUMNS = ("token", "recording", "speaker", "start_tick", "end_tick", "phone", "surface", "variant_class")


def token_rows(corpus: AlignedCorpus, options: AlignOptions, automatic: bool) -> list[tuple]:
    """Return a row for each held-out speech phone. Without rules, it has neither a surface phone nor a class."""
    takes = [take for _, take in corpus.tests()]
    paired = _paired(corpus, takes, options, automatic) if options.rules else ({} for _ in takes)
    rows: list[tuple] = []
    for take, pairs in zip(takes, paired, strict=True):
        for place in np.flatnonzero(take.phones > PAUSE).tolist():
            span, phone = take.edges[place : place + 2].tolist(), corpus.phones[take.phones[place]]
            rows.append((len(rows), take.source.name, take.speaker, *span, phone, *_fate(pairs.get(place))))
    return rows


def _fate(pair: Pair | None) -> tuple[str | None, str | None]:
    if pair is None:
        return None, None
    if pair.canonical == pair.surface:
        return pair.surface, "unchanged"
    return pair.surface, pair.rule.variant_class if pair.rule else "unexplained"


def _paired(
    corpus: AlignedCorpus, takes: list[Take], options: AlignOptions, automatic: bool
) -> Iterator[dict[int, Pair]]:
    """Yield for each take the pairs of its phones, by their places."""
    aligner, lexicon = replace(corpus.aligner, options=options), load_speller(options).lexicon
    assert lexicon is not None and options.rules
    sources = {take.source.name: take.source for take in takes}.values()
    heard = aligned_labels(rules_for(options.rules, lexicon)) if automatic else tier_labels(sources, aligner.reading)
    if not heard:
        raise CoarticError("no phone tier gives the surface phones; name it with --phone-tier, or give --automatic")
    comparer = Comparer(rules_for(options.rules, lexicon, heard))

    def voices_of(source: Source) -> list[Voice]:
        try:
            return (aligner.align(source).recording if automatic else read_recording(source, aligner.reading)).voices
        except InputError:
            return []

    for _, group in groupby(takes, lambda take: take.source.name):
        together = list(group)
        voices = voices_of(together[0].source)
        for take in together:
            start, end = 2 * take.edges[[0, -1]]
            phones = (phone for voice in voices if voice.speaker == take.speaker for phone in voice.phones)
            surface = [p.phone for p in phones if p.kind == "speech" and start <= p.start + p.end < end]
            yield _compare(take, surface, comparer) if surface else {}


def _compare(take: Take, surface: list[str], comparer: Comparer) -> dict[int, Pair]:
    words: list[list[Phones]] = []
    places: list[int] = []
    for word in take.words:
        span = take.phones_of(word)
        if words and take.phones[span.start - 1] == PAUSE:
            words.append([])  # no rule's context reaches across a pause
        if UNKNOWN in take.phones[span]:
            words.append([])
        else:
            words.append([tuple(take.labels[span])])
            places += [n for n in range(span.start, span.stop) if take.labels[n] not in comparer.inventory.ignored]
    return dict(zip(places, (pair for pair in comparer.compare(words, surface) if pair.canonical), strict=True))
