"""Gives each phone token its clusters, and stores a tree's nodes."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np
from duckdb import DuckDBPyConnection

from coartic.ingest.phonology.labels import kind_of
from coartic.warehouse.analyses.clusterings.statistics import PAUSE, UNKNOWN, PhoneTokens
from coartic.warehouse.analyses.phone_set import text_lists
from coartic.warehouse.models.tree.model import Tree
from coartic.warehouse.store.arrow import arrow_table, insert, rows_table
from coartic.warehouse.store.definitions import script

if TYPE_CHECKING:
    from coartic.ingest.clusters import KaldiTree, ListedClusters

_CLUSTER_COLUMNS = ("first_cluster", "middle_cluster", "last_cluster")


def assign_tree(con: DuckDBPyConnection, key: int, tree: Tree, tokens: PhoneTokens) -> None:
    spelling = SymbolFinder(set(tree.symbols.tolist()), tokens.symbols)
    left, phone, right = tree.encode(spelling.of(symbol) for symbol in tokens.symbols)[tokens.triphones].T
    last = np.append(((tree.roots >= 0) * np.arange(tree.roots.shape[1])).max(1), 0)[phone]
    clusters = tree.lookup(left, phone, right, np.stack([0 * last, last // 2, last]))[:, tokens.triphone]
    covered = (clusters >= 0).any(0)
    columns = dict(zip(_CLUSTER_COLUMNS, _or_null(clusters[:, covered]), strict=True))
    insert(con, "stored_phone_clusters", {"phone_id": tokens.ids[covered], **columns}, clustering_id=key)
    _store_nodes(con, key, tree)


def _store_nodes(con: DuckDBPyConnection, key: int, tree: Tree) -> None:
    if not len(tree.question):
        return
    unit, state, parent, depth = tree.ancestry()
    questions = {
        "question_number": np.arange(len(tree.members)),
        "question": tree.question_names.tolist(),
        "phones": text_lists([tree.symbols[members].tolist() for members in tree.members]),
    }
    insert(con, "stored_tree_questions", questions, clustering_id=key)
    node = np.arange(len(unit))
    nodes = arrow_table(
        node=node,
        phone=tree.symbols[unit].tolist(),
        state=state,
        parent=_or_null(parent),
        is_yes=tree.yes[parent] == node,
        depth=depth,
        asks_left=tree.side == 0,
        question_number=_or_null(tree.question),
        gain=tree.gain,
        occupancy=tree.occupancy,
        cluster_number=_or_null(tree.cluster),
    )
    con.register("grown_nodes", nodes)
    con.execute(script("analyses/nodes").replace("$key", str(key)))
    con.unregister("grown_nodes")


def assign_imported(con: DuckDBPyConnection, key: int, source: "KaldiTree | ListedClusters") -> None:
    """Look each token up as the source spells it, which may be with stress and word position."""
    con.execute(script("analyses/marked_phones"))
    forms = con.execute("select distinct phone, stress, position from marked_phones").fetchall()
    spelling = SymbolFinder(source.symbols, [form[0] for form in forms])
    con.register(
        "spellings", rows_table(["phone", "stress", "position", "spelt"], [(*f, spelling.of(*f)) for f in forms])
    )
    con.execute(script("analyses/spelt_triphones"), {"pause": spelling.of(PAUSE), "unknown": spelling.of(UNKNOWN)})
    numbers: dict[str, int] = {}
    rows = []
    for triphone in con.execute("select distinct before, spelt, after from spelt_triphones order by all").fetchall():
        if states := source.states_of(*triphone):
            outer = (states[0], states[len(states) // 2], states[-1])
            rows.append((*triphone, *(name and numbers.setdefault(name, len(numbers)) for name in outer)))
    if rows:
        con.register("looked_up", rows_table(["before", "spelt", "after", *_CLUSTER_COLUMNS], rows))
        con.execute(
            f"""insert into stored_phone_clusters select ?, phone_id, {", ".join(_CLUSTER_COLUMNS)}
            from spelt_triphones inner join looked_up using (before, spelt, after)""",
            [key],
        )
    insert(con, "stored_clusters", {"cluster_number": [*numbers.values()], "cluster": [*numbers]}, clustering_id=key)
    con.execute("drop table marked_phones; drop table spelt_triphones")


class SymbolFinder:
    """Finds another program's symbol for a phone. ARPAbet comes in either case; in SAMPA, case tells phones apart."""

    def __init__(self, symbols: set[str], phones: Iterable[str]) -> None:
        self.symbols = symbols
        speech = "".join(phone for phone in phones if phone not in (PAUSE, UNKNOWN))
        theirs = "".join(base for symbol in symbols if kind_of(base := symbol.split("_")[0]) == "speech")
        self.ignores_case = (speech.isupper() and theirs.islower()) or (speech.islower() and theirs.isupper())

    def of(self, phone: str, stress: int | None = None, position: str | None = None) -> str:
        if phone in (PAUSE, UNKNOWN):
            wanted = ("unknown", "pause") if phone == UNKNOWN else ("pause",)
            ranked = sorted(
                self.symbols, key=lambda name: (name.lower() not in (phone, "pau"), name.lower() == "sp", name)
            )
            return next((name for kind in wanted for name in ranked if kind_of(name) == kind), PAUSE)
        bases = (phone, phone.swapcase()) if self.ignores_case else (phone,)
        candidates = (
            base + digit + mark for base in bases for digit in (f"{stress}", "") for mark in (f"_{position}", "")
        )
        return next((name for name in candidates if name in self.symbols), phone)


def _or_null(numbers: np.ndarray) -> np.ndarray:
    return np.where(numbers < 0, np.nan, numbers)
