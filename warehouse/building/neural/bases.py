"""Gives each layer its principal components: those that are stored, or new ones from a sample of the corpus."""

from collections import defaultdict
from functools import partial

import numpy as np

from coartic.ingest.errors import CoarticError
from coartic.ingest.features.neural.clips import ClipKey
from coartic.ingest.features.neural.components import Basis, fit_basis
from coartic.ingest.features.neural.description import SpeechModel
from coartic.ingest.features.neural.names import short_name
from coartic.ingest.stamps import content_stamp
from coartic.ingest.timing import to_seconds
from coartic.warehouse.building.feature_sources import LayerEntry
from coartic.warehouse.building.neural.forward_job import ClipHearing, Heard, hear
from coartic.warehouse.building.neural.sample import SampledClip, choose_sample
from coartic.warehouse.building.state import Build
from coartic.warehouse.runtime.parallel import parallel_map
from coartic.warehouse.runtime.progress import counted, step
from coartic.warehouse.store.arrow import insert

_ENOUGH_SECONDS = 20  # of speech; with less, the user is told how to estimate the components again


def settle_bases(build: Build) -> None:
    entries = [entry for entry in build.feature_sets if isinstance(entry, LayerEntry) and build.settings.components]
    # Another corpus that takes the warehouse over has other principal components.
    valid = [] if build.requests.is_other_corpus else [content_stamp(entry.features) for entry in entries]
    build.con.execute("delete from stored_bases where stamp not in (select unnest(?::varchar[]))", [valid])
    rows = build.con.execute("select feature_set, mean, axes from stored_bases").fetchall()
    stored = {name: (np.array(mean, np.float32), np.array(axes, np.float32)) for name, mean, axes in rows}
    lacking = defaultdict(list)
    for entry in entries:
        if entry.features.name in stored:
            mean, axes = stored[entry.features.name]
            entry.basis = Basis.of(mean, axes.reshape(-1, len(mean)))
        else:
            lacking[entry.model].append(entry)
    for model, own_entries in lacking.items():
        _estimate(build, model, own_entries)


def _estimate(build: Build, model: SpeechModel, entries: list[LayerEntry]) -> None:
    name = short_name(model.name)
    with step(f"Finding the principal components of {counted(len(entries), 'layer')} of {name}"):
        sample, heard = _hear_sample(build, model, [entry.features.layer for entry in entries])
        n_frames = sum(int(one.is_speech.sum()) for _, one in sample)
        n_speakers = len({one.speaker for _, one in sample})
        if n_frames - n_speakers < len(entries[0].features.channels):
            raise CoarticError(
                f"there is too little readable speech to find the principal components of {name}; "
                "add recordings, or give a lower --components"
            )
        fits = list(parallel_map(partial(_fit, sample, heard), entries, build.workers.threads))
    ticks = n_frames * model.grid.step
    for entry, (basis, share) in zip(entries, fits, strict=True):
        entry.basis = basis
        entry.sampled = {key: basis.project(frames.pop(entry.features.layer)) for key, frames in heard.items()}
        insert(
            build.con,
            "stored_bases",
            {"mean": basis.mean.reshape(1, -1), "axes": basis.axes.reshape(1, -1)},
            feature_set=entry.features.name,
            stamp=content_stamp(entry.features),
            variance_share=share,
            sample_speakers=n_speakers,
            sample_ticks=ticks,
        )
    if to_seconds(ticks) < _ENOUGH_SECONDS:
        build.changes.append(
            f"found the components of {name} from only {to_seconds(ticks):.1f} s of speech; "
            "once there is more, build without its layers and then with them"
        )


def _hear_sample(
    build: Build, model: SpeechModel, layers: list[int]
) -> tuple[list[tuple[ClipKey, SampledClip]], dict[ClipKey, Heard]]:
    """Return the sample and its whole frames. A clip that cannot be read is left for the frames' step to report."""
    sample = []
    hearings = {}  # two speakers may share a clip
    for one in choose_sample(build, model):
        hearing = ClipHearing(model, build.sources[one.recording], one.audio_channel, one.clip, dict.fromkeys(layers))
        hearings[hearing.key] = hearing
        sample.append((hearing.key, one))
    outcomes = zip(hearings, hear(build.workers, hearings.values()), strict=True)
    heard = {key: outcome for key, outcome in outcomes if isinstance(outcome, dict)}
    return [(key, one) for key, one in sample if key in heard], heard


def _fit(
    sample: list[tuple[ClipKey, SampledClip]], heard: dict[ClipKey, Heard], entry: LayerEntry
) -> tuple[Basis, float]:
    speech = defaultdict(list)
    for key, one in sample:
        speech[one.speaker].append(heard[key][entry.features.layer][one.is_speech])
    return fit_basis([np.concatenate(parts) for parts in speech.values()], len(entry.features.channels))
