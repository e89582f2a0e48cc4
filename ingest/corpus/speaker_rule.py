"""Chooses the one rule that names the speakers of a corpus which does not list them."""

import re
from collections.abc import Sequence
from statistics import median

from coartic.ingest.audio import read_info
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.reading import map_recordings
from coartic.ingest.corpus.sources import Source
from coartic.ingest.corpus.speakers import RULES
from coartic.ingest.corpus.tiers.turns import TURN_TIER
from coartic.ingest.corpus.utterances import shuffled
from coartic.ingest.corpus.voices import read_recording
from coartic.ingest.errors import Problems
from coartic.ingest.records import Recording, Voice
from coartic.ingest.timing import to_seconds

LONG_SECONDS = 60
INTERVIEW_SECONDS = 300
# Every build chooses again, so only a sample is opened.
_HEADERS_SAMPLED = 51
_LABELS_SAMPLED = 7
_PART_IN_A_TALK = re.compile(
    r"interview(?:er|ee)|participant|informant|subject|respondent|consultant|fieldworker|guest|host|caller"
    r"|speaker_0\d|speaker \d",  # as programs number the voices that they hear
    re.IGNORECASE,
)


def choose_rule(sources: Sequence[Source], options: CorpusOptions, are_gathered: bool) -> str:
    """Return `tier`, `folder` or `recording`, unless the user has chosen. The docs on speakers give the table.

    `are_gathered` tells that the speakers' folders hold folders for tasks or sessions.
    """
    if options.speaker in RULES:
        return options.speaker
    unnamed = [source for source in sources if not source.speaker]
    sample = shuffled(unnamed)[:_HEADERS_SAMPLED]
    seconds = _typical_seconds(sample, options)
    if seconds < LONG_SECONDS and not _tiers_name_parts(sample, options):
        return "tier"
    if len({source.folder for source in unnamed}) < 2:
        return "recording"
    return "folder" if seconds < INTERVIEW_SECONDS or are_gathered or _folders_are_people(unnamed) else "recording"


def _typical_seconds(sample: Sequence[Source], options: CorpusOptions) -> float:
    """A file that cannot be read is passed over here, and reported when its turn comes."""
    headers = map_recordings(read_info, sample, Problems())
    lengths = [info.seconds for _, info in headers]
    if not lengths:
        silent = [source for source in sample if not source.audio_file][:_LABELS_SAMPLED]
        recordings = map_recordings(lambda source: read_recording(source, options), silent, Problems())
        lengths = [to_seconds(recording.duration) for _, recording in recordings]
    return median(lengths or [0])


def _tiers_name_parts(sample: Sequence[Source], options: CorpusOptions) -> bool:
    """Tell whether tiers are named for a part, such as `Interviewer`, which any person may play."""
    labelled = [source for source in sample if source.labels][:_LABELS_SAMPLED]
    recordings = map_recordings(lambda source: read_recording(source, options), labelled, Problems())
    return any(_plays_a_part(voice, recording) for _, recording in recordings for voice in recording.voices)


def _plays_a_part(voice: Voice, recording: Recording) -> bool:
    if voice.turns or any(TURN_TIER.fullmatch(tier.name) for tier in recording.other_tiers):
        from coartic.ingest.phonology.typed.names import names_a_part

        if names_a_part(voice.tier):
            return True
    return bool(_PART_IN_A_TALK.fullmatch(voice.tier))


def _folders_are_people(sources: Sequence[Source]) -> bool:
    """Tell whether the same tasks recur in the folders, or most files carry their folder's name, as `s01/s01a` does."""
    stems = [source.name.rpartition("/")[2].casefold() for source in sources]
    folders = [source.folder.rpartition("/")[2].casefold() for source in sources]
    named_for_folder = sum(map(str.startswith, stems, folders))
    return 2 * len(set(stems)) <= len(stems) or 2 * named_for_folder > len(stems)
