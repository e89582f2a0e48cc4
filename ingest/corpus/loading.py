"""Loads the tiers of a recording's label files."""

from dataclasses import replace

from coartic.ingest.audio import AudioInfo, read_info
from coartic.ingest.corpus.praat_times import from_praat
from coartic.ingest.corpus.sources import Source
from coartic.ingest.corpus.sox_times import from_sox
from coartic.ingest.errors import InputError, Problem
from coartic.ingest.labels.files import SIDE_SUFFIXES, read_tiers
from coartic.ingest.records import SNAP_TICKS, RawTier, last_end
from coartic.ingest.timing import TICKS_PER_MS


def load_tiers(source: Source, info: AudioInfo | None, encoding: str | None, problems: list[Problem]) -> list[RawTier]:
    rate = info.rate if info else None
    seconds = info.seconds if info else None
    tiers = []
    if info and info.is_scaled:
        message = "holds floats far beyond 1, so they were taken to be on the 16-bit scale already"
        problems.append(Problem(source.path, None, "warning", message))
    for label in source.labels:
        try:
            path = source.locate(label.path)
            found = label.load() if label.load else read_tiers(path, rate, encoding, seconds, source.audio_file)
        except InputError as error:
            failure = InputError(label.path, error.message, error.line)
            if len(source.labels) == 1 or not label.path.lower().endswith(SIDE_SUFFIXES):
                raise failure from None
            problems.append(failure.as_problem())  # notes of the same name must not cost the recording
            continue
        if info and source.is_sox_mp3 and label.follows_pipe:
            from_sox(found, info)
        elif info and (info.mp3_frames or source.mp3_copy) and (shift := _from_mp3(found, source, info, label.path)):
            moved = f"{shift / TICKS_PER_MS:+.0f} ms"
            message = f"ends where its MP3 does in Praat, so its times were moved by {moved} to fit the sound"
            problems.append(Problem(label.path, None, "warning", message))
        for tier in found:
            tier.path = label.path
            if tier.warning:
                line, message = tier.warning
                problems.append(Problem(label.path, line, "warning", message))
            if tier.alternatives_line:
                message = "offers alternative labels, of which only the first were read"
                problems.append(Problem(label.path, tier.alternatives_line, "warning", message))
        tiers += found
    if all(tier.audio_channel <= 1 for tier in tiers):  # beside a second channel, the first was meant
        for tier in tiers:
            tier.audio_channel = 0 if tier.is_channel_filler else tier.audio_channel
    return tiers


def _from_mp3(tiers: list[RawTier], source: Source, info: AudioInfo, path: str) -> int:
    """Move labels that were made in Praat on the recording's MP3, even if a lossless copy is read. Return the shift."""
    if info.mp3_frames:
        return from_praat(tiers, info)
    if abs(last_end(tiers) - info.duration) <= SNAP_TICKS:
        return 0
    try:
        mp3 = read_info(replace(source, audio_file=source.mp3_copy))
    except InputError:
        return 0  # it has been reported as left out
    shift = from_praat(tiers, mp3)
    if shift and abs(mp3.duration - info.duration) > SNAP_TICKS:
        message = (
            f"was made on {source.mp3_copy}, which has another length than {source.path}; rename or move the latter"
        )
        raise InputError(path, message)
    return shift
