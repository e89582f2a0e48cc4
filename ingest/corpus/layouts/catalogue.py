"""A corpus's recordings while they are being found, and the ways in which lists refer to them."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from copy import copy
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from coartic.ingest.corpus.layouts.elan_links import follow_links
from coartic.ingest.corpus.layouts.neighbours import may_be_two_speakers
from coartic.ingest.corpus.layouts.pairing import (
    AUDIO_SUFFIXES,
    closest,
    linked_sounds,
    name_audio,
    pair_labels,
    recording_name,
    stem_of,
)
from coartic.ingest.corpus.layouts.walk import Entry, composed, entry_of
from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import InputError, Problem
from coartic.ingest.files import file_identity
from coartic.ingest.labels.files import LABEL_SUFFIXES
from coartic.ingest.stamps import content_stamp, file_stamp
from coartic.ingest.text import first_few, numbered_lines, quoted, read_text


class Place(NamedTuple):
    """What an id in a list stands for: a recording, or one speaker's utterance in it."""

    source: Source
    start: int = 0
    speaker: str | None = None
    is_utterance: bool = False
    audio_channel: int = 0


class Catalogue:
    """A corpus's files, paired into recordings by name. Each list that is read then adds to the recordings.

    A list is any file that speaks of many recordings, such as `wav.scp` or a manifest. `listing` is always one.
    """

    def __init__(self, root: str, entries: list[Entry], encoding: str | None, problems: list[Problem]) -> None:
        self.root = root
        self.encoding = encoding
        self.problems = problems
        self.notes: list[str] = []  # choices that the user should know of, and that are no faults
        self.entries = entries
        self.sources = name_audio(root, self.entries, self.problems)
        self.notes += pair_labels(root, self.entries, self.sources, encoding, self.problems)
        self.places: dict[str, Place] = {}  # by the ids that Kaldi's directories and Lhotse's manifests define
        self.sides: dict[tuple[str, int | str], Source] = {}  # the recording that a CTM's file and channel stand for
        self.channel_speakers: dict[str, Mapping[int, set[str | None]]] = {}  # by recording, where turns have channels
        self.explained: set[str] = set()  # recordings that lack audio or labels for a reason already dealt with
        self.rejected: dict[str, str] = {}  # recordings that do not say their sentence, with the list that says so
        self.speaker_attributes: dict[str, dict[str, str]] = {}
        spare = follow_links(linked_sounds(root, entries, self.sources), problems)
        self.explained.update(source.name for source in spare)
        self.note_files("gave no tiers to further sounds that an ELAN file links", [source.path for source in spare])

    @cached_property
    def _by_stem(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for name in self.sources:
            names[stem_of(name).casefold()].append(name)
        return names

    @cached_property
    def _by_path(self) -> dict[str, Entry]:
        return {composed(entry.path): entry for entry in self.entries}

    @cached_property
    def _by_file_name(self) -> dict[str, list[Entry]]:
        files = defaultdict(list)
        for entry in self.entries:
            files[stem_of(entry.path)].append(entry)
        return files

    @cached_property
    def label_owners(self) -> dict[str, Source]:
        """The recording that each label file was paired with."""
        return {label.path: source for source in self.sources.values() for label in source.labels if not label.load}

    @cached_property
    def _speaker_folders(self) -> set[str | None]:
        """The folders that hold audio directly, which are usually named for speakers."""
        return {_last_folder(name) for name, source in self.sources.items() if source.audio_file}

    def with_new_problems(self) -> "Catalogue":
        """Return a copy through which further lists can be read, with no effect on this one."""
        other = copy(self)
        other.problems = []
        other.sources = dict(self.sources)
        vars(other).pop("_by_stem", None)  # lists have since added recordings, and spares have gone
        return other

    def is_whole(self, key: str) -> bool:
        """Tell whether an id stands for a whole recording, and not an utterance in one."""
        return key not in self.places or not self.places[key].is_utterance

    def locate(self, path: str) -> str:
        return os.path.join(self.root, path)  # noqa: PTH118

    def file(self, folder: str, name: str) -> Entry | None:
        return self._by_path.get(f"{folder}/{name}".lstrip("/"))

    def nearest(self, name: str, listing: Entry) -> Entry | None:
        """Return the file of a name that lies beside or above a list, or else the corpus's only one."""
        above = (self.file(folder, name) for folder in _upwards(listing.folder))
        others = self._by_file_name.get(name, [])
        return next(filter(None, above), others[0] if len(others) == 1 else None)

    def text(self, entry: Entry) -> str:
        return read_text(self.locate(entry.path), self.encoding)

    def lines(self, entry: Entry) -> Iterator[tuple[int, str]]:
        return numbered_lines(self.text(entry))

    @contextmanager
    def reading(self) -> Iterator[None]:
        """Record a fault in a list as a problem, and go on."""
        try:
            yield
        except InputError as error:
            self.problems.append(error.as_problem()._replace(path=error.path.removeprefix(self.root + os.sep)))

    def note_files(self, outcome: str, paths: list[str]) -> None:
        if paths:
            count = f"{len(paths):,} {'file' if len(paths) == 1 else 'files'}"
            self.notes.append(f"{outcome}: {count} ({first_few(paths, 1)})")

    def add(self, name: str) -> Source:
        if name not in self.sources:
            self.sources[name] = Source(name, self.root)
        return self.sources[name]

    def add_audio(self, file: Entry, key: str, shared: bool = False) -> Source:
        """Return the recording of a listed file. One outside the corpus, or shared by ids, is named by its id."""
        is_inside = composed(file.path) in self._by_path
        own = self.sources.get(recording_name(file)) if is_inside else None
        if own and shared:
            self.explained.add(own.name)
        source = own if own and not shared else self.add(key)
        if source is not own and source.audio_file not in (None, file.path):  # another file has taken the name
            source = self.add(f"{key} ({content_stamp(file.path)})")
        source.audio_file = file.path
        source.audio_stamp = file.stamp
        return source

    def add_attributes(self, attributes: dict[str, dict[str, str]]) -> None:
        for speaker, values in attributes.items():
            self.speaker_attributes.setdefault(speaker, {}).update(values)

    def find_listed(self, written: str, listing: Entry, line: int | None, *, is_timed: bool = False) -> Source:
        """Return the recording that a table names, by the path of its audio or as `find` does."""
        file = self.resolve(written, listing) if written.lower().endswith(AUDIO_SUFFIXES) else None
        if file:
            folder_and_stem = "/".join(recording_name(file).split("/")[-2:])
            return self.add_audio(file, folder_and_stem)
        return self.find(written, listing, line, is_timed=is_timed).source

    def find(self, key: str, listing: Entry, line: int | None, *, is_timed: bool = False) -> Place:
        """Return what a list means by an id, name or path. One that matches nothing is a recording with no audio.

        Labels that are timed fit only one speaker's reading of a prompt, so `bob/a` is then never `ann/a`.
        """
        if key in self.places:
            return self.places[key]
        path = composed(key).replace("\\", "/").removeprefix("*/").removeprefix("./").strip("/")
        entry = entry_of(path, "")
        if entry.suffix not in AUDIO_SUFFIXES and entry.suffix not in LABEL_SUFFIXES:  # the dot is part of the name
            entry = entry._replace(stem=stem_of(composed(entry.path)))
        name = recording_name(entry)
        if name in self.places:
            return self.places[name]
        # A list speaks first of its own part of the corpus: slt/etc/txt.done.data is about slt/wav.
        for folder in _upwards(listing.folder):
            if source := self.sources.get(recording_name(entry._replace(folder=f"{folder}/{entry.folder}"))):
                return Place(source)
        names = closest(name, self._by_stem.get(entry.stem.casefold(), []))
        speaker = _last_folder(name)
        if speaker is not None and speaker in self._speaker_folders:
            # The same prompt in another speaker's folder is another recording.
            names = [other for other in names if _last_folder(other) == speaker]
        if is_timed:
            names = [other for other in names if not may_be_two_speakers(name, other)]
        if len(names) > 1:
            message = f"{quoted(key)} could be {names[0]} or {names[1]}; write its folder too"
            raise InputError(listing.path, message, line)
        return Place(self.sources[names[0]] if names else self.add(name))

    def require(self, written: str, listing: Entry, line: int | None) -> Entry:
        """Return the file that a list names, which must exist."""
        file = self.resolve(written, listing)
        if file is None:
            raise InputError(listing.path, f"{quoted(written, 200)} does not exist; correct the path", line)
        return file

    def resolve(self, written: str, listing: Entry) -> Entry | None:
        """Return the file that a list names, from the list's folder or one above it.

        A path from another machine is found by its longest tail that exists in the corpus.
        """
        path = written.replace("\\", "/")
        folders = _upwards(listing.folder)
        for folder in [*folders, "..", "../.."]:  # Kaldi's paths start above data/train
            candidate = os.path.normpath(os.path.join(self.root, folder, path))  # noqa: PTH118
            inside = candidate.removeprefix(self.root + os.sep).replace(os.sep, "/")
            if entry := self._by_path.get(composed(inside)):
                return entry
            if os.path.isfile(candidate):  # noqa: PTH113 (it is False, and no error, for any odd name)
                outside = entry_of(inside, file_stamp(Path(candidate).stat()))
                return self._by_identity.get(file_identity(candidate), outside)
        parts = composed(path).split("/")
        tails = (self.file(folder, "/".join(parts[first:])) for first in range(1, len(parts)) for folder in folders)
        return next(filter(None, tails), None)

    @cached_property
    def _by_identity(self) -> dict[tuple[int, int], Entry]:
        """The corpus's files by device and inode, since a list may reach one through a link."""
        return {file_identity(self.locate(entry.path)): entry for entry in self.entries}


def _last_folder(name: str) -> str | None:
    return name.casefold().split("/")[-2] if "/" in name else None


def _upwards(folder: str) -> list[str]:
    """Return a folder and each one above it, ending with the corpus's own, which is the empty string."""
    parts = folder.split("/") if folder else []
    return ["/".join(parts[:depth]) for depth in range(len(parts), -1, -1)]
