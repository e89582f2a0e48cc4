"""Puts a tier's times in order: repairs what rounding explains, and refuses what it does not."""

from bisect import bisect_right
from collections import defaultdict
from itertools import pairwise
from operator import sub

from coartic.ingest.errors import InputError, Problem
from coartic.ingest.phonology.labels import kind_of, split_state
from coartic.ingest.records import LATEST_TICK, SNAP_TICKS, UNTIL_THE_END, Phone, RawTier, State
from coartic.ingest.text import quoted
from coartic.ingest.timing import TICKS_PER_MS, to_seconds

OVERRUN_TICKS = 200 * TICKS_PER_MS
UTTERANCE_OVERRUN_TICKS = 500 * TICKS_PER_MS  # as much as Kaldi allows a segment
LINGER_TICKS = 30_000 * TICKS_PER_MS  # Whisper's window, to whose end it often stretches the last line
NEGLIGIBLE_TICKS = TICKS_PER_MS // 10  # about a sample: repairs this small are not reported


def in_order(tier: RawTier, problems: list[Problem]) -> RawTier:
    """Return a tier in time order, with no overlaps, no empty spans, and no gaps that are only rounding."""
    starts, ends = tier.starts, tier.ends
    if not starts or (starts[1:] == ends[:-1] and min(map(sub, ends, starts)) > tier.tolerance):
        return tier
    tier = tier.take(sorted(_lasting(tier, problems), key=starts.__getitem__))
    starts, ends = tier.starts, tier.ends
    snapped: list[int] = []
    trimmed: list[int] = []
    for index in range(1, len(starts)):
        gap = starts[index] - ends[index - 1]
        if gap == 0 or gap > tier.tolerance:
            continue
        if tier.role == "phones" and (gap < -tier.tolerance or starts[index] == starts[index - 1]):
            message = (
                f"{_place(tier, index)} overlaps {quoted(tier.labels[index - 1])} by {_ms(-gap)}; correct the times"
            )
            raise InputError(tier.path, message, tier.line_of(index))
        if abs(gap) > NEGLIGIBLE_TICKS:
            repairs = snapped if gap >= -tier.tolerance else trimmed
            repairs.append(index)
        ends[index - 1] = starts[index]
    _report(tier, snapped, f"boundaries that were up to {_ms(tier.tolerance)} apart were snapped together", problems)
    _report(tier, trimmed, "labels cut short the one before, which they overlapped", problems)
    return tier.take([index for index in range(len(starts)) if starts[index] < ends[index]])


def _lasting(tier: RawTier, problems: list[Problem]) -> list[int]:
    """Return the intervals that count. A sliver with no label is a gap, and a pause of no length is nothing."""
    kept, lost = [], []
    for index, (start, end, label) in enumerate(zip(tier.starts, tier.ends, tier.labels, strict=True)):
        if end < start:
            message = f"{_place(tier, index)} ends {_ms(start - end)} before it starts; correct the times"
            raise InputError(tier.path, message, tier.line_of(index))
        if end - start > (0 if label.strip() else tier.tolerance):
            kept.append(index)
        elif kind_of(label.strip()) != "pause":
            lost.append(index)
    _report(tier, lost, "labels of no length were left out", problems)
    return kept


def within(tier: RawTier, duration: int, problems: list[Problem]) -> RawTier:
    """Return a tier clipped to its audio. One that runs far past it belongs to other audio."""
    if not tier.ends:
        return tier
    if tier.ends[-1] == UNTIL_THE_END:
        tier.ends[-1] = duration
    if tier.starts[0] >= 0 and tier.ends[-1] <= duration:
        return tier
    overrun = max(-tier.starts[0], tier.ends[-1] - duration)
    index = 0 if overrun == -tier.starts[0] else -1
    extent = f"tier {quoted(tier.name)} runs from {to_seconds(tier.starts[0]):g} to {to_seconds(tier.ends[-1]):g} s"
    if overrun > _allowed_overrun(tier, duration):
        limit = (
            "no recording is that long" if duration == LATEST_TICK else f"the audio lasts {to_seconds(duration):g} s"
        )
        message = f"{extent}, but {limit}; check the unit of time, and that the audio is whole and belongs to it"
        raise InputError(tier.path, message, tier.line_of(index))
    if overrun > NEGLIGIBLE_TICKS:
        message = f"{extent}, {_ms(overrun)} outside the audio, and was clipped"
        problems.append(Problem(tier.path, tier.line_of(index), "warning", message))
    tier = tier.take([index for index, end in enumerate(tier.ends) if end > 0 and tier.starts[index] < duration])
    if tier.ends:
        tier.starts[0] = max(tier.starts[0], 0)
        tier.ends[-1] = min(tier.ends[-1], duration)
    return tier


def _allowed_overrun(tier: RawTier, duration: int) -> int:
    if tier.may_linger and tier.starts[0] >= 0 and tier.starts[-1] < duration:
        return LINGER_TICKS
    return UTTERANCE_OVERRUN_TICKS if tier.role == "utterances" else OVERRUN_TICKS


def merge_states(tier: RawTier) -> tuple[RawTier, RawTier | None]:
    """Return the phones and the states of a tier whose labels may be states, such as `a[2]`, `a[3]`, `a[4]`."""
    if not any(label.endswith("]") and split_state(label) for label in tier.labels[:3]):
        return tier, None
    parts = [split_state(label) or (label, 0) for label in tier.labels]
    firsts = [0]  # the first state of each phone
    for index, ((previous_model, previous_state), (model, state)) in enumerate(pairwise(parts), 1):
        if model != previous_model or state <= previous_state or tier.ends[index - 1] != tier.starts[index]:
            firsts.append(index)
    phones = tier.take(firsts)
    phones.labels = [parts[index][0] for index in firsts]
    phones.ends = [tier.ends[index - 1] for index in [*firsts[1:], len(parts)]]
    return phones, tier


def number_states(tier: RawTier, phones: list[Phone]) -> list[State]:
    """Return the states that lie in a phone, counted from 0 in each. A phone has none if they cross its edge."""
    phone_starts = [phone.start for phone in phones]
    owned: defaultdict[int, list[State]] = defaultdict(list)
    for start, end in zip(tier.starts, tier.ends, strict=True):
        owner = bisect_right(phone_starts, (start + end) // 2) - 1
        if owner >= 0 and start < phones[owner].end:
            owned[owner].append(State(start, end, len(owned[owner])))
    return [
        state
        for owner, states in owned.items()
        if states[0].start >= phones[owner].start - SNAP_TICKS and states[-1].end <= phones[owner].end + SNAP_TICKS
        for state in states
    ]


def _ms(ticks: int) -> str:
    return f"{ticks / TICKS_PER_MS:g} ms"


def _place(tier: RawTier, index: int) -> str:
    return f"{quoted(tier.labels[index])} at {to_seconds(tier.starts[index]):g} s in tier {quoted(tier.name)}"


def _report(tier: RawTier, indices: list[int], what: str, problems: list[Problem]) -> None:
    if indices:
        message = f"{what}: {len(indices)}, the first being {_place(tier, indices[0])}"
        problems.append(Problem(tier.path, tier.line_of(indices[0]), "warning", message))
