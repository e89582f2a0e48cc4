"""Finds a corpus's recordings, whatever its layout."""

import os
from dataclasses import dataclass
from pathlib import Path

from coartic.ingest.corpus.cataloguing import catalogue_corpus
from coartic.ingest.corpus.layouts.catalogue import Catalogue
from coartic.ingest.corpus.layouts.manifest import read_speaker_table
from coartic.ingest.corpus.layouts.pattern import apply_pattern
from coartic.ingest.corpus.options import SPEAKER_RULES, CorpusOptions
from coartic.ingest.corpus.sources import Source
from coartic.ingest.corpus.speaker_rule import choose_rule
from coartic.ingest.corpus.speakers import folder_speakers
from coartic.ingest.errors import CoarticError, Problem
from coartic.ingest.files import StrPath
from coartic.ingest.stamps import content_stamp


@dataclass
class Corpus:
    """The usable recordings under a folder, in order of name, and what is wrong with the other files."""

    root: Path
    sources: list[Source]
    problems: list[Problem]
    speaker_attributes: dict[str, dict[str, str]]  # speaker, then attribute
    catalogue: Catalogue


def find_corpus(root: StrPath, options: CorpusOptions | None = None, needs_audio: bool = True) -> Corpus:
    """List the recordings that have labels and audio, and report the files that have no partner.

    Only files that serve many recordings are opened, and a sample of the rest, to choose the speaker rule.
    Without `needs_audio`, labels alone make a recording.
    """
    options = options or CorpusOptions()
    folder = os.path.abspath(root)  # noqa: PTH100 (resolving links would move paths that lists give)
    if not Path(folder).is_dir():
        raise CoarticError(f"{root} is not a folder; give the folder that holds the corpus's audio and labels")
    catalogue = catalogue_corpus(folder, options, needs_audio)
    if options.speaker_table:
        catalogue.add_attributes(read_speaker_table(options.speaker_table, options.encoding))
    problems = catalogue.problems
    sources = [catalogue.sources[name] for name in sorted(catalogue.sources)]
    speaker_pattern = None if options.speaker in SPEAKER_RULES else options.speaker
    for pattern in (options.pattern, speaker_pattern):
        if pattern:
            sources = apply_pattern(pattern, sources, problems)
    sources = [source for source in sources if _is_complete(source, catalogue, needs_audio)]
    speakers = folder_speakers(source.name.rpartition("/")[0] for source in sources)
    settings = content_stamp(
        options.phone_tier, options.word_tier, options.speaker, options.labels, options.audio_channel, options.encoding
    )
    for source in sources:
        source.folder = speakers[source.name.rpartition("/")[0]]
    rule = choose_rule(sources, options)
    settings = content_stamp(settings, rule)
    for source in sources:
        source.corpus_rule = rule
        files = [(label.path, label.stamp) for label in source.labels]
        source.label_stamp = content_stamp(settings, files, source.speaker, source.folder, source.audio_channel)
    return Corpus(Path(folder), sources, problems, catalogue.speaker_attributes, catalogue)


def _is_complete(source: Source, catalogue: Catalogue, needs_audio: bool) -> bool:
    """Tell whether a recording has the files that it needs, and report it if not."""
    if source.labels and (source.audio_file or not needs_audio):
        return True
    if source.name in catalogue.explained:
        return False
    if source.audio_file:
        message = "has no labels; add a label file of the same name, such as a TextGrid"
        catalogue.problems.append(Problem(source.path, None, "error", message))
    elif source.labels:
        message = f"has labels for {source.name}, which has no audio; add a sound file of that name"
        catalogue.problems.append(Problem(source.path, None, "error", message))
    return False
