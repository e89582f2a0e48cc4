"""A passage is a span of a recording and what its transcript says there. A placement is what was found in it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from coartic.ingest.records import Interval, Phone, Recording, State, Voice
from coartic.ingest.timing import to_seconds
from coartic.warehouse.alignment.spelling import Word

Reading = tuple[Word, ...]


class TypedEntry(NamedTuple):
    """A word of a transcript, as typed, and the ways to read it aloud. `voice` indexes the recording's voices.

    `1867` has several readings of several words. An empty reading lets it go unsaid, and a note has only that.
    """

    text: str
    readings: tuple[Reading, ...]
    voice: int

    @property
    def is_optional(self) -> bool:
        return () in self.readings

    @property
    def is_one_word(self) -> bool:
        return all(len(reading) == 1 for reading in self.readings)

    @property
    def likeliest_words(self) -> Reading:
        return self.readings[0] if self.readings else ()


class Passage(NamedTuple):
    """`has_word_edges` is False for a string of phones that marks no pauses. `voice` is that of its first entry."""

    start: int
    end: int
    voice: int
    transcript: str
    entries: Sequence[TypedEntry]
    has_word_edges: bool = True

    @property
    def seconds(self) -> float:
        return to_seconds(self.end - self.start)

    @property
    def has_one_voice(self) -> bool:
        return all(entry.voice == self.voice for entry in self.entries)

    @property
    def likeliest_words(self) -> list[Word]:
        return [word for entry in self.entries for word in entry.likeliest_words]


class HeardWord(NamedTuple):
    """`entry` indexes the passage's entries."""

    start: int
    end: int
    entry: int
    word: Word


class Gap(NamedTuple):
    """Where sound and text part: the entries that were not said, and whether other speech is there.

    With `is_repeat`, all of that speech may be a word beside it, said again.
    """

    start: int
    end: int
    unsaid: Sequence[int]
    has_speech: bool
    is_repeat: bool = False


@dataclass
class Placement:
    """The phones and pauses cover the passage, and so do the states. Words and gaps start and end with phones."""

    phones: list[Phone] = field(default_factory=list)
    states: list[State] = field(default_factory=list)
    words: list[HeardWord] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)
    score: float = 0.0  # the guide's log likelihood

    def add_to(self, voice: Voice) -> None:
        voice.phones += self.phones
        voice.states += self.states
        voice.words += [Interval(start, end, word.text) for start, end, _, word in self.words if word.text]


def unaligned_copy(recording: Recording) -> Recording:
    """Return a copy to which placements and problems can be added. Its voices have no words, phones or states."""
    voices = [replace(voice, phones=[], words=[], states=[]) for voice in recording.voices]
    return replace(recording, voices=voices, problems=list(recording.problems))


def text_of(entries: Sequence[TypedEntry]) -> str:
    return " ".join(entry.text for entry in entries)
