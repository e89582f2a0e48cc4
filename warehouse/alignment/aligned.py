"""Gathers the checked passages of a recording into its voices, its scores and its doubts."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import Problem
from coartic.ingest.records import DOUBT_TIER, Interval, Phone, Recording, State, Tier
from coartic.ingest.timing import to_seconds
from coartic.warehouse.alignment.guide.doubts import Verdict
from coartic.warehouse.alignment.guide.evidence import FrameEvidence
from coartic.warehouse.alignment.guide.sound import STEP
from coartic.warehouse.alignment.networks import NOISE_PHONE
from coartic.warehouse.alignment.passages import HeardWord, Passage, Placement

Span = TypeVar("Span", Phone, State, HeardWord, Interval)
Outcome = Literal["aligned", "doubtful", "failed"]
# A recording is lost if at most this share of its words is sure, and those cover less than this share of its speech.
_LEAST_SHARE = 0.5
_FEW_ENTRIES = 5  # are too few to tell an odd pronunciation from a wrong word


class Checked(NamedTuple):
    """A passage's alignment on whole frames, what the check made of it, and the finer `edges` of its phones."""

    placement: Placement
    evidence: FrameEvidence
    verdict: Verdict
    edges: list[int]


class UtteranceScore(NamedTuple):
    speaker: str
    start_tick: int
    end_tick: int
    transcript: str
    outcome: Outcome
    n_missing_words: int
    doubt: float | None


class PhoneScore(NamedTuple):
    """Both figures are means over the phone's frames. `score` is the log likelihood less that of chance."""

    speaker: str
    start_tick: int
    utterance_start_tick: int
    log_likelihood: float
    score: float


@dataclass
class Aligned:
    """A recording whose voices have their words, phones and states, and how well each utterance and phone fitted.

    `missing_words` counts the words that the lexicon lacks, and `guesses` has the phones guessed for some of them.
    `is_unchecked` says that the pretrained model could not follow the corpus, so that every word is in doubt.
    """

    source: Source
    recording: Recording
    is_unchecked: bool
    utterances: list[UtteranceScore] = field(default_factory=list)
    phones: list[PhoneScore] = field(default_factory=list)
    missing_words: Counter[str] = field(default_factory=Counter)
    guesses: dict[str, str] = field(default_factory=dict)
    doubts: defaultdict[str, list[Interval]] = field(default_factory=lambda: defaultdict(list))  # by speaker
    _tally: Counter[str] = field(default_factory=Counter)

    @property
    def is_lost(self) -> bool:
        """Whether the transcript as a whole is not this recording's."""
        tally = self._tally
        if tally["entries"] == tally["heard entries"] and (self.is_unchecked or tally["entries"] <= _FEW_ENTRIES):
            return False
        fits_text = tally["sure entries"] > _LEAST_SHARE * tally["entries"]
        fits_sound = tally["sure entries"] and tally["sure ticks"] >= _LEAST_SHARE * tally["spoken ticks"]
        return not (fits_text or fits_sound)

    @property
    def to_listen_to(self) -> list[Interval]:
        """Every speaker's doubts, unless the whole recording is lost."""
        return [] if self.is_lost else [doubt for doubts in self.doubts.values() for doubt in doubts]

    def add(self, passage: Passage, checked: Checked | None) -> None:
        """Add a passage. One that is too short to have a frame was not checked."""
        voice = self.recording.voices[passage.voice]
        self._tally["entries"] += sum(not entry.is_optional for entry in passage.entries)
        n_missing = self._note_missing(passage, checked.placement if checked else Placement())
        outcome: Outcome = "failed"
        if checked is None:
            voice.phones.append(NOISE_PHONE._replace(start=passage.start, end=passage.end))
            self.doubts[voice.speaker].append(Interval(passage.start, passage.end, f"not said: {passage.transcript}"))
        else:
            self._add_checked(passage, checked)
            if checked.placement.words or not any(gap.unsaid for gap in checked.placement.gaps):
                outcome = "doubtful" if checked.verdict.gaps or not checked.verdict.is_sure.all() else "aligned"
        doubt = checked.verdict.doubt if checked else None
        span = passage.start, passage.end
        self.utterances.append(UtteranceScore(voice.speaker, *span, passage.transcript, outcome, n_missing, doubt))

    def finish(self) -> None:
        """Give the recording a tier of each speaker's doubts, and a problem for each. In a lost one all is in doubt."""
        recording, path = self.recording, self.source.path
        if self.is_lost:
            message = (
                "does not fit its transcript; check that they belong together, the lexicon, --language and the noise"
            )
            recording.problems.append(Problem(path, None, "error", message))
            self._discard()
        recording.other_tiers = [tier for tier in recording.other_tiers if not self._is_replaced(tier)]
        for speaker, doubts in self.doubts.items():
            doubts[:] = _merged(doubts, recording.duration)
            if doubts:
                recording.other_tiers.append(Tier(DOUBT_TIER, doubts, speaker))
        for start, end, cause in self.to_listen_to:
            message = f"is doubtful from {to_seconds(start):.2f} to {to_seconds(end):.2f} s ({cause}); listen to it"
            recording.problems.append(Problem(path, None, "warning", message))

    def _discard(self) -> None:
        """Leave each utterance as one noise, since the words that a wrong transcript finds are there by chance."""
        self.phones.clear()
        self.doubts.clear()
        self.utterances = [one._replace(outcome="failed", doubt=None) for one in self.utterances]
        for voice in self.recording.voices:
            spans = [(one.start_tick, one.end_tick) for one in self.utterances if one.speaker == voice.speaker]
            voice.phones = [NOISE_PHONE._replace(start=start, end=end) for start, end in spans]
            voice.words, voice.states = [], []
            self.doubts[voice.speaker] = [Interval(*span, "the transcript does not fit") for span in spans]

    def _is_replaced(self, tier: Tier) -> bool:
        """Tell whether a tier holds the doubts of an earlier alignment of the same speakers."""
        return tier.name == DOUBT_TIER and tier.speaker in (None, *(voice.speaker for voice in self.recording.voices))

    def _add_checked(self, passage: Passage, checked: Checked) -> None:
        placement, evidence, verdict, edges = checked
        voice = self.recording.voices[passage.voice]
        old_edges = np.array([*(phone.start for phone in placement.phones), passage.end])

        def moved(spans: Sequence[Span]) -> list[Span]:
            starts = np.interp([span.start for span in spans], old_edges, edges).round().astype(np.int64).tolist()
            ends = np.interp([span.end for span in spans], old_edges, edges).round().astype(np.int64).tolist()
            return [type(span)(starts[at], ends[at], *span[2:]) for at, span in enumerate(spans)]

        Placement(moved(placement.phones), moved(placement.states), moved(placement.words)).add_to(voice)
        self.doubts[voice.speaker] += moved(verdict.doubts(passage, placement.words))

        n_phones = len(placement.phones)
        lengths = np.maximum(np.bincount(evidence.phone, minlength=n_phones), 1)
        own = evidence.by_phone(evidence.own, n_phones) / lengths
        chance = evidence.by_phone(evidence.hearing.chance, n_phones) / lengths
        for start, log_likelihood, score in zip(edges[:-1], own.tolist(), (own - chance).tolist(), strict=True):
            self.phones.append(PhoneScore(voice.speaker, start, passage.start, log_likelihood, score))

        sure = [word for word, is_sure in zip(placement.words, verdict.is_sure, strict=True) if is_sure]
        self._tally["heard entries"] += sum(
            not passage.entries[at].is_optional for at in {one.entry for one in placement.words}
        )
        self._tally["sure entries"] += len({word.entry for word in sure})
        self._tally["sure ticks"] += sum(word.end - word.start for word in sure)
        self._tally["spoken ticks"] += sum(one.end - one.start for one in placement.phones if one.kind != "pause")

    def _note_missing(self, passage: Passage, placement: Placement) -> int:
        """Count the missing words of the readings that were heard, and of the first reading of other entries."""
        heard = placement.words
        heard_entries = {word.entry for word in heard}
        unheard = (
            entry for at, entry in enumerate(passage.entries) if at not in heard_entries and not entry.is_optional
        )
        words = [one.word for one in heard] + [word for entry in unheard for word in entry.likeliest_words]
        missing = [word for word in words if word.is_guessed or not word.variants]
        self.missing_words.update(word.text for word in missing)
        for start, end, _, word in heard:
            if word.is_guessed:
                chosen = [phone.label for phone in placement.phones if start <= phone.start < end]
                self.guesses.setdefault(word.text, " ".join(chosen))
        return len(missing)


def _merged(doubts: Sequence[Interval], duration: int) -> list[Interval]:
    """Join the stretches that touch, and give each at least a frame, so that a tier can hold them."""
    merged: list[Interval] = []
    for start, end, label in sorted(doubts, key=lambda doubt: (doubt.start, -doubt.end)):
        if end - start < STEP:
            start, end = max(min(start, duration - STEP), 0), min(start + STEP, duration)
        if merged and start <= merged[-1].end:
            last = merged.pop()
            labels = dict.fromkeys([*last.label.split("; "), label])
            start, end, label = min(last.start, start), max(last.end, end), "; ".join(labels)
        merged.append(Interval(start, end, label))
    return merged
