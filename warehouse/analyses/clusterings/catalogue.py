"""The clusterings that stand side by side in a warehouse. Every function runs in the caller's transaction.

After any change, `settle_tree_level` marks the one that serves as the tree level.
"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np
from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError, InputError
from coartic.ingest.files import StrPath
from coartic.warehouse.analyses.clusterings.assignment import assign_imported, assign_tree
from coartic.warehouse.analyses.clusterings.recipes import PRESETS, TreeRecipe, frame_weight, grow_from_sums
from coartic.warehouse.analyses.clusterings.statistics import PhoneTokens, load_tokens, sum_states
from coartic.warehouse.analyses.clusterings.tree_level import (
    ALIGNER_TREE,
    DEFAULT,
    MIN_COVERAGE,
    choose_tree_level,
    forget_choice_of,
)
from coartic.warehouse.analyses.phone_set import stored_phone_set
from coartic.warehouse.models.tree.model import Tree
from coartic.warehouse.runtime.signatures import chosen
from coartic.warehouse.store.feature_sets import choose_feature_set, feature_set_names
from coartic.warehouse.store.tables import CLUSTER_TABLES


def add_grown(
    con: DuckDBPyConnection,
    name: str,
    *,
    feature_set: str | None = None,
    preset: str = DEFAULT,
    min_gain: float | None = None,
    min_occupancy: float | None = None,
    threads: int = 1,
) -> None:
    """Grow one more tree, which later builds grow again."""
    if preset not in PRESETS:
        raise CoarticError(f'there is no preset "{preset}"; choose among {", ".join(PRESETS)}')
    given = {"min_gain": min_gain, "min_occupancy": min_occupancy}
    recipe = PRESETS[preset]._asdict() | chosen(given, given)
    if not all(0 <= recipe[threshold] < np.inf for threshold in given):
        raise CoarticError("--min-gain and --min-occupancy must be 0 or more")
    _add(con, name, "grown", recipe, feature_set=choose_feature_set(con, feature_set), threads=threads)


def add_imported(
    con: DuckDBPyConnection, name: str, path: StrPath, companion: StrPath | None = None, encoding: str | None = None
) -> None:
    """Import HTK's `hmmdefs` with its `tiedlist`, Kaldi's `tree` with its `phones.txt`, or a table."""
    from coartic.ingest.clusters import read_clusters  # few builds need these readers

    kind, source = read_clusters(Path(path), Path(companion) if companion else None, encoding)
    _add(con, name, kind, asdict(source))
    [(coverage,)] = con.execute("select coverage from clusterings where clustering = ?", [name]).fetchall()
    if coverage < MIN_COVERAGE:
        examples = " ".join(sorted(source.symbols)[:12])
        message = f"covers only {coverage:.0%} of this corpus's phones; its own ({examples} ...) must be the labels'"
        raise InputError(path, message)


def set_aligner_tree(con: DuckDBPyConnection, tree: Tree | None) -> None:
    """Store the tree of a build's aligner, or with None forget it."""
    if tree is not None:
        _add(con, ALIGNER_TREE, "hmm", {name: array.tolist() for name, array in tree.to_arrays().items()})
    elif con.execute("from stored_clusterings where kind = 'hmm'").fetchall():
        _delete(con, ALIGNER_TREE)


def use_clustering(con: DuckDBPyConnection, name: str) -> None:
    """Make a clustering the `tree` level of every view, from now on."""
    _require(con, name)
    choose_tree_level(con, name)


def drop_clustering(con: DuckDBPyConnection, name: str) -> None:
    _require(con, name)
    _refuse_default(name)
    _delete(con, name)
    forget_choice_of(con, name)


def refresh_clusterings(con: DuckDBPyConnection, tokens: PhoneTokens, threads: int = 1, preset: str = DEFAULT) -> None:
    """Give each feature set its default tree, and apply every clustering to the phones as they now are."""
    _delete(con, DEFAULT)
    for feature_set in feature_set_names(con):
        _insert(con, DEFAULT, "grown", PRESETS[preset]._asdict(), feature_set)
    for table in CLUSTER_TABLES:
        con.execute(f"delete from {table}")
    # A tree whose feature set has gone stays empty until that set is built again.
    live = "feature_set is null or feature_set in (select feature_set from stored_feature_sets)"
    for (clustering_id,) in con.execute(f"select clustering_id from stored_clusterings where {live}").fetchall():
        _apply(con, clustering_id, tokens, threads)


def _add(
    con: DuckDBPyConnection,
    name: str,
    kind: str,
    definition: dict[str, Any],
    *,
    feature_set: str | None = None,
    threads: int = 1,
) -> None:
    """Store and apply a clustering, in place of any that has its name."""
    _refuse_default(name)
    _delete(con, name)
    clustering_id = _insert(con, name, kind, definition, feature_set)
    _apply(con, clustering_id, load_tokens(con), threads)


def _insert(con: DuckDBPyConnection, name: str, kind: str, definition: dict[str, Any], feature_set: str | None) -> int:
    [(clustering_id,)] = con.execute("select coalesce(max(clustering_id), 0) + 1 from stored_clusterings").fetchall()
    row = [clustering_id, name, feature_set, kind, json.dumps(definition)]
    con.execute("insert into stored_clusterings values (?, ?, ?, ?, false, ?)", row)
    return clustering_id


def _apply(con: DuckDBPyConnection, clustering_id: int, tokens: PhoneTokens, threads: int) -> None:
    """Give the tokens their clusters by a stored definition: a recipe, a whole tree, or another program's file."""
    query = "select kind, feature_set, definition from stored_clusterings where clustering_id = ?"
    [(kind, feature_set, text)] = con.execute(query, [clustering_id]).fetchall()
    definition = json.loads(text)
    if kind == "grown":
        assign_tree(con, clustering_id, _grow(con, feature_set, TreeRecipe(**definition), tokens, threads), tokens)
    elif kind == "hmm":
        assign_tree(con, clustering_id, Tree.from_arrays(definition), tokens)
    else:
        from coartic.ingest.clusters import KaldiTree, ListedClusters  # few builds need these readers

        source = KaldiTree(**definition) if kind == "kaldi" else ListedClusters(**definition)
        assign_imported(con, clustering_id, source)


def _grow(con: DuckDBPyConnection, feature_set: str, recipe: TreeRecipe, tokens: PhoneTokens, threads: int) -> Tree:
    one_part = np.zeros(len(tokens.ids), int)
    sums = sum_states(con, feature_set, tokens, one_part, with_deltas=recipe.with_deltas).squeeze(axis=1)
    sums *= frame_weight(con, feature_set)
    return grow_from_sums(sums, tokens, stored_phone_set(con), recipe, threads)


def _delete(con: DuckDBPyConnection, name: str) -> None:
    query = "select clustering_id from stored_clusterings where clustering = ?"
    for (clustering_id,) in con.execute(query, [name]).fetchall():
        for table in (*CLUSTER_TABLES, "stored_clusterings"):
            con.execute(f"delete from {table} where clustering_id = ?", [clustering_id])


def _require(con: DuckDBPyConnection, name: str) -> None:
    names = [row[0] for row in con.execute("select distinct clustering from stored_clusterings order by 1").fetchall()]
    if name not in names:
        raise CoarticError(f'there is no clustering "{name}"; choose among {", ".join(names)}')


def _refuse_default(name: str) -> None:
    if name == DEFAULT:
        raise CoarticError(f'the clustering "{DEFAULT}" belongs to the build; give another name')
