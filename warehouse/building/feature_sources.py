"""The feature sets of one build. Each is one entry, which says where any recording's frames come from."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple, Protocol

import numpy as np

from coartic.ingest.corpus.finding import Corpus
from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import CoarticError, Problems
from coartic.ingest.features.neural.clips import ClipKey
from coartic.ingest.features.neural.components import Basis
from coartic.ingest.features.neural.description import LayerSet, SpeechModel, layer_set
from coartic.ingest.features.sets import Band, FeatureSet, FrameSet, feature_set
from coartic.ingest.stamps import content_stamp
from coartic.ingest.timing import to_ticks
from coartic.warehouse.building.label_rows import MAX_PHONE_SECONDS
from coartic.warehouse.building.settings import Settings
from coartic.warehouse.building.streams import FromAudio, FromFiles, FromModel, Supply
from coartic.warehouse.building.wide_frames import FromWideAudio
from coartic.warehouse.store.udfs.piecewise import MAX_FRAMES

if TYPE_CHECKING:
    from coartic.ingest.matrices.frames import MatrixSource


class CorpusBand(NamedTuple):
    band: Band
    too_narrow: frozenset[str]  # the recordings that stop short of it


class FeatureEntry(Protocol):
    @property
    def features(self) -> FrameSet: ...

    @property
    def is_imported(self) -> bool: ...

    def supply(self, source: Source) -> Supply | None:
        """Return what a recording's frames are made from, or None where it has none."""


class ComputedEntry(NamedTuple):
    features: FeatureSet
    is_imported: bool = False

    def supply(self, source: Source) -> Supply | None:
        return FromAudio(source.audio_stamp, self.features) if source.audio_file else None


class BandedEntry(NamedTuple):
    features: FeatureSet
    too_narrow: frozenset[str]
    is_imported: bool = False

    def supply(self, source: Source) -> Supply | None:
        is_too_narrow = source.name in self.too_narrow
        stamp = content_stamp(source.audio_stamp, self.features.band, is_too_narrow)
        return FromWideAudio(stamp, self.features, is_too_narrow) if source.audio_file else None


class ImportedEntry(NamedTuple):
    features: FrameSet
    matrices: dict[str, "MatrixSource"]  # by recording
    is_imported: bool = True

    def supply(self, source: Source) -> Supply | None:
        return FromFiles(self.matrices[source.name]) if source.name in self.matrices else None


@dataclass
class LayerEntry:
    """A later step gives it its basis, and the frames of any clips that were heard to estimate that."""

    features: LayerSet
    model: SpeechModel
    basis: Basis | None = None
    sampled: dict[ClipKey, np.ndarray] = field(default_factory=dict)
    is_imported: bool = False

    def supply(self, source: Source) -> Supply | None:
        stamp = content_stamp(source.audio_stamp, self.basis and self.basis.stamp)
        return FromModel(stamp, self.features.name) if source.audio_file else None


def find_feature_sets(
    corpus: Corpus,
    settings: Settings,
    rate: int,
    problems: Problems,
    band: CorpusBand | None = None,
    layers: Sequence[tuple[SpeechModel, int]] = (),
) -> list[FeatureEntry]:
    entries: dict[str, FeatureEntry] = {}
    if any(source.audio_file for source in (*corpus.sources, *corpus.halves)):
        for name in settings.built_in_features:
            features = feature_set(name, rate, band=band.band if band else None)
            entries[features.name] = (
                BandedEntry(features, band.too_narrow) if band and features.band else ComputedEntry(features)
            )
        for model, layer in layers:
            of_layer = layer_set(model, layer, settings.components)
            entries[of_layer.name] = LayerEntry(of_layer, model)
    for request in settings.frames:
        entry = _imported(request, corpus, problems)
        if entries.setdefault(entry.features.name, entry) is not entry:
            raise CoarticError(f"--frames names {entry.features.name} twice; give each feature set its own name")
    return list(entries.values())


def _imported(request: str, corpus: Corpus, problems: Problems) -> ImportedEntry:
    from coartic.ingest.matrices.imported import import_frames  # its readers are slow to import

    features, matrices, faults = import_frames(request, corpus)
    if features.grid.step * MAX_FRAMES < to_ticks(MAX_PHONE_SECONDS):
        raise CoarticError(f"--frames {features.name}: its frames are under 0.5 ms apart; downsample them")
    problems.extend(faults)
    return ImportedEntry(features, matrices)
