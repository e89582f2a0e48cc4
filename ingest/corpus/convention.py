"""Chooses what a corpus's labels mean, once for all its files."""

from collections.abc import Sequence
from dataclasses import replace

from coartic.ingest.corpus.meanings import by_word
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.reading import map_recordings
from coartic.ingest.corpus.sources import Source
from coartic.ingest.corpus.unlabelled import are_partly_labelled
from coartic.ingest.corpus.utterances import shuffled, until_enough
from coartic.ingest.corpus.voices import read_recording
from coartic.ingest.errors import Problems
from coartic.ingest.phonology.labels import Convention, LabelEvidence, convention_of, role_of_labels
from coartic.ingest.phonology.named import named_convention, named_kinds
from coartic.ingest.records import Voice

# Every build chooses again, so only a sample is opened. This many labels show nearly all of an alphabet.
_LABELS_SAMPLED = 1000
_MOST_FILES = 51


def choose_convention(sources: Sequence[Source], options: CorpusOptions) -> Convention:
    """Judge by a sample's phone tiers or, if it has none, by transcripts that look like strings of phones."""
    given = named_convention(named_kinds(vars(options)), options.phone_set, options.encoding)
    sample = _sample(sources, options)
    voices = [voice for voice, _ in sample]
    tiers = [_phone_tier(voice) for voice in voices if voice.phones]
    if not tiers:
        strings = [LabelEvidence(_transcribed(voice)) for voice in voices]
        if role_of_labels([label for string in strings for label in string.labels]) == "phones":
            tiers = strings
    return convention_of(tiers, given)._replace(is_partial=are_partly_labelled(sample))


def _sample(sources: Sequence[Source], options: CorpusOptions) -> list[tuple[Voice, Source]]:
    """A file that cannot be read is passed over here, and reported when its turn comes."""
    drawn = shuffled(source for source in sources if source.labels)[:_MOST_FILES]

    def read(source: Source) -> list[Voice]:
        return read_recording(replace(source, audio_file=None), options).voices

    def size(recording: tuple[Source, list[Voice]]) -> int:
        return sum(len(voice.phones or _transcribed(voice) or voice.words) for voice in recording[1])

    recordings = until_enough(map_recordings(read, drawn, Problems()), size, _LABELS_SAMPLED)
    return [(voice, source) for source, voices in recordings for voice in voices]


def _phone_tier(voice: Voice) -> LabelEvidence:
    timed = (phone[:3] for phone in voice.phones)
    return LabelEvidence([phone.label for phone in voice.phones], by_word(timed, voice.words))


def _transcribed(voice: Voice) -> list[str]:
    tokens = (utterance.label.split(maxsplit=_LABELS_SAMPLED)[:_LABELS_SAMPLED] for utterance in voice.utterances)
    return [token for some in tokens for token in some]
