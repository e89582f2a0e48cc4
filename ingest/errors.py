"""The errors that users see, and the problems that a build records."""

from os import PathLike
from typing import Literal, NamedTuple


class Problem(NamedTuple):
    """A row of `ingest_problems`: an `error` was skipped, a `warning` was repaired or flagged."""

    path: str
    line: int | None
    severity: Literal["error", "warning"]
    message: str

    def __str__(self) -> str:
        return f"{self.severity}: {InputError(self.path, self.message, self.line)}"


class CoarticError(Exception):
    """A fault that the user can remedy. The command line prints its message and no traceback."""


class InputError(CoarticError):
    """A file that cannot be used. The message gives the cause and the remedy."""

    def __init__(self, path: str | PathLike[str], message: str, line: int | None = None) -> None:
        super().__init__(path, message, line)
        self.path, self.message, self.line = str(path), message, line

    def __str__(self) -> str:
        place = self.path if self.line is None else f"{self.path}:{self.line}"
        return f"{place}: {self.message}"

    def as_problem(self) -> Problem:
        return Problem(self.path, self.line, "error", self.message)


class Problems(list[Problem]):
    """The faults that a command met in its input."""

    SHOWN = 5

    def distinct(self) -> "Problems":
        """Return each problem once, errors first. A file that is read twice shows its faults twice."""
        return Problems(sorted(set(self), key=lambda one: (one.severity, one.path, one.line or 0, one.message)))

    def errors(self) -> "Problems":
        return Problems(problem for problem in self.distinct() if problem.severity == "error")

    def tally(self) -> str:
        skipped = len(self.errors())
        return f"{len(self.distinct()):,}" + (f" ({skipped:,} skipped)" if skipped else "")

    def listing(self, where_to_see_all: str = "") -> str:
        """Return the first few problems, each on a new line."""
        problems = self.distinct()
        lines = [str(problem) for problem in problems[: self.SHOWN]]
        if len(problems) > self.SHOWN:
            pointer = f"; see them with: {where_to_see_all}" if where_to_see_all else ""
            lines.append(f"and {len(problems) - self.SHOWN:,} more{pointer}")
        return "".join(f"\n  {line}" for line in lines)
