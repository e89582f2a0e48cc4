"""Speakers' turns in a recording, as Kaldi's `segments` and Lhotse's supervisions list them."""

from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

from coartic.ingest.corpus.layouts.catalogue import Catalogue
from coartic.ingest.corpus.sources import LabelSource, Source
from coartic.ingest.records import RawTier
from coartic.ingest.stamps import content_stamp


class Turn(NamedTuple):
    start: int
    end: int
    text: str
    speaker: str | None
    audio_channel: int  # 0 where none is named


@dataclass(frozen=True)
class _TurnLoader:
    """Holds one recording's turns, and loads them as a tier for each speaker and channel."""

    turns: list[Turn]

    def __call__(self) -> list[RawTier]:
        tiers: dict[tuple[str | None, int], RawTier] = {}
        for start, end, text, speaker, channel in self.turns:
            if (speaker, channel) not in tiers:
                tier = RawTier("utterances", role="utterances", speaker=speaker, listed=True, audio_channel=channel)
                tiers[speaker, channel] = tier
            tiers[speaker, channel].add(start, end, text)
        return list(tiers.values())


def add_turns(catalogue: Catalogue, source: Source, turns: list[Turn], path: str) -> None:
    """Add turns to those that other lists gave the recording, as when training and test sets share it."""
    for label in source.labels:
        if isinstance(label.load, _TurnLoader):
            turns = label.load.turns + turns
            source.labels.remove(label)
            break
    turns = sorted(set(turns), key=lambda turn: turn._replace(speaker=turn.speaker or ""))
    speakers = {turn.speaker for turn in turns}
    source.speaker = speakers.pop() if len(speakers) == 1 else None
    stamp = content_stamp([tuple(turn) for turn in turns])
    source.labels.append(LabelSource(path, stamp, _TurnLoader(turns), follows_pipe=True))
    by_channel = defaultdict(set)
    for turn in turns:
        if turn.audio_channel:
            by_channel[turn.audio_channel].add(turn.speaker)
    if by_channel:
        catalogue.channel_speakers[source.name] = by_channel
