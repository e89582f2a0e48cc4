"""What a user can say about how a corpus is to be read."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any, Self

from coartic.ingest.errors import CoarticError
from coartic.ingest.labels.files import suffix_of
from coartic.ingest.phonology.named import LABEL_LISTS, labels_in, list_text, named_kinds
from coartic.ingest.text import check_encoding

SPEAKER_RULES = ("auto", "folder", "tier", "recording", "one")


@dataclass(frozen=True, kw_only=True)
class CorpusOptions:
    """Every field is text or None, so the options are their own JSON."""

    phone_tier: str | None = None
    word_tier: str | None = None
    speaker: str | None = None  # one of SPEAKER_RULES, or a pattern with {speaker}
    pattern: str | None = None  # for file names, such as {text}_{speaker}_{index}
    labels: str | None = None  # the folder, file or suffix whose phones count, where there are several
    audio_channel: str | None = None  # 2 for everyone, or Ann=1,Bob=2
    speaker_table: str | None = None
    encoding: str | None = None  # of the text files that are not Unicode
    pause_labels: str | None = None
    noise_labels: str | None = None
    speech_labels: str | None = None
    phone_set: str | None = field(default=None, repr=False)  # it says which labels are phones; stamps digest its file

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Self:
        """Gather these options from a command's keywords."""
        given = {one.name: keywords[one.name] for one in fields(cls) if keywords.get(one.name) is not None}
        lists = {name: list_text(labels_in(given[name])) for name in LABEL_LISTS if name in given}
        return cls(**{name: str(value) for name, value in (given | lists).items()})

    def __post_init__(self) -> None:
        if self.speaker not in (None, *SPEAKER_RULES) and "{speaker" not in str(self.speaker):
            raise CoarticError(
                f'--speaker "{self.speaker}" is unknown; give one of {", ".join(SPEAKER_RULES)}, '
                'or a pattern for file names such as "{speaker}_{rest}"'
            )
        self.channels_by_speaker()
        check_encoding(self.encoding)
        named_kinds(vars(self))

    def names_labels(self, path: str) -> bool:
        """Tell whether --labels names a file of the corpus, one of its folders, or its ending, as `palign` does."""
        wanted = self._wanted_labels
        has_ending = path.rpartition(".")[0].endswith(f"-{wanted.lstrip('-')}")
        return bool(wanted) and (f"/{wanted}/" in f"/{path}/" or has_ending)

    def prefers_labels(self, path: str) -> bool:
        """Tell whether --labels chooses a file among its rivals, by naming it or its suffix."""
        wanted = self._wanted_labels
        return self.names_labels(path) or (bool(wanted) and suffix_of(path)[1:] == wanted.lower().lstrip("*."))

    @property
    def _wanted_labels(self) -> str:
        return (self.labels or "").removeprefix("./").strip("/")

    def channels_by_speaker(self) -> dict[str, int]:
        """Return the audio channel of each named speaker; the empty name stands for everyone."""
        pairs = [part.rpartition("=") for part in self.audio_channel.split(",")] if self.audio_channel else []
        if not all(number.strip().isdecimal() and int(number) > 0 for _, _, number in pairs):
            raise CoarticError(
                f'--audio-channel "{self.audio_channel}" is not understood; give a number from 1, or "Ann=1,Bob=2"'
            )
        channels = {speaker.strip(): int(number) for speaker, _, number in pairs}
        if len(channels) < len(pairs):
            raise CoarticError(f'--audio-channel "{self.audio_channel}" names a speaker twice; give each one channel')
        return channels
