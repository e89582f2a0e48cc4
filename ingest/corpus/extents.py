"""Compares how far a recording's labels reach with its audio, which shows a wrong unit of time."""

from itertools import pairwise
from statistics import median

from coartic.ingest.corpus.tiers.content import spoken
from coartic.ingest.errors import InputError, Problem
from coartic.ingest.labels.files import TIMIT_RATE, suffix_of
from coartic.ingest.labels.repair import OVERRUN_TICKS
from coartic.ingest.phonology.labels import kind_of
from coartic.ingest.records import UNTIL_THE_END, RawTier, last_end
from coartic.ingest.timing import TICKS_PER_MS, TICKS_PER_SECOND, samples_to_ticks, to_seconds

_NEAR = 100 * TICKS_PER_MS
# Labels are short of their audio if they miss more than these ticks and this share of it.
_WHOLE_SHORTFALL = (TICKS_PER_SECOND // 2, 0.1)  # those that label every pause too
_SPARSE_SHORTFALL = (2 * TICKS_PER_SECOND, 0.45)
_HURRIED_SHORTFALL = (TICKS_PER_SECOND // 2, 0.45)
_LEAST_USUAL = {"phones": 35 * TICKS_PER_MS, "words": 110 * TICKS_PER_MS}  # about half of what fast speech has
_GLANCE = 40  # labels
_LEAST_DISTINCT = 5
_SUBSAMPLINGS = (2, 3, 4)  # how many frames of 10 ms a neural model takes for one
_CAUSES = "check the unit of time, the sample rate, or the frame shift (0.03 s in Kaldi's chain models)"


def fit_to_audio(tiers: list[RawTier], duration: int, rate: int, problems: list[Problem]) -> None:
    """Put right the times whose true unit the audio shows, and report the labels that still stop far short of it."""
    timed = [tier for tier in tiers if tier.ends and tier.ends[-1] != UNTIL_THE_END]
    files: dict[str, list[RawTier]] = {}
    for tier in timed:
        files.setdefault(tier.path, []).append(tier)
    if rate != TIMIT_RATE:
        _undo_resampling([tier for tier in timed if suffix_of(tier.path) in (".phn", ".wrd")], duration, rate, problems)
    for path, of_file in files.items():
        if suffix_of(path) == ".textgrid":  # Praat's tiers span their sound
            is_short = _falls_short(last_end(of_file), duration, _WHOLE_SHORTFALL)
        else:
            _settle_hurried(of_file, timed, duration, problems)
            is_short = _stops_early(of_file, timed, duration)
        if is_short:
            extent = f"ends at {to_seconds(last_end(of_file)):g} s, but the audio lasts {to_seconds(duration):g} s"
            remedy = "check its unit of time, and that it was made for this sound, and for all of it"
            problems.append(Problem(path, None, "warning", f"{extent}; {remedy}"))


def _undo_resampling(tiers: list[RawTier], duration: int, rate: int, problems: list[Problem]) -> None:
    """TIMIT's files still count samples at 16 kHz after their audio has been resampled."""
    if not tiers:
        return
    as_read = last_end(tiers)
    end = as_read * rate // TIMIT_RATE
    if abs(duration - as_read) <= _NEAR or end > duration + OVERRUN_TICKS:
        return
    is_whole = min(tier.starts[0] for tier in tiers) == 0 and duration - end <= OVERRUN_TICKS
    if not (is_whole or (2 * end > duration and any(map(_is_hurried, tiers)))):
        return

    def moved(ticks: int) -> int:
        return samples_to_ticks(round(ticks * rate / TICKS_PER_SECOND), TIMIT_RATE)

    for tier in tiers:
        tier.retime(moved)
    message = f"fits the audio at {TIMIT_RATE} samples a second, and not at the audio's own {rate}, so it was read so"
    problems.append(Problem(tiers[0].path, None, "warning", message))


def _settle_hurried(of_file: list[RawTier], timed: list[RawTier], duration: int, problems: list[Problem]) -> None:
    """Stretch a file's phones that are too quick for speech, if one frame shift makes them fit. Else refuse them."""
    phones = [tier for tier in of_file if tier.role == "phones"]
    covered = sum(sum(tier.ends) - sum(tier.starts) for tier in phones)
    if not _falls_short(covered, duration, _HURRIED_SHORTFALL) or not any(map(_is_hurried, phones)):
        return
    end = last_end(phones)
    factor = round(duration / max(end, 1))
    if factor not in _SUBSAMPLINGS or abs(factor * end - duration) > _NEAR or not all(map(_is_unbroken, phones)):
        extent = f"covers {to_seconds(covered):g} s of {to_seconds(duration):g} s of audio"
        raise InputError(phones[0].path, f"{extent}, with phones too short for speech; {_CAUSES}")
    for tier in timed:
        if tier.path == phones[0].path or (tier.role == "words" and max(tier.ends) <= end + _NEAR // factor):
            tier.retime(lambda ticks: factor * ticks)
    message = (
        f"has phones too short for speech that end at 1/{factor} of the audio, as from too small a frame shift, "
        f"so its times were multiplied by {factor}"
    )
    problems.append(Problem(phones[0].path, None, "warning", message))


def _stops_early(of_file: list[RawTier], timed: list[RawTier], duration: int) -> bool:
    """Tell whether a file in a format that may leave pauses out ends sooner than a last pause explains."""
    end = last_end(of_file)
    if not _falls_short(end, duration, _WHOLE_SHORTFALL):
        return False
    if any(tier.role == "phones" and kind_of(tier.labels[-1]) == "pause" and _is_unbroken(tier) for tier in of_file):
        return True
    if any(map(_is_hurried, of_file)):
        return _falls_short(end, duration, _HURRIED_SHORTFALL)
    if all(tier.role == "utterances" and tier.listed for tier in of_file):  # a list picks the utterances that it wants
        return False
    return end == last_end(timed) and _falls_short(end, duration, _SPARSE_SHORTFALL)


def _falls_short(ticks: int, duration: int, allowance: tuple[int, float]) -> bool:
    least, share = allowance
    return duration - ticks > max(least, share * duration)


def _is_unbroken(tier: RawTier) -> bool:
    """Tell whether labels run from the start with no gap, as an aligner's do."""
    return all(abs(start - end) <= tier.tolerance for start, end in zip(tier.starts, [0, *tier.ends], strict=False))


def _is_hurried(tier: RawTier) -> bool:
    """Tell whether labels follow one another faster than anyone speaks. Bursts are as short, but lie apart."""
    if tier.role not in _LEAST_USUAL:
        return False
    intervals = spoken(tier, _GLANCE)
    if len({interval.label for interval in intervals}) < _LEAST_DISTINCT:
        return False
    steps = [later.start - earlier.start for earlier, later in pairwise(intervals)]
    return 0 < median(steps) < _LEAST_USUAL[tier.role]
