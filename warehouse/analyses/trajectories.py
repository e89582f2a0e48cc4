"""Fits a polynomial to every phone or word of a warehouse, and stores it."""

from typing import Annotated, Literal, Unpack

from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.warehouse.runtime.options import Db, FeatureSetName, Limits
from coartic.warehouse.runtime.progress import step
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.runtime.signatures import Option, public
from coartic.warehouse.store.database import transaction
from coartic.warehouse.store.definitions import script
from coartic.warehouse.store.feature_sets import choose_feature_set, feature_set_names
from coartic.warehouse.store.frames import BATCH_VALUES, StoredFrames, wanted_streams
from coartic.warehouse.store.udfs import polynomial

_THIS_REQUEST = "(feature_set, tier, degree) = ($feature_set, $tier, $degree)"


@public
def fit_trajectories(
    db: Db = DEFAULT_DB,
    *,
    tier: Annotated[Literal["phones", "words"], Option("The tokens to fit.")] = "phones",
    degree: Annotated[int, Option("The polynomials' degree.", "N", min=0, max=polynomial.MAX_DEGREE)] = 2,
    feature_set: FeatureSetName = None,
    **limits: Unpack[Limits],
) -> int:
    """Fit a polynomial to each channel of every phone or word, and return how many. Later builds keep them current."""
    with transaction(db, create=False, **limits) as con:
        names = [choose_feature_set(con, feature_set)] if feature_set else feature_set_names(con)
        if not con.execute(f"from stored_{tier} limit 1").fetchall():
            raise CoarticError(f"the warehouse has no {tier}; build it from labels that have them, or with --lexicon")
        n_fits = 0
        for name in names:
            request = {"feature_set": name, "tier": tier, "degree": int(degree)}
            con.execute(f"delete from stored_trajectories where {_THIS_REQUEST}", request)
            con.execute(f"delete from stored_trajectory_requests where {_THIS_REQUEST}", request)
            con.execute("insert into stored_trajectory_requests values ($feature_set, $tier, $degree)", request)
            n_fits += _fit_missing(con, name, tier, int(degree))
    return n_fits


def fit_requested(con: DuckDBPyConnection) -> int:
    """Fit what was ever asked for to the recordings that are new or have changed, and return how many polynomials."""
    query = "from stored_trajectory_requests semi join stored_feature_sets using (feature_set) order by all"
    return sum(_fit_missing(con, *request) for request in con.execute(query).fetchall())


def _fit_missing(con: DuckDBPyConnection, feature_set: str, tier: str, degree: int) -> int:
    request = {"feature_set": feature_set, "tier": tier, "degree": degree}
    rows = con.execute(f"select distinct recording_id from stored_trajectories where {_THIS_REQUEST}", request)
    fitted = {recording_id for (recording_id,) in rows.fetchall()}
    stored = StoredFrames(con, feature_set)
    batches = list(stored.batches(BATCH_VALUES, [stream for stream in stored.extents if stream[0] not in fitted]))
    n_fits = 0
    with step(f"Fitting trajectories of {feature_set}", len(batches)) as advance:
        for streams in batches:
            ranges = stored.row_ranges(streams)
            rows_to_read = {"first_row": ranges[0][0], "last_row": ranges[-1][1]}
            with wanted_streams(con, streams):
                [(n_inserted,)] = con.execute(script("analyses/trajectories"), request | rows_to_read).fetchall()
            n_fits += n_inserted
            advance(1)
    return n_fits
