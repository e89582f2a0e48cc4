"""What a user can say about how transcripts are to be aligned."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Self

from coartic.ingest.errors import CoarticError
from coartic.warehouse.runtime.signatures import chosen


@dataclass(frozen=True)
class AlignOptions:
    """With neither a lexicon nor graphemes, the transcripts or labels are strings of phones."""

    lexicon: str | Path | None = None
    graphemes: bool = False
    grapheme_table: str | Path | None = None
    phone_strings: bool = False
    model: str | Path | None = None  # loaded if it exists, else trained and saved there
    rules: str | Path | None = None  # rewrite rules, whose variants are aligned but not trained on
    phone_set: str | Path | None = None  # whose classes the model's tree asks about

    @classmethod
    def of(cls, keywords: Mapping[str, Any]) -> Self:
        """Gather these options from a command's keywords."""
        return cls(**chosen(keywords, [field.name for field in fields(cls)]))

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
