"""The options that the commands on word models share."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Annotated

from coartic.ingest.files import StrPath
from coartic.warehouse.runtime.options import Limits, ReadingKeywords
from coartic.warehouse.runtime.signatures import Option

DEFAULT_FOLDS = 4
DEFAULT_STATES = 6

VocabularyName = Annotated[
    StrPath | None, Option("Use only strings of these words: english, mandarin, or a TOML file.", "NAME")
]
ContextLexicon = Annotated[
    StrPath | None, Option("Group the neighbours of a word by their first and last phones in this lexicon.", "FILE")
]
States = Annotated[int, Option("States a word, in the uniphone and triphone HMMs.", "N", min=1, max=30)]
NBest = Annotated[int, Option("How many word strings to give for each.", "N", min=1, max=1000)]
Paths = StrPath | Sequence[StrPath]


class WordKeywords(ReadingKeywords, Limits, total=False):
    """How to read the corpus, and how much of the machine to use."""


def paths_in(paths: Paths) -> list[Path]:
    """Return one path or several as a list. Commas do not separate them, since a file's name may hold one."""
    return [Path(paths)] if isinstance(paths, str | PathLike) else [Path(path) for path in paths]
