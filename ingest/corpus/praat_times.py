"""Moves labels between Praat's time in an MP3 file and that of the decoded sound, which differ by tens of ms."""

from typing import NamedTuple

from coartic.ingest.audio import AudioInfo
from coartic.ingest.records import Interval, RawTier, Tier, last_end
from coartic.ingest.timing import TICKS_PER_MS, samples_to_ticks

_ROUNDING = TICKS_PER_MS // 2  # scripts often save times to three decimals


class _Move(NamedTuple):
    """Ticks to add to each time, and the sound's length before and after."""

    shift: int
    old_end: int
    new_end: int

    def applied(self, tick: int) -> int:
        """Move a time. The edges of the sound stay its edges."""
        if tick <= 0:
            return tick
        if abs(tick - self.old_end) <= _ROUNDING:
            return self.new_end
        return min(max(tick + self.shift, 0), self.new_end)


def from_praat(tiers: list[RawTier], info: AudioInfo) -> int:
    """Move a file's tiers to the sound's time if they end where the MP3 does in Praat. Return the shift, or 0."""
    outward = _to_praat(info)
    if outward is None or abs(last_end(tiers) - outward.new_end) > _ROUNDING:
        return 0
    move = _Move(-outward.shift, outward.new_end, outward.old_end)
    for tier in tiers:
        tier.retime(move.applied)
    return move.shift


def for_praat(tiers: list[Tier], duration: int, info: AudioInfo | None) -> tuple[list[Tier], int]:
    """Return tiers and their duration as a TextGrid needs them to fit the sound in Praat."""
    move = _to_praat(info) if info else None
    if move is None:
        return tiers, duration
    return [Tier(tier.name, _moved(tier.intervals, move), tier.speaker) for tier in tiers], move.new_end


def _to_praat(info: AudioInfo) -> _Move | None:
    frames = info.mp3_frames
    if frames is None or frames.praat_samples <= 0:
        return None
    return _Move(
        shift=samples_to_ticks(frames.praat_lead, info.rate),
        old_end=info.duration,
        new_end=samples_to_ticks(frames.praat_samples, info.rate),
    )


def _moved(intervals: list[Interval], move: _Move) -> list[Interval]:
    """Leave out an interval that lies wholly in sound that Praat skips."""
    moved = [Interval(move.applied(start), move.applied(end), label) for start, end, label in intervals]
    return [new for new, old in zip(moved, intervals, strict=True) if new.start < new.end or old.start == old.end]
