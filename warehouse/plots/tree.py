"""The plot `tree`: questions from left to right, with the clusters at their ends."""

from collections import defaultdict
from typing import Annotated, Any

from duckdb import DuckDBPyConnection
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coartic.ingest.errors import CoarticError
from coartic.warehouse.plots._choices import DrawnSet, require
from coartic.warehouse.runtime.signatures import Option
from coartic.warehouse.store.cautions import warn_of_stale_study
from coartic.warehouse.store.feature_sets import choose_feature_set

_TREES = """
    select clustering from clusterings where kind in ('grown', 'hmm')
    order by is_tree_level desc, clustering != 'default'
"""
_NODES = """
    select * from tree_nodes
    where clustering = $name and state = $state and (clustering != 'default' or feature_set = $feature_set)
    order by node
"""
Node = dict[str, Any]  # a row of `tree_nodes`


def draw(
    con: DuckDBPyConnection,
    figure: Figure,
    *,
    phone: Annotated[str | None, Option("The phone; by default the one with most frames.", "PHONE")] = None,
    state: Annotated[int, Option("0 for the first state, 2 for the last.", "N", min=0)] = 2,
    depth: Annotated[int, Option("How many questions deep to draw.", "N", min=1, max=8)] = 4,
    clustering: Annotated[str | None, Option("A tree grown here; by default the tree level's.", "NAME")] = None,
    feature_set: DrawnSet = None,
) -> None:
    feature_set = choose_feature_set(con, feature_set)
    grown = list(dict.fromkeys(name for (name,) in con.execute(_TREES).fetchall()))
    name = clustering or (grown[0] if grown else "default")
    require(name, grown, "grown tree")
    rows = con.sql(_NODES, params={"name": name, "state": state, "feature_set": feature_set})
    nodes = [dict(zip(rows.columns, row, strict=True)) for row in rows.fetchall()]
    roots = {node["phone"]: node for node in nodes if node["parent"] is None}
    if not roots:
        raise CoarticError(f"the clustering {name} has no tree for state {state}; states count from 0")
    phone = phone or max(roots.values(), key=lambda root: root["occupancy"])["phone"]
    require(phone, sorted(roots), "tree for the phone")
    warn_of_stale_study(con, ["tree_nodes"])

    axes = figure.subplots()
    diagram = TreeDiagram(axes, nodes, depth)
    diagram.draw(roots[phone])
    n_rows = len(diagram.end_depths)
    deepest = max(diagram.end_depths)
    axes.set(xlim=(-0.55, deepest + 0.5), ylim=(n_rows - 0.4, -0.6))
    axes.set_title(f"{phone}, state {state}; clusters: {len(diagram.clusters_under(roots[phone]))} ({name} tree)")
    axes.set_axis_off()
    figure.set_size_inches(max(4, 1.65 * (deepest + 1)), 0.9 + 0.42 * n_rows)


class TreeDiagram:
    """Draws each node in the column of its depth. An *end* is a leaf, or a node at the depth limit, and has a row."""

    def __init__(self, axes: Axes, nodes: list[Node], max_depth: int) -> None:
        self.axes = axes
        self.max_depth = max_depth
        self.end_depths: list[int] = []  # from the top row down
        self.children: dict[int, list[Node]] = defaultdict(list)  # the answer yes, then no
        for node in nodes:
            self.children[node["parent"]].append(node)

    def clusters_under(self, node: Node) -> set[str]:
        if not node["question"]:
            return {node["cluster"]}
        return {cluster for child in self.children[node["node"]] for cluster in self.clusters_under(child)}

    def draw(self, node: Node) -> float:
        """Draw a node and all beneath it, and return its row."""
        if node["question"] and node["depth"] < self.max_depth:
            return self._draw_question(node)
        return self._draw_end(node)

    def _draw_question(self, node: Node) -> float:
        column = node["depth"]
        yes_row, no_row = [self.draw(child) for child in self.children[node["node"]]]
        row = (yes_row + no_row) / 2
        for answer, child_row, offset, anchor in (("yes", yes_row, -0.05, "bottom"), ("no", no_row, 0.08, "top")):
            self.axes.plot([column, column, column + 1], [row, child_row, child_row], color="#999999", linewidth=0.8)
            self.axes.text(column + 0.05, child_row + offset, answer, fontsize=7, color="#555555", va=anchor)
        self._draw_box(column, row, f"{node['side']}: {node['question']}?\ngain {node['gain']:,.0f}", "#dcebf7")
        return row

    def _draw_end(self, node: Node) -> float:
        row = len(self.end_depths)
        self.end_depths.append(node["depth"])
        name = node["cluster"] or f"{len(self.clusters_under(node))} clusters"
        fill = "#fdf0d9" if node["cluster"] else "#eeeeee"
        self._draw_box(node["depth"], row, f"{name}\n{node['occupancy']:,.0f} frames", fill)
        return row

    def _draw_box(self, column: int, row: float, text: str, fill: str) -> None:
        box = {"boxstyle": "round,pad=0.25", "facecolor": fill, "edgecolor": "none"}
        self.axes.text(column, row, text, ha="center", va="center", fontsize=7.5, bbox=box)
