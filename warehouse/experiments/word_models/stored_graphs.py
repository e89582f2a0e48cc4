"""Word graphs in the warehouse: stored as arcs, searched again, and exchanged as HTK lattices."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from urllib.parse import quote

import numpy as np
import pyarrow as pa

from coartic.ingest.errors import CoarticError, InputError
from coartic.ingest.files import StrPath
from coartic.ingest.text import quoted
from coartic.warehouse.models.search.astar import best_strings
from coartic.warehouse.models.search.slf import read_slf, write_slf
from coartic.warehouse.models.search.word_graph import NO_WORD, WordGraph
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.store.arrow import arrow_table, insert
from coartic.warehouse.store.database import open_warehouse, transaction

IMPORTED = "imported"
_ARCS = """
    select source_node, target_node, start_tick, end_tick, word, acoustic, language, rescored
    from stored_word_graph_arcs where origin = ? and utterance = ? order by arc
"""


def graph_rows(origin: str, utterance: str, graph: WordGraph, rescored: np.ndarray) -> pa.Table:
    names, n_arcs = [*graph.words, None], len(graph.labels)
    return arrow_table(
        origin=[origin] * n_arcs,
        utterance=[utterance] * n_arcs,
        arc=np.arange(n_arcs, dtype=np.int32),
        source_node=graph.sources.astype(np.int32),
        target_node=graph.targets.astype(np.int32),
        start_tick=graph.node_ticks[graph.sources],
        end_tick=graph.node_ticks[graph.targets],
        word=[names[label] for label in graph.labels.tolist()],
        acoustic=graph.acoustic,
        language=graph.language,
        rescored=rescored,
    )


def import_graphs(paths: Sequence[Path], db: StrPath = DEFAULT_DB) -> None:
    """Store lattices, in place of any imported earlier for the same utterances."""
    seen: dict[str, Path] = {}
    with transaction(db) as con:
        for path in paths:
            utterance, graph = read_slf(path)
            if seen.setdefault(utterance, path) != path:
                raise InputError(
                    path, f"{seen[utterance]} is for {quoted(utterance)} too; give each its own UTTERANCE="
                )
            con.execute("delete from stored_word_graph_arcs where origin = ? and utterance = ?", [IMPORTED, utterance])
            rows = graph_rows(IMPORTED, utterance, graph, np.full(len(graph.labels), np.nan))
            insert(con, "stored_word_graph_arcs", rows)


def export_graphs(out: Path, db: StrPath = DEFAULT_DB, origin: str | None = None, pattern: str = "*") -> int:
    """Write `ORIGIN/UTTERANCE.slf` in a new or empty folder, and return how many."""
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise CoarticError(f"{out} is not empty, and was left as it is; name a new folder")
    count = 0
    for own_origin, utterance, graph, _ in _stored_graphs(db, origin, pattern):
        folder, stem = out / _file_name(own_origin), _file_name(utterance)
        folder.mkdir(parents=True, exist_ok=True)
        count += 1
        # Names that differ only in case are one file on some systems.
        write_slf(
            folder / (f"{stem}~{count}.slf" if (folder / f"{stem}.slf").exists() else f"{stem}.slf"), utterance, graph
        )
    return count


def search_graphs(
    db: StrPath = DEFAULT_DB, origin: str | None = None, pattern: str = "*", n_best: int = 1, rescored: bool = False
) -> list[tuple[str, str, int, str, float]]:
    """Return the origin, utterance, rank, words and score of the best strings of each stored graph."""
    rows = []
    for own_origin, utterance, graph, rescoring in _stored_graphs(db, origin, pattern):
        if rescored and np.isnan(rescoring).any():
            raise CoarticError("imported graphs have no trajectory scores; leave out --rescored, or give an --origin")
        found = best_strings(graph, rescoring if rescored else graph.acoustic + graph.language, n_best)
        rows += [(own_origin, utterance, rank, " ".join(one.words), one.score) for rank, one in enumerate(found, 1)]
    return rows


def _stored_graphs(db: StrPath, origin: str | None, pattern: str) -> Iterator[tuple[str, str, WordGraph, np.ndarray]]:
    with open_warehouse(db) as con:
        keys = con.execute(
            "select distinct origin, utterance from stored_word_graph_arcs "
            "where coalesce(origin = $1, true) and (utterance = $2 or utterance glob $2) order by all",
            [origin, pattern],
        ).fetchall()
        if not keys:
            raise CoarticError("no stored word graph matches; `experiment digits` and `graphs import` store them")
        for key in keys:
            *places, names, acoustic, language, rescored = zip(*con.execute(_ARCS, key).fetchall(), strict=True)
            sources, targets, starts, ends = np.array(places)
            words = {word: label for label, word in enumerate(sorted(set(names) - {None}))}
            ticks = np.zeros(targets.max() + 1, np.int64)
            ticks[sources], ticks[targets] = starts, ends
            labels = np.array([words.get(name, NO_WORD) for name in names])
            graph = WordGraph(tuple(words), ticks, sources, targets, labels, np.array(acoustic), np.array(language))
            yield key[0], key[1], graph, np.array(rescored, float)


def _file_name(text: str) -> str:
    """Keep letters and digits of any script; escape whatever could lead out of a folder."""
    return "".join(c if c.isalnum() else quote(c, safe="") for c in text)[:200].lstrip(".") or "_"
