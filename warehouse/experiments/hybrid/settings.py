"""What a user can say about a hybrid experiment."""

from dataclasses import dataclass

from coartic.ingest.errors import CoarticError

STEP_MS = 10
WINDOWS_MS = (70, 130, 190, 250, 310)
MAX_WINDOW_MS = 1010
WEIGHTS = 1_000_000
EPOCHS = 6.0
VOCABULARY, MIN_PHONES, WORD_WINDOW_MS = 35_000, 3, 190


@dataclass(frozen=True)
class HybridSettings:
    """One in `test_every` speakers is held out, or with fewer speakers than that, one in as many recordings."""

    wiener: bool = False
    rasta: bool = False
    weights: int = WEIGHTS
    epochs: float = EPOCHS
    test_every: int = 10

    def __post_init__(self) -> None:
        if not 1000 <= self.weights <= 100_000_000:
            raise CoarticError("--weights must be from 1,000 to 100,000,000")
        if not 0 < self.epochs <= 1000:
            raise CoarticError("--epochs must be above 0, and 1,000 at most")
        if self.test_every < 2:
            raise CoarticError("--test-every must be 2 or more")

    @property
    def features(self) -> str:
        return "plp" + "+wiener" * self.wiener + "+rasta" * self.rasta


def window_frames(window_ms: int) -> int:
    if window_ms % (2 * STEP_MS) != STEP_MS or not 0 < window_ms <= MAX_WINDOW_MS:
        raise CoarticError(
            f"a window of {window_ms} ms has no middle frame or is too long; give 10, 30, 50, ... {MAX_WINDOW_MS}"
        )
    return window_ms // STEP_MS
