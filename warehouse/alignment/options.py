"""What a user can say about how transcripts are to be aligned."""

from dataclasses import dataclass
from pathlib import Path

from coartic.ingest.errors import CoarticError


@dataclass(frozen=True)
class AlignOptions:
    """With neither a lexicon nor graphemes, the transcripts or labels are strings of phones."""

    lexicon: str | Path | None = None
    graphemes: bool = False
    grapheme_table: str | Path | None = None
    phone_strings: bool = False
    model: str | Path | None = None  # loaded if it exists, else trained and saved there
    rules: str | Path | None = None  # rewrite rules, whose variants are aligned but not trained on

    def __post_init__(self) -> None:
        if bool(self.lexicon) + self.spells_out + self.phone_strings > 1:
            raise CoarticError("give only one of --lexicon, --graphemes and --phone-strings")
        if self.rules and not self.lexicon:
            raise CoarticError("--rules rewrite the entries of a lexicon; give one with --lexicon")

    @property
    def spells_out(self) -> bool:
        return bool(self.graphemes or self.grapheme_table)

    @property
    def is_on(self) -> bool:
        return bool(self.lexicon or self.spells_out or self.phone_strings or self.model)
