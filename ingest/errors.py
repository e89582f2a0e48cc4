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
