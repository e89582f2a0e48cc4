"""Aligns one recording at a time: finds what was said, places its phones, checks them and refines their boundaries."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.sources import Source
from coartic.ingest.corpus.voices import read_recording
from coartic.ingest.phonology.rules.reader import find_rules
from coartic.ingest.records import Recording, Voice
from coartic.ingest.stamps import content_stamp
from coartic.warehouse.alignment.aligned import Aligned, Checked
from coartic.warehouse.alignment.guide.doubts import judge
from coartic.warehouse.alignment.guide.evidence import FrameEvidence
from coartic.warehouse.alignment.guide.hearing import Hearing
from coartic.warehouse.alignment.guide.listener import FramedExcerpt, Listener
from coartic.warehouse.alignment.guide.lone_words import lone_words
from coartic.warehouse.alignment.guide.phone_map import PhoneGuide, PhoneMap
from coartic.warehouse.alignment.guide.speaker_fit import UNFITTED, SpeakerFit
from coartic.warehouse.alignment.hmm_aligner import HmmAligner
from coartic.warehouse.alignment.listening import OpenTake
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.alignment.passages import Passage, Placement, unaligned_copy
from coartic.warehouse.alignment.phone_models import AlignerModel
from coartic.warehouse.alignment.refining import refined_edges
from coartic.warehouse.alignment.runs import runs_of, with_run
from coartic.warehouse.alignment.spelling import load_speller
from coartic.warehouse.alignment.transcripts import load_reader
from coartic.warehouse.runtime.parallel import batches

_SECONDS_AT_ONCE = 300  # whose scores are held together


@dataclass(frozen=True, eq=False)
class Aligner:
    """`fits` adapt the pretrained model to each speaker. It can be pickled, and shared by threads."""

    model: AlignerModel
    phone_map: PhoneMap
    fits: Mapping[str, SpeakerFit]
    reading: CorpusOptions
    options: AlignOptions

    def __reduce__(self) -> tuple[type, tuple]:
        """Leave the caches behind when an aligner is sent to a worker."""
        return Aligner, tuple(getattr(self, field.name) for field in fields(self))

    @cached_property
    def listener(self) -> Listener:
        return Listener(PhoneGuide(self.phone_map, self.options))

    def align(self, source: Source) -> Aligned:
        """Read a recording, and align it."""
        return self.align_recording(source, read_recording(source, self.reading))

    def align_recording(self, source: Source, recording: Recording, labelled: Sequence[Voice] = ()) -> Aligned:
        """The result holds a copy of the recording, with the new times. The `labelled` voices speak in it too."""
        take = OpenTake(source, recording)
        passages = load_reader(self.options).passages(source, recording, labelled)
        excerpts = take.excerpts(list(take.pieces(passages, self.listener, self.fits)))
        aligned = Aligned(source, unaligned_copy(recording), self.phone_map.is_unsure)
        for batch in batches(excerpts, lambda excerpt: excerpt.passage.seconds, _SECONDS_AT_ONCE):
            heard = [self.listen(take, excerpt) for excerpt in batch]
            placements = self._placed_again(take, [one.passage for one in batch], [one[0] for one in heard])
            for excerpt, placement, (first, hearing) in zip(batch, placements, heard, strict=True):
                checked = self._checked(take, excerpt, hearing, first, placement) if hearing else None
                aligned.add(excerpt.passage, checked)
        aligned.finish()
        return aligned

    def listen(self, take: OpenTake, excerpt: FramedExcerpt) -> tuple[Placement, Hearing | None]:
        """Return the guide's alignment and what it heard, which is nothing in less than a frame."""
        return self.listener.listen(excerpt, self._fit_of(take, excerpt)) or (Placement(), None)

    def _fit_of(self, take: OpenTake, excerpt: FramedExcerpt) -> SpeakerFit:
        return self.fits.get(take.recording.voices[excerpt.passage.voice].speaker, UNFITTED)

    def _placed_again(
        self, take: OpenTake, passages: Sequence[Passage], placements: list[Placement]
    ) -> list[Placement]:
        """Where the corpus's own HMMs are to be used, have them align each run of words that the guide has heard."""
        own = self.model.own
        if own is None or not (self.model.prefers_own or self.options.rules):
            return placements
        aligner = HmmAligner(own, self.reading, self.options)
        runs = [(at, run) for at, pair in enumerate(zip(passages, placements, strict=True)) for run in runs_of(*pair)]
        framed = take.framed([(passages[at].voice, run) for at, run in runs], own.rate)
        for (at, _), utterance in zip(runs, framed, strict=True):
            if placed := aligner.place(utterance):
                placements[at] = with_run(placements[at], placed)
        return placements

    def _checked(
        self, take: OpenTake, excerpt: FramedExcerpt, hearing: Hearing, guided: Placement, placement: Placement
    ) -> Checked:
        """Hold the guide's alignment against free recognition, and the final one against the guide's."""
        guide = self.listener.guide
        evidence = FrameEvidence.of(guided, hearing, excerpt.first, guide)
        fit = self._fit_of(take, excerpt)
        lone = []
        if fit.lineup:
            words = lone_words(guided, evidence, fit.centred(excerpt.frames, excerpt.level), excerpt.is_quiet)
            lone = [(word, fit.lineup.accepts(word, guide)) for word in words]
        verdict = judge(guided, evidence, fit, lone)
        if self.phone_map.is_unsure:
            verdict = verdict._replace(is_sure=np.zeros_like(verdict.is_sure))
        if placement is not guided:
            evidence = FrameEvidence.of(placement, hearing, excerpt.first, guide)
            verdict = verdict.against(placement.words, guided.words)
        edges = [*(phone.start for phone in placement.phones), excerpt.passage.end]
        if self.model.phone_map:  # a model of format 1 keeps the boundaries that it has always given
            edges = refined_edges(placement.phones, take.sound_of([excerpt.passage.voice]), guide)
        return Checked(placement, evidence, verdict, edges)


def aligner_stamp(model: AlignerModel, options: AlignOptions) -> str:
    """Return a stamp that changes with anything that decides the alignments, but for the speakers' fits."""
    rules = find_rules(options.rules).read_bytes() if options.rules else None
    return content_stamp(model.stamp, load_speller(options).stamp, options.language, rules)
