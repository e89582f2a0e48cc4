"""Gives each phone token the clusters of its first, middle and last state, and stores a tree's nodes."""

from typing import TYPE_CHECKING

import numpy as np
from duckdb import DuckDBPyConnection

from coartic.warehouse.analyses.clusterings.statistics import PAUSE_SYMBOL, UNKNOWN_SYMBOL, PhoneTokens
from coartic.warehouse.analyses.clusterings.symbols import SymbolFinder
from coartic.warehouse.models.tree.model import LEFT, Tree
from coartic.warehouse.store.arrow import arrow_table, insert, lent, rows_table, text_lists
from coartic.warehouse.store.definitions import script

if TYPE_CHECKING:
    from coartic.ingest.clusters import KaldiTree, ListedClusters

_CLUSTER_COLUMNS = ("first_cluster", "middle_cluster", "last_cluster")


def assign_tree(con: DuckDBPyConnection, clustering_id: int, tree: Tree, tokens: PhoneTokens) -> None:
    """Store a tree, and the clusters of each token whose phone it knows."""
    finder = SymbolFinder(set(tree.symbols.tolist()), tokens.symbols)
    tree_codes = tree.encode(finder.of(symbol) for symbol in tokens.symbols)
    left, phone, right = tree_codes[tokens.triphones].T
    last_state = tree.last_states(phone)
    states = np.stack([np.zeros_like(last_state), last_state // 2, last_state])
    clusters = tree.lookup(left, phone, right, states)[:, tokens.triphone_of]
    is_covered = (clusters >= 0).any(axis=0)
    columns = dict(zip(_CLUSTER_COLUMNS, _null_if_negative(clusters[:, is_covered]), strict=True))
    insert(con, "stored_phone_clusters", {"phone_id": tokens.ids[is_covered], **columns}, clustering_id=clustering_id)
    if len(tree.question):
        _store_questions(con, clustering_id, tree)
        _store_nodes(con, clustering_id, tree)


def assign_imported(con: DuckDBPyConnection, clustering_id: int, source: "KaldiTree | ListedClusters") -> None:
    """Look each token up as the source spells it, which may be with stress and word position."""
    _spell_triphones(con, source.symbols)
    triphones = con.execute("select distinct before, spelt, after from spelt_triphones order by all").fetchall()
    cluster_numbers: dict[str, int] = {}

    def number_of(cluster: str | None) -> int | None:
        return cluster_numbers.setdefault(cluster, len(cluster_numbers)) if cluster else None

    rows = []
    for triphone in triphones:
        clusters = source.states_of(*triphone)
        if clusters:
            first, middle, last = clusters[0], clusters[len(clusters) // 2], clusters[-1]
            rows.append((*triphone, number_of(first), number_of(middle), number_of(last)))
    if rows:
        with lent(con, "triphone_clusters", rows_table(["before", "spelt", "after", *_CLUSTER_COLUMNS], rows)):
            con.execute(script("analyses/imported_clusters"), {"clustering_id": clustering_id})
    names = {"cluster_number": list(cluster_numbers.values()), "cluster": list(cluster_numbers)}
    insert(con, "stored_clusters", names, clustering_id=clustering_id)
    con.execute("drop table spelt_triphones")


def _spell_triphones(con: DuckDBPyConnection, symbols: set[str]) -> None:
    """Make the temporary table `spelt_triphones`: each speech phone and its neighbours, in these symbols."""
    con.execute(script("analyses/marked_phones"))
    forms = con.execute("select distinct phone, stress, position from marked_phones").fetchall()
    finder = SymbolFinder(symbols, [phone for phone, _, _ in forms])
    spellings = rows_table(["phone", "stress", "position", "spelt"], [(*form, finder.of(*form)) for form in forms])
    with lent(con, "spellings", spellings):
        non_speech = {"pause": finder.of(PAUSE_SYMBOL), "unknown": finder.of(UNKNOWN_SYMBOL)}
        con.execute(script("analyses/spelt_triphones"), non_speech)
    con.execute("drop table marked_phones")


def _store_questions(con: DuckDBPyConnection, clustering_id: int, tree: Tree) -> None:
    questions = {
        "question_number": np.arange(len(tree.members)),
        "question": tree.question_names.tolist(),
        "phones": text_lists([tree.symbols[members].tolist() for members in tree.members]),
    }
    insert(con, "stored_tree_questions", questions, clustering_id=clustering_id)


def _store_nodes(con: DuckDBPyConnection, clustering_id: int, tree: Tree) -> None:
    unit, state, parent, depth = tree.ancestry()
    node = np.arange(len(unit))
    nodes = arrow_table(
        node=node,
        phone=tree.symbols[unit].tolist(),
        state=state,
        parent=_null_if_negative(parent),
        is_yes=tree.yes[parent] == node,
        depth=depth,
        asks_left=tree.side == LEFT,
        question_number=_null_if_negative(tree.question),
        gain=tree.gain,
        occupancy=tree.occupancy,
        cluster_number=_null_if_negative(tree.cluster),
    )
    with lent(con, "grown_nodes", nodes):
        con.execute(script("analyses/grown_nodes"), {"clustering_id": clustering_id})
        con.execute(script("analyses/grown_clusters"), {"clustering_id": clustering_id})


def _null_if_negative(numbers: np.ndarray) -> np.ndarray:
    return np.where(numbers < 0, np.nan, numbers)
