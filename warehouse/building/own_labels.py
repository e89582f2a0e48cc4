"""Decides which speakers of a recording are aligned. Its own phone labels win, unless `--realign` overruled them."""

from typing import NamedTuple

from coartic.ingest.records import Recording, Voice
from coartic.ingest.stamps import content_stamp


class AlignmentPolicy(NamedTuple):
    """`overruled` holds the digests of the phone labels that an earlier `--realign` set aside.

    Other labels in a recording of `once_overruled` have been edited since, and `realign` spares them.
    """

    has_lexicon: bool
    realign: bool
    overruled: tuple[str, ...]
    once_overruled: tuple[str, ...]

    def voices_to_align(self, recording: Recording) -> list[int]:
        """Return the places of the voices whose phones the aligner is to give."""
        digest = own_phones_digest(recording)
        is_asked = self.realign and recording.name not in self.once_overruled
        if digest is None or is_asked or digest in self.overruled:
            return list(range(len(recording.voices)))
        unlabelled = [(place, voice) for place, voice in enumerate(recording.voices) if not _has_phones(voice)]
        return [place for place, voice in unlabelled if self._has_own_turns(voice, recording.duration)]

    def _has_own_turns(self, voice: Voice, duration: int) -> bool:
        """A transcript with no times, beside labelled speakers, is the text of what they say."""
        if voice.utterances:
            return voice.utterances[0].end - voice.utterances[0].start < duration
        return self.has_lexicon and bool(voice.words)


def own_phones_digest(recording: Recording) -> str | None:
    labelled = [voice.phones for voice in recording.voices if _has_phones(voice)]
    return content_stamp([[tuple(phone[:3]) for phone in phones] for phones in labelled]) if labelled else None


def _has_phones(voice: Voice) -> bool:
    return any(phone.kind == "speech" for phone in voice.phones)
