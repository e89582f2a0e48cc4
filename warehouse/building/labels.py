"""Brings the recordings and their labels up to date."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection

from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import Problem
from coartic.ingest.stamps import content_stamp
from coartic.warehouse.building.label_job import LabelJob, recording_id
from coartic.warehouse.building.settings import Settings
from coartic.warehouse.building.workers import Workers
from coartic.warehouse.runtime.parallel import batches
from coartic.warehouse.runtime.progress import counted
from coartic.warehouse.runtime.release import RELEASE
from coartic.warehouse.store.definitions import script
from coartic.warehouse.store.problems import delete_recordings, replace_problems

if TYPE_CHECKING:
    from coartic.warehouse.alignment.aligner import Aligner

LABEL_TABLES = (
    *("stored_recordings", "stored_voices", "stored_words", "stored_phones", "stored_states", "stored_intervals"),
    *("stored_transitions", "stored_problems", "stored_alignments", "stored_phone_scores", "stored_missing_words"),
)
_READ_A_JOB, _ALIGNED_A_JOB = 320, 25


def read_labels(
    con: DuckDBPyConnection, sources: Sequence[Source], settings: Settings, aligner: "Aligner | None", workers: Workers
) -> bool:
    """Remove stale recordings' labels and stage their new ones. Tell whether anything changed."""
    recipe = content_stamp(RELEASE, settings.pause_transitions, settings.analysis_rate, aligner and aligner.stamp)
    stamps = {source.name: content_stamp(recipe, source.label_stamp, source.audio_stamp) for source in sources}
    stored = dict(con.execute("select recording, stamp from stored_recordings").fetchall())
    outdated = [recording_id(name) for name, old in stored.items() if stamps.get(name) != old]
    delete_recordings(con, outdated, LABEL_TABLES)
    con.execute("delete from stored_problems where stage in ('labels', 'frames') and recording_id is null")
    con.execute(script("build/staging"))
    if stale := [source for source in sources if stored.get(source.name) != stamps[source.name]]:
        jobs = (
            LabelJob(batch, [stamps[source.name] for source in batch], settings.reading, aligner)
            for batch in batches(stale, lambda source: 1, _ALIGNED_A_JOB if aligner else _READ_A_JOB)
        )
        workers.load(
            con,
            jobs,
            f"{'Aligning' if aligner else 'Reading the labels of'} {counted(len(stale), 'recording')}",
            len(stale),
            is_python_bound=not aligner,
        )
    [(count,)] = con.execute("select count(*) from stored_recordings").fetchall()
    return bool(outdated) or count != len(stored)


def choose_analysis_rate(con: DuckDBPyConnection) -> int:
    """Return 8 kHz where most of the audio is telephone speech, else 16 kHz."""
    [(is_telephone,)] = con.execute(
        "select 2 * sum(duration) filter (sample_rate < 16000) > sum(duration) from stored_recordings"
    ).fetchall()
    return 8000 if is_telephone else 16000


def store_tokens(con: DuckDBPyConnection, analysis_rate: int, pause_transitions: bool) -> None:
    """Store the staged labels as words, phones and transitions."""
    con.execute(f"set variable analysis_rate = {analysis_rate:d}")
    con.execute(script("build/tokens"))
    if pause_transitions:
        con.execute(script("build/pause_transitions"))
    con.execute("drop table staged_phones; drop table sequenced_phones")


def flag_odd_audio(con: DuckDBPyConnection, analysis_rate: int) -> None:
    too_slow = (
        f"has a rate of {{}} Hz, below the analysis rate of {analysis_rate} Hz, so it is kept out of pooled figures; "
        "lower --analysis-rate to include it"
    )
    rows = con.execute(
        """select audio_path, format(?, sample_rate) from stored_recordings where sample_rate < ?
        union select audio_path, message from stored_audio_notes inner join stored_recordings using (recording_id)""",
        [too_slow, analysis_rate],
    ).fetchall()
    replace_problems(con, "audio", [Problem(path, None, "warning", message) for path, message in rows])
