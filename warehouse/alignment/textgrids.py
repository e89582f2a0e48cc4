"""Aligns a corpus, and writes its TextGrids."""

import hashlib
import json
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

from coartic.ingest.corpus.finding import Corpus, find_corpus
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import CoarticError, InputError, Problem
from coartic.ingest.labels.textgrid import write_textgrid
from coartic.ingest.records import Interval, Recording, Tier
from coartic.warehouse.alignment.aligner import Aligner, obtain_model
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.alignment.spelling import load_speller
from coartic.warehouse.runtime import progress
from coartic.warehouse.runtime.parallel import thread_count

# The checksum of each TextGrid as it was written, which tells a user's corrections from our own earlier output.
_CHECKSUMS = ".coartic-align.json"


@dataclass
class AlignmentOutcome:
    written: list[Path] = field(default_factory=list)
    missing_words: Counter[str] = field(default_factory=Counter)
    problems: list[Problem] = field(default_factory=list)


def align(
    corpus: str | Path,
    out: str | Path,
    options: AlignOptions | None = None,
    reading: CorpusOptions | None = None,
    *,
    overwrite: bool = False,
    threads: int | None = None,
) -> AlignmentOutcome:
    """Write a TextGrid of words and phones for each recording, in folders under `out` that mirror the corpus's."""
    options, reading, out = options or AlignOptions(), reading or CorpusOptions(), Path(out)
    threads = thread_count(threads)
    found = find_corpus(corpus, reading)
    checksums = _read_checksums(out)
    targets = _targets(found, out, None if overwrite else checksums)
    load_speller(options)
    out.mkdir(parents=True, exist_ok=True)
    aligner = Aligner(obtain_model(found.sources, reading, options, threads=threads), reading, options)

    def write(source: Source, target: Path) -> AlignmentOutcome:
        try:
            aligned = aligner.align(source)
        except InputError as error:
            return AlignmentOutcome(problems=[error.as_problem()])
        recording = aligned.recording
        if all(utterance.outcome == "failed" for utterance in aligned.utterances):
            return AlignmentOutcome([], aligned.missing_words, recording.problems)
        target.parent.mkdir(parents=True, exist_ok=True)
        write_textgrid(target, _tiers(recording), recording.duration)
        checksums[source.name] = _checksum(target)
        return AlignmentOutcome([target], aligned.missing_words, recording.problems)

    outcome, pool = AlignmentOutcome(problems=found.problems), ThreadPoolExecutor(threads)
    try:
        with progress.step(f"Aligning {len(targets):,} recordings", len(targets)) as advance:
            for one in pool.map(write, found.sources, targets):
                outcome.written += one.written
                outcome.missing_words.update(one.missing_words)
                outcome.problems += one.problems
                advance(1)
    finally:
        pool.shutdown(cancel_futures=True)
        (out / _CHECKSUMS).write_text(json.dumps(checksums, sort_keys=True), encoding="utf-8")
    return outcome


def _tiers(recording: Recording) -> list[Tier]:
    tiers = []
    for voice in recording.voices:
        speaker = (voice.tier or voice.speaker) if voice.tier or len(recording.voices) > 1 else None
        if voice.words:
            tiers.append(Tier("words", voice.words, speaker))
        tiers.append(Tier("phones", [Interval(*phone[:3]) for phone in voice.phones if phone.kind != "pause"], speaker))
    return tiers


def _targets(corpus: Corpus, out: Path, checksums: dict[str, str] | None) -> list[Path]:
    """Return the files to write. None may be a corpus's label file, nor, given `checksums`, any but our own."""
    targets = []
    for source in corpus.sources:
        target = out / f"{source.name}.TextGrid"
        if ".." in Path(source.name).parts or Path(source.name).is_absolute():
            raise InputError(source.path, f"its name {source.name} would lie outside {out}; rename it in the corpus")
        if target.exists():
            if any(target.samefile(source.locate(label.path)) for label in source.labels):
                raise CoarticError(f"{target} is one of the corpus's own label files; give another folder with --out")
            if checksums is not None and checksums.get(source.name) != _checksum(target):
                raise CoarticError(f"{target} was edited, or made elsewhere; give another --out, or --overwrite")
        targets.append(target)
    return targets


def _read_checksums(out: Path) -> dict[str, str]:
    try:
        return dict(json.loads((out / _CHECKSUMS).read_bytes()))
    except (OSError, TypeError, ValueError):
        return {}


def _checksum(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()[:16]
