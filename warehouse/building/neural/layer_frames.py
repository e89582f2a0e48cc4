"""Gives streams their stale layers. Clips are jobs of their own, so that one long recording uses every core."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from coartic.ingest.features.neural.clips import clips_of
from coartic.warehouse.building.feature_sources import LayerEntry
from coartic.warehouse.building.neural.forward_job import ClipHearing, hear
from coartic.warehouse.building.state import Build
from coartic.warehouse.building.streams import Stream, UnreadableAudio


def layer_frames(build: Build, streams: list[Stream]) -> Iterator[dict[str, np.ndarray] | UnreadableAudio]:
    """Yield each stream's frames by feature set, while the workers run the models on the streams that follow."""
    entries = [entry for entry in build.feature_sets if isinstance(entry, LayerEntry)]
    unheard = (
        hearing
        for stream in streams
        for hearing, wanting in _hearings(stream, entries)
        if not _was_sampled(hearing, wanting)
    )
    outcomes = hear(build.workers, unheard)
    for stream in streams:
        parts = {entry.features.name: [np.empty((0, len(entry.features.channels)), np.float32)] for entry in entries}
        fault = None
        for hearing, wanting in _hearings(stream, entries):
            if _was_sampled(hearing, wanting):
                outcome = {entry.features.layer: entry.sampled[hearing.key] for entry in wanting}
            elif isinstance(answer := next(outcomes), UnreadableAudio):
                fault = answer
                continue
            else:
                outcome = answer
            for entry in wanting:
                parts[entry.features.name].append(outcome[entry.features.layer])
        yield fault or {name: np.concatenate(own) for name, own in parts.items()}


def _hearings(stream: Stream, entries: list[LayerEntry]) -> Iterator[tuple[ClipHearing, list[LayerEntry]]]:
    """Yield one hearing for each model and clip, with the entries that want its frames."""
    by_model = defaultdict(list)
    for entry in entries:
        stale = stream.stale.get(entry.features.name)
        if stale and stale.supply:
            by_model[entry.model].append(entry)
    for model, wanting in by_model.items():
        bases = {entry.features.layer: entry.basis for entry in wanting}
        for clip in clips_of(model, stream.duration):
            yield ClipHearing(model, stream.source, stream.audio_channel, clip, bases), wanting


def _was_sampled(hearing: ClipHearing, wanting: list[LayerEntry]) -> bool:
    return all(hearing.key in entry.sampled for entry in wanting)
