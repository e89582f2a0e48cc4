"""Small corpora of noise with chosen labels, and ways to compare warehouses."""

import zlib

import duckdb
import numpy as np
import soundfile

from coartic.ingest.labels.textgrid import write_textgrid
from coartic.ingest.records import Interval, Tier
from coartic.ingest.timing import to_ticks
from coartic.warehouse.store.copies import COPY_TABLES

WORD = [("sil", 0.1), ("s", 0.1), ("a", 0.1), ("m", 0.1), ("i", 0.1), ("sil", 0.1)]


def write_recording(root, name, phones=WORD, rate=16000, **other_tiers):
    """Write `name`.wav and its TextGrid. A tier is a list of (label, seconds); other tiers are named for speakers."""
    tiers = [Tier("phones", _intervals(labels), speaker) for speaker, labels in (other_tiers or {None: phones}).items()]
    duration = max(tier.intervals[-1].end for tier in tiers)
    path = root / f"{name}.wav"
    path.parent.mkdir(parents=True, exist_ok=True)
    noise = np.random.default_rng(zlib.crc32(name.encode())).normal(0, 0.05, duration * rate // to_ticks(1))
    soundfile.write(path, noise, rate, "PCM_16")
    write_textgrid(path.with_suffix(".TextGrid"), tiers, duration)
    return path


def _intervals(labels):
    edges = [to_ticks(edge) for edge in np.cumsum([0, *(seconds for _, seconds in labels)])]
    return [Interval(start, end, label) for (label, _), start, end in zip(labels, edges, edges[1:], strict=False)]


def rows(db, sql):
    with duckdb.connect(str(db), read_only=True) as con:
        return con.execute(sql).fetchall()


def contents(db):
    """Return each table's size and an order-free digest, leaving out the history of builds and the stamps.

    The copies hold sums whose last digits vary, so a rounded view stands for them.
    """
    left_out = {"stored_builds", "stored_past_tokens", *COPY_TABLES}
    digests = {}
    with duckdb.connect(str(db), read_only=True) as con:
        for (table,) in con.execute("select table_name from duckdb_tables()").fetchall():
            if table not in left_out:
                row = "*columns(lambda name: name not like '%stamp')"
                digests[table] = con.execute(f'select count(*), sum(hash({row})) from "{table}"').fetchall()
        levels = "select feature_set, level, n_transitions, round(mse_mean, 6) from mse_by_level"
        digests["mse_by_level"] = con.execute(f"{levels} where reference != 'static' order by all").fetchall()
    return digests
