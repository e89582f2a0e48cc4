"""Finds a warehouse's audio again. The warehouse stores frames and paths, but no sound."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from duckdb import DuckDBPyConnection

from coartic.ingest.audio import read_info
from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import CoarticError, InputError
from coartic.ingest.files import StrPath
from coartic.ingest.timing import samples_to_ticks, to_seconds


@contextmanager
def corpus_folder(con: DuckDBPyConnection, moved_to: StrPath | None = None) -> Iterator[Path]:
    """Yield the folder of the last build's corpus, or the one that it was moved to."""
    last = con.execute("select corpus from stored_builds order by build desc limit 1").fetchone()
    if last is None:
        raise CoarticError("this warehouse has no recordings yet; run `coartic build CORPUS`")
    if folder := moved_to or last[0]:
        yield Path(folder)
        return
    from coartic.ingest.demo import write_demo

    with TemporaryDirectory() as temporary:
        write_demo(temporary)
        yield Path(temporary)


def audio_source(folder: Path, recording: str, audio_path: str | None, duration: int) -> Source:
    """Return a stored recording's audio, once it is seen to be there and as long as it was."""
    if audio_path is None:
        raise CoarticError(f"{recording} was built from imported frames, without audio")
    source, path = Source(recording, str(folder), audio_path), folder / audio_path
    if not path.is_file():
        raise InputError(path, "is not there; if the corpus has moved, name its folder with --corpus")
    info = read_info(source)
    if (now := samples_to_ticks(info.samples, info.rate)) != duration:
        raise InputError(
            path,
            f"lasts {to_seconds(now):g} s, but lasted {to_seconds(duration):g} s at the last build; "
            "build again, or name the right folder with --corpus",
        )
    return source
