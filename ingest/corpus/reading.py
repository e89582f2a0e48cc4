"""The one loop over a corpus's recordings. A recording that cannot be used is noted, and the rest go on."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, Literal, TypeVar

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.sources import Source
from coartic.ingest.corpus.voices import read_recording
from coartic.ingest.errors import InputError, Problems
from coartic.ingest.records import Recording

Result = TypeVar("Result")
# Applies a function to items and yields the results in order: `map`, or one that uses threads and shows progress.
Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]]


def map_recordings(
    work: Callable[[Source], Result], sources: Sequence[Source], problems: Problems, mapper: Mapper = map
) -> Iterator[tuple[Source, Result]]:
    """Yield each source with the result of `work`. One for which it raises InputError goes to `problems` instead."""

    def attempt(source: Source) -> Result | InputError:
        try:
            return work(source)
        except InputError as error:
            return error

    for source, outcome in zip(sources, mapper(attempt, sources), strict=True):
        if isinstance(outcome, InputError):
            problems.append(outcome.as_problem())
        else:
            yield source, outcome


def read_recordings(
    work: Callable[[Source, Recording], Result],
    sources: Sequence[Source],
    options: CorpusOptions,
    problems: Problems,
    mapper: Mapper = map,
    needs: Literal["phones", "text"] | None = None,
) -> Iterator[tuple[Source, Result]]:
    """Read each recording's labels, and yield its source with what `work` makes of them.

    `problems` also gets the faults of the recordings that could be used, those that `work` adds to them included.
    """

    def read(source: Source) -> tuple[Recording, Result]:
        recording = read_recording(source, options, needs)
        return recording, work(source, recording)

    for source, (recording, result) in map_recordings(read, sources, problems, mapper):
        problems.extend(recording.problems)
        yield source, result
