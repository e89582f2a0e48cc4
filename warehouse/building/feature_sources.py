"""The feature sets that a build is asked for, and where each recording's frames come from."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from coartic.ingest.corpus.finding import Corpus
from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import CoarticError, Problem
from coartic.ingest.features.sets import FeatureSet, feature_set
from coartic.ingest.timing import to_ticks
from coartic.warehouse.building.label_job import MAX_PHONE_SECONDS
from coartic.warehouse.building.settings import Settings
from coartic.warehouse.store.udfs.piecewise import MAX_FRAMES

if TYPE_CHECKING:
    from coartic.ingest.matrices.frames import MatrixSource
    from coartic.ingest.matrices.imported import ImportedSet

    Features = FeatureSet | ImportedSet


@dataclass(frozen=True)
class FeatureSources:
    computed: list[FeatureSet]
    imported: list["ImportedSet"]
    matrices: dict[str, dict[str, "MatrixSource"]]  # by feature set, then recording
    problems: list[Problem]

    @property
    def all(self) -> list["Features"]:
        return [*self.computed, *self.imported]

    def origin(self, name: str, source: Source) -> str | None:
        """Return the stamp of what a recording's frames are made from, or None where it has none."""
        if name in self.matrices:
            matrix = self.matrices[name].get(source.name)
            return matrix.stamp if matrix else None
        return source.audio_stamp if source.audio_file else None


def find_features(corpus: Corpus, settings: Settings, rate: int) -> FeatureSources:
    names = settings.features if any(source.audio_file for source in corpus.sources) else ()
    computed = {(features := feature_set(name, rate)).name: features for name in names}
    found = FeatureSources(list(computed.values()), [], {}, [])
    for request in settings.frames:
        from coartic.ingest.matrices.imported import import_frames

        imported, matrices, problems = import_frames(request, corpus)
        if imported.name in found.matrices:
            raise CoarticError(f"--frames names {imported.name} twice; give each feature set its own name")
        if imported.grid.step * MAX_FRAMES < to_ticks(MAX_PHONE_SECONDS):
            raise CoarticError(f"--frames {imported.name}: its frames are under 0.5 ms apart; downsample them")
        found.imported.append(imported)
        found.matrices[imported.name] = matrices
        found.problems.extend(problems)
    return found
