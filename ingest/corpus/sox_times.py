"""Moves what was timed on SoX's decoding of an MP3, which keeps the encoder's delay, to the time of the sound."""

from coartic.ingest.audio import AudioInfo
from coartic.ingest.records import UNTIL_THE_END, RawTier
from coartic.ingest.timing import samples_to_ticks

_MOST_PADDING = 1152  # samples, which SoX also keeps after the sound


def sox_lead(info: AudioInfo) -> int:
    """Return the ticks by which everything in a file comes later in SoX."""
    return samples_to_ticks(info.mp3_frames.sox_lead, info.rate) if info.mp3_frames else 0


def from_sox(tiers: list[RawTier], info: AudioInfo) -> None:
    """Move tiers to the sound's time. A time in the silence that SoX adds goes to the sound's edge."""
    lead = sox_lead(info)
    end = info.duration
    padded_end = samples_to_ticks(info.samples + _MOST_PADDING, info.rate)

    def moved(tick: int) -> int:
        if tick <= 0 or tick == UNTIL_THE_END:
            return tick
        tick = max(tick - lead, 0)
        return end if end < tick <= padded_end else tick

    for tier in tiers:
        tier.retime(moved)
