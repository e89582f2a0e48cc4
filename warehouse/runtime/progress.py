"""Messages on standard error. Progress is a bar on a terminal, and a line for each step elsewhere."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar

from coartic.ingest.errors import Problems

Advance = Callable[[float], None]

_is_quiet = False
_already_shown: ContextVar[set[str] | None] = ContextVar("already_shown", default=None)


def set_quiet(quiet: bool = True) -> bool:
    """Hide progress and notes from now on, or show them again, and return the earlier setting.

    Warnings, such as of files that were left out, are always shown.
    """
    global _is_quiet
    earlier = _is_quiet
    _is_quiet = quiet
    return earlier


def say(message: str) -> None:
    """Tell the user something that they could do without."""
    if not _is_quiet:
        warn(message)


def warn(message: str) -> None:
    """Tell the user something that bears on a result, even when asked to be quiet."""
    if (shown := _already_shown.get()) is not None:
        if message in shown:
            return
        shown.add(message)
    with suppress(BrokenPipeError):  # the work goes on, though nobody reads of it
        print(message, file=sys.stderr, flush=True)


@contextmanager
def each_warning_once() -> Iterator[None]:
    """For work of many parts, which may each have the same thing to say."""
    token = _already_shown.set(set())
    try:
        yield
    finally:
        _already_shown.reset(token)


def warn_of(problems: Problems, where_to_see_all: str = "") -> None:
    """Tell the user of the files that were skipped or repaired, if there are any."""
    if problems:
        warn(f"Problems: {problems.tally()}{problems.listing(where_to_see_all)}")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


@contextmanager
def step(description: str, total: float | None = None) -> Iterator[Advance]:
    """Show a step while it runs, and yield a function that advances it towards `total`."""
    if _is_quiet or not sys.stderr.isatty():
        say(description)
        yield lambda amount: None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(description), total=total)
        yield lambda amount: bar.advance(task, amount)
