"""What a result was made from, and whether that has changed since.

Files are judged by their content, so a `touch` or a copy changes nothing. They are read only when their stamps differ.
"""

import hashlib
import json
import os
import shlex
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from duckdb import DuckDBPyConnection

from coartic.ingest.corpus.finding import Corpus, find_corpus
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.sources import LabelSource, Source
from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath
from coartic.ingest.stamps import content_stamp, file_stamp, sampled_digest
from coartic.warehouse.runtime.signatures import flag_of, parameters_of
from coartic.warehouse.store.results import VARIANTS

_NAMES_OR_FILES = ("rules", "phone_set", "vocabulary")
_INPUT_FILES = ("lexicon", "grapheme_table", *_NAMES_OR_FILES)
_PATHS = ("corpus", "model", *_INPUT_FILES)  # a model is written, not read
_UNREADABLE = "unreadable"

# Takes what `find_corpus` does. A build gives one that lists each corpus once.
CorpusFinder = Callable[[str, CorpusOptions, bool], Corpus]


@dataclass(frozen=True)
class Provenance:
    """A row of `stored_result_inputs`. `options` are the command's keywords, with paths that hold from any folder."""

    command: str
    options: dict[str, Any]
    digests: dict[str, str]
    made_at: int = 0
    checked_stamp: str = ""
    stale_because: str | None = None

    @classmethod
    def of(
        cls, command: str, function: Callable[..., Any], given: Mapping[str, Any], found: Corpus | None = None
    ) -> Self:
        """Note the inputs of a command, before it reads them. `function` is its flat function."""
        defaults = {one.name: one.default for one in parameters_of(function)}
        options = {
            name: _as_recorded(name, value)
            for name, value in given.items()
            if name in defaults and value is not None and not _is_default(value, defaults[name])
        }
        return cls(command, options, {}).renewed((lambda *_: found) if found else find_corpus)

    @property
    def needs_training(self) -> bool:
        return self.command != VARIANTS or "automatic" in self.options

    @property
    def command_line(self) -> str:
        words = ["coartic", *self.command.split(), self.options["corpus"]]
        for name, value in self.options.items():
            if isinstance(value, bool):
                words.append(flag_of(name if value else f"no_{name}"))
            elif name != "corpus":
                words += [flag_of(name), ",".join(map(str, value)) if isinstance(value, list) else str(value)]
        return shlex.join(words)

    def renewed(self, find: CorpusFinder = find_corpus) -> Self:
        """Return the provenance of a result that is made now."""
        sources = self._sources(find)
        return replace(
            self,
            digests=dict(self._digests(sources)),
            made_at=time.time_ns() // 1000,
            checked_stamp=self._stamp(sources),
            stale_because=None,
        )

    def checked(self, find: CorpusFinder = find_corpus) -> Self:
        """Return it with `stale_because` as the files now have it."""
        try:
            sources = self._sources(find)
        except (CoarticError, OSError):
            reason = f"{self.options['corpus']} is gone or cannot be read"
            return replace(self, checked_stamp=_UNREADABLE, stale_because=reason)
        stamp = self._stamp(sources)
        if stamp == self.checked_stamp:
            return self
        return replace(self, checked_stamp=stamp, stale_because=self._first_change(sources))

    def moved(self, old_root: StrPath, new_root: StrPath) -> Self:
        """Follow a corpus to its new place, with the files that lay in it or have moved along with it."""
        options = dict(self.options)
        for name, path in self._paths(_PATHS).items():
            relative = os.path.relpath(path, old_root)
            new = Path(os.path.normpath(Path(new_root, relative)))
            is_inside = Path(relative).parts[:1] != (os.pardir,)
            if (new.exists() or not path.exists()) if is_inside else (new.exists() and not path.exists()):
                options[name] = str(new)
        return replace(self, options=options)

    def store(self, con: DuckDBPyConnection, run: int | None) -> None:
        """Record it for a run of an experiment, or with None for the comparison of pronunciations."""
        made = [run, self.made_at, self.command, json.dumps(self.options), self.command_line, json.dumps(self.digests)]
        con.execute("delete from stored_result_inputs where run is not distinct from ?", [run])
        con.execute(
            "insert into stored_result_inputs values (?, ?, ?, ?, ?, ?, ?, ?)",
            [*made, self.checked_stamp, self.stale_because],
        )

    def _paths(self, names: Sequence[str]) -> dict[str, Path]:
        paths = {name: Path(str(self.options[name])) for name in names if name in self.options}
        return {name: path for name, path in paths.items() if path.is_absolute()}

    def _files(self) -> dict[str, Path]:
        """Return the inputs that are single files. A table of transcriptions is one."""
        files = self._paths(_INPUT_FILES)
        if "rules" in self.options and "rules" not in files:
            from coartic.ingest.phonology.rules.reader import find_rules  # every build imports this module

            files["rules"] = find_rules(self.options["rules"])
        corpus = Path(self.options["corpus"])
        return files | {"table": corpus} if corpus.is_file() else files

    def _sources(self, find: CorpusFinder) -> list[Source]:
        corpus = self.options["corpus"]
        if Path(corpus).is_file():
            return []
        return find(corpus, CorpusOptions.of(self.options), self.needs_training).sources

    def _stamp(self, sources: Sequence[Source]) -> str:
        files = [(str(path), _read(lambda file: file_stamp(file.stat()), path)) for path in self._files().values()]
        return content_stamp(files, [(one.name, one.split, one.audio_stamp, one.label_stamp) for one in sources])

    def _digests(self, sources: Sequence[Source]) -> Iterator[tuple[str, str]]:
        """Yield each input's name and digest, the slowest last."""
        for name, path in self._files().items():
            yield name, _read(_whole_digest, path)
        yield "list of recordings", content_stamp([source.name for source in sources])
        yield "labelling", content_stamp([_labelling(source) for source in sources])
        # Without training, only a sound file's header is read.
        digest = partial(_read, _whole_digest if self.needs_training else sampled_digest)
        yield "audio", content_stamp([source.audio and digest(source.audio) for source in sources])

    def _first_change(self, sources: Sequence[Source]) -> str | None:
        files = self._files()
        for name, digest in self._digests(sources):
            if digest == self.digests.get(name):
                continue
            if name not in files:
                return f"the corpus's {name} has changed"
            return f"{files[name]} {'is gone or cannot be read' if digest == _UNREADABLE else 'has changed'}"
        return None


def stored_provenances(con: DuckDBPyConnection) -> dict[int | None, Provenance]:
    """Return them by run. The comparison of pronunciations has None."""
    rows = con.execute(
        "select run, command, options, digests, made_at, checked_stamp, stale_because from stored_result_inputs"
    ).fetchall()
    return {
        run: Provenance(command, json.loads(options), json.loads(digests), *rest)
        for run, command, options, digests, *rest in rows
    }


def _is_default(value: Any, default: Any) -> bool:
    if isinstance(value, list):
        return tuple(value) == default
    return value == default or (value is False and default is None)


def _as_recorded(name: str, value: Any) -> Any:
    if isinstance(value, bool | list):
        return value
    is_path = name in _PATHS and isinstance(value, str | os.PathLike) and (value or name == "corpus")
    if is_path and (name not in _NAMES_OR_FILES or Path(value).is_file()):
        return os.path.abspath(value)  # noqa: PTH100 (as `find_corpus` spells a corpus's root)
    return str(value)


def _labelling(source: Source) -> tuple[object, ...]:
    labels = [(label.path, _label_digest(source, label)) for label in source.labels]
    return labels, source.speaker, source.folder, source.audio_channel, source.split


def _label_digest(source: Source, label: LabelSource) -> str:
    """A recording's share of a list is already stamped by its content."""
    return label.stamp if label.load else _read(_whole_digest, Path(source.locate(label.path)))


def _whole_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _read(digest: Callable[[Path], str], path: Path) -> str:
    try:
        return digest(path)
    except OSError:
        return _UNREADABLE
