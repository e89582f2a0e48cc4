"""What the steps of one build share."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection

from coartic.ingest.corpus.finding import Corpus
from coartic.ingest.corpus.sources import Source
from coartic.ingest.features.sets import SpeakerSettings
from coartic.ingest.phonology.phonesets import PhoneSet
from coartic.warehouse.building.feature_sources import FeatureEntry
from coartic.warehouse.building.guard import Guard
from coartic.warehouse.building.settings import Settings
from coartic.warehouse.building.workers import Workers
from coartic.warehouse.store.builds import PastBuild

if TYPE_CHECKING:
    from coartic.warehouse.alignment.aligner import Aligner


@dataclass
class Build:
    con: DuckDBPyConnection
    corpus: Corpus
    settings: Settings
    workers: Workers
    guard: Guard
    last: PastBuild | None
    changes: list[str] = field(default_factory=list)  # what was redone or dropped, as lines of the summary
    stamps: dict[str, str] = field(default_factory=dict)  # of the steps so far, by name

    # Each is set by one step, for those after it.
    aligner: "Aligner | None" = field(init=False)
    analysis_rate: int = field(init=False)
    phone_set: PhoneSet = field(init=False)
    feature_sets: list[FeatureEntry] = field(init=False)
    speaker_settings: dict[str, SpeakerSettings] = field(init=False)

    @cached_property
    def sources(self) -> dict[str, Source]:
        return {source.name: source for source in self.corpus.sources}
