"""The step that keeps other commands' results current: it redoes those that need no training, and marks the rest."""

import os
from dataclasses import replace
from functools import cache
from pathlib import Path

from coartic.ingest.corpus.finding import Corpus, find_corpus
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.errors import CoarticError, Problems
from coartic.warehouse.analyses.provenance import CorpusFinder, Provenance, stored_provenances
from coartic.warehouse.building.state import Build
from coartic.warehouse.runtime.progress import warn_of
from coartic.warehouse.store.results import doubtful_results


def update_results(build: Build) -> None:
    find = _corpus_finder(build)
    for run, stored in stored_provenances(build.con).items():
        current = _followed(stored, build, find)
        # A comparison that could not be redone is tried again only when its inputs change again.
        if current.stale_because and not current.needs_training and current.checked_stamp != stored.checked_stamp:
            current = _compare_again(build, current, find)
        if current != stored:
            current.store(build.con, run)
    build.changes += map(str, doubtful_results(build.con))


def _corpus_finder(build: Build) -> CorpusFinder:
    own = (str(build.corpus.root), build.settings.reading, not build.settings.frames)

    @cache
    def find(root: str, reading: CorpusOptions, needs_audio: bool) -> Corpus:
        return build.corpus if (root, reading, needs_audio) == own else find_corpus(root, reading, needs_audio)

    return find


def _followed(stored: Provenance, build: Build, find: CorpusFinder) -> Provenance:
    """Check a result against its corpus. One that was made from the warehouse's own corpus follows it anywhere."""
    root = build.corpus.root
    corpus = Path(stored.options["corpus"])
    if build.last and build.last.corpus:
        last_root = Path(os.path.normpath(build.last.corpus))
        if last_root != root and corpus.is_relative_to(last_root):
            return stored.moved(last_root, root).checked(find)
    if not corpus.exists():  # it may be this build's corpus, under another name
        found_again = stored.moved(corpus, root).checked(find)
        if not found_again.stale_because:
            return found_again
    return stored.checked(find)


def _compare_again(build: Build, stale: Provenance, find: CorpusFinder) -> Provenance:
    """Replace the pronunciation pairs. If that cannot be done, the old ones stay."""
    from coartic.warehouse.analyses.variants.study import PairRequest, read_pairs, store_pairs  # loads Numba

    con = build.con
    problems = Problems()
    con.execute("create temporary table stored_earlier_pairs as from stored_pronunciation_pairs")
    try:
        renewed = stale.renewed(find)
        store_pairs(con, read_pairs(PairRequest.of(stale.options), problems, find), problems)
    except (CoarticError, OSError) as error:
        con.execute("delete from stored_pronunciation_pairs")
        con.execute("insert into stored_pronunciation_pairs from stored_earlier_pairs")
        renewed = replace(stale, stale_because=f"its inputs have changed and cannot be compared ({error})")
    else:
        warn_of(problems)
        build.changes.append(f"compared the pronunciations again, since {stale.stale_because}")
    con.execute("drop table stored_earlier_pairs")
    return renewed
