"""A warehouse's phones as triphones, and the sums over their states that a tree grows from."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from coartic.warehouse.analyses.phone_set import speech_phones
from coartic.warehouse.store.arrow import arrow_table, blob_values, to_numpy
from coartic.warehouse.store.definitions import script
from coartic.warehouse.store.quoting import literal

PAUSE, UNKNOWN = "sil", "spn"
N_STATES = 3
MAX_CHANNELS = 64  # a wider feature set is clustered on this many, evenly spaced
BATCH_VALUES = 200_000


@dataclass(frozen=True)
class PhoneTokens:
    """The speech phones in order of id. `triphones` holds distinct (left, phone, right) indices into `symbols`."""

    symbols: list[str]
    triphones: np.ndarray
    ids: np.ndarray
    triphone: np.ndarray
    speaker: np.ndarray
    is_pooled: np.ndarray


def load_tokens(con: DuckDBPyConnection) -> PhoneTokens:
    """Read the speech phones. Later queries may join the relation `symbol_codes`."""
    symbols = sorted({PAUSE, UNKNOWN, *speech_phones(con)})
    con.register("symbol_codes", arrow_table(symbol=symbols, code=np.arange(len(symbols), dtype=np.int32)))
    ids, *codes, speaker, is_pooled = map(to_numpy, con.sql(script("analyses/tokens")).to_arrow_table().columns)
    triphones, triphone = distinct_triples(codes, len(symbols))
    return PhoneTokens(symbols, triphones, ids, triphone, speaker, is_pooled != 0)


def distinct_triples(codes: list[np.ndarray], size: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct rows of three columns of codes, and the number of each row among them."""
    keys, inverse = np.unique(np.ravel_multi_index(codes, (size,) * 3), return_inverse=True)
    return np.stack(np.unravel_index(keys, (size,) * 3), 1), inverse


def load_scales(con: DuckDBPyConnection, feature_set: str) -> np.ndarray:
    """Return the means and inverse deviations, shaped (2, speakers, channels)."""
    [(width,)] = con.execute("select count(*) from stored_channels where feature_set = ?", [feature_set]).fetchall()
    rows = con.sql(script("analyses/scales"), params={"feature_set": feature_set}).to_arrow_table()
    return np.stack([to_numpy(column) for column in rows.columns]).reshape(2, -1, width)


def sum_states(
    con: DuckDBPyConnection,
    feature_set: str,
    tokens: PhoneTokens,
    part: np.ndarray,
    n_parts: int = 1,
    *,
    with_deltas: bool = False,
) -> np.ndarray:
    """Return normalised counts, sums and squares, shaped (3, parts, triphone states, channels).

    `part` gives each token's part, or -1 to leave it out; so is speech that is not pooled.
    """
    from coartic.warehouse.models.tree.kernels import add_states

    scales = load_scales(con, feature_set)
    if with_deltas:
        from coartic.warehouse.analyses.clusterings.delta_moments import delta_moments

        scales = np.stack([np.hstack([scales[0], 0 * scales[0], 0 * scales[0]]), np.tile(scales[1], 3)])
        batches = delta_moments(con, feature_set)
    else:
        batches = _stored_moments(con, feature_set, scales.shape[2])
    width, n_rows = scales.shape[2], N_STATES * len(tokens.triphones)
    channels = np.linspace(0, width - 1, min(width, MAX_CHANNELS)).round().astype(np.int64)
    first_row = np.where(tokens.is_pooled & (part >= 0), part * n_rows + N_STATES * tokens.triphone, -N_STATES)
    sums = np.zeros((3, n_parts * n_rows, len(channels)))
    for batch in batches:
        token = np.searchsorted(tokens.ids, to_numpy(batch["phone_id"]))
        moments = np.require(blob_values(batch["moments"], "<f4"), np.float32, ["A", "W"]).reshape(-1, 3, width)
        targets = (first_row[token, None] + np.arange(N_STATES)).ravel()
        add_states(targets, np.repeat(tokens.speaker[token], N_STATES), moments, scales, channels, sums)
    return sums.reshape(3, n_parts, n_rows, len(channels))


def _stored_moments(con: DuckDBPyConnection, feature_set: str, width: int) -> Iterator[pa.RecordBatch]:
    query = "select phone_id, moments from stored_state_moments where feature_set = "
    return con.sql(query + literal(feature_set)).to_arrow_reader(1 + BATCH_VALUES // (N_STATES * width))
