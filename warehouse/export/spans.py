"""Checks that the rows of a user's query are stretches of the warehouse's recordings."""

from duckdb import DuckDBPyConnection, DuckDBPyRelation

from coartic.ingest.errors import CoarticError
from coartic.warehouse.runtime.progress import counted, warn

_TIMES = ("start_time", "end_time")
_COLUMNS = ("recording", "speaker", *_TIMES)
_SECONDS_OUTSIDE = 10  # a span may reach past its recording, as a token with a margin does
_STRAY = """
    with speakers as (
        select recording_id, speaker from stored_voices union select recording_id, speaker from stored_intervals
    )
    select span.recording, span.speaker, coalesce(start_time, 'nan'::double), coalesce(end_time, 'nan'::double), case
        when span.recording is not null and recordings.recording_id is null then 'recording'
        when span.speaker is not null and recordings.recording_id is not null and speakers.speaker is null
            then 'speaker'
        when end_time < start_time then 'order'
        when start_time < -$outside or end_time > seconds(recordings.duration) + $outside then 'times'
    end as fault
    from (select recording::varchar as recording, speaker::varchar as speaker, start_time, end_time from {table}) span
    left join stored_recordings as recordings on span.recording = recordings.recording
    left join speakers on recordings.recording_id = speakers.recording_id and span.speaker = speakers.speaker
    where fault is not null
    order by all
    limit 1
"""
_KEEP = "keep the warehouse's name, and give yours in another column"
_FAULTS = {
    "recording": f'there is no recording "{{recording}}"; {_KEEP}',
    "speaker": f'"{{recording}}" has no speaker "{{speaker}}"; {_KEEP}',
    "order": 'a token of "{recording}" ends at {end:g} s, before it starts at {start:g} s; leave such tokens out',
    "times": 'a token from {start:g} to {end:g} lies far outside "{recording}"; give its times in seconds',
}


def require_span_columns(rows: DuckDBPyRelation) -> None:
    kinds = {name.lower(): kind.id for name, kind in zip(rows.columns, rows.types, strict=True)}
    if lacking := [name for name in _COLUMNS if name not in kinds]:
        raise CoarticError(
            f"the tokens need the columns {', '.join(_COLUMNS)}, and lack {', '.join(lacking)}; "
            "try `from vowels where ...`"
        )
    for name in _TIMES:
        if kinds[name] == "varchar":
            raise CoarticError(f"the tokens' {name} is text; give seconds, as in `{name}::double as {name}`")


def require_known_spans(con: DuckDBPyConnection, table: str) -> None:
    """A name or time that the warehouse does not know would give empty values, with no sign of the cause."""
    strays = con.execute(_STRAY.format(table=table), {"outside": _SECONDS_OUTSIDE}).fetchall()
    if strays:
        [(recording, speaker, start, end, fault)] = strays
        raise CoarticError(_FAULTS[fault].format(recording=recording, speaker=speaker, start=start, end=end))
    [(n_nameless,)] = con.execute(f"select count(*) from {table} where speaker is null").fetchall()
    if n_nameless:
        warn(
            f"warning: no speaker is given for {counted(n_nameless, 'token')}. Such a token has no normalised scores; "
            "among several speakers no corrections; and among speakers on separate channels no values"
        )
