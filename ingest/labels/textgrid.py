"""Praat's TextGrids: read in every form, and written in the long one."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from coartic.ingest.errors import InputError
from coartic.ingest.files import StrPath
from coartic.ingest.labels.textgrid_binary import parse_binary
from coartic.ingest.records import Interval, RawTier, Tier
from coartic.ingest.text import decode, quoted
from coartic.ingest.timing import ticks_of, to_seconds, to_ticks

# To Praat, every text form is a run of strings and numbers; names, [indices] and ! comments are decoration.
_TOKEN = re.compile(
    r"""[^-+.0-9"!\[]*+ (?: (?: \[[^\]\n]*+ | ![^\n]*+ ) [^-+.0-9"!\[]*+ )*+
        ( [-+.0-9][^\s"!]*+ | (?:"[^"]*+")++ | " | \Z )""",
    re.VERBOSE,
)
_WIDEST_INTERVAL = 400  # characters, on average; it keeps a file of many tiers from being copied for each


def parse_textgrid(data: bytes, path: StrPath, encoding: str | None = None) -> list[RawTier]:
    if data.startswith(b"ooBinaryFile"):
        return parse_binary(data, path)
    tokens = _Tokens(decode(data, path, encoding), path)
    kind = tokens.take()
    if kind == '"Praat chronological TextGrid text file"':
        tiers = _chronological_tiers(tokens)
    elif kind.startswith('"ooTextFile') and tokens.take() == '"TextGrid"':
        tiers = _consecutive_tiers(tokens)
    else:
        raise InputError(path, 'does not start as a TextGrid does, with File type = "ooTextFile"; save it in Praat', 1)
    if tokens.take():
        raise tokens.error("the end of the file, as the stated sizes imply")
    return tiers


class _Tokens:
    """Reads the strings and numbers of a TextGrid in order, and names the line of any that is out of place."""

    def __init__(self, text: str, path: StrPath) -> None:
        self.text = text
        self.path = path
        self.position = 0
        self.last = ""  # the token taken last

    def take(self) -> str:
        """Return the next token, or nothing at the end."""
        match: re.Match[str] = _TOKEN.match(self.text, self.position)  # type: ignore[assignment]
        self.position, self.last = match.end(), match[1]
        return self.last

    def remain(self) -> bool:
        return bool(_TOKEN.match(self.text, self.position)[1])  # type: ignore[index]

    def error(self, expected: str) -> InputError:
        if not self.last:
            message = f"is cut off where {expected} should follow; copy it again"
            return InputError(self.path, message, self.text.rstrip().count("\n") + 1)
        found = quoted(self.last.strip('"'))
        message = f"expected {expected}, but found {found}; check the quotes and sizes here and just above"
        return InputError(self.path, message, self.text.count("\n", 0, self.position - len(self.last)) + 1)

    def time(self) -> int:
        try:
            return to_ticks(float(self.take().replace(",", ".")))
        except (ValueError, OverflowError):
            raise self.error("a time") from None

    def skip_extent(self) -> None:
        """Pass over the start and end of the file or of a tier."""
        self.time()
        self.time()

    def count(self, among: range = range(1 << 40)) -> int:
        token = self.take()
        if not (token.isdecimal() and len(token) < 13 and int(token) in among):
            raise self.error("a size or a tier's number")
        return int(token)

    def string(self) -> str:
        token = self.take()
        if len(token) < 2 or token[0] != '"':
            raise self.error("a label in quotes")
        return token[1:-1].replace('""', '"')

    def tier_heading(self) -> tuple[RawTier, bool]:
        """Return an empty tier, and whether it is one of points."""
        if self.take().isdecimal():  # a stray number can do no harm here
            self.take()
        if self.last not in ('"IntervalTier"', '"TextTier"'):
            raise self.error("IntervalTier or TextTier")
        has_points = self.last == '"TextTier"'
        tier = RawTier(self.string(), role="other" if has_points else None)
        self.skip_extent()
        return tier, has_points

    def item(self, tier: RawTier, has_points: bool) -> None:
        start = self.time()
        tier.add(start, start if has_points else self.time(), self.string())

    def regular_intervals(self, tier: RawTier, count: int) -> bool:
        """Read a whole tier by columns, which is far faster, if every interval is laid out alike. Else read nothing."""
        ahead = self.text[self.position : self.position + _WIDEST_INTERVAL * count]
        # Cut at the quotes, the odd parts are labels and the even ones are all that lies between.
        *parts, rest = ahead.split('"', 2 * count)
        if len(parts) != 2 * count or not rest or rest.startswith('"'):
            return False
        between = ' " '.join([*parts[::2], ""])  # a lone quote stands for each label
        words = between.split()
        stride = len(words) // count
        time_columns = [index for index, word in enumerate(words[:stride]) if word[0] in "-+.0123456789"]
        if len(time_columns) != 2 or words[stride - 1 :: stride] != ['"'] * count or "!" in between:
            return False
        starts, ends = (words[column::stride] for column in time_columns)
        try:
            end_ticks = ticks_of(ends)
            tier.starts = ticks_of(starts[:1]) + end_ticks[:-1] if starts[1:] == ends[:-1] else ticks_of(starts)
        except ValueError:
            return False
        tier.ends = end_ticks
        tier.labels = parts[1::2]
        self.position += len(ahead) - len(rest)
        return True


def _consecutive_tiers(tokens: _Tokens) -> list[RawTier]:
    tokens.skip_extent()
    if not tokens.remain() and "<absent>" in tokens.text:
        return []
    tiers = []
    for _ in range(tokens.count()):
        tier, has_points = tokens.tier_heading()
        count = tokens.count()
        if has_points or not count or not tokens.regular_intervals(tier, count):
            for _ in range(count):
                tokens.item(tier, has_points)
        tiers.append(tier)
    return tiers


def _chronological_tiers(tokens: _Tokens) -> list[RawTier]:
    tokens.skip_extent()
    headings = [tokens.tier_heading() for _ in range(tokens.count())]
    while tokens.remain():
        number = tokens.count(among=range(1, len(headings) + 1))
        tier, has_points = headings[number - 1]
        tokens.item(tier, has_points)
    return [tier for tier, _ in headings]


def write_textgrid(path: StrPath, tiers: Iterable[Tier], duration: int) -> None:
    """Write tiers as UTF-8, with empty intervals in the gaps, since Praat allows none.

    A tier with a speaker is named `speaker - name`. Points make a point tier, and intervals that overlap
    go on further tiers of the same name.
    """
    layers = [
        (tier.name if tier.speaker is None else f"{tier.speaker} - {tier.name}", layer)
        for tier in tiers
        for layer in _layers(tier.intervals)
    ]
    end = max([duration, 1, *(layer[-1].end for _, layer in layers if layer)])
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0", f"xmax = {_time(end)}"]
    lines += ["tiers? <exists>", f"size = {len(layers)}", "item []:"]
    for number, (name, layer) in enumerate(layers, 1):
        lines.append(f"    item [{number}]:")
        lines += (f"        {line}" for line in _tier_lines(name, layer, end))
    Path(path).write_text("\n".join(lines) + "\n", encoding="utf-8", newline="\n")


def _layers(intervals: Iterable[Interval]) -> list[list[Interval]]:
    """Deal intervals and points into as few lists as hold them with no overlap."""
    spans: list[list[Interval]] = []
    points: list[list[Interval]] = []
    for interval in sorted(intervals):
        is_point = interval.start == interval.end
        layers = points if is_point else spans
        least_gap = 1 if is_point else 0  # intervals may touch, but two points may not coincide
        layer = next((layer for layer in layers if layer[-1].end + least_gap <= interval.start), None)
        if layer is None:
            layers.append([interval])
        else:
            layer.append(interval)
    return spans + points or [[]]


def _tier_lines(name: str, intervals: list[Interval], end: int) -> Iterator[str]:
    points = bool(intervals) and intervals[0].start == intervals[0].end
    yield f"class = {_string('TextTier' if points else 'IntervalTier')}"
    yield from (f"name = {_string(name)}", "xmin = 0", f"xmax = {_time(end)}")
    if points:
        yield f"points: size = {len(intervals)}"
        for number, (time, _, label) in enumerate(intervals, 1):
            yield from (f"points [{number}]:", f"    number = {_time(time)}", f"    mark = {_string(label)}")
        return
    filled = []
    reached = 0
    for interval in [*intervals, Interval(end, end, "")]:
        if interval.start > reached:
            filled.append(Interval(reached, interval.start, ""))
        filled.append(interval)
        reached = interval.end
    yield f"intervals: size = {len(filled) - 1}"
    for number, (start, stop, label) in enumerate(filled[:-1], 1):
        yield f"intervals [{number}]:"
        yield from (f"    xmin = {_time(start)}", f"    xmax = {_time(stop)}", f"    text = {_string(label)}")


def _time(ticks: int) -> str:
    return f"{to_seconds(ticks):.7f}".rstrip("0").rstrip(".")


def _string(text: str) -> str:
    return '"' + text.replace('"', '""') + '"'
