"""Keeps copies of the study's costly results, so that a report need not read the fits or frames again.

A macro defines each result. Its view reads the copy while `study_copies` calls that current, and else runs the macro.
That view watches what any client can change. All else changes in a transaction of ours, which drops them as it ends.
"""

from typing import NamedTuple

from duckdb import DuckDBPyConnection

from coartic.ingest.stamps import content_stamp
from coartic.warehouse.runtime.progress import step
from coartic.warehouse.store.connections import sparing
from coartic.warehouse.store.definitions import SqlFile, with_dependencies


class Copy(NamedTuple):
    """`view` shows `table`, which holds the rows of `macro`. There are none unless `source` has some.

    Sums differ with the order of their terms, so a number may differ from the macro's by the share `tolerance`.
    """

    view: str
    table: str
    macro: str
    source: str
    tolerance: float = 1e-9


LEVEL_COPIES = (
    Copy("level_scores", "stored_level_scores", "score_levels", "stored_fits"),
    Copy(
        "mse_by_clustering", "stored_clustering_means", "clustering_means", "stored_clusterings where not is_tree_level"
    ),
    Copy("heldout_mse_by_level", "stored_heldout_means", "heldout_means", "stored_heldout_errors"),
    Copy("context_gains", "stored_heldout_gains", "heldout_gains", "stored_heldout_errors"),
    Copy("definite_transitions", "stored_definite_gaps", "definite_gaps", "stored_heldout_errors"),
)
# These take longer than a build, so it makes them only if asked, and smaller changes do not wait for them.
_ASKED = "stored_builds where build = (select max(build) from stored_builds) and (settings ->> 'coarticulation')::bool"
_SINGLE_PRECISION = 1e-6  # their sums are rounded to it
COARTICULATION_COPIES = (
    Copy("coarticulation_readings", "stored_corpus_effects", "corpus_effects", _ASKED, _SINGLE_PRECISION),
    Copy("channel_coarticulation", "stored_channel_effects", "channel_effects", _ASKED, _SINGLE_PRECISION),
    Copy("speaker_coarticulation", "stored_speaker_effects", "speaker_effects", _ASKED, _SINGLE_PRECISION),
)
COPIES = (*LEVEL_COPIES, *COARTICULATION_COPIES)
COPY_TABLES = ("stored_copies", *(copy.table for copy in COPIES))
CURRENT_SETS = "with copied as (select feature_set from study_copies where is_current)"
_BYTES_TO_SCORE = 700_000_000
_BYTES_PER_TRANSITION = 2000
_RECORD = """
    insert into stored_copies select feature_set, n_grids, exclusions, ?, ? from studied_sets cross join study_scope
"""


def drop_stale_copies(con: DuckDBPyConnection) -> bool:
    """Tell whether the copies must be made again. The file must have this release's definitions."""
    study, clusterings = _made_from(con)
    query = "select is_current and starts_with(made_from, ?), ends_with(made_from, ?) from study_copies"
    states = con.execute(query, [study, clusterings]).fetchall()
    is_study_same = bool(states) and all(is_same for is_same, _ in states)
    if is_study_same and all(is_same for _, is_same in states):
        return False
    for table in ("stored_copies", "stored_clustering_means") if is_study_same else COPY_TABLES:
        con.execute(f"delete from {table}")
    return bool(states)


def copy_levels(con: DuckDBPyConnection) -> None:
    if wanted := _lacking(con, LEVEL_COPIES):
        [(n_rows,)] = con.execute("select count(*) from stored_transitions cross join stored_feature_sets").fetchall()
        with step("Scoring the context sizes"), sparing(con, _BYTES_TO_SCORE + _BYTES_PER_TRANSITION * n_rows):
            for copy in wanted:
                con.execute(f"insert into {copy.table} by name from {copy.macro}('studied_sets')")
    versions = ", ".join(sorted(f"{each.name} v{each.version}" for each in _definitions()))
    con.execute(_RECORD, ["-".join(_made_from(con)), versions])


def copy_coarticulation(con: DuckDBPyConnection) -> None:
    """Make all of them or none, in the caller's transaction."""
    if not (wanted := _lacking(con, COARTICULATION_COPIES)) or has_coarticulation(con):
        return
    with step("Measuring coarticulation", len(wanted)) as advance:
        for copy in wanted:
            con.execute(f"insert into {copy.table} by name {CURRENT_SETS} from {copy.macro}('copied')")
            advance(1)


def has_coarticulation(con: DuckDBPyConnection) -> bool:
    return bool(con.execute("from coarticulation_copies where is_current limit 1").fetchall())


def _lacking(con: DuckDBPyConnection, copies: tuple[Copy, ...]) -> list[Copy]:
    def has_rows(relation: str) -> bool:
        return bool(con.execute(f"from {relation} limit 1").fetchall())

    return [copy for copy in copies if has_rows(copy.source) and not has_rows(copy.table)]


def _made_from(con: DuckDBPyConnection) -> tuple[str, str]:
    """Return a digest of what all the copies follow from, and one of the clusterings that only their own does."""
    steps = con.execute("from stored_steps order by step").fetchall()
    query = "select md5(one::varchar) from stored_clusterings as one where is_tree_level = ? order by all"
    tree_level, others = (con.execute(query, [serves]).fetchall() for serves in (True, False))
    return content_stamp(steps, tree_level, [each.checksum for each in _definitions()]), content_stamp(others)


def _definitions() -> list[SqlFile]:
    return with_dependencies(copy.macro for copy in COPIES)
