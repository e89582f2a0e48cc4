"""The sound and the TextGrid of each token that a query returns."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np
import soundfile
from duckdb import DuckDBPyConnection

from coartic.ingest.audio import FULL_SCALE, read_span
from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath, replacing
from coartic.ingest.labels.textgrid import write_textgrid
from coartic.ingest.records import Interval, Tier
from coartic.ingest.timing import samples_to_ticks, ticks_to_samples, to_ticks
from coartic.warehouse.export.tables import rows_of
from coartic.warehouse.export.textgrids import recording_tiers
from coartic.warehouse.runtime.progress import step
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.store.arrow import insert
from coartic.warehouse.store.audio import audio_source, corpus_folder
from coartic.warehouse.store.database import connect
from coartic.warehouse.store.quoting import literal

INDEX = "clips.csv"
_NAME_BYTES = 80  # for each part of a name, since a file system allows 255 in all
_TOKEN_VIEWS = {"phone_id": "phones", "transition_id": "transitions", "word_id": "words"}
_CLIPS = """
    select asked.rowid + 1, known.recording, audio_path, known.duration, coalesce(voices.audio_channel, 0),
        {spans}.start_time::double, {spans}.end_time::double, coalesce({label}::varchar, '')
    from asked_clips as asked {join}
    left join stored_recordings as known on {spans}.recording = known.recording
    left join stored_voices as voices on known.recording_id = voices.recording_id and {speaker} = voices.speaker
    order by 1
"""


class Clip(NamedTuple):
    name: str
    audio_channel: int
    token: Interval


class TierIndex:
    """Finds the intervals of a tier that reach into a span, without a pass over a long recording."""

    def __init__(self, tier: Tier) -> None:
        self.tier = tier
        self.starts = [interval.start for interval in tier.intervals]
        self.reached = list(accumulate((interval.end for interval in tier.intervals), max))

    def cut(self, start: int, end: int) -> Tier:
        near = self.tier.intervals[bisect_right(self.reached, start) : bisect_left(self.starts, end)]
        return Tier(self.tier.name, [_within(one, start, end) for one in near if one.end > start], self.tier.speaker)


def export_clips(
    what: str,
    out: StrPath,
    db: StrPath = DEFAULT_DB,
    *,
    margin: float = 0.2,
    corpus: StrPath | None = None,
    overwrite: bool = False,
    memory_limit: str | None = None,
) -> int:
    """Write a WAV file and a TextGrid for each row of a view or query, with an index, and return their number.

    The rows need `recording`, `start_time` and `end_time`, or else a `phone_id`, `transition_id` or `word_id`.
    """
    if not 0 <= margin <= 3600:
        raise CoarticError("--margin is in seconds, from 0 to 3600")
    folder = Path(out)
    with connect(db, memory_limit=memory_limit) as con:
        root = corpus_folder(con, corpus)
        sources: dict[str, Source] = {}
        clips: dict[str, list[Clip]] = defaultdict(list)
        names = []
        rows = _asked_clips(con, what)
        for number, recording, audio_path, duration, audio_channel, start, end, label in rows:
            if recording is None or start is None or end is None or not 0 <= start <= end < np.inf:
                raise CoarticError(f"row {number} names no span of a recording in this warehouse; leave such rows out")
            if to_ticks(start) >= duration or (start == end and not margin):
                raise CoarticError(f"row {number} holds no sound of {recording}; its times must be in seconds")
            if recording not in sources:
                sources[recording] = audio_source(root, recording, audio_path, duration)
            parts = [f"{number:0{len(str(len(rows)))}}", _file_safe(recording), _file_safe(label)]
            names.append("_".join(filter(None, parts)))
            clips[recording].append(Clip(names[-1], audio_channel, Interval(to_ticks(start), to_ticks(end), label)))
        files = [INDEX, *(name + suffix for name in names for suffix in (".wav", ".TextGrid"))]
        if not overwrite and (existing := next((folder / file for file in files if (folder / file).exists()), None)):
            raise CoarticError(f"{existing} exists, so nothing was written; name another folder, or give --overwrite")

        con.execute(
            "create temp table clip_recordings (recording varchar); create temp table clip_names (clip varchar)"
        )
        insert(con, "clip_recordings", {"recording": list(sources)})
        insert(con, "clip_names", {"clip": names})
        with step("Writing clips", len(names)) as advance:
            for recording, duration, tiers in recording_tiers(con, "recording in (from clip_recordings)"):
                indexes = [TierIndex(tier) for tier in tiers]
                for clip in clips[recording]:
                    start, end = clip.token.start - to_ticks(margin), clip.token.end + to_ticks(margin)
                    _write_clip(folder, clip, sources[recording], max(start, 0), min(end, duration), indexes)
                    advance(1)
        with replacing(folder / INDEX) as partial:
            con.execute(f"copy (from clip_names positional join asked_clips) to {literal(str(partial))} (format csv)")
    return len(names)


def _asked_clips(con: DuckDBPyConnection, what: str) -> list[tuple]:
    rows = rows_of(con, what)
    con.register("asked_rows", rows)
    con.execute("create temp table asked_clips as from asked_rows")
    label = next((f"asked.{name}" for name in ("label", "phone", "word") if name in rows.columns), "''")
    if {"recording", "start_time", "end_time"} <= set(rows.columns):
        speaker = "asked.speaker::varchar" if "speaker" in rows.columns else "null"
        sql = _CLIPS.format(spans="asked", join="", speaker=speaker, label=label)
    elif key := next((key for key in _TOKEN_VIEWS if key in rows.columns), None):
        join = f"left join {_TOKEN_VIEWS[key]} as spans on asked.{key}::bigint = spans.{key}"
        sql = _CLIPS.format(spans="spans", join=join, speaker="spans.speaker", label=label)
    else:
        raise CoarticError("the query must return a phone_id or word_id, or else recording, start_time and end_time")
    if not (found := con.execute(sql).fetchall()):
        raise CoarticError("the query returns no rows, so nothing was written")
    return found


def _file_safe(text: str) -> str:
    """Keep letters, digits and accents, and drop what a shell or file system would read as its own."""
    safe = re.sub(r"[^\w\u0300-\u036f]+", "-", text)
    return safe.encode()[-_NAME_BYTES:].decode(errors="ignore").strip("-")


def _within(interval: Interval, start: int, end: int) -> Interval:
    return Interval(max(interval.start, start) - start, min(interval.end, end) - start, interval.label)


def _write_clip(folder: Path, clip: Clip, source: Source, start: int, end: int, tiers: list[TierIndex]) -> None:
    samples, rate = read_span(source, start, end, clip.audio_channel)
    start = samples_to_ticks(ticks_to_samples(start, rate), rate)
    end = start + samples_to_ticks(len(samples), rate)
    short = np.clip(samples, -FULL_SCALE, FULL_SCALE - 1).astype(np.int16)
    sound, coding = (short, "PCM_16") if np.array_equal(short, samples) else (samples / FULL_SCALE, "FLOAT")
    with replacing(folder / f"{clip.name}.wav") as partial:
        soundfile.write(partial, sound, rate, coding, format="WAV")
    token = Tier("token", [_within(clip.token._replace(label=clip.token.label or "*"), start, end)])
    with replacing(folder / f"{clip.name}.TextGrid") as partial:
        write_textgrid(partial, [*(tier.cut(start, end) for tier in tiers), token], end - start)
