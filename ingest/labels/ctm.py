"""CTM lines: `recording channel start duration label`, and perhaps a score and more."""

from collections.abc import Iterator, Sequence
from operator import add
from typing import NamedTuple

from coartic.ingest import limits
from coartic.ingest.errors import InputError
from coartic.ingest.labels.sizes import too_many
from coartic.ingest.records import RawTier, Role
from coartic.ingest.text import quoted
from coartic.ingest.timing import TICKS_PER_MS, column_ticks

_CENTISECOND = 10 * TICKS_PER_MS
_START, _DURATION, _LABEL = 2, 3, 4  # columns
_CHANNEL_LETTERS = {letter: number for number, letter in enumerate("ABCDEFGH", 1)}


class CtmPart(NamedTuple):
    """The lines of one id and channel, with the place of that id in its recording."""

    text: str
    lines: Sequence[int]
    channel: int
    start: int = 0
    speaker: str | None = None
    is_channel_filler: bool = False  # as in `RawTier`


def channel_number(name: str, from_zero: bool) -> int | None:
    """Return the number, from 1, of a channel written `1`, `A`, or `0` in a file that counts from there."""
    if name.isdecimal() and len(name) < 3:
        return int(name) + 1 if from_zero else int(name)
    return _CHANNEL_LETTERS.get(name.upper())


def no_channel(name: str, path: str, line: int) -> InputError:
    return InputError(path, f"{quoted(name)} is no channel; write 1, 2, A or B", line)


def parse_ctm(parts: list[CtmPart], path: str, role: Role, symbols: dict[str, str] | None) -> list[RawTier]:
    """Return a tier for each speaker and channel. `symbols` names labels that are written as integers."""
    count = sum(len(part.lines) for part in parts)
    if count >= limits.RECORDING_INTERVALS:
        raise too_many(path, count, line=parts[0].lines[0])
    tiers: dict[tuple[str | None, int], RawTier] = {}
    for part in parts:
        rows = list(map(str.split, part.text.split("\n")))
        lines = part.lines
        empty = RawTier(role, role=role, speaker=part.speaker, listed=True, audio_channel=part.channel, lines=[])
        tier = tiers.setdefault((part.speaker, part.channel), empty)
        tier.is_channel_filler |= part.is_channel_filler
        if "<ALT_BEGIN>" in part.text:
            tier.alternatives_line = lines[part.text.count("\n", 0, part.text.index("<ALT_BEGIN>"))]
            kept = list(_first_alternatives(rows))
            rows = [rows[index] for index in kept]
            lines = [lines[index] for index in kept]
        for line, row in zip(lines, rows, strict=True):
            if len(row) <= _LABEL:
                raise InputError(path, "must be `recording channel start duration label`; complete the line", line)
            if symbols is not None and row[_LABEL] not in symbols:
                message = f"{quoted(row[_LABEL])} is not in {role}.txt; use the table of the same model"
                raise InputError(path, message, line)
        starts = [part.start + start for start in column_ticks([row[_START] for row in rows], lines, path)]
        tier.starts += starts
        tier.ends += map(add, starts, column_ticks([row[_DURATION] for row in rows], lines, path))
        tier.labels += [row[_LABEL] if symbols is None else symbols[row[_LABEL]] for row in rows]
        tier.lines += lines  # type: ignore[operator]
    for tier in tiers.values():
        allow_for_rounding(tier)
    return list(tiers.values())


def allow_for_rounding(tier: RawTier) -> None:
    """Starts and durations that were rounded apart, to two decimals, miss each other by a whole unit."""
    if not any((end - start) % _CENTISECOND for start, end in zip(tier.starts, tier.ends, strict=True)):
        tier.tolerance = _CENTISECOND


def _first_alternatives(rows: list[list[str]]) -> Iterator[int]:
    """Yield the rows outside NIST's alternations, and those of the first choice in each."""
    is_kept = True
    for index, row in enumerate(rows):
        if len(row) > _LABEL and row[_LABEL] in ("<ALT_BEGIN>", "<ALT>", "<ALT_END>"):
            is_kept = row[_LABEL] != "<ALT>"
        elif is_kept:
            yield index
