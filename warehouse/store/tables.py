"""Says once which stored tables belong to a recording and which to a feature set, and removes their rows."""

from collections.abc import Collection, Iterable

import numpy as np
from duckdb import DuckDBPyConnection

from coartic.warehouse.store.arrow import arrow_table, lent

# Made from a recording's label files, or by aligning its transcript.
LABEL_TABLES = (
    "stored_recordings",
    "stored_voices",
    "stored_words",
    "stored_phones",
    "stored_states",
    "stored_intervals",
    "stored_transitions",
    "stored_problems",
    "stored_alignments",
    "stored_phone_scores",
    "stored_missing_words",
)
# Made from a recording's audio or imported frames, for one feature set.
FRAME_TABLES = ("stored_frames", "stored_audio_notes", "stored_formant_analyses")
# Made from both a recording's frames and its labels, for one feature set.
FIT_TABLES = (
    "stored_frame_stamps",
    "stored_speaker_sums",
    "stored_fits",
    "stored_trajectories",
)
# Made from all the recordings together, for one feature set.
HELDOUT_TABLES = (
    "stored_heldout_errors",
    "stored_effects",
    "stored_shrinkage",
    "stored_symbol_keys",
    "stored_effect_parts",
)
# Made by applying one clustering to all the phones.
CLUSTER_TABLES = ("stored_clusters", "stored_phone_clusters", "stored_tree_questions", "stored_tree_nodes")

RECORDING_TABLES = (*LABEL_TABLES, *FRAME_TABLES, *FIT_TABLES, "stored_stops", "stored_splits")
FEATURE_SET_TABLES = (
    "stored_feature_sets",
    "stored_channels",
    "stored_bases",
    *FRAME_TABLES,
    *FIT_TABLES,
    *HELDOUT_TABLES,
)


def delete_recordings(
    con: DuckDBPyConnection,
    ids: Collection[int],
    tables: Iterable[str] = RECORDING_TABLES,
    feature_set: str | None = None,
) -> None:
    """Remove recordings from every table, or from the tables named; with a feature set, only their rows in it."""
    if not ids:
        return
    in_set = "and feature_set = ?" if feature_set else ""
    parameters = [feature_set] if feature_set else []
    with lent(con, "outdated", arrow_table(recording_id=np.fromiter(ids, np.int64))):
        for table in tables:
            con.execute(f"delete from {table} where recording_id in (from outdated) {in_set}", parameters)


def delete_feature_set(con: DuckDBPyConnection, feature_set: str) -> None:
    for table in FEATURE_SET_TABLES:
        con.execute(f"delete from {table} where feature_set = ?", [feature_set])


def clear(con: DuckDBPyConnection, tables: Iterable[str]) -> None:
    for table in tables:
        con.execute(f"delete from {table}")


def recording_ids(con: DuckDBPyConnection) -> set[int]:
    return {recording_id for (recording_id,) in con.execute("select recording_id from stored_recordings").fetchall()}
