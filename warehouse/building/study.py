"""The build's last step: the phone set, the trees and the held-out study."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from coartic.warehouse.analyses.clusterings.catalogue import refresh_clusterings
from coartic.warehouse.analyses.clusterings.statistics import load_tokens
from coartic.warehouse.analyses.phone_set import store_phone_set, stored_phone_set
from coartic.warehouse.runtime.parallel import core_count
from coartic.warehouse.runtime.progress import step
from coartic.warehouse.store.queries import feature_set_names

HELDOUT_TABLES = ("stored_heldout_errors", "stored_effects", "stored_shrinkage")
_LEAST_BYTES = 1_000_000_000


def update_study(
    con: DuckDBPyConnection,
    changed: bool,
    *,
    phone_set: str | Path | None = None,
    heldout: bool = False,
    threads: int | None = None,
) -> None:
    """Redo what is stale. `changed` says whether any phone, frame or fit has come or gone."""
    threads = threads or core_count()
    before = stored_phone_set(con)
    phones = store_phone_set(con, phone_set)
    changed = changed or phones != before
    if changed or not heldout:
        for table in HELDOUT_TABLES:
            con.execute(f"delete from {table}")
    heldout = heldout and not con.execute("select 1 from stored_heldout_errors limit 1").fetchall()
    if not (changed or heldout):
        return
    tokens = load_tokens(con)
    if changed:
        with step("Growing trees"):
            refresh_clusterings(con, tokens, threads)
    if heldout:
        from coartic.warehouse.analyses.heldout.study import store_heldout

        # The study's arrays need room that DuckDB would fill with cached frames.
        [(limit,)] = con.execute("select parse_formatted_bytes(current_setting('memory_limit'))").fetchall()
        con.execute(f"set memory_limit = '{max(limit // 2, min(limit, _LEAST_BYTES))}B'")
        for feature_set in feature_set_names(con):
            store_heldout(con, feature_set, tokens, phones, threads)
        con.execute(f"set memory_limit = '{limit}B'")
