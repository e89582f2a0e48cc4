"""Has the workers run a model over clips of audio."""

import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import CoarticError, InputError
from coartic.ingest.features.neural.clips import ClipKey, ModelClip, read_clip
from coartic.ingest.features.neural.components import Basis
from coartic.ingest.features.neural.description import SpeechModel, describe_model, download, local_folder
from coartic.ingest.stamps import content_stamp
from coartic.ingest.timing import TICKS_PER_SECOND
from coartic.warehouse.building.streams import UnreadableAudio
from coartic.warehouse.building.workers import Tables, Workers
from coartic.warehouse.runtime.parallel import batches
from coartic.warehouse.store.arrow import arrow_table, rows_table, to_matrix

if TYPE_CHECKING:
    from coartic.warehouse.models.encoder import LayerEncoder

_JOB_TICKS = 5 * TICKS_PER_SECOND  # of audio; about a second's work, so that the workers end together

Heard = dict[int, np.ndarray]  # a clip's frames, by layer

_encoders: dict[str, "LayerEncoder"] = {}  # by digest; the threads of a process share them
_loading = threading.Lock()


class ClipHearing(NamedTuple):
    """One forward pass. A layer that has no basis is wanted whole."""

    model: SpeechModel
    source: Source
    audio_channel: int
    clip: ModelClip
    bases: dict[int, Basis | None]  # by layer

    @property
    def key(self) -> ClipKey:
        return ClipKey(self.model.digest, self.source.name, self.audio_channel, self.clip)

    @property
    def ticks(self) -> int:
        return len(self.clip.frames) * self.model.grid.step


@dataclass(frozen=True)
class ForwardJob:
    """It gives one table for each hearing, with a column for each layer or else the fault of its audio."""

    hearings: list[ClipHearing]

    @property
    def stamp(self) -> str:
        bases = [{layer: basis and basis.stamp for layer, basis in one.bases.items()} for one in self.hearings]
        return content_stamp("layers", [(one.key, one.source.audio_stamp) for one in self.hearings], bases)

    @property
    def size(self) -> int:
        return sum(hearing.ticks for hearing in self.hearings)

    def run(self) -> Tables:
        tables = []
        for model, source, audio_channel, clip, bases in self.hearings:
            try:
                samples = read_clip(source, audio_channel, clip, model.rate)
            except InputError as error:
                tables.append(("fault", rows_table(["path", "message"], [(error.path, error.message)])))
                continue
            columns = {}
            for layer, frames in _encoder(model).frames(samples, bases).items():
                kept = frames[clip.lead : clip.lead + len(clip.frames)]
                basis = bases[layer]
                columns[str(layer)] = basis.project(kept) if basis else kept
            tables.append(("layers", arrow_table(**columns)))
        return tables


def hear(workers: Workers, hearings: Iterable[ClipHearing]) -> Iterator[Heard | UnreadableAudio]:
    """Yield the outcome of each hearing in order, working only a little ahead of the reader."""
    jobs = map(ForwardJob, batches(hearings, lambda hearing: hearing.ticks, _JOB_TICKS))
    for _, tables in workers.results(jobs):
        for kind, table in tables:
            if kind == "fault":
                yield UnreadableAudio(**table.to_pylist()[0])
            else:
                yield {int(name): to_matrix(table[name], len(table[name][0])) for name in table.column_names}


def unload_models() -> None:
    _encoders.clear()


def _encoder(model: SpeechModel) -> "LayerEncoder":
    with _loading:
        if model.digest not in _encoders:
            from coartic.warehouse.models.encoder import LayerEncoder  # takes seconds

            folder = local_folder(model.name, model.commit) or download(model.name, model.commit)
            if describe_model(model.name, folder, model).digest != model.digest:
                raise CoarticError(f"{model.name} changed during the build, or differs on a worker; build again")
            _encoders[model.digest] = LayerEncoder(model, folder)
        return _encoders[model.digest]
