"""Which clustering serves as the `tree` level: the user's choice, else the aligner's tree, else the default."""

from duckdb import DuckDBPyConnection

from coartic.warehouse.store.tables import clear

DEFAULT = "default"
ALIGNER_TREE = "hmm"
MIN_COVERAGE = 0.5  # below this, the clusters are for another phone set


def choose_tree_level(con: DuckDBPyConnection, name: str) -> None:
    clear(con, ["stored_tree_choice"])
    con.execute("insert into stored_tree_choice values (?)", [name])


def forget_choice_of(con: DuckDBPyConnection, name: str) -> None:
    con.execute("delete from stored_tree_choice where clustering = ?", [name])


def settle_tree_level(con: DuckDBPyConnection) -> str | None:
    """Mark the clustering that serves. If that cannot be the one chosen, return a line that says so."""
    chosen = [name for (name,) in con.execute("select clustering from stored_tree_choice").fetchall()]
    rows = con.execute("select clustering from clusterings where coverage >= ?", [MIN_COVERAGE]).fetchall()
    usable = {DEFAULT, *(name for (name,) in rows)}
    aligners = con.execute("select clustering from stored_clusterings where kind = 'hmm'").fetchall()
    level = next(name for name in [*chosen, *(name for (name,) in aligners), DEFAULT] if name in usable)
    con.execute("update stored_clusterings set is_tree_level = (clustering = ?)", [level])
    if chosen in ([], [level]):
        return None
    return (
        f'the tree level is "{level}" for now: "{chosen[0]}", which you chose, lacks its feature set, its aligner or '
        "most of these phones, and will serve again when it can"
    )
