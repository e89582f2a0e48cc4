"""What the corpus holds and what needs attention, the state of waiting corrections, and the study's diphones."""

from contextlib import suppress
from typing import Any

import polars as pl

from coartic.ingest.errors import CoarticError, InputError
from coartic.ingest.timing import to_seconds
from coartic.warehouse.page.browser.listing import KINDS, finite, outliers
from coartic.warehouse.page.browser.session import BrowserSession
from coartic.warehouse.store.corrections import EXCLUDED
from coartic.warehouse.store.feature_sets import choose_feature_set, feature_set_names, how_to_add
from coartic.warehouse.store.halves import describe_missing_half
from coartic.warehouse.store.quoting import literal
from coartic.warehouse.store.results import doubtful_results, stale_study_notes
from coartic.warehouse.store.waiting_corrections import read_action, refused_correction_files

_DOUBTS = """
    select recording, speaker, outcome, doubt, coalesce(worst_time, start_time) as time, transcript
    from doubtful_alignments where outcome != 'aligned' order by rank
"""
_DIPHONES = "from diphone_levels where is_frequent and feature_set = ? order by first_phone, second_phone"
# A transition into a pause has only a first token.
_DIPHONE_TOKENS = (
    "select coalesce(second_phone_id, first_phone_id) as phone_id from transitions "
    "where first_phone = {} and second_phone = {} and is_pooled order by recording, start_time"
)


def status(session: BrowserSession) -> dict[str, Any]:
    """Answer the page's frequent question of what has changed, as a rule without opening the file."""
    if session.gate.is_held_elsewhere:
        with suppress(CoarticError), session.gate.reading():
            pass
    standing = session.standing()
    waiting = session.waiting_actions() if session.is_blocked else []  # or else they are being written
    refused = []
    for file in refused_correction_files(session.db):
        try:
            action = read_action(file)
            refused.append(f"{action.description}, as {action.fault}")
        except InputError as error:
            refused.append(str(error))
    return {
        "edition": standing.edition,
        "is_held": session.gate.is_held_elsewhere,
        "waiting": [action.description for action in waiting],
        "refused": refused,
    }


def holdings(session: BrowserSession) -> dict[str, Any]:
    """Return what can be told without opening the file."""
    standing = session.standing()
    snapshot = standing.snapshot
    speech = snapshot.tokens.lazy().filter("is_speech", ~pl.col("phone_id").is_in(standing.overlay.excluded))
    speakers = speech.group_by("speaker").agg(n=pl.len(), seconds=pl.col("duration").sum()).sort("speaker")
    phones = speech.group_by("phone").agg(pl.col("ipa").mode().min(), pl.col("broad_class").first(), n=pl.len())
    totals = speech.select(is_of_kind.sum().alias(kind) for kind, is_of_kind in KINDS.items())
    made = standing.overlay.rows
    corrected = made.filter("is_applied", (pl.col("measure") != EXCLUDED) | pl.col("note").is_not_null())
    counts = totals.collect().row(0, named=True) | {
        "corrected": corrected["phone_id"].n_unique(),
        "excluded": len(standing.overlay.excluded),
        "unapplied": made.filter(~pl.col("is_applied")).height,
    }
    return {
        "name": snapshot.corpus.name if snapshot.corpus else "Synthetic demo",
        "file": session.db.name,
        "channels": snapshot.tracks.channels,
        "counts": counts,
        "recordings": [(name, to_seconds(known.ticks)) for name, known in snapshot.recordings.items()],
        "speakers": speakers.collect().to_dicts(),
        "phones": phones.sort("broad_class", "phone", nulls_last=True).collect().to_dicts(),
    }


def attention(session: BrowserSession) -> dict[str, Any]:
    snapshot = session.snapshot()
    with session.gate.reading() as con:
        missing_half = describe_missing_half(con)
        notices = [missing_half] if missing_half else []
        stale = ", ".join(f"`{result.result}`" for result in doubtful_results(con))
        if not missing_half and "f1" not in snapshot.tracks.channels:
            notices.append(f"There is no vowel chart, since {how_to_add(con, 'formants')}")
        if not missing_half and "f0" not in snapshot.tracks.channels:
            notices.append(f"There is no pitch track, since {how_to_add(con, 'f0')}")
        problems = con.sql("select severity, path, line, message from ingest_problems order by all").pl()
        doubts = finite(con.sql(_DOUBTS).pl())
    with_audio = [name for name, known in snapshot.recordings.items() if known.audio_path]
    try:
        if with_audio:
            snapshot.source(with_audio[0])
    except InputError as error:
        notices.append(f"The sound cannot be played: {error}")
    if stale:
        notices.append(f'These results may be stale: {stale}. `coartic sql "from result_status"` says why.')
    return {"notices": notices, "problems": problems.to_dicts(), "doubts": doubts.to_dicts()}


def outlier_counts(session: BrowserSession) -> list[tuple[str, int]]:
    return outliers(session.gate, session.standing())["outlier"].value_counts().sort("outlier").rows()


def diphones(session: BrowserSession, feature_set: str | None) -> dict[str, Any]:
    def read() -> dict[str, Any]:
        with session.gate.reading() as con:
            name = choose_feature_set(con, feature_set)
            rows = finite(con.sql(_DIPHONES, params=[name]).pl()).to_dicts()
            stale = stale_study_notes(con)
            feature_sets = feature_set_names(con)
        for row in rows:
            row["sql"] = _DIPHONE_TOKENS.format(literal(row["first_phone"]), literal(row["second_phone"]))
        return {"feature_set": name, "feature_sets": feature_sets, "diphones": rows, "notices": stale}

    return session.standing().once(f"diphones of {feature_set}", read)
