"""Lists the matrices that a file or folder holds."""

import os
from collections.abc import Callable, Iterator, Mapping
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from typing import NamedTuple

from coartic.ingest.corpus.layouts.catalogue import Catalogue
from coartic.ingest.corpus.layouts.walk import Entry, entry_of, walk
from coartic.ingest.errors import CoarticError, InputError
from coartic.ingest.matrices.htk import read_htk
from coartic.ingest.matrices.kaldi import list_archive, parse_location, read_kaldi
from coartic.ingest.matrices.matrix import Matrix
from coartic.ingest.matrices.npy import read_npy
from coartic.ingest.matrices.request import Request, split_glob
from coartic.ingest.stamps import file_stamp
from coartic.ingest.text import quoted, unreadable

_HTK_SUFFIXES = (".htk", ".mfc", ".mfcc", ".plp", ".fbk", ".fbank", ".fea", ".feat", ".cmp")
# A folder is taken for its files of the first of these kinds that it has.
_KINDS = ((".ark",), (".npy",), _HTK_SUFFIXES, (".parquet",))


class Listed(NamedTuple):
    """A matrix that has been found but not read."""

    key: str  # the id or name of its recording or utterance
    listing: Entry  # the file that gives the key
    line: int | None
    file: Entry
    stamp: str
    load: Callable[[], Matrix]
    kind: str  # htk, kaldi, npy or parquet


def list_matrices(request: Request, catalogue: Catalogue) -> list[Listed]:
    """Return the matrices at a request's path. Faults go to the catalogue's problems."""
    listed: list[Listed] = []
    for entry in _files(request, catalogue):
        with catalogue.reading():
            try:
                for item in _matrices_in(entry, request, catalogue):
                    listed.append(item)  # those before a fault are kept
            except OSError as error:
                raise unreadable(entry.path, error) from None
    return listed


def _files(request: Request, catalogue: Catalogue) -> list[Entry]:
    written, pattern = split_glob(request.path)
    path = Path(catalogue.locate(written))
    if path.is_file():
        return [entry_of(os.path.normpath(written).replace(os.sep, "/"), file_stamp(path.stat()))]
    if not path.is_dir():
        raise CoarticError(f"--frames {request.name}: {request.path} does not exist; give a file or folder of frames")
    prefix = "" if written == "." else Path(written).as_posix() + "/"
    entries = [entry_of(prefix + entry.path, entry.stamp) for entry in walk(str(path), catalogue.problems)]
    if pattern:
        return [entry for entry in entries if fnmatch(entry.path.rpartition("/")[2], pattern)]
    scripts = [entry for entry in entries if (entry.stem, entry.suffix) == ("feats", ".scp")]
    by_kind = ([entry for entry in entries if entry.suffix in suffixes] for suffixes in _KINDS)
    return scripts or next(filter(None, by_kind), [])


def _matrices_in(entry: Entry, request: Request, catalogue: Catalogue) -> Iterator[Listed]:
    path = catalogue.locate(entry.path)
    folder = Path(split_glob(request.path)[0]).as_posix() + "/"
    own_key = f"{entry.folder}/{entry.stem}".removeprefix(folder).lstrip("/")

    def listed(key: str, load: Callable[[], Matrix], kind: str) -> Listed:
        return Listed(key, listing=entry, line=None, file=entry, stamp=entry.stamp, load=load, kind=kind)

    if entry.suffix == ".scp":
        yield from _scripted(entry, catalogue)
    elif entry.suffix in (".ark", ".txt"):
        yield from (listed(key, partial(read_kaldi, path, offset), "kaldi") for key, offset in list_archive(path))
    elif entry.suffix == ".npy":
        yield listed(own_key, partial(read_npy, path, request.transposed), "npy")
    elif entry.suffix == ".parquet":
        # Polars and PyArrow are slow to load.
        from coartic.ingest.matrices.parquet import Rows, list_recordings, read_parquet

        shares: Mapping[str, Rows | None] = list_recordings(path) or {own_key: None}
        for key, rows in shares.items():
            yield listed(key, partial(read_parquet, path, entry.stamp, rows), "parquet")
    else:
        yield listed(own_key, partial(read_htk, path), "htk")


def _scripted(script: Entry, catalogue: Catalogue) -> Iterator[Listed]:
    """Yield the matrices that a Kaldi script (.scp) points to."""
    files: dict[str, Entry | None] = {}
    for line, text in catalogue.lines(script):
        key = text.split(None, 1)[0]
        location = text[len(key) :].strip()
        written, offset, rows, columns = parse_location(location)
        if written not in files:
            files[written] = None if location.endswith("|") else catalogue.resolve(written, script)
        if file := files[written]:
            load = partial(read_kaldi, catalogue.locate(file.path), offset, rows, columns)
            yield Listed(key, script, line, file, f"{file.stamp}{offset, rows, columns}", load, "kaldi")
        elif location.endswith("|"):
            message = f"the command {quoted(location)} is never run; write its output to an archive, and list that"
            catalogue.problems.append(InputError(script.path, message, line).as_problem())
        else:
            message = f"{quoted(written, 200)} does not exist; write `name file.ark:offset`, with a correct path"
            catalogue.problems.append(InputError(script.path, message, line).as_problem())
