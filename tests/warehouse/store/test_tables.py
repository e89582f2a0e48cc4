from coartic.warehouse.building.steps import STEPS
from coartic.warehouse.store import tables
from coartic.warehouse.store.copies import COPY_TABLES

# Commands other than the build fill these.
NOT_BUILT = """
    builds tree_choice migrations definitions steps trajectory_requests experiment_runs run_problems
    hypothesis_pairs confidences tuned_weights word_graph_arcs nets phone_tokens token_scores
    prints replacements corrected_tokens imported_cells
"""
# These name a feature set, yet outlast it: they hold what the user asked for, which returns when the set does.
REQUEST_TABLES = ("stored_clusterings", "stored_trajectory_requests")


def tables_with(con, column):
    query = (
        "select table_name from duckdb_columns() semi join duckdb_tables() using (table_oid) where column_name like ?"
    )
    return {name for (name,) in con.execute(query, [column]).fetchall()}


def test_the_registry_has_every_table_that_names_a_recording_a_feature_set_or_a_clustering(con):
    assert set(tables.RECORDING_TABLES) == tables_with(con, "recording_id")
    assert {*tables.FEATURE_SET_TABLES, *REQUEST_TABLES} == tables_with(con, "feature_set") - set(COPY_TABLES)
    assert {*tables.CLUSTER_TABLES, "stored_clusterings"} == tables_with(con, "clustering_id")


def test_a_step_of_the_build_fills_every_other_table(con):
    others = {f"stored_{name}" for name in NOT_BUILT.split()} | {
        "corrections",
        "word_classes",
        "vowel_rules",
        *COPY_TABLES,
    }
    assert {table for step in STEPS for table in step.tables} == tables_with(con, "%") - others
    assert {name for (name,) in con.execute("select step from stored_steps").fetchall()} == {
        step.name for step in STEPS
    }
