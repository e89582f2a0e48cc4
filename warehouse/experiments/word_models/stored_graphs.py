"""Word graphs in the warehouse: stored as arcs, searched again, and exchanged as HTK lattices."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple, Unpack

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError, InputError
from coartic.ingest.files import StrPath, filling, plain_name
from coartic.ingest.text import quoted
from coartic.warehouse.experiments.word_models.options import NBest, Paths, paths_in
from coartic.warehouse.models.search.astar import best_strings
from coartic.warehouse.models.search.slf import read_slf, write_slf
from coartic.warehouse.models.search.word_graph import NO_WORD, WordGraph
from coartic.warehouse.runtime.options import Db, Encoding, Limits
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.runtime.signatures import Argument, Option, public
from coartic.warehouse.store.arrow import arrow_table, insert
from coartic.warehouse.store.database import open_warehouse, transaction
from coartic.warehouse.store.results import warn_if_stale
from coartic.warehouse.store.waiting import IMPORTED

if TYPE_CHECKING:
    import polars as pl

_MAX_STEM_BYTES = 200
_MATCHING = """
    select distinct origin, utterance from stored_word_graph_arcs
    where coalesce(origin = $1, true) and (utterance = $2 or utterance glob $2) order by all
"""
_ARCS = """
    select source_node, target_node, start_tick, end_tick, word, acoustic, language, rescored
    from stored_word_graph_arcs where origin = ? and utterance = ? order by arc
"""

Origin = Annotated[str | None, Option("Only these: uniphone, triphone, adapted or imported.", "NAME")]
UtteranceNames = Annotated[str, Option("Only utterances with such names.", "GLOB")]


class _StoredGraph(NamedTuple):
    """`rescored` holds each arc's score in the search `posterior`, which is NaN for an imported graph."""

    origin: str
    utterance: str
    graph: WordGraph
    rescored: np.ndarray


@public
def search_graphs(
    db: Db = DEFAULT_DB,
    *,
    n_best: NBest = 1,
    origin: Origin = None,
    utterance: UtteranceNames = "*",
    rescored: Annotated[bool, Option("Use the costs of the search `posterior`.")] = False,
    **limits: Unpack[Limits],
) -> "pl.DataFrame":
    """Return the best word strings of each stored graph: `origin`, `utterance`, `rank`, `words` and `score`."""
    import polars as pl

    rows = []
    with open_warehouse(db, **limits) as con:
        for stored in _stored_graphs(con, origin, utterance):
            if rescored and np.isnan(stored.rescored).any():
                raise CoarticError(
                    "imported graphs have no trajectory scores; leave out --rescored, or give an --origin"
                )
            scores = stored.rescored if rescored else stored.graph.acoustic + stored.graph.language
            for rank, heard in enumerate(best_strings(stored.graph, scores, n_best), 1):
                rows.append((stored.origin, stored.utterance, rank, " ".join(heard.words), heard.score))
    return pl.DataFrame(rows, schema=["origin", "utterance", "rank", "words", "score"], orient="row")


@public
def export_graphs(
    out: Annotated[StrPath, Option("A new or empty folder.", "DIR")],
    db: Db = DEFAULT_DB,
    *,
    origin: Origin = None,
    utterance: UtteranceNames = "*",
    **limits: Unpack[Limits],
) -> list[Path]:
    """Write each stored word graph as an HTK lattice, `OUT/ORIGIN/UTTERANCE.slf`, and return the files."""
    written: dict[str, Path] = {}
    with open_warehouse(db, **limits) as con, filling(out) as draft:
        for number, stored in enumerate(_stored_graphs(con, origin, utterance), 1):
            path = Path(plain_name(stored.origin), f"{_file_stem(stored.utterance)}.slf")
            if _as_any_disk_compares(path) in written:
                path = path.with_stem(f"{path.stem}~{number}")  # no stem has a ~ of its own
            (draft / path.parent).mkdir(exist_ok=True)
            write_slf(draft / path, stored.utterance, stored.graph)
            written[_as_any_disk_compares(path)] = out / path
    return list(written.values())


@public
def import_graphs(
    lattices: Annotated[Paths, Argument("HTK lattices (SLF files).")],
    db: Db = DEFAULT_DB,
    *,
    encoding: Encoding = None,
    **limits: Unpack[Limits],
) -> list[str]:
    """Store HTK lattices, in place of any imported earlier for the same utterances, and return the utterances."""
    file_of: dict[str, Path] = {}
    with transaction(db, **limits) as con:
        for path in paths_in(lattices):
            utterance, graph = read_slf(path, encoding)
            first_file = file_of.setdefault(utterance, path)
            if first_file != path:
                raise InputError(path, f"{first_file} is for {quoted(utterance)} too; give each its own UTTERANCE=")
            con.execute("delete from stored_word_graph_arcs where origin = ? and utterance = ?", [IMPORTED, utterance])
            no_scores = np.full(len(graph.labels), np.nan)
            insert(con, "stored_word_graph_arcs", graph_rows(IMPORTED, utterance, graph, no_scores))
    return list(file_of)


def graph_rows(origin: str, utterance: str, graph: WordGraph, rescored: np.ndarray) -> pa.Table:
    """Return a graph as rows of `stored_word_graph_arcs`."""
    n_arcs = len(graph.labels)
    return arrow_table(
        origin=[origin] * n_arcs,
        utterance=[utterance] * n_arcs,
        arc=np.arange(n_arcs, dtype=np.int32),
        source_node=graph.sources.astype(np.int32),
        target_node=graph.targets.astype(np.int32),
        start_tick=graph.node_ticks[graph.sources],
        end_tick=graph.node_ticks[graph.targets],
        word=[None if label == NO_WORD else graph.words[label] for label in graph.labels.tolist()],
        acoustic=graph.acoustic,
        language=graph.language,
        rescored=rescored,
    )


def replace_test_graphs(con: DuckDBPyConnection, graphs: Sequence[pa.Table]) -> None:
    """Store a run's graphs in place of the last run's. Imported ones stay."""
    con.execute("delete from stored_word_graph_arcs where origin != ?", [IMPORTED])
    insert(con, "stored_word_graph_arcs", pa.concat_tables(graphs, promote_options="default"))


def _stored_graphs(con: DuckDBPyConnection, origin: str | None, pattern: str) -> Iterator[_StoredGraph]:
    matching = con.execute(_MATCHING, [origin, pattern]).fetchall()
    if not matching:
        raise CoarticError("no stored word graph matches; `experiment digits` and `graphs import` store them")
    if any(own_origin != IMPORTED for own_origin, _ in matching):
        warn_if_stale(con, "digits")
    for own_origin, utterance in matching:
        yield _load_graph(con, own_origin, utterance)


def _load_graph(con: DuckDBPyConnection, origin: str, utterance: str) -> _StoredGraph:
    arcs = con.execute(_ARCS, [origin, utterance]).fetchall()
    *nodes_and_ticks, names, acoustic, language, rescored = zip(*arcs, strict=True)
    sources, targets, starts, ends = np.array(nodes_and_ticks)
    label_of = {word: label for label, word in enumerate(sorted(set(names) - {None}))}
    node_ticks = np.zeros(targets.max() + 1, np.int64)
    node_ticks[sources] = starts
    node_ticks[targets] = ends
    graph = WordGraph(
        words=tuple(label_of),
        node_ticks=node_ticks,
        sources=sources,
        targets=targets,
        labels=np.array([label_of.get(name, NO_WORD) for name in names]),
        acoustic=np.array(acoustic),
        language=np.array(language),
    )
    return _StoredGraph(origin, utterance, graph, np.array(rescored, float))


def _file_stem(utterance: str) -> str:
    """Return `ann%2Fs01%20Ann%201.25` for `ann/s01 Ann 1.25`: plain parts, with what separates them as in a URL."""
    plain = re.sub(r"[^/ .]+", lambda part: plain_name(part[0]), utterance)
    stem = plain.replace("/", "%2F").replace(" ", "%20").lstrip(".")
    if len(stem.encode()) > _MAX_STEM_BYTES:
        stem = plain_name(utterance)
    return stem or "_"


def _as_any_disk_compares(path: Path) -> str:
    """Some disks ignore case, and how an accent is encoded."""
    return unicodedata.normalize("NFD", str(path).casefold())
