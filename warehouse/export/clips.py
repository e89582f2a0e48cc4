"""The sound and the TextGrid of each token that a query returns."""

import math
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from pathlib import Path
from typing import Annotated, NamedTuple, Unpack

import numpy as np
from duckdb import DuckDBPyConnection

from coartic.ingest.audio import FULL_SCALE, encode, read_span
from coartic.ingest.corpus.layouts.exports import CLIP_INDEX
from coartic.ingest.corpus.layouts.walk import composed
from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath, plain_name
from coartic.ingest.labels.textgrid import write_textgrid
from coartic.ingest.ledger import Ledger
from coartic.ingest.outputs import Outputs
from coartic.ingest.records import Interval, Tier
from coartic.ingest.timing import samples_to_ticks, ticks_to_samples, to_ticks
from coartic.warehouse.export.options import DEFAULT_MARGIN, Margin, MovedCorpus
from coartic.warehouse.export.rows import copy_rows, keep_rows, rows_of
from coartic.warehouse.export.textgrids import recording_tiers
from coartic.warehouse.runtime.options import Db, Limits, Overwrite
from coartic.warehouse.runtime.progress import step
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.runtime.signatures import Argument, Option, public
from coartic.warehouse.store.arrow import arrow_table, lent
from coartic.warehouse.store.audio import audio_source, corpus_folder
from coartic.warehouse.store.queries import analyst_connection

_TOKEN_VIEWS = {"phone_id": "phones", "transition_id": "transitions", "word_id": "words"}
_CLIPS = """
    with shared_channels as (
        select recording_id, case when count(distinct audio_channel) = 1 then min(audio_channel) else 0 end as channel
        from stored_voices group by recording_id
    )
    select row_number() over (order by asked.rowid), known.recording, known.duration,
        case when {speaker} is null then shared_channels.channel else voices.audio_channel end,
        {spans}.start_time::double, {spans}.end_time::double, coalesce({label}::varchar, '')
    from asked_clips as asked {join}
    left join stored_recordings as known on {spans}.recording = known.recording
    left join stored_voices as voices on known.recording_id = voices.recording_id and {speaker} = voices.speaker
    left join shared_channels on known.recording_id = shared_channels.recording_id
    order by 1
"""


class ClipRow(NamedTuple):
    """A row of the user's query, with what the warehouse knows of its recording. Times are seconds."""

    number: int
    recording: str
    recording_ticks: int
    audio_channel: int  # None if the row names a speaker whom the recording lacks
    start_time: float
    end_time: float
    label: str


class Clip(NamedTuple):
    """Times are ticks. `start` and `end` include the margins."""

    name: str
    source: Source
    audio_channel: int
    token: Interval
    start: int
    end: int


class TierIndex:
    """Finds the intervals of a tier that reach into a span, without a pass over a long recording."""

    def __init__(self, tier: Tier) -> None:
        self.tier = tier
        self.starts = [interval.start for interval in tier.intervals]
        self.latest_ends = list(accumulate((interval.end for interval in tier.intervals), max))

    def cut(self, start: int, end: int) -> Tier:
        """Return the tier's part between two times, counted from the first."""
        near = self.tier.intervals[bisect_right(self.latest_ends, start) : bisect_left(self.starts, end)]
        inside = [_within(interval, start, end) for interval in near if interval.end > start]
        return Tier(self.tier.name, inside, self.tier.speaker)


@public
def export_clips(
    what: Annotated[str, Argument("The view or query that returns the tokens.")],
    out: Annotated[StrPath, Option("The folder to write to.", "FOLDER")],
    db: Db = DEFAULT_DB,
    *,
    margin: Margin = None,
    corpus: MovedCorpus = None,
    overwrite: Overwrite = False,
    **limits: Unpack[Limits],
) -> int:
    """Write a WAV file and a TextGrid for each row of a view or query, with an index, and return their number.

    The rows need `recording`, `start_time` and `end_time`, or else a `phone_id`, `transition_id` or `word_id`.
    """
    folder = Path(out)
    with analyst_connection(db, **limits) as con:
        root = corpus_folder(con, corpus)
        find_source = partial(audio_source, con, root)
        clips = plan_clips(con, what, find_source, DEFAULT_MARGIN if margin is None else margin)
        files = [CLIP_INDEX, *(clip.name + suffix for clip in clips for suffix in (".wav", ".TextGrid"))]
        if not overwrite:
            _refuse_other_clips(folder, files)
        sounds = {clip.source.audio for clip in clips if clip.source.audio}
        outputs = Outputs("clip", [folder / name for name in files], overwrite=overwrite, inputs=sounds, corpus=root)
        names = arrow_table(clip=[clip.name for clip in clips])
        with outputs.writing(), lent(con, "clip_names", names):
            with step("Writing clips", len(clips)) as advance:
                write_clips(con, clips, lambda name: outputs.draft(folder / name), advance)
            index = folder / CLIP_INDEX
            copy_rows(con, "(from clip_names positional join asked_clips)", outputs.draft(index), "format csv", index)
    return len(clips)


def _refuse_other_clips(folder: Path, files: list[str]) -> None:
    """Refuse to replace the index of clips that would stay."""
    others = set(Ledger(folder).names("clip")) - set(map(composed, files))
    if any((folder / name).exists() for name in others):
        raise CoarticError(
            f"{folder} holds other clips, so nothing was written; name another folder, or give --overwrite"
        )


def _asked_rows(con: DuckDBPyConnection, what: str) -> list[ClipRow]:
    """Run the query once, and keep its result as the temporary table `asked_clips`."""
    rows = rows_of(con, what)
    keep_rows(con, rows, "asked_clips")
    label = next((f"asked.{name}" for name in ("label", "phone", "word") if name in rows.columns), "''")
    id_column = next((name for name in _TOKEN_VIEWS if name in rows.columns), None)
    if {"recording", "start_time", "end_time"} <= set(rows.columns):
        speaker = "asked.speaker::varchar" if "speaker" in rows.columns else "null"
        sql = _CLIPS.format(spans="asked", join="", speaker=speaker, label=label)
    elif id_column:
        join = f"left join {_TOKEN_VIEWS[id_column]} as spans on asked.{id_column}::bigint = spans.{id_column}"
        sql = _CLIPS.format(spans="spans", join=join, speaker="spans.speaker", label=label)
    else:
        raise CoarticError("the query must return a phone_id or word_id, or else recording, start_time and end_time")
    found = con.execute(sql).fetchall()
    if not found:
        raise CoarticError("the query returns no rows, so nothing was written")
    return [ClipRow(*row) for row in found]


def plan_clips(con: DuckDBPyConnection, what: str, find_source: Callable[[str], Source], margin: float) -> list[Clip]:
    """Check every row of a query and find its recording's audio, before anything is written."""
    rows = _asked_rows(con, what)
    digits = len(str(len(rows)))
    sources: dict[str, Source] = {}
    clips = []
    for row in rows:
        _check_span(row, margin)
        if row.recording not in sources:
            sources[row.recording] = find_source(row.recording)
        name_parts = [f"{row.number:0{digits}}", plain_name(row.recording), plain_name(row.label)]
        token = Interval(to_ticks(row.start_time), to_ticks(row.end_time), row.label or "*")
        clip = Clip(
            name="_".join(part for part in name_parts if part),
            source=sources[row.recording],
            audio_channel=row.audio_channel,
            token=token,
            start=max(token.start - to_ticks(margin), 0),
            end=min(token.end + to_ticks(margin), row.recording_ticks),
        )
        clips.append(clip)
    return clips


def _check_span(row: ClipRow, margin: float) -> None:
    if None in (row.recording, row.start_time, row.end_time) or not 0 <= row.start_time <= row.end_time < math.inf:
        raise CoarticError(f"row {row.number} names no span of a recording in this warehouse; leave such rows out")
    if row.audio_channel is None:
        raise CoarticError(f"row {row.number} names a speaker whom {row.recording} lacks; spell them as `phones` does")
    is_empty = row.start_time == row.end_time and not margin
    if is_empty or to_ticks(row.start_time) >= row.recording_ticks:
        raise CoarticError(f"row {row.number} holds no sound of {row.recording}; its times must be in seconds")


def write_clips(
    con: DuckDBPyConnection,
    clips: list[Clip],
    path_of: Callable[[str], Path],
    advance: Callable[[int], None] = lambda _: None,
) -> None:
    """Write each clip's two files to the paths that `path_of` gives their names."""
    by_recording = defaultdict(list)
    for clip in clips:
        by_recording[clip.source.name].append(clip)
    recordings = arrow_table(recording=list(by_recording))
    with lent(con, "clip_recordings", recordings):
        for recording, _, tiers in recording_tiers(con, "recording in (from clip_recordings)"):
            indexes = [TierIndex(tier) for tier in tiers]
            for clip in by_recording[recording]:
                _write_clip(clip, indexes, path_of)
                advance(1)


def _write_clip(clip: Clip, tiers: list[TierIndex], path_of: Callable[[str], Path]) -> None:
    samples, rate = read_span(clip.source, clip.start, clip.end, clip.audio_channel)
    path_of(f"{clip.name}.wav").write_bytes(as_wav(samples, rate))
    # The TextGrid covers the samples exactly.
    start = samples_to_ticks(ticks_to_samples(clip.start, rate), rate)
    end = start + samples_to_ticks(len(samples), rate)
    token = Tier("token", [_within(clip.token, start, end)])
    draft = path_of(f"{clip.name}.TextGrid")
    write_textgrid(draft, [*(tier.cut(start, end) for tier in tiers), token], end - start)


def as_wav(samples: np.ndarray, rate: int) -> bytes:
    """Return a file of 16-bit samples where that loses nothing, and otherwise of floats."""
    rounded = np.clip(samples, -FULL_SCALE, FULL_SCALE - 1).astype(np.int16)
    if np.array_equal(rounded, samples):
        return encode(rounded, rate, "WAV", "PCM_16")
    return encode(samples / FULL_SCALE, rate, "WAV", "FLOAT")


def _within(interval: Interval, start: int, end: int) -> Interval:
    return Interval(max(interval.start, start) - start, min(interval.end, end) - start, interval.label)
