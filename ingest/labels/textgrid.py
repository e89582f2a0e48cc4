"""Praat's TextGrids: read in every form, and written in the long one."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from coartic.ingest.errors import InputError
from coartic.ingest.labels.textgrid_binary import parse_binary
from coartic.ingest.labels.tiers import RawTier, ticks_of
from coartic.ingest.records import Interval, Tier
from coartic.ingest.text import AnyPath, decode, quoted
from coartic.ingest.timing import to_seconds

# To Praat, every text form is a run of strings and numbers; names, [indices] and ! comments are decoration.
_TOKEN = re.compile(
    r"""[^-+.0-9"!\[]*+ (?: (?: \[[^\]\n]*+ | ![^\n]*+ ) [^-+.0-9"!\[]*+ )*+
        ( [-+.0-9][^\s"!]*+ | (?:"[^"]*+")++ | " | \Z )""",
    re.VERBOSE,
)
_CLASSES = {'"IntervalTier"': 3, '"TextTier"': 2}  # tokens in each item


def parse_textgrid(data: bytes, path: AnyPath) -> list[RawTier]:
    if data.startswith(b"ooBinaryFile"):
        return parse_binary(data, path)
    tokens = _Tokens(decode(data, path), path)
    heading = tokens.values[:2]
    if heading[:1] == ['"Praat chronological TextGrid text file"']:
        tiers = _chronological_tiers(tokens)
    elif heading[1:] == ['"TextGrid"'] and heading[0].startswith('"ooTextFile'):
        tiers = _consecutive_tiers(tokens)
    else:
        raise InputError(path, 'does not start as a TextGrid does, with File type = "ooTextFile"; save it in Praat', 1)
    if tokens.remain():
        raise tokens.error("the end of the file, as the stated sizes imply")
    return tiers


class _Tokens:
    def __init__(self, text: str, path: AnyPath) -> None:
        self.text, self.path, self.position = text, path, 0
        self.values: list[str] = _TOKEN.findall(text)
        while self.values and not self.values[-1]:
            self.values.pop()

    def remain(self) -> bool:
        return self.position < len(self.values)

    def peek(self) -> str:
        return self.values[self.position] if self.remain() else ""

    def error(self, expected: str) -> InputError:
        if not self.remain():
            message = f"is cut off where {expected} should follow; copy it again"
            return InputError(self.path, message, self.text.rstrip().count("\n") + 1)
        match = next(islice(_TOKEN.finditer(self.text), self.position, None))
        found = quoted(match[1].strip('"'))
        message = f"expected {expected}, but found {found}; check the quotes and sizes here and just above"
        return InputError(self.path, message, self.text.count("\n", 0, match.start(1)) + 1)

    def time(self) -> int:
        try:
            (tick,) = ticks_of([self.peek().replace(",", ".")])
        except ValueError:
            raise self.error("a time") from None
        self.position += 1
        return tick

    def count(self, among: range = range(1 << 40)) -> int:
        token = self.peek()
        if not (token.isdecimal() and len(token) < 13 and int(token) in among):
            raise self.error("a size or a tier's number")
        self.position += 1
        return int(token)

    def string(self) -> str:
        token = self.peek()
        if len(token) < 2 or token[0] != '"':
            raise self.error("a label in quotes")
        self.position += 1
        return token[1:-1].replace('""', '"')

    def tier_heading(self) -> tuple[RawTier, int]:
        if self.peek().isdecimal() and self.values[self.position + 1 : self.position + 2] in (
            [name] for name in _CLASSES
        ):
            self.position += 1
        if (width := _CLASSES.get(self.peek())) is None:
            raise self.error("IntervalTier or TextTier")
        self.position += 1
        tier = RawTier(self.string(), role=None if width == 3 else "other")
        self.time(), self.time()
        return tier, width

    def item(self, tier: RawTier, width: int) -> None:
        start = self.time()
        tier.add(start, self.time() if width == 3 else start, self.string())

    def items(self, tier: RawTier, width: int, count: int) -> None:
        """Read items a column at a time; where that fails, one at a time, which finds the fault."""
        block = self.values[self.position : self.position + width * count]
        try:
            labels = [token[1:-1].replace('""', '"') for token in block[width - 1 :: width] if token[0] == '"' != token]
            starts, ends = ticks_of(block[::width]), ticks_of(block[width - 2 :: width])
        except ValueError:
            labels = []
        if count and len(labels) == count:
            tier.starts, tier.ends, tier.labels = starts, ends, labels
            self.position += len(block)
        else:
            for _ in range(count):
                self.item(tier, width)


def _consecutive_tiers(tokens: _Tokens) -> list[RawTier]:
    tokens.position = 2
    tokens.time(), tokens.time()
    tiers = []
    for _ in range(tokens.count() if tokens.remain() or "<absent>" not in tokens.text else 0):
        tier, width = tokens.tier_heading()
        tokens.items(tier, width, tokens.count())
        tiers.append(tier)
    return tiers


def _chronological_tiers(tokens: _Tokens) -> list[RawTier]:
    tokens.position = 1
    tokens.time(), tokens.time()
    headings = [tokens.tier_heading() for _ in range(tokens.count())]
    while tokens.remain():
        tokens.item(*headings[tokens.count(range(1, len(headings) + 1)) - 1])
    return [tier for tier, _ in headings]


def write_textgrid(path: AnyPath, tiers: Iterable[Tier], duration: int) -> None:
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
    spans: list[list[Interval]] = []
    points: list[list[Interval]] = []
    for interval in sorted(intervals):
        is_point = interval.start == interval.end
        layers = points if is_point else spans
        layer = next((layer for layer in layers if layer[-1].end + is_point <= interval.start), None)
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
    filled, reached = [], 0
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
