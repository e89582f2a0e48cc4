"""Alignment as a step of the build: the model that a warehouse keeps, and the tables of scores."""

import io
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.sources import Source
from coartic.ingest.phonology.rules.reader import find_rules
from coartic.ingest.stamps import content_stamp
from coartic.warehouse.alignment.aligner import (
    Aligned,
    Aligner,
    PhoneScore,
    UtteranceScore,
    obtain_model,
)
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.alignment.phone_models import phone_model_arrays, phone_model_from, save_phone_model
from coartic.warehouse.alignment.spelling import load_speller
from coartic.warehouse.analyses.clusterings.catalogue import drop_clustering, store_tree
from coartic.warehouse.runtime.release import RELEASE
from coartic.warehouse.store.arrow import rows_table

ALIGNMENT_TABLES = ("stored_alignments", "stored_phone_scores", "stored_missing_words")
CLUSTERING = "hmm"


def prepare_aligner(
    con: DuckDBPyConnection,
    sources: Sequence[Source],
    reading: CorpusOptions,
    options: AlignOptions,
    rate: int | None = None,
    threads: int = 1,
) -> Aligner:
    """Return an aligner with the options' model file, or else with a model of these sources, trained only once."""
    spelling = load_speller(options).stamp
    files = [(source.name, source.audio_stamp, source.label_stamp) for source in sources]
    inputs = content_stamp(RELEASE, spelling, rate, files)
    is_given = bool(options.model and Path(options.model).exists())
    kept = [] if is_given else con.execute("select arrays from stored_aligner where inputs = ?", [inputs]).fetchall()
    if kept:
        model = phone_model_from(np.load(io.BytesIO(kept[0][0]), allow_pickle=False))
        if options.model:
            save_phone_model(options.model, model)
    else:
        model = obtain_model(sources, reading, options, rate, threads)
    arrays = phone_model_arrays(model)
    if not (kept or is_given):
        packed = io.BytesIO()
        np.savez(packed, allow_pickle=False, **arrays)
        con.execute("delete from stored_aligner")
        con.execute("insert into stored_aligner values (?, ?)", [inputs, packed.getvalue()])
    rules = options.rules and find_rules(options.rules).read_bytes()
    stamp = content_stamp(spelling, rules, arrays["means"].tobytes(), model.hmm.units.names, model.lag)
    return Aligner(model, reading, options, stamp)


def alignment_tables(recordings: Sequence[tuple[int, Aligned]]) -> list[tuple[str, pa.Table]]:
    """Return the rows of ALIGNMENT_TABLES for recordings with their ids."""
    rows: tuple[tuple[Sequence[str], list[tuple]], ...] = (
        (UtteranceScore._fields, [(key, *row) for key, aligned in recordings for row in aligned.utterances]),
        (PhoneScore._fields, [(key, *row) for key, aligned in recordings for row in aligned.phones]),
        (("word", "n_tokens"), [(key, *row) for key, aligned in recordings for row in aligned.missing_words.items()]),
    )
    return [
        (table, rows_table(["recording_id", *columns], values))
        for table, (columns, values) in zip(ALIGNMENT_TABLES, rows, strict=True)
    ]


def store_clusters(con: DuckDBPyConnection, aligner: Aligner | None) -> None:
    """Make the model's tree the tree level; with no aligner, forget an earlier build's."""
    if aligner:
        store_tree(con, CLUSTERING, aligner.model.hmm.tree)
        return
    con.execute("delete from stored_aligner")
    if con.execute("select 1 from stored_clusterings where clustering = ? and kind = 'hmm'", [CLUSTERING]).fetchall():
        drop_clustering(con, CLUSTERING)
