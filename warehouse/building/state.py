"""What the steps of one build share."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from duckdb import DuckDBPyConnection

from coartic.ingest.corpus.finding import Corpus
from coartic.ingest.corpus.sources import Source
from coartic.ingest.features.neural.description import SpeechModel
from coartic.ingest.features.sets import SpeakerSettings
from coartic.ingest.phonology.phonesets import PhoneSet
from coartic.warehouse.building.feature_sources import FeatureEntry
from coartic.warehouse.building.guard import Guard
from coartic.warehouse.building.settings import Settings
from coartic.warehouse.building.workers import Workers
from coartic.warehouse.store.builds import PastBuild

if TYPE_CHECKING:
    from coartic.warehouse.alignment.phone_models import AlignerModel
    from coartic.warehouse.alignment.survey import Survey


class Requests(NamedTuple):
    """What the user asked of this build alone. `realign` is None where the last choice is to stand."""

    realign: bool | None
    retrain: bool
    is_other_corpus: bool


@dataclass
class Build:
    con: DuckDBPyConnection
    corpus: Corpus
    settings: Settings
    requests: Requests
    workers: Workers
    guard: Guard
    last: PastBuild | None
    changes: list[str] = field(default_factory=list)  # what was redone or dropped, as lines of the summary
    read: set[str] = field(default_factory=set)  # the recordings whose labels were read or aligned
    model_to_save: "AlignerModel | None" = None
    stamps: dict[str, str] = field(default_factory=dict)  # of the steps so far, by name

    # Each is set by one step, for those after it.
    aligner_model: "AlignerModel | None" = field(init=False)  # if any recording is, or was, aligned
    layers: list[tuple[SpeechModel, int]] = field(init=False)  # of neural models, that are feature sets
    analysis_rate: int = field(init=False)
    phone_set: PhoneSet = field(init=False)
    feature_sets: list[FeatureEntry] = field(init=False)
    speaker_settings: dict[str, SpeakerSettings] = field(init=False)

    @cached_property
    def survey(self) -> "Survey":
        """What the corpus's transcripts hold."""
        from coartic.warehouse.alignment.survey import survey_corpus

        return survey_corpus(self.corpus.sources, self.settings.reading, self.settings.aligning)

    @property
    def number(self) -> int:
        return self.last.number + 1 if self.last else 1

    def note_redone(self, change: str) -> None:
        """Add a line to the summary, unless this is the first build, which does everything."""
        if self.last:
            self.changes.append(change)

    @cached_property
    def sources(self) -> dict[str, Source]:
        """Every recording, whole or half."""
        return {source.name: source for source in (*self.corpus.sources, *self.corpus.halves)}
