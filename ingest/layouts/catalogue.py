"""A corpus's recordings while they are being found, and the ways in which lists refer to them."""

import os
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from coartic.ingest.errors import InputError, Problem
from coartic.ingest.labels.files import LABEL_SUFFIXES
from coartic.ingest.layouts.pairing import AUDIO_SUFFIXES, closest, name_audio, pair_labels, recording_name, stem_of
from coartic.ingest.layouts.walk import Entry, composed, entry_of, walk
from coartic.ingest.sources import Source, file_stamp
from coartic.ingest.text import quoted


class Place(NamedTuple):
    """What an id in a list stands for: a recording, or one speaker's utterance in it."""

    source: Source
    start: int = 0
    speaker: str | None = None


class Catalogue:
    def __init__(self, root: str) -> None:
        self.root = root
        self.problems: list[Problem] = []
        self.entries = walk(root, self.problems)
        self.sources = name_audio(root, self.entries, self.problems)
        pair_labels(root, self.entries, self.sources, self.problems)
        self.places: dict[str, Place] = {}
        self.refused: set[str] = set()  # recordings that have no audio for a reason already reported
        self.speaker_attributes: dict[str, dict[str, str]] = {}

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in self.sources:
            names[stem_of(name).casefold()].append(name)
        return names

    def locate(self, path: str) -> str:
        return os.path.join(self.root, path)  # noqa: PTH118

    @contextmanager
    def reading(self, path: str) -> Iterator[None]:
        """Record a fault in a list as a problem, and go on."""
        try:
            yield
        except InputError as error:
            where = error.path.removeprefix(self.root + os.sep)
            self.problems.append(Problem(where or path, error.line, "error", error.message))

    def add(self, name: str) -> Source:
        if name not in self.sources:
            self.sources[name] = Source(name, self.root)
        return self.sources[name]

    def find(self, key: str, listing: Entry, line: int | None) -> Place:
        """Return what a list means by an id, name or path. One that matches nothing is a recording with no audio."""
        if key in self.places:
            return self.places[key]
        entry = entry_of(composed(key).replace("\\", "/").removeprefix("*/").removeprefix("./").strip("/"), "")
        if entry.suffix not in AUDIO_SUFFIXES and entry.suffix not in LABEL_SUFFIXES:
            entry = entry._replace(stem=stem_of(composed(entry.path)))
        name = recording_name(entry)
        if name in self.places:
            return self.places[name]
        # A list speaks first of its own part of the corpus: slt/etc/txt.done.data is about slt/wav.
        folder = listing.folder
        while True:
            if source := self.sources.get(recording_name(entry._replace(folder=f"{folder}/{entry.folder}"))):
                return Place(source)
            if not folder:
                break
            folder = folder.rpartition("/")[0]
        names = closest(name, self._by_stem.get(entry.stem.casefold(), []))
        if len(names) > 1:
            message = f"{quoted(key)} could be {names[0]} or {names[1]}; write its folder too"
            raise InputError(listing.path, message, line)
        return Place(self.sources[names[0]] if names else self.add(name))

    def resolve(self, written: str, listing: Entry) -> Entry | None:
        """Return the file that a list names, from the list's folder or one above it.

        A path from another machine is found by its longest tail that exists in the corpus.
        """
        path = Path(written.replace("\\", "/"))
        folder = Path(self.locate(listing.path)).parent
        bases = [folder, *folder.parents][: listing.path.count("/") + 1]
        above = [] if path.is_absolute() else Path(self.root).parents[:2]  # Kaldi's paths start above data/train
        tails = [Path(*path.parts[first:]) for first in range(1, len(path.parts))]
        tries = [(base, path) for base in [*bases, *above]] + [(base, tail) for tail in tails[:-1] for base in bases]
        for base, tail in tries + [(base, tail) for tail in tails[-1:] for base in bases]:
            candidate = os.path.normpath(base / tail)
            if os.path.isfile(candidate):  # noqa: PTH113 (it is False, and no error, for any odd name)
                inside = candidate.removeprefix(self.root + os.sep).replace(os.sep, "/")
                return entry_of(inside, file_stamp(Path(candidate).stat()))
        return None
