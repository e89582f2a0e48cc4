"""Finds the stretch of a recording that a name or a token's id stands for."""

from difflib import get_close_matches
from typing import NamedTuple

from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.ingest.timing import to_seconds, to_ticks
from coartic.warehouse.store.definitions import script


class StoredSpan(NamedTuple):
    """Part of one audio channel of a recording. Times are ticks."""

    recording: str
    recording_id: int
    recording_duration: int
    audio_channel: int
    start: int
    end: int


def token_span(con: DuckDBPyConnection, token_id: int) -> StoredSpan:
    """Return the span of a phone, word, transition or interval, on its speaker's channel."""
    rows = con.execute(script("store/token_span"), {"id": token_id}).fetchall() if 0 <= token_id < 1 << 63 else []
    if not rows:
        raise CoarticError(f"no token has the id {token_id}; take a phone_id, word_id or transition_id from a view")
    return StoredSpan(*rows[0])


def recording_span(
    con: DuckDBPyConnection, recording: str, speaker: str | None, start: float | None, end: float | None
) -> StoredSpan:
    """Return a recording, or its part between two times in seconds. `speaker` chooses among its channels."""
    rows = con.execute(
        """select speaker, recording, recording_id, duration, audio_channel, 0, duration
        from stored_recordings inner join stored_voices using (recording_id) where recording = ? order by speaker""",
        [recording],
    ).fetchall()
    if not rows:
        raise _no_recording(con, recording)
    spans = {StoredSpan(*span) for name, *span in rows if speaker in (None, name)}
    if len(spans) != 1:
        cause = "has a channel for each speaker" if spans else f'has no speaker "{speaker}"'
        raise CoarticError(f"{recording} {cause}; give speaker= one of {', '.join(row[0] for row in rows)}")
    [whole] = spans
    seconds = to_seconds(whole.end)
    start = 0 if start is None else start
    end = seconds if end is None else end
    if not 0 <= start <= min(end, seconds):
        raise CoarticError(f"{recording} lasts {seconds:g} s; give start and end in seconds, in order and inside it")
    return whole._replace(start=to_ticks(start), end=to_ticks(min(end, seconds)))


def _no_recording(con: DuckDBPyConnection, recording: str) -> CoarticError:
    names = [name for (name,) in con.execute("select recording from stored_recordings").fetchall()]
    near = "".join(f'did you mean "{name}"? ' for name in get_close_matches(recording, names, 1))
    return CoarticError(f'there is no recording "{recording}"; {near}The view `recordings` lists them')
