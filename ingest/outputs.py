"""Writes a command's results: all of them or none, and never unasked over a person's work."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath, file_identity, refuse_folder, replacing, require_writable
from coartic.ingest.ledger import Ledger, OutputKind, digest_of

_DUCKDB_MARK = b"DUCK"  # follows a checksum of 8 bytes


class Outputs:
    """The files that a command will write. Making one refuses, before any work, those that may not be replaced.

    A file may be replaced if it is empty, or an unedited output of the same kind, or with `overwrite`. A warehouse
    and the command's `inputs` never are, nor is a person's file in `corpus`: a build would pass over its replacement.
    `known_digests` are those of earlier outputs that no ledger lists.
    """

    def __init__(
        self,
        kind: OutputKind,
        paths: Iterable[StrPath],
        *,
        overwrite: bool,
        inputs: Iterable[StrPath] = (),
        corpus: StrPath | None = None,
        known_digests: Collection[str] = (),
    ) -> None:
        self._kind = kind
        self._overwrite = overwrite
        self._inputs = {file_identity(path) for path in inputs if Path(path).is_file()}
        self._corpus = Path(corpus).resolve() if corpus else None
        self._known_digests = known_digests
        self._drafts: dict[Path, Path] = {}
        self._replacements = ExitStack()
        targets = [Path(path) for path in paths]
        self._check(targets)
        new_by_folder = {path.parent: path for path in targets if not path.exists()}
        for path in new_by_folder.values():
            require_writable(path)

    @contextmanager
    def writing(self) -> Iterator[None]:
        """Put every draft in its place once the block has succeeded."""
        with self._replacements:
            yield
            self._check(self._drafts)  # a person may have saved one in the meantime
            self._record()  # first, so that no output is ever there without its line

    def draft(self, path: StrPath) -> Path:
        """Return the file to write in place of `path`, inside `writing`."""
        draft = self._replacements.enter_context(replacing(path))
        self._drafts[Path(path)] = draft
        return draft

    @contextmanager
    def writing_one(self, path: StrPath) -> Iterator[Path]:
        """Yield the draft of a command's only file."""
        with self.writing():
            yield self.draft(path)

    def _check(self, paths: Iterable[Path]) -> None:
        ledger_of = cache(Ledger)
        for path in paths:
            refuse_folder(path)
            if not path.is_file() or not path.stat().st_size:
                continue
            if file_identity(path) in self._inputs:
                raise CoarticError(f"{path} is an input, and would be overwritten; give the output another name")
            if _is_database(path):
                raise CoarticError(f"{path} is a warehouse, and would be overwritten; give the output another name")
            target = _behind_link(path)
            is_in_corpus = self._corpus and (path.parent.resolve() / path.name).is_relative_to(self._corpus)
            if (self._overwrite and not is_in_corpus) or self._is_ours(target, ledger_of(target.parent)):
                continue
            if is_in_corpus:
                raise CoarticError(
                    f"{path} is one of the corpus's own files, so nothing was written; give another --out"
                )
            raise CoarticError(
                f"{path} was edited, or made elsewhere, so nothing was written; "
                "give the output another name, or replace it with --overwrite"
            )

    def _is_ours(self, path: Path, ledger: Ledger) -> bool:
        digest = digest_of(path)
        return ledger.versions(path.name).get(digest) == self._kind or digest in self._known_digests

    def _record(self) -> None:
        digests: defaultdict[Path, dict[str, str]] = defaultdict(dict)
        for path, draft in self._drafts.items():
            if draft.is_file():  # and not a pipe
                digests[draft.parent][_behind_link(path).name] = digest_of(draft)
        for folder, of_folder in digests.items():
            Ledger(folder).add(self._kind, of_folder)


def _behind_link(path: Path) -> Path:
    return path.resolve() if path.is_symlink() else path


def _is_database(path: Path) -> bool:
    with path.open("rb") as file:
        head = file.read(16)
    return head[8:12] == _DUCKDB_MARK and head.endswith(b"\0")
