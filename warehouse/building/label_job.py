"""Reads or aligns the labels of a batch of recordings."""

import hashlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.reading import map_recordings
from coartic.ingest.corpus.sources import Source
from coartic.ingest.corpus.voices import read_recording
from coartic.ingest.errors import Problems
from coartic.ingest.stamps import content_stamp
from coartic.warehouse.building.label_rows import LabelRows
from coartic.warehouse.building.workers import Tables
from coartic.warehouse.store.problems import problem_table

if TYPE_CHECKING:
    from coartic.warehouse.alignment.aligner import Aligner


def recording_id(name: str) -> int:
    """Token ids derive from this, so the formula never changes."""
    return int.from_bytes(hashlib.blake2b(name.encode(), digest_size=8).digest()) >> 1


@dataclass(frozen=True)
class LabelJob:
    sources: list[Source]
    stamps: dict[str, str]  # by recording
    options: CorpusOptions
    aligner: "Aligner | None"

    @property
    def stamp(self) -> str:
        return content_stamp("labels", self.stamps)

    @property
    def size(self) -> int:
        return len(self.sources)

    def run(self) -> Tables:
        rows = LabelRows()
        skipped = Problems()
        if self.aligner:
            for source, aligned in map_recordings(self.aligner.align, self.sources, skipped):
                rows.add(recording_id(source.name), source, aligned.recording, self.stamps[source.name])
                rows.add_alignment(recording_id(source.name), aligned)
        else:
            labelled = map_recordings(lambda one: read_recording(one, self.options, "phones"), self.sources, skipped)
            for source, recording in labelled:
                rows.add(recording_id(source.name), source, recording, self.stamps[source.name])
        return [*rows.tables(), ("stored_problems", problem_table("labels", [(None, one) for one in skipped]))]
