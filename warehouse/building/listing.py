"""Stores what a corpus's lists and tables say of its speakers and recordings, and checks that against the result."""

import json

from duckdb import DuckDBPyConnection

from coartic.ingest.corpus.speakers import RULES
from coartic.ingest.errors import Problem
from coartic.ingest.stamps import content_stamp
from coartic.ingest.text import first_few, quoted
from coartic.warehouse.building.causes import unread_files
from coartic.warehouse.building.label_job import recording_id
from coartic.warehouse.building.lacks import find_lacks
from coartic.warehouse.building.state import Build
from coartic.warehouse.store.arrow import insert, rows_table
from coartic.warehouse.store.problems import replace_problems
from coartic.warehouse.store.tables import clear, recording_ids


def store_listing(build: Build) -> None:
    con = build.con
    replace_problems(con, "corpus", build.corpus.problems)
    clear(con, ["stored_speakers", "stored_splits"])
    con.execute(
        "insert into stored_speakers "
        "select unnest(map_entries(?::json::map(varchar, map(varchar, varchar))), max_depth := 2)",
        [json.dumps(build.corpus.speaker_attributes)],
    )
    insert(con, "stored_splits", rows_table(["recording_id", "split"], _splits(build)))


def stamp(build: Build) -> str:
    return content_stamp(build.corpus.speaker_attributes, _splits(build))


def check_result(build: Build) -> None:
    """Note the problems that show only once everything is stored, and stop a build that should not be kept."""
    build.workers.catch_up()
    replace_problems(build.con, "audio", _odd_audio(build.con, build.analysis_rate))
    replace_problems(build.con, "speakers", [*_unused_attributes(build.con), *_guessed_speakers(build)])
    halves = _halves(build)
    replace_problems(build.con, "halves", [*halves, *_unread_labels(build)])
    build.guard.check(halves=halves)


def _splits(build: Build) -> list[tuple[int, str]]:
    return [(recording_id(source.name), source.split) for source in build.sources.values() if source.split]


def _halves(build: Build) -> list[Problem]:
    """List the recordings that lack what others have. Of a lack that all share, the summary says enough."""
    lacks = find_lacks(build.con, needs_audio=not build.settings.frames)
    if len(lacks) == 1 and len(lacks[0].recordings) == len(recording_ids(build.con)):
        return []
    return [
        Problem(build.sources[name].path, None, "warning", f"has {lack.what}; {lack.remedy}")
        for lack in lacks
        for name in lack.recordings
    ]


def _unread_labels(build: Build) -> list[Problem]:
    """Where nothing has labels, they may be among the files that were passed over."""
    if any(source.labels for source in build.sources.values()):
        return []
    return unread_files(build.corpus, build.corpus.problems)


def _guessed_speakers(build: Build) -> list[Problem]:
    guesses = build.corpus.folders.guesses
    if (
        not guesses
        or not build.con.execute("from stored_recordings where speaker_rule = ?", [RULES["folder"]]).fetchone()
    ):
        return []
    return [Problem("folders", None, "warning", f"check that {guess}") for guess in guesses]


def _odd_audio(con: DuckDBPyConnection, analysis_rate: int) -> list[Problem]:
    too_slow = (
        f"has a rate of {{}} Hz, below the analysis rate of {analysis_rate} Hz, so it is kept out of pooled figures; "
        "lower --analysis-rate to include it"
    )
    rows = con.execute(
        """select audio_path, format(?, sample_rate) from stored_recordings where sample_rate < ?
        union select audio_path, message from stored_audio_notes inner join stored_recordings using (recording_id)""",
        [too_slow, analysis_rate],
    ).fetchall()
    return [Problem(path, None, "warning", message) for path, message in rows]


def _unused_attributes(con: DuckDBPyConnection) -> list[Problem]:
    """A spreadsheet that turned 007 into 7 would otherwise cost a speaker's attributes in silence."""
    [(unmatched_rows, speaker_without_row)] = con.execute(
        """select
            (select list(speaker order by speaker) from stored_speakers anti join stored_voices using (speaker)),
            (select min(speaker) from stored_voices anti join stored_speakers using (speaker))"""
    ).fetchall()
    if not unmatched_rows:
        return []
    message = f"its rows for {first_few(list(map(quoted, unmatched_rows)), 5)} match no speaker"
    if speaker_without_row is None:
        message += ", and were left out"
    else:
        message = f"has no row for {quoted(speaker_without_row)}, and {message}"
        message += "; spell the names as `coartic report speakers` does"
    return [Problem("speaker table", None, "warning", message)]
