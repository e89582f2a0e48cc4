"""Transcripts of one recording with tab-separated names, times and text, as FAVE, CORAAL and ELAN have them.

With no header, a row is a tier, perhaps a speaker, the start, the end, perhaps the duration, and the text. ELAN may
give each time in several forms.
"""

import re
from collections import defaultdict
from itertools import dropwhile, takewhile
from typing import NamedTuple

from coartic.ingest.errors import InputError
from coartic.ingest.files import StrPath
from coartic.ingest.labels.clocks import CLOCK, NUMBER, TIME, clock_ticks, forms_per_time
from coartic.ingest.phonology.labels import role_of_labels
from coartic.ingest.records import LATEST_TICK, RawTier
from coartic.ingest.tables import LINE
from coartic.ingest.text import quoted
from coartic.ingest.timing import TICKS_PER_MS, TICKS_PER_SECOND, tick_of

Row = tuple[int, list[str]]  # a line's number and its cells

_IS_TIME = re.compile(TIME).fullmatch
_IS_NUMBER = re.compile(NUMBER).fullmatch
_IS_CLOCK = re.compile(CLOCK).fullmatch
_TIMED_ROW = re.compile(rf'^(?:[^\t\n]*+\t){{0,2}}[ "]*+{TIME}[ "]*+\t[ "]*+{TIME}[ "]*+\t', re.MULTILINE)
_UNIT = r"(?:[-_ ]?time)?(?:[-_ (]++(?:m?s|m?sec\w*+|ss\.msec|hh:mm:ss\.ms)\)?)?"
_HEADINGS = {
    "start": re.compile(rf"(?:start|st|beg(?:in)?|onset|tmin){_UNIT}"),
    "end": re.compile(rf"(?:end|en|offset|tmax){_UNIT}"),
    "text": re.compile(r"content|text|transcript(?:ion)?|utterance|annotation|label|value"),
    "speaker": re.compile(r"spkr|speaker(?:[_ ]name)?|participant|name"),
    "tier": re.compile(r"tier(?:[_ ]name)?"),
}
_NO_TIER = re.compile(r"(?:begin time|end time|duration)\b.*|line|file(?: path)?|")
_IN_MS = re.compile(r"(?<![.a-z])ms(?:ec)?\b")
_CORAAL_NOTE = re.compile(r"\([^()]*+\)|[\[\]]")  # (pause 0.25), (laughing), and the marks around overlapping speech
_CORAAL_UNHEARD = re.compile(r"/(unintelligible|inaudible|\?+|RD-[\w-]++)/", re.IGNORECASE)
_INITIALS = re.compile(r"[A-Z]{1,2}\d*|\d+")
_LABEL = "label"
_OPENING_CHARACTERS = 4000
_TITLE_ROWS = 10
_ROUNDING = 0.011  # of times with two decimals
_LONGEST_TURN_SECONDS = 100  # whole numbers that lie further apart are milliseconds


class _Columns(NamedTuple):
    start: int
    end: int
    texts: dict[int, str]  # with the name of each one's tier, where the header gives it
    speaker: int | None
    tier: int | None


def is_tabbed(text: str) -> bool:
    opening = text[:_OPENING_CHARACTERS]
    return "\t" in opening and (bool(_TIMED_ROW.search(opening)) or _header_index(_rows(opening)) is not None)


def parse_tabbed(text: str, path: StrPath) -> list[RawTier]:
    header, rows = _header_and_body(_rows(text))
    if not rows:
        raise InputError(path, "has a header but no rows; copy it again")
    columns = _named_columns(header) if header else _placed_columns(rows, path)
    if not columns.texts:
        raise InputError(path, "has times but no column of text; add one, headed text")
    width = max(len(header), len(rows[0][1]), max(columns.texts) + 1)
    rows = [(line, _fitted(cells, width)) for line, cells in rows]
    starts, ends = _times(rows, columns, header[columns.start] if header else "", path)
    if columns.tier is None and any(sum(bool(cells[column]) for column in columns.texts) > 1 for _, cells in rows):
        return _with_roles(_column_tiers(rows, columns, starts, ends))
    is_coraal = {"spkr", "content"} <= set(map(str.lower, header))
    by_tier = defaultdict(list)
    for (line, cells), start, end in zip(rows, starts, ends, strict=True):
        speaker = None if columns.speaker is None else cells[columns.speaker] or None
        for column, heading in columns.texts.items():
            name = heading if columns.tier is None else cells[columns.tier]
            label = _coraal_speech(cells[column]) if is_coraal else cells[column]
            if label:
                by_tier[name, speaker].append((start, end, label, line))
    tiers = []
    for (name, speaker), intervals in by_tier.items():
        tier = RawTier(name, speaker=speaker, listed=is_coraal, lines=[line for *_, line in intervals])
        for start, end, label, _ in intervals:
            tier.add(start, end, label)
        tiers.append(tier)
    return _with_roles(tiers)


def _column_tiers(rows: list[Row], columns: _Columns, starts: list[int], ends: list[int]) -> list[RawTier]:
    """Read rows that give a word again beside each of its phones, as a table's are read."""
    import polars as pl

    from coartic.ingest.labels.table_words import join_tier_columns

    speakers = ["" if columns.speaker is None else cells[columns.speaker] for _, cells in rows]
    spans = pl.DataFrame({"speaker": speakers, "start": starts, "end": ends, LINE: [line for line, _ in rows]})
    labels = pl.DataFrame({str(column): [cells[column] for _, cells in rows] for column in columns.texts})
    tiers = []
    for column, joined in join_tier_columns(labels, spans, ["speaker"]).items():
        warnings = iter(joined.warnings)
        for own in joined.words.partition_by("speaker"):
            tier = RawTier(columns.texts[int(column)], speaker=own["speaker"][0] or None, lines=own[LINE].to_list())
            tier.starts, tier.ends, tier.labels = (own[name].to_list() for name in ("start", "end", "label"))
            tier.warning = next(warnings, None)
            tiers.append(tier)
    return tiers


def _header_and_body(rows: list[Row]) -> tuple[list[str], list[Row]]:
    """Either may follow a title."""
    index = _header_index(rows)
    if index is not None:
        return rows[index][1], rows[index + 1 :]
    return [], list(dropwhile(lambda row: not _has_times(row[1]), rows))


def _fitted(cells: list[str], width: int) -> list[str]:
    """Empty cells may be missing at a row's end, and further ones come from a tab in its text."""
    cells = cells + [""] * (width - len(cells))
    return [*cells[: width - 1], " ".join(cells[width - 1 :]).strip()]


def _rows(text: str) -> list[Row]:
    """ELAN may open with the names of its media, after a `#`."""
    lines = enumerate(text.split("\n"), 1)
    kept = ((number, line) for number, line in lines if line.strip() and not line.startswith(('"#', "#file:")))
    return [(number, list(map(_unquoted, line.split("\t")))) for number, line in kept]


def _unquoted(cell: str) -> str:
    """Undo a spreadsheet's quoting. Any other quote is part of the speech."""
    cell = cell.strip()
    is_quoted = len(cell) > 1 and cell[0] == cell[-1] == '"' and '"' not in cell[1:-1].replace('""', "")
    return cell[1:-1].replace('""', '"') if is_quoted else cell


def _has_times(cells: list[str]) -> bool:
    return len(cells) > 1 and any(map(_IS_TIME, cells))


def _column(header: list[str], meaning: str) -> int | None:
    return next((index for index, name in enumerate(header) if _HEADINGS[meaning].fullmatch(name.lower())), None)


def _header_index(rows: list[Row]) -> int | None:
    for index, (_, cells) in enumerate(rows[:_TITLE_ROWS]):
        if len(cells) > 2 and None not in (_column(cells, "start"), _column(cells, "end")):
            return index
    return None


def _named_columns(header: list[str]) -> _Columns:
    """With no column of text, each further column is a tier, as ELAN can write them."""
    found = {meaning: index for meaning in _HEADINGS if (index := _column(header, meaning)) is not None}
    texts = {
        index: name
        for index, name in enumerate(header)
        if index not in found.values() and not _NO_TIER.fullmatch(name.lower())
    }
    if "text" in found:
        texts = {found["text"]: _LABEL if header[found["text"]].lower() == _LABEL else ""}
    return _Columns(found["start"], found["end"], texts, found.get("speaker"), found.get("tier"))


def _placed_columns(rows: list[Row], path: StrPath) -> _Columns:
    """Find the columns of a file with no header from its first rows."""
    sample = [cells for _, cells in rows[:_TITLE_ROWS]]
    first = sample[0]

    def holds_times(column: int) -> bool:
        return 2 * sum(column < len(cells) and bool(_IS_TIME(cells[column])) for cells in sample) > len(sample)

    start = next((column for column in range(3) if holds_times(column) and holds_times(column + 1)), None)
    if start is None or len(first) < start + 3:
        message = "has tabs and times, but not in rows of name, start, end and text; correct it"
        raise InputError(path, message, rows[0][0])
    times = list(takewhile(holds_times, range(start, len(first) - 1)))  # the text may be a number too
    if start == 1 and _is_speakers_number([cells[1 : times[-1] + 1] for cells in sample]):
        start = 2
        del times[0]
    per_time = forms_per_time([[cells[column] for cells in sample if column < len(cells)] for column in times])
    speaker = 1 if start == 2 else None
    tier = 0 if start else None
    return _Columns(start, start + per_time, {times[-1] + 1: ""}, speaker, tier)


def _is_speakers_number(rows: list[list[str]]) -> bool:
    """Tell whether rows of numbers start with a speaker's. If they were all times, the third would be a duration."""
    if not all(len(row) == 3 and row[0].isdecimal() and all(map(_IS_NUMBER, row)) for row in rows):
        return False
    numbers = ([float(cell.replace(",", ".")) for cell in row] for row in rows)
    return any(abs(second - first - third) > _ROUNDING for first, second, third in numbers)


def _times(rows: list[Row], columns: _Columns, heading: str, path: StrPath) -> tuple[list[int], list[int]]:
    """Return the rows' starts and ends as ticks."""
    pairs = [(cells[columns.start], cells[columns.end]) for _, cells in rows]
    for (line, _), pair in zip(rows, pairs, strict=True):
        for time in pair:
            if not (_IS_CLOCK(time) or _IS_NUMBER(time)):
                message = f"has {quoted(time)} where a time belongs; write seconds such as 1.25, between tabs"
                raise InputError(path, message, line)
    are_whole = all(start.isdecimal() and end.isdecimal() for start, end in pairs)
    are_far_apart = are_whole and any(float(end) - float(start) >= _LONGEST_TURN_SECONDS for start, end in pairs)
    scale = TICKS_PER_MS if are_far_apart or _IN_MS.search(heading.lower()) else TICKS_PER_SECOND
    ticks = [
        clock_ticks(time, path, line) if ":" in time else tick_of(time, path, line, scale)
        for (line, _), pair in zip(rows, pairs, strict=True)
        for time in pair
    ]
    if max(ticks) > LATEST_TICK:
        line, _ = rows[ticks.index(max(ticks)) // 2]
        raise InputError(path, "has a time that is later than any recording ends; correct it", line)
    return ticks[::2], ticks[1::2]


def _coraal_speech(text: str) -> str:
    spoken = _CORAAL_UNHEARD.sub(r"<\1>", _CORAAL_NOTE.sub("", text))
    return " ".join(spoken.replace("/", "").split())


def _with_roles(tiers: list[RawTier]) -> list[RawTier]:
    """Mark the tiers that have no name but a speaker's initials as utterances. `PH` may well be a person."""
    is_one_each = len({tier.speaker for tier in tiers}) == len(tiers)
    for tier in tiers:
        if tier.name == _LABEL:  # as in Audacity's files, which have no header
            has_phrases = any(" " in label for label in tier.labels)
            tier.name = tier.role = "utterances" if has_phrases else role_of_labels(tier.labels)
        elif not tier.name or (is_one_each and tier.speaker and _INITIALS.fullmatch(tier.name)):
            tier.name = tier.role = "utterances"
    return tiers
