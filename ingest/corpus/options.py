"""What a user can say about how a corpus is to be read."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from typing import Self

from coartic.ingest.errors import CoarticError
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

    @classmethod
    def of(cls, keywords: Mapping[str, object]) -> Self:
        """Gather these options from a command's keywords."""
        names = [field.name for field in fields(cls)]
        return cls(**{name: str(keywords[name]) for name in names if keywords.get(name) is not None})

    def __post_init__(self) -> None:
        if self.speaker not in (None, *SPEAKER_RULES) and "{speaker" not in str(self.speaker):
            raise CoarticError(
                f'--speaker "{self.speaker}" is unknown; give one of {", ".join(SPEAKER_RULES)}, '
                'or a pattern for file names such as "{speaker}_{rest}"'
            )
        self.channels_by_speaker()
        check_encoding(self.encoding)

    def names_labels(self, path: str) -> bool:
        """Tell whether --labels names a file of the corpus, or one of its folders."""
        wanted = (self.labels or "").removeprefix("./").strip("/")
        return bool(wanted) and f"/{wanted}/" in f"/{path}/"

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
