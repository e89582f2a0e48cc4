"""The steps of a build, in order."""

from collections.abc import Callable
from typing import NamedTuple

from coartic.ingest.stamps import content_stamp
from coartic.warehouse.building import aligning, corrections, frames, labels, listing, results, speakers, stops, study
from coartic.warehouse.building.neural import bases, models
from coartic.warehouse.building.state import Build
from coartic.warehouse.store import tables
from coartic.warehouse.store.arrow import insert

Stamp = Callable[[Build], str]


class Step(NamedTuple):
    """`run` fills `tables`, and `stamp` digests what they are made from.

    A step that works `as_a_whole` is skipped while its stamp is the stored one. Any other runs in every build, and
    finds by itself which recordings or speakers are stale; its stamp is taken afterwards, for later steps to use.
    """

    name: str
    tables: tuple[str, ...]
    run: Callable[[Build], None]
    stamp: Stamp
    as_a_whole: bool = False


def _of_rows(table: str, row: str) -> Stamp:
    """Stamp a step by what it has stored."""
    query = f"select count(*), sum(md5_number(({row})::varchar) >> 64) from {table}"
    return lambda build: content_stamp(build.con.execute(query).fetchall())


def _of_steps(*names: str, setting: str | None = None) -> Stamp:
    """Stamp a step by the earlier steps whose tables it reads, and by a setting."""

    def stamp(build: Build) -> str:
        return content_stamp([build.stamps[name] for name in names], setting and getattr(build.settings, setting))

    return stamp


_MEASURED = ("tokens", "phone set", "frames", "corrections")

STEPS = (
    Step("models", ("stored_speech_models",), models.find_models, _of_rows("stored_speech_models", "digest")),
    Step("listing", ("stored_speakers", "stored_splits"), listing.store_listing, listing.stamp),
    Step("labels", tables.LABEL_TABLES, labels.read_labels, labels.stamp),
    Step("aligner", ("stored_aligner",), aligning.prepare_aligner, aligning.stamp),
    Step(
        "alignment",
        (*tables.LABEL_TABLES, "stored_realigned", "stored_speaker_fits"),
        labels.align_recordings,
        _of_steps("aligner"),
    ),
    Step(
        "tokens",
        (*tables.LABEL_TABLES, "stored_past_tokens"),
        labels.store_tokens,
        _of_rows("stored_recordings", "recording, stamp"),
    ),
    Step("phone set", ("stored_phone_classes",), study.describe_phones, _of_rows("stored_phone_classes as one", "one")),
    Step(
        "feature sets",
        ("stored_feature_sets", "stored_channels", "stored_bandwidths"),
        frames.declare_feature_sets,
        _of_rows("stored_channels as one", "one"),
    ),
    Step("speakers", ("stored_speaker_ranges",), speakers.adapt_speakers, _of_rows("stored_speaker_ranges", "stamp")),
    Step("components", ("stored_bases",), bases.settle_bases, _of_rows("stored_bases", "stamp")),
    Step(
        "frames",
        (*tables.FRAME_TABLES, *tables.FIT_TABLES),
        frames.update_frames,
        _of_rows("stored_frame_stamps", "feature_set, recording_id, fits_stamp"),
    ),
    Step("stops", ("stored_stops",), stops.update_stops, stops.stamp, as_a_whole=True),
    Step(
        "syllables",
        study.PROSODY_TABLES,
        study.find_syllables,
        _of_steps("tokens", "phone set", "frames", setting="language"),  # a recording whose frames fail is dropped
        as_a_whole=True,
    ),
    Step("problems", ("stored_problems",), listing.check_result, _of_rows("stored_problems as one", "one")),
    Step(
        "corrections",
        ("stored_exclusions",),
        corrections.review_corrections,
        _of_rows("stored_exclusions", "phone_id"),
    ),
    Step(
        "trees",
        ("stored_clusterings", *tables.CLUSTER_TABLES),
        study.grow_trees,
        _of_steps(*_MEASURED, "aligner", "feature sets", setting="preset"),
        as_a_whole=True,
    ),
    Step(
        "held-out study",
        tables.HELDOUT_TABLES,
        study.study_heldout,
        _of_steps(*_MEASURED, setting="heldout"),
        as_a_whole=True,
    ),
    Step("trajectories", ("stored_trajectories",), study.refit_trajectories, _of_steps("frames"), as_a_whole=True),
    Step(
        "results",
        ("stored_result_inputs", "stored_pronunciation_pairs"),
        results.update_results,
        _of_rows("stored_result_inputs", "run, checked_stamp"),
    ),
)


def run_steps(build: Build) -> None:
    """Redo what is stale, and record each step's stamp."""
    stored = dict(build.con.execute("select step, stamp from stored_steps").fetchall())
    for step in STEPS:
        if not step.as_a_whole or step.stamp(build) != stored.get(step.name):
            step.run(build)
        build.stamps[step.name] = step.stamp(build)
    if build.stamps != stored:
        tables.clear(build.con, ["stored_steps"])
        insert(build.con, "stored_steps", {"step": [*build.stamps], "stamp": [*build.stamps.values()]})
