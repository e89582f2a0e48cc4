"""The tree that ties one state of a phone."""

from typing import Annotated, Any

import typer
from duckdb import DuckDBPyConnection
from matplotlib.figure import Figure

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots._study import FeatureSet, require
from coartic.warehouse.store.feature_sets import choose_feature_set

_TREES = """
    select clustering from clusterings where kind in ('grown', 'hmm')
    order by is_tree_level desc, clustering != 'default'
"""
_NODES = """
    select * from tree_nodes where clustering = $name and (clustering != 'default' or feature_set = $feature_set)
    order by node
"""
Node = dict[str, Any]


def draw(
    con: DuckDBPyConnection,
    figure: Figure,
    phone: Annotated[str | None, typer.Option(help="The phone.  [default: the one with most frames]")] = None,
    state: Annotated[int, typer.Option(min=0, help="0 for the first state, 2 for the last.")] = 2,
    depth: Annotated[int, typer.Option(min=1, max=8, help="How many questions deep to draw.")] = 4,
    clustering: Annotated[str | None, typer.Option(help="A tree grown here.  [default: the tree level's]")] = None,
    feature_set: FeatureSet = None,
) -> None:
    feature_set = choose_feature_set(con, feature_set)
    names = list(dict.fromkeys(row[0] for row in con.execute(_TREES).fetchall()))
    name = require(clustering or next(iter(names), "default"), names, "grown tree")
    rows = con.sql(_NODES, params={"name": name, "feature_set": feature_set})
    nodes = [node for row in rows.fetchall() if (node := dict(zip(rows.columns, row, strict=True)))["state"] == state]
    roots = {node["phone"]: node for node in nodes if node["parent"] is None}
    if not roots:
        raise CoarticError(f"the clustering {name} has no tree for state {state}; states count from 0")
    phone = require(phone or max(roots, key=lambda key: roots[key]["occupancy"]), sorted(roots), "tree for the phone")
    children: dict[int, list[Node]] = {}
    for node in nodes:
        children.setdefault(node["parent"], []).append(node)

    def clusters(node: Node) -> set[str]:
        return set().union(*map(clusters, children[node["node"]])) if node["question"] else {node["cluster"]}

    axes = figure.subplots()
    ends: list[int] = []

    def place(node: Node) -> float:
        """Draw a node and all beneath it, and return its height."""
        column = node["depth"]
        if node["question"] and column < depth:
            heights = [place(child) for child in children[node["node"]]]
            height = sum(heights) / 2
            for answer, end in zip(("yes", "no"), heights, strict=True):
                axes.plot([column, column, column + 1], [height, end, end], color="#999999", linewidth=0.8)
                offset, edge = (-0.05, "bottom") if answer == "yes" else (0.08, "top")
                axes.text(column + 0.05, end + offset, answer, fontsize=7, color="#555555", va=edge)
            text, fill = f"{node['side']}: {node['question']}?\ngain {node['gain']:,.0f}", "#dcebf7"
        else:
            height = len(ends)
            ends.append(column)
            count = len(clusters(node))
            text = f"{node['cluster'] or f'{count} clusters'}\n{node['occupancy']:,.0f} frames"
            fill = "#fdf0d9" if node["cluster"] else "#eeeeee"
        box = {"boxstyle": "round,pad=0.25", "facecolor": fill, "edgecolor": "none"}
        axes.text(column, height, text, ha="center", va="center", fontsize=7.5, bbox=box)
        return height

    place(roots[phone])
    axes.set(xlim=(-0.55, max(ends) + 0.5), ylim=(len(ends) - 0.4, -0.6))
    axes.set_title(f"{phone}, state {state}; clusters: {len(clusters(roots[phone]))} ({name} tree)")
    axes.set_axis_off()
    figure.set_size_inches(max(4, 1.65 * (max(ends) + 1)), 0.9 + 0.42 * len(ends))
