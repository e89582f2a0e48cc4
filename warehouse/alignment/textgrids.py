"""Aligns a corpus, and writes its TextGrids."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from coartic.ingest.audio import read_info
from coartic.ingest.corpus.finding import find_corpus
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.praat_times import for_praat
from coartic.ingest.corpus.reading import map_recordings
from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import CoarticError, Problems
from coartic.ingest.files import StrPath, mirrored_paths
from coartic.ingest.labels.textgrid import write_textgrid
from coartic.ingest.outputs import Outputs
from coartic.ingest.records import DOUBT_TIER, Interval, Recording, Tier
from coartic.ingest.timing import to_seconds
from coartic.warehouse.alignment.aligned import Aligned
from coartic.warehouse.alignment.missing_words import warn_of_missing
from coartic.warehouse.alignment.model_files import given_model, save_new_model
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.alignment.preparing import adapted_aligner, train_model
from coartic.warehouse.alignment.survey import survey_corpus
from coartic.warehouse.alignment.training import check_inputs
from coartic.warehouse.runtime.parallel import in_parallel, thread_count
from coartic.warehouse.runtime.progress import counted, warn_of

_OLD_CHECKSUMS = ".coartic-align.json"  # release 0.1.0 kept the digest of each TextGrid here
GUESSES_FILE = "guessed_words.dict"


class DoubtfulStretch(NamedTuple):
    recording: str
    start_time: float
    end_time: float
    cause: str


@dataclass
class AlignmentOutcome:
    """The TextGrids written, and what the user should check. `lost` names the recordings that got none."""

    written: list[Path] = field(default_factory=list)
    lost: list[str] = field(default_factory=list)
    doubtful: list[DoubtfulStretch] = field(default_factory=list)
    missing_words: Counter[str] = field(default_factory=Counter)
    guesses: dict[str, str] = field(default_factory=dict)
    problems: Problems = field(default_factory=Problems)

    def note(self, aligned: Aligned) -> None:
        self.problems += aligned.recording.problems
        self.missing_words.update(aligned.missing_words)
        self.guesses = aligned.guesses | self.guesses
        for start, end, cause in aligned.to_listen_to:
            self.doubtful.append(DoubtfulStretch(aligned.source.name, to_seconds(start), to_seconds(end), cause))


def align(
    corpus: StrPath,
    out: StrPath,
    options: AlignOptions,
    reading: CorpusOptions,
    *,
    overwrite: bool = False,
    threads: int | None = None,
) -> AlignmentOutcome:
    """Write a TextGrid of words and phones for each recording, in folders under `out` that mirror the corpus's."""
    found = find_corpus(corpus, reading)
    targets = mirrored_paths(out, (source.name for source in found.sources), ".TextGrid")
    _refuse_own_labels(found.sources, targets)
    outputs = Outputs("alignment", targets.values(), overwrite=overwrite, known_digests=_old_checksums(Path(out)))
    check_inputs(options)

    outcome = AlignmentOutcome(problems=Problems(found.problems))
    model = given_model(options)
    survey = survey_corpus(found.sources, reading, options)
    model = model or train_model(survey, threads=thread_count(threads))
    aligner = adapted_aligner(model, survey, thread_count(threads))
    mapper = in_parallel(threads, f"Aligning {counted(len(targets), 'recording')}")
    with outputs.writing():
        for source, aligned in map_recordings(aligner.align, found.sources, outcome.problems, mapper):
            outcome.note(aligned)
            if not aligned.is_lost:
                target = targets[source.name]
                tiers, duration = for_praat(_tiers(aligned.recording), aligned.recording.duration, read_info(source))
                write_textgrid(outputs.draft(target), tiers, duration)
                outcome.written.append(target)
    written = set(outcome.written)
    outcome.lost = sorted(name for name, target in targets.items() if target not in written)
    if written:
        save_new_model(model, options)
    outcome.problems = outcome.problems.distinct()
    place = _write_guesses(outcome.guesses if written else {}, Path(out) / GUESSES_FILE, options)
    warn_of_missing(outcome.missing_words, outcome.guesses, place)
    warn_of(outcome.problems)
    return outcome


def _write_guesses(guesses: dict[str, str], path: Path, options: AlignOptions) -> str:
    """Write the guesses as a lexicon, unless the file holds the user's corrections. Return where they can be seen."""
    if not guesses:
        return ""
    try:
        outputs = Outputs("lexicon", [path], overwrite=False, inputs=filter(None, [options.extra_lexicon]))
    except CoarticError:
        return f"the table of words; {path} is yours, and was kept"
    with outputs.writing_one(path) as draft:
        draft.write_text("".join(f"{word}\t{guesses[word]}\n" for word in sorted(guesses)), encoding="utf-8")
    return f"{path}, and give it as --extra-lexicon"


def _tiers(recording: Recording) -> list[Tier]:
    tiers = []
    for voice in recording.voices:
        speaker = voice.tier or (voice.speaker if len(recording.voices) > 1 else None)
        if voice.words:
            tiers.append(Tier("words", voice.words, speaker))
        phones = [Interval(phone.start, phone.end, phone.label) for phone in voice.phones if phone.kind != "pause"]
        tiers.append(Tier("phones", phones, speaker))
        doubts = (tier for tier in recording.other_tiers if (tier.name, tier.speaker) == (DOUBT_TIER, voice.speaker))
        tiers += [Tier(DOUBT_TIER, tier.intervals, speaker) for tier in doubts]
    return tiers


def _refuse_own_labels(sources: Sequence[Source], targets: dict[str, Path]) -> None:
    for source in sources:
        target = targets[source.name]
        if target.exists() and any(target.samefile(source.locate(label.path)) for label in source.labels):
            raise CoarticError(f"{target} is one of the corpus's own label files; give another folder with --out")


def _old_checksums(out: Path) -> set[str]:
    try:
        return set(dict(json.loads((out / _OLD_CHECKSUMS).read_bytes())).values())
    except (OSError, TypeError, ValueError):
        return set()
