"""What a user can say about a hybrid experiment."""

from dataclasses import dataclass
from typing import Annotated

from coartic.ingest.errors import CoarticError
from coartic.warehouse.experiments.splits import Split
from coartic.warehouse.runtime.options import SPLITTING
from coartic.warehouse.runtime.signatures import Option

STEP_MS = 10
WINDOWS_MS = (70, 130, 190, 250, 310)
MAX_WINDOW_MS = 1010
WEIGHTS = 1_000_000
FOLDS = 10
# For isolated words.
VOCABULARY = 35_000
MIN_PHONES = 3
WORD_WINDOW_MS = 190

Wiener = Annotated[bool, Option("Filter additive noise out of the PLP frames.", flags=("--wiener/--no-wiener",))]
Rasta = Annotated[bool, Option("Filter the channel out of the PLP frames.", flags=("--rasta/--no-rasta",))]
Weights = Annotated[int, Option("Each net's size.", "N", min=1000, max=100_000_000)]
Epochs = Annotated[
    float | None, Option("Passes over the training frames. By default, as many as help on a validation set.", "N")
]
HybridFolds = Annotated[
    int,
    Option(
        "The number of folds, of which one is tested: by default the last.",
        "K",
        flags=("--folds", "--test-every"),
        group=SPLITTING,
    ),
]


@dataclass(frozen=True, kw_only=True)
class HybridSettings:
    """The frames that the nets see, their size, and how long they are trained."""

    wiener: bool = False
    rasta: bool = False
    weights: int = WEIGHTS
    epochs: float | None = None

    def __post_init__(self) -> None:
        if self.epochs is None:
            return
        if not 0 < self.epochs <= 1000:
            raise CoarticError("--epochs must be above 0, and 1,000 at most")
        object.__setattr__(self, "epochs", float(self.epochs))  # so that 6 and 6.0 continue the same run

    @property
    def features(self) -> str:
        filters = {"wiener": self.wiener, "rasta": self.rasta}
        return "+".join(["plp", *(name for name, is_on in filters.items() if is_on)])


def one_test_set(folds: int, only_fold: int | None, test: str | None) -> Split:
    """Nets are slow to train, so only one fold is tested: the last, unless another is named."""
    if test is None and only_fold is None:
        only_fold = folds - 1
    return Split(folds=folds, only_fold=only_fold, test=test, default_folds=FOLDS)


def window_frames(window_ms: int) -> int:
    n_frames, remainder = divmod(window_ms, STEP_MS)
    if remainder or n_frames % 2 == 0 or not 0 < window_ms <= MAX_WINDOW_MS:
        raise CoarticError(
            f"a window of {window_ms} ms has no middle frame or is too long; give 10, 30, 50, ... {MAX_WINDOW_MS}"
        )
    return n_frames
