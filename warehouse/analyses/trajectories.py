"""Fit a polynomial to every phone or word of a warehouse, and store it."""

import numpy as np

from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath
from coartic.warehouse.runtime.progress import step
from coartic.warehouse.runtime.release import DEFAULT_DB
from coartic.warehouse.store.database import open_warehouse, transaction
from coartic.warehouse.store.frames import BATCH_VALUES, StoredFrames
from coartic.warehouse.store.queries import feature_set_names
from coartic.warehouse.store.udfs import polynomial

_TOKENS = {
    "phones": "select phone_id as token_id, * from stored_phones where kind = 'speech'",
    "words": "select word_id as token_id, * from stored_words inner join stored_voices using (recording_id, speaker)",
}
_FIT = """
    insert into stored_trajectories by name
    with spanned as (
        select feature_set, recording_id, audio_channel, token_id, unnest(range(
            ceil((start_tick - first_tick) / step_ticks)::bigint, ceil((end_tick - first_tick) / step_ticks)::bigint
        ))::integer as frame
        from ({tokens}) cross join stored_feature_sets
        where feature_set = $feature_set and recording_id in (select unnest($recordings))
    ),
    fitted as materialized (
        select feature_set, recording_id, token_id, fit_polynomial(list(channels), list(frame), $degree) as fits
        from spanned inner join stored_frames using (feature_set, recording_id, audio_channel, frame)
        where stored_frames.rowid between $first and $last
        group by feature_set, recording_id, token_id
    ),
    by_channel as (
        select * exclude (fits), generate_subscripts(fits, 1) as channel_number, unnest(fits) as fit from fitted
    )
    select
        feature_set, $tier as tier, $degree as degree, recording_id, md5(stamp || frames_stamp) as stamps, token_id,
        channel_number, unnest(fit)
    from by_channel
    inner join stored_recordings using (recording_id)
    inner join stored_frame_stamps using (feature_set, recording_id)
    where fit is not null
"""


def fit_trajectories(
    db: StrPath = DEFAULT_DB, tier: str = "phones", degree: int = 2, feature_set: str | None = None
) -> int:
    """Fill the view `trajectories` for one tier and degree, and return how many polynomials were fitted."""
    if tier not in _TOKENS:
        raise CoarticError(f"there is no tier {tier!r} to fit; choose phones or words")
    polynomial.check_degree(np.array([degree]))
    open_warehouse(db).close()
    with transaction(db) as con:
        polynomial.register(con)
        built = feature_set_names(con)
        if feature_set not in (None, *built):
            raise CoarticError(
                f"the warehouse has {', '.join(built)}; add {feature_set} with `coartic build --features`"
            )
        if not con.execute(f"from ({_TOKENS[tier]}) limit 1").fetchall():
            raise CoarticError(f"the warehouse has no {tier}; build it from labels that have them, or with --lexicon")
        n_fits = 0
        for name in [feature_set] if feature_set else built:
            settings = {"feature_set": name, "tier": tier, "degree": degree}
            con.execute(
                "delete from stored_trajectories where (feature_set, tier, degree) = ($feature_set, $tier, $degree)",
                settings,
            )
            stored = StoredFrames(con, name)
            batches = list(stored.batches(BATCH_VALUES))
            with step(f"Fitting {name}", len(batches)) as advance:
                for streams in batches:
                    rows = {"first": stored.rows[streams[0]][0], "last": stored.rows[streams[-1]][1]}
                    recordings = [recording for recording, _ in streams]
                    con.execute(_FIT.format(tokens=_TOKENS[tier]), settings | rows | {"recordings": recordings})
                    n_fits += con.fetchall()[0][0]
                    advance(1)
    return n_fits
