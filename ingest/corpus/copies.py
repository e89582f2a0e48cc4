"""Leaves out the labels that a program wrote more than once: Whisper in five formats, and SPPAS in a merged file."""

from collections import Counter, defaultdict

from coartic.ingest.corpus.dialogues import split_dialogues
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.errors import Problem
from coartic.ingest.labels.files import suffix_of
from coartic.ingest.records import UNTIL_THE_END, RawTier

# The best first, among those with times. A `.txt` that has times is a person's.
_TRANSCRIPT_SUFFIXES = (".txt", ".json", ".vtt", ".srt", ".tsv")


def without_copies(tiers: list[RawTier], options: CorpusOptions, problems: list[Problem]) -> list[RawTier]:
    """Return a recording's tiers, less those that only repeat another file."""
    by_file: defaultdict[str, list[RawTier]] = defaultdict(list)
    for tier in tiers:
        by_file[tier.path].append(tier)
    if len(by_file) < 2:
        return tiers
    copies = _copied_transcripts(by_file, options, problems)
    merged = [_content(tier) for tier in tiers if _is_merged(tier)]

    def is_copy(tier: RawTier) -> bool:
        if tier.role == "other":
            return not _is_merged(tier) and _content(tier) in merged
        return tier.path in copies and (_is_transcript(tier) or tier.role == "words")

    return [tier for tier in tiers if not is_copy(tier)]


def has_other_words(transcript: RawTier, kept: list[RawTier]) -> bool:
    """Tell whether a transcript's own file differs from an editor's tiers, in more than case and punctuation."""
    if suffix_of(transcript.path) not in _TRANSCRIPT_SUFFIXES or suffix_of(kept[0].path) not in (".textgrid", ".eaf"):
        return False
    own, theirs = (Counter("".join(_letters(tiers).elements()).casefold()) for tiers in ([transcript], kept))
    return not own <= theirs if transcript.speaker else own != theirs


def _is_merged(tier: RawTier) -> bool:
    return "-merge." in tier.path


def _content(tier: RawTier) -> tuple[str, list[int], list[int], list[str]]:
    return tier.name, tier.starts, tier.ends, tier.labels


def _copied_transcripts(by_file: dict[str, list[RawTier]], options: CorpusOptions, problems: list[Problem]) -> set[str]:
    """Return the transcripts that have the words of a better one. One that differs may hold a person's corrections."""
    transcripts = {
        path: utterances
        for path, tiers in by_file.items()
        if suffix_of(path) in _TRANSCRIPT_SUFFIXES and (utterances := list(filter(_is_transcript, tiers)))
    }
    if len(transcripts) < 2 or not any(map(_is_timed, transcripts.values())):
        return set()
    best, *others = sorted(transcripts, key=lambda path: _rank(path, transcripts[path], options))
    letters = _letters(transcripts[best])
    copies = {path for path in others if _letters(transcripts[path]) == letters}
    differing = [path for path in others if path not in copies and suffix_of(path) != suffix_of(best)]
    for path in differing:
        for tier in transcripts[path]:
            tier.role = "other"
            if len(differing) > 1:
                tier.name = f"other utterances ({suffix_of(path)[1:]})"
        if not options.labels:
            message = f"has other words than {best}, which comes first; choose with --labels"
            problems.append(Problem(path, None, "warning", message))
    return copies


def _is_transcript(tier: RawTier) -> bool:
    return tier.role == "utterances" or (tier.role is None and tier.name == "text")


def _is_timed(tiers: list[RawTier]) -> bool:
    return UNTIL_THE_END not in tiers[0].ends


def _rank(path: str, tiers: list[RawTier], options: CorpusOptions) -> tuple[bool, bool, int]:
    return not options.prefers_labels(path), not _is_timed(tiers), _TRANSCRIPT_SUFFIXES.index(suffix_of(path))


def _letters(tiers: list[RawTier]) -> Counter[str]:
    """Formats differ in where they break lines, and in whether they sort them by speaker."""
    said = (label for tier in split_dialogues(tiers, problems=[]) for label in tier.labels)
    return Counter(filter(str.isalnum, "".join(said)))
