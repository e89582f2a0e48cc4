"""A warehouse's phones as triphones, and the sums over their states that a tree grows from."""

from contextlib import AbstractContextManager
from dataclasses import dataclass

import numpy as np
from duckdb import DuckDBPyConnection

from coartic.warehouse.analyses.phone_set import speech_phones
from coartic.warehouse.store.arrow import arrow_table, lent, to_numpy
from coartic.warehouse.store.definitions import script
from coartic.warehouse.store.frames import channels_of
from coartic.warehouse.store.moments import state_moments
from coartic.warehouse.store.study_scope import studied_mask

# How a neighbouring pause, and neighbouring unknown speech, are stored.
PAUSE_SYMBOL = "sil"
UNKNOWN_SYMBOL = "spn"
N_STATES = 3
MAX_CHANNELS = 64  # a wider feature set is clustered on this many, evenly spaced
LEFT_OUT = -1


@dataclass(frozen=True)
class PhoneTokens:
    """The speech phones, in order of id. The last four arrays have an entry for each.

    `triphones` holds the distinct (left, phone, right) as indices into `symbols`, and `triphone_of` each token's row
    there. Speakers are numbered in the order of their names.
    """

    symbols: list[str]
    triphones: np.ndarray
    ids: np.ndarray
    triphone_of: np.ndarray
    speaker: np.ndarray
    is_pooled: np.ndarray


def load_tokens(con: DuckDBPyConnection) -> PhoneTokens:
    symbols = sorted({PAUSE_SYMBOL, UNKNOWN_SYMBOL, *speech_phones(con)})
    with symbol_codes(con, symbols):
        rows = con.sql(script("analyses/tokens")).to_arrow_table()
    codes = [to_numpy(rows[name]) for name in ("left_code", "phone_code", "right_code")]
    triphones, triphone_of = distinct_triples(codes, len(symbols))
    return PhoneTokens(
        symbols=symbols,
        triphones=triphones,
        ids=to_numpy(rows["phone_id"]),
        triphone_of=triphone_of,
        speaker=to_numpy(rows["speaker_code"]),
        is_pooled=to_numpy(rows["is_pooled"]),
    )


def symbol_codes(con: DuckDBPyConnection, symbols: list[str]) -> AbstractContextManager[None]:
    """Let SQL join the relation `symbol_codes`, whose column `code` is each symbol's place in the list."""
    return lent(con, "symbol_codes", arrow_table(symbol=symbols, code=np.arange(len(symbols), dtype=np.int32)))


def distinct_triples(codes: list[np.ndarray], n_symbols: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the distinct rows of three columns of codes, and the number of each row among them."""
    shape = (n_symbols,) * 3
    keys, numbers = np.unique(np.ravel_multi_index(codes, shape), return_inverse=True)
    return np.stack(np.unravel_index(keys, shape), axis=1), numbers


def load_scales(con: DuckDBPyConnection, feature_set: str) -> np.ndarray:
    """Return the means and inverse deviations, shaped (2, speakers, channels)."""
    rows = con.sql(script("analyses/scales"), params={"feature_set": feature_set}).to_arrow_table()
    scales = np.stack([to_numpy(rows["mean"]), to_numpy(rows["scale"])])
    return scales.reshape(2, -1, len(channels_of(con, feature_set)))


def sum_states(
    con: DuckDBPyConnection,
    feature_set: str,
    tokens: PhoneTokens,
    parts: np.ndarray,
    n_parts: int = 1,
    *,
    with_deltas: bool = False,
) -> np.ndarray:
    """Return normalised counts, sums and squares, shaped (3, parts, triphone states, channels).

    `parts` says which part each token is added to, or is `LEFT_OUT`. Speech that is not pooled is left out too.
    """
    from coartic.warehouse.models.sums import add_states  # loads Numba, which an imported clustering does without

    scales = load_scales(con, feature_set)
    is_studied = studied_mask(con, feature_set)
    if with_deltas:
        scales = _scales_with_deltas(scales)
    width = scales.shape[2]
    studied = np.flatnonzero(np.resize(is_studied, width))  # any deltas follow in the same order
    channels = studied[np.linspace(0, len(studied) - 1, min(len(studied), MAX_CHANNELS)).round().astype(np.int64)]
    rows_per_part = N_STATES * len(tokens.triphones)
    is_used = tokens.is_pooled & (parts != LEFT_OUT)
    # The kernel skips negative rows, and all the states of an unused token get one.
    first_rows = np.where(is_used, parts * rows_per_part + N_STATES * tokens.triphone_of, -N_STATES)
    sums = np.zeros((3, n_parts * rows_per_part, len(channels)))
    for ids, moments in state_moments(con, feature_set, with_deltas):
        found = np.searchsorted(tokens.ids, ids)
        add_states(
            groups=(first_rows[found, None] + np.arange(N_STATES)).ravel(),
            speakers=np.repeat(tokens.speaker[found], N_STATES),
            moments=moments.reshape(-1, 3, width),
            scales=scales,
            channels=channels,
            out=sums,
        )
    return sums.reshape(3, n_parts, rows_per_part, len(channels))


def _scales_with_deltas(scales: np.ndarray) -> np.ndarray:
    """A channel's deltas and accelerations take its scale, and have no mean to remove."""
    means, inverse_deviations = scales
    no_means = np.zeros_like(means)
    return np.stack([np.hstack([means, no_means, no_means]), np.tile(inverse_deviations, 3)])
