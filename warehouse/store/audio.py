"""Finds a warehouse's audio again. The warehouse stores frames and paths, but no sound."""

import atexit
import shutil
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

from duckdb import DuckDBPyConnection

from coartic.ingest.audio import read_info
from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import CoarticError, InputError
from coartic.ingest.files import StrPath
from coartic.ingest.timing import samples_to_ticks, to_seconds
from coartic.warehouse.store.builds import last_build


def corpus_folder(con: DuckDBPyConnection, moved_to: StrPath | None = None) -> Path:
    """Return the folder of the last build's corpus, or the one that it was moved to."""
    last = last_build(con)
    if last is None:
        raise CoarticError("this warehouse has no recordings yet; run `coartic build CORPUS`")
    folder = moved_to or last.corpus
    return Path(folder) if folder else demo_folder()


@cache
def demo_folder() -> Path:
    """Synthesise the demo in a folder that lasts as long as this process."""
    from coartic.ingest.demo import write_demo  # loads a synthesiser that real corpora do without

    temporary = mkdtemp(prefix="coartic-")
    atexit.register(shutil.rmtree, temporary, ignore_errors=True)
    write_demo(Path(temporary, "demo"))
    return Path(temporary, "demo")


def audio_source(folder: Path, recording: str, audio_path: str | None, duration: int) -> Source:
    """Return a stored recording's audio, once it is seen to be there and as long as it was."""
    if audio_path is None:
        raise CoarticError(f"{recording} was built from imported frames, without audio")
    path = folder / audio_path
    if not path.is_file():
        raise InputError(path, "is not there; if the corpus has moved, name its folder with --corpus")
    source = Source(recording, str(folder), audio_path)
    info = read_info(source)
    present_duration = samples_to_ticks(info.samples, info.rate)
    if present_duration != duration:
        raise InputError(
            path,
            f"lasts {to_seconds(present_duration):g} s, but lasted {to_seconds(duration):g} s at the last build; "
            "build again, or name the right folder with --corpus",
        )
    return source
