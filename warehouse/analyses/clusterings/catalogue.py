"""The clusterings that stand side by side in a warehouse. Every function runs in the caller's transaction."""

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
from coartic.warehouse.analyses.phone_set import stored_phone_set
from coartic.warehouse.models.tree.model import Tree
from coartic.warehouse.store.feature_sets import choose_feature_set, feature_set_names
from coartic.warehouse.store.tables import CLUSTER_TABLES

DEFAULT = "default"
MIN_COVERAGE = 0.5  # below this, the clusters are for another phone set
ALIGNER_TREE = "hmm"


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
    recipe = PRESETS[preset]._asdict() | {key: value for key, value in given.items() if value is not None}
    if not all(0 <= recipe[key] < np.inf for key in given):
        raise CoarticError("--min-gain and --min-occupancy must be 0 or more")
    _add(con, name, "grown", recipe, choose_feature_set(con, feature_set), threads)


def add_imported(
    con: DuckDBPyConnection, name: str, path: StrPath, companion: StrPath | None = None, encoding: str | None = None
) -> None:
    """Import HTK's `hmmdefs` with its `tiedlist`, Kaldi's `tree` with its `phones.txt`, or a table."""
    from coartic.ingest.clusters import read_clusters

    kind, source = read_clusters(Path(path), Path(companion) if companion else None, encoding)
    _add(con, name, kind, asdict(source))
    [(coverage,)] = con.execute("select coverage from clusterings where clustering = ?", [name]).fetchall()
    if coverage < MIN_COVERAGE:
        examples = " ".join(sorted(source.symbols)[:12])
        message = f"covers only {coverage:.0%} of this corpus's phones; its own ({examples} ...) must be the labels'"
        raise InputError(path, message)


def set_aligner_tree(con: DuckDBPyConnection, tree: Tree | None) -> None:
    """Store the tree of a build's aligner, or with None forget it. The first one becomes the `tree` level."""
    query = "select 1 from stored_clusterings where clustering = ? and kind = 'hmm'"
    had_one = bool(con.execute(query, [ALIGNER_TREE]).fetchall())
    if tree is not None:
        _add(con, ALIGNER_TREE, "hmm", {key: array.tolist() for key, array in tree.to_arrays().items()})
    if tree is not None and not had_one:
        use_clustering(con, ALIGNER_TREE)
    if tree is None and had_one:
        drop_clustering(con, ALIGNER_TREE)


def use_clustering(con: DuckDBPyConnection, name: str) -> None:
    """Make a clustering the `tree` level of every view."""
    _require(con, name)
    con.execute("update stored_clusterings set is_tree_level = (clustering = ?)", [name])


def drop_clustering(con: DuckDBPyConnection, name: str) -> None:
    _require(con, name)
    _refuse_default(name)
    _delete(con, name)
    if not con.execute("select 1 from stored_clusterings where is_tree_level").fetchall():
        con.execute("update stored_clusterings set is_tree_level = (clustering = ?)", [DEFAULT])


def refresh_clusterings(con: DuckDBPyConnection, tokens: PhoneTokens, threads: int = 1) -> None:
    """Give each feature set its default tree, and apply every clustering to the phones as they now are."""
    chosen = con.execute("select clustering from stored_clusterings where is_tree_level").fetchall()
    _delete(con, DEFAULT)
    for feature_set in feature_set_names(con):
        _insert(con, DEFAULT, "grown", TreeRecipe()._asdict(), feature_set, chosen[:1] in ([], [(DEFAULT,)]))
    for table in CLUSTER_TABLES:
        con.execute(f"delete from {table}")
    # A tree whose feature set has gone stays empty until that set is built again.
    live = "feature_set is null or feature_set in (select feature_set from stored_feature_sets)"
    for (key,) in con.execute(f"select clustering_id from stored_clusterings where {live}").fetchall():
        _apply(con, key, tokens, threads)


def _add(
    con: DuckDBPyConnection,
    name: str,
    kind: str,
    definition: dict[str, Any],
    feature_set: str | None = None,
    threads: int = 1,
) -> None:
    _refuse_default(name)
    was_chosen = con.execute(
        "select 1 from stored_clusterings where clustering = ? and is_tree_level", [name]
    ).fetchall()
    _delete(con, name)
    key = _insert(con, name, kind, definition, feature_set, bool(was_chosen))
    _apply(con, key, load_tokens(con), threads)


def _insert(
    con: DuckDBPyConnection, name: str, kind: str, definition: dict[str, Any], feature_set: str | None, is_chosen: bool
) -> int:
    [(key,)] = con.execute("select coalesce(max(clustering_id), 0) + 1 from stored_clusterings").fetchall()
    row = [key, name, feature_set, kind, is_chosen, json.dumps(definition)]
    con.execute("insert into stored_clusterings values (?, ?, ?, ?, ?, ?)", row)
    return key


def _apply(con: DuckDBPyConnection, key: int, tokens: PhoneTokens, threads: int = 1) -> None:
    query = "select kind, feature_set, definition from stored_clusterings where clustering_id = ?"
    [(kind, feature_set, text)] = con.execute(query, [key]).fetchall()
    definition = json.loads(text)
    if kind == "grown":
        recipe = TreeRecipe(**definition)
        sums = sum_states(con, feature_set, tokens, np.zeros(len(tokens.ids), int), with_deltas=recipe.with_deltas)[
            :, 0
        ]
        sums *= frame_weight(con, feature_set)
        assign_tree(con, key, grow_from_sums(sums, tokens, stored_phone_set(con), recipe, threads), tokens)
    elif kind == "hmm":
        assign_tree(con, key, Tree.from_arrays(definition), tokens)
    else:
        from coartic.ingest.clusters import KaldiTree, ListedClusters

        assign_imported(con, key, (KaldiTree if kind == "kaldi" else ListedClusters)(**definition))


def _delete(con: DuckDBPyConnection, name: str) -> None:
    for (key,) in con.execute("select clustering_id from stored_clusterings where clustering = ?", [name]).fetchall():
        for table in (*CLUSTER_TABLES, "stored_clusterings"):
            con.execute(f"delete from {table} where clustering_id = ?", [key])


def _require(con: DuckDBPyConnection, name: str) -> None:
    names = [row[0] for row in con.execute("select distinct clustering from stored_clusterings order by 1").fetchall()]
    if name not in names:
        raise CoarticError(f'there is no clustering "{name}"; choose among {", ".join(names)}')


def _refuse_default(name: str) -> None:
    if name == DEFAULT:
        raise CoarticError(f'the clustering "{DEFAULT}" belongs to the build; give another name')
