"""Clusters given triphone by triphone."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from coartic.ingest.errors import InputError
from coartic.ingest.phonology.labels import kind_of, split_triphone
from coartic.ingest.tables import LINE, numbers, read_table

States = list[str | None]  # the cluster of each state of a model


@dataclass(frozen=True)
class ListedClusters:
    """Each row is (left, phone, right, the cluster of each state). A context is empty where a model has none."""

    rows: list[tuple[str, str, str, States]]

    @cached_property
    def symbols(self) -> set[str]:
        return {symbol for row in self.rows for symbol in row[:3]} - {""}

    @cached_property
    def _index(self) -> dict[tuple[str, str, str], States]:
        return {(left, phone, right): states for left, phone, right, states in self.rows}

    @cached_property
    def _have_left(self) -> set[str]:
        return {phone for left, phone, _, _ in self.rows if left}

    @cached_property
    def _have_right(self) -> set[str]:
        return {phone for _, phone, right, _ in self.rows if right}

    def states_of(self, left: str, phone: str, right: str) -> States:
        """Return the clusters of a triphone. A model may leave out a pause, or a side that its phone never has."""
        lefts = [left, ""] if kind_of(left) == "pause" or phone not in self._have_left else [left]
        rights = [right, ""] if kind_of(right) == "pause" or phone not in self._have_right else [right]
        found = (self._index.get((before, phone, after)) for before in lefts for after in rights)
        return next(filter(None, found), [])


def read_cluster_table(path: Path, encoding: str | None) -> ListedClusters:
    """Read `left`, `phone` and `right` (or `triphone`), `state` and `cluster`. With no state, whole phones cluster."""
    contexts = [("left", "prev_phone", "left_phone"), ("right", "next_phone", "right_phone")]
    required = [("cluster", "cluster_id", "pdf"), ("phone", "triphone")]
    table = read_table(path, *required, optional=contexts, encoding=encoding)
    listed: dict[tuple[str, str, str], dict[float, str]] = {}
    numbered = numbers(table, "state", path).fill_nan(None) if "state" in table.columns else [0.0] * len(table)
    for row, state in zip(table.iter_rows(named=True), numbered, strict=True):
        if not row["phone"] or not row["cluster"] or state is None:
            raise InputError(path, "lacks a phone, a state or a cluster; fill it in, or remove the row", row[LINE])
        triphone = split_triphone(row["phone"])
        if "left" in row or "right" in row:
            triphone = (row.get("left", ""), row["phone"], row.get("right", ""))
        if listed.setdefault(triphone, {}).setdefault(state, row["cluster"]) != row["cluster"]:
            raise InputError(path, "puts a state in a second cluster; keep one row for it", row[LINE])
    states: dict[str, set[float]] = {}
    for (_, phone, _), clusters in listed.items():
        states.setdefault(phone, set()).update(clusters)
    rows = [
        (left, phone, right, [clusters.get(state) for state in sorted(states[phone])])
        for (left, phone, right), clusters in listed.items()
    ]
    return ListedClusters(rows)
