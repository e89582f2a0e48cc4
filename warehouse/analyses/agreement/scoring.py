"""Measures each boundary of the reference against its partner, and sums the errors up."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import polars as pl

from coartic.ingest.records import SNAP_TICKS
from coartic.ingest.timing import TICKS_PER_MS, TICKS_PER_SECOND
from coartic.warehouse.analyses.agreement.segments import SpokenTier

PAUSE = "pause"
_TOLERANCES_MS = (10, 20, 50)


class Measured(NamedTuple):
    """The boundaries of one speaker's phones or words. The error of one that has no partner is NaN."""

    seconds: np.ndarray
    kinds: list[str]
    errors_ms: np.ndarray


def measure(reference: SpokenTier, other: SpokenTier, partners: np.ndarray, classes: Sequence[str]) -> Measured:
    """Measure the start of each segment, and its end where a pause follows. `classes` names each segment's class.

    A boundary between two segments has a partner only if both have, and theirs are neighbours too.
    """
    is_gap = reference.starts[1:] - reference.ends[:-1] > SNAP_TICKS
    follows_pause = np.concatenate([[True], is_gap])
    precedes_pause = np.concatenate([is_gap, [True]])
    follows_on = np.concatenate([[False], (partners[:-1] >= 0) & (np.diff(partners) == 1)])
    is_paired = partners >= 0
    start_errors = _errors_ms(reference.starts, other.starts, partners, is_paired & (follows_pause | follows_on))
    end_errors = _errors_ms(reference.ends, other.ends, partners, is_paired)

    start_kinds = [
        f"{PAUSE if is_first else classes[index - 1]}-{classes[index]}" for index, is_first in enumerate(follows_pause)
    ]
    end_kinds = [f"{classes[index]}-{PAUSE}" for index in np.flatnonzero(precedes_pause).tolist()]
    return Measured(
        np.concatenate([reference.starts, reference.ends[precedes_pause]]) / TICKS_PER_SECOND,
        start_kinds + end_kinds,
        np.concatenate([start_errors, end_errors[precedes_pause]]),
    )


def boundaries_table(recording: str, speaker: str, unit: str, measured: Measured) -> pl.DataFrame:
    places = {"recording": recording, "speaker": speaker, "unit": unit}
    columns = {"boundary": measured.kinds, "time": measured.seconds, "error_ms": measured.errors_ms}
    return pl.DataFrame(
        {name: [place] * len(measured.kinds) for name, place in places.items()} | columns, nan_to_null=True
    )


def scores_of(boundaries: pl.DataFrame) -> pl.DataFrame:
    """Return a row for all the boundaries of each unit, and then one for each class, commonest first."""
    error = pl.col("error_ms")
    figures = {
        "n_boundaries": error.count(),
        "unpaired": error.is_null().mean(),
        **{f"within_{ms}ms": (error.abs() <= ms).mean() for ms in _TOLERANCES_MS},
        "mean_error_ms": error.abs().mean(),
        "bias_ms": error.median(),
    }
    overall = boundaries.group_by("unit", boundary=pl.lit("all")).agg(**figures).sort("unit")
    by_class = boundaries.group_by("unit", "boundary").agg(**figures)
    return pl.concat([overall, by_class.sort("unit", -pl.col("n_boundaries").cast(pl.Int64), "boundary")])


def _errors_ms(ticks: np.ndarray, other_ticks: np.ndarray, partners: np.ndarray, counts: np.ndarray) -> np.ndarray:
    errors = np.full(len(ticks), np.nan)
    errors[counts] = (other_ticks[partners[counts]] - ticks[counts]) / TICKS_PER_MS
    return errors
