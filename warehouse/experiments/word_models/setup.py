"""What a user chooses about an experiment on words."""

from dataclasses import dataclass, field
from pathlib import Path

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath
from coartic.warehouse.store.database import transaction

MAX_STATES = 30


@dataclass(frozen=True)
class Setup:
    """`vocabulary` is a shipped name or a file. `test` is a pattern for test recordings, in place of speaker folds."""

    corpus: str | Path
    reading: CorpusOptions = field(default_factory=CorpusOptions)
    vocabulary: str | Path | None = None
    lexicon: str | Path | None = None
    folds: int = 4
    test: str | None = None
    states: int = 6
    threads: int | None = None

    def __post_init__(self) -> None:
        if not 1 <= self.states <= MAX_STATES:
            raise CoarticError(f"--states must be between 1 and {MAX_STATES}")


def check_writable(db: StrPath) -> None:
    """Refuse a foreign or locked file before the training, not after it."""
    if Path(db).exists():
        with transaction(db):
            pass
