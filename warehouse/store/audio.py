"""Finds a warehouse's audio again. The warehouse stores frames and paths, but no sound."""

import atexit
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import mkdtemp

from duckdb import DuckDBPyConnection

from coartic.ingest.audio import AudioInfo, read_info
from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import CoarticError, InputError
from coartic.ingest.files import StrPath
from coartic.ingest.stamps import sampled_digest
from coartic.ingest.text import first_few, unreadable
from coartic.ingest.timing import to_seconds
from coartic.warehouse.runtime.progress import warn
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


def audio_source(con: DuckDBPyConnection, folder: Path, recording: str) -> Source:
    """Return a stored recording's audio, once it is seen to be there and to be the sound that was measured."""
    # Format 1 has no column `sound`.
    query = "select audio_path, duration, columns('^(sound|recording)$') from stored_recordings where recording = ?"
    [(audio_path, duration, _, *stored_sound)] = con.execute(query, [recording]).fetchall()
    return checked_source(folder, recording, audio_path, duration, "".join(stored_sound))


def checked_source(folder: Path, recording: str, audio_path: str | None, duration: int, sound: str) -> Source:
    """Return the audio that a row of `stored_recordings` names, if it is the sound that the row describes."""
    if audio_path is None:
        raise CoarticError(f"{recording} was built without audio; add a sound file of that name and build again")
    path = folder / audio_path
    if not path.is_file():
        raise InputError(path, "is not there; if the corpus has moved, name its folder with --corpus")
    source = Source(recording, str(folder), audio_path)
    info = read_info(source)
    present_duration = info.duration
    remedy = "build again, or name the right folder with --corpus"
    if present_duration != duration:
        lengths = f"lasts {to_seconds(present_duration):g} s, but lasted {to_seconds(duration):g} s"
        raise InputError(path, f"{lengths} at the last build; {remedy}")
    if not sound_of(source, duration).startswith(sound):
        raise InputError(path, f"has changed since the last build; {remedy}")
    return source


def mp3_infos(con: DuckDBPyConnection, condition: str) -> dict[str, AudioInfo]:
    """Return the facts of the MP3 recordings that meet an SQL condition, and warn of any that cannot be found."""
    query = f"select recording from stored_recordings where audio_path ilike '%.mp3' and {condition} order by all"
    recordings = [recording for (recording,) in con.execute(query).fetchall()]
    infos = {}
    for recording in recordings:
        with suppress(InputError):
            infos[recording] = read_info(audio_source(con, corpus_folder(con), recording))
    if lost := [recording for recording in recordings if recording not in infos]:
        warn(
            f"the MP3 files of {first_few(lost, 3)} have moved or changed, so their TextGrids may be tens of ms off "
            "in Praat; build again, then export again"
        )
    return infos


def sound_of(source: Source, duration: int) -> str:
    """Return what tells a recording's sound from others, whatever its file is called.

    For a recording from format 1, only the start of this text is stored.
    """
    if source.audio_file is None:
        return ""
    try:
        return f"{duration}-{sampled_digest(source.locate(source.audio_file))}"
    except OSError as error:
        raise unreadable(source.path, error) from None
