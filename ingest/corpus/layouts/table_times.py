"""Reads the times in a table of intervals, whose unit its header or else its audio tells."""

from contextlib import suppress
from typing import NamedTuple

import polars as pl

from coartic.ingest.audio import AudioInfo, read_info
from coartic.ingest.corpus.layouts import columns
from coartic.ingest.corpus.layouts.catalogue import Catalogue
from coartic.ingest.corpus.layouts.walk import Entry
from coartic.ingest.errors import InputError, Problem
from coartic.ingest.records import LATEST_TICK
from coartic.ingest.tables import LINE, as_number, first_of, has_columns
from coartic.ingest.text import quoted
from coartic.ingest.timing import TICKS_PER_MS, TICKS_PER_SECOND

Unit = str  # a key of `columns.UNITS`
_Names = tuple[str, ...]

_KEY = "#key"
_RATE = "#rate"
_CLOCK = r"^(?:(\d+):)?(\d+):(\d\d?(?:[.,]\d+)?)$"
_GROUPED = r"^(?:0|[1-9]\d{0,2}(?:[.,]\d{3})*)$"
_TICKS = {"seconds": TICKS_PER_SECOND, "milliseconds": TICKS_PER_MS, "100 ns": 1}
_RECORDINGS_SAMPLED = 25
WHISPER_COLUMNS = ["start", "end", "text", LINE]

# How long a table's median row lasts, in seconds.
_USUAL_PHONE = (0.02, 0.6)
_USUAL_WORD = (0.08, 1.5)
_USUAL_ROW = (0.02, 120.0)
_TOO_LONG = 10  # for phones or words
_FEWEST_SMALL_UNITS = 5  # no usual row lasts fewer milliseconds or samples
_FAR_PAST = 10  # times the audio's length: no mere mismatch of files


class _Fit(NamedTuple):
    """How a table's times look in some unit. Shares are of the audio's length, and None where there is no audio."""

    length: float  # of the median row, in seconds
    middle: float | None  # the share at which a typical row ends
    last_start: float | None
    last_end: float | None


def timed_rows(
    table: pl.DataFrame, catalogue: Catalogue, entry: Entry
) -> tuple[pl.DataFrame, pl.DataFrame, Unit | None]:
    """Return a table's usable rows, their start and end in ticks, and their unit if it took evidence to tell it.

    The times include `word_start` and `word_end`, where the table gives those.
    """
    times = _Times(table, catalogue, entry, columns.START, columns.END, columns.DURATION)
    has_two_units = times.has_two_units()
    if has_two_units:
        times.stated[times.start] = "seconds"
    unit = times.choose_unit()
    if "samples" in (unit, *times.stated.values()):
        times.add_rates()
    usable = times.without_faults(unit)
    spans = usable.select(times.spans(unit)).cast(pl.Int64)
    if has_columns(table.columns, [columns.WORD_START, columns.WORD_END + columns.WORD_DURATION]):
        words = _Times(usable, catalogue, entry, columns.WORD_START, columns.WORD_END, columns.WORD_DURATION)
        if _RATE in usable.columns or "samples" not in words.stated.values():
            word_spans = words.table.select(words.spans(times.stated[times.start] or unit))
            spans = spans.hstack(word_spans.select(pl.all().cast(pl.Int64, strict=False).name.prefix("word_")))
    if has_two_units:
        note = f"read the starts in {entry.path} as seconds, and its durations as {unit}, since they would overlap"
        catalogue.notes.append(f"{note}; a header such as duration_s overrules that")
    return usable, spans, None if unit == "seconds" or has_two_units else unit


class _Times:
    """A table whose times are parsed into further columns, named with `#` before the name."""

    def __init__(
        self, table: pl.DataFrame, catalogue: Catalogue, entry: Entry, starts: _Names, ends: _Names, durations: _Names
    ) -> None:
        self.catalogue = catalogue
        self.entry = entry
        self.is_like_whispers = table.columns == WHISPER_COLUMNS
        self.start = str(first_of(table, starts))
        self.end = str(first_of(table, ends + durations))
        self.has_ends = self.end in ends
        self.stated = {name: _stated_unit(name) for name in (self.start, self.end)}
        recording = first_of(table, columns.RECORDING)
        self.table = table.with_columns((pl.col(recording) if recording else pl.lit("")).alias(_KEY))
        has_thousands = self._has_thousands()
        for name in (self.start, self.end):
            values = _without_marks(name) if has_thousands else as_number(name)
            if table[name].str.contains(":", literal=True).any():
                self.stated[name] = "seconds"
                values = pl.coalesce(_clock_seconds(name), values)
            self.table = self.table.with_columns(values.alias(f"#{name}"))

    def _has_thousands(self) -> bool:
        """Tell whether `1,200` is over a thousand, as in a spreadsheet: the rows then come in better order."""
        cells = pl.col(self.start, self.end)
        if not self.table.select(pl.all_horizontal(cells.str.contains(_GROUPED).all())).item():
            return False
        disorder = []
        for number in (_without_marks, as_number):
            start, end = number(self.start), number(self.end)
            is_reversed = (end < start) & self.has_ends
            disorder.append(self.table.select(is_reversed.sum() + (start.diff() < 0).sum()).item())
        if disorder[0] != disorder[1] or self.stated[self.start] in (None, "seconds"):
            return disorder[0] < disorder[1]
        step = self.table.select(as_number(self.start).diff().abs().median()).item()
        return step is not None and step < _FEWEST_SMALL_UNITS

    def spans(self, unit: Unit) -> list[pl.Expr]:
        start = self._ticks(self.start, unit)
        end = self._ticks(self.end, unit)
        return [start.alias("start"), (end if self.has_ends else start + end).alias("end")]

    def _ticks(self, name: str, unit: Unit) -> pl.Expr:
        unit = self.stated[name] or unit
        scale = TICKS_PER_SECOND / pl.col(_RATE) if unit == "samples" else _TICKS[unit]
        return (pl.col(f"#{name}") * scale).round()

    def has_two_units(self) -> bool:
        """Tell whether starts are seconds, though the durations beside them are too long to be."""
        if self.has_ends or any(self.stated.values()):
            return False
        start = pl.col(f"#{self.start}")
        steps = start.diff().over(_KEY)
        duration, step, first, are_whole = self.table.select(
            duration=pl.col(f"#{self.end}").median(),
            step=steps.filter(steps > 0).median(),
            first=start.median(),
            are_whole=(start % 1 == 0).all(),
        ).row(0)
        if are_whole or (duration or 0) < _TOO_LONG:
            return False
        if self._usual_length() == _USUAL_ROW:  # long rows may truly overlap, though not a hundred deep
            return step is not None and duration > 100 * step
        return duration > 2 * (step or first)

    def choose_unit(self) -> Unit:
        """Return the unit of the columns that state none: seconds, unless the rows are too long or too late."""
        unstated = [f"#{name}" for name, unit in self.stated.items() if unit is None]
        if not unstated:
            return "seconds"
        if "samples" in self.stated.values():
            return "samples"
        are_whole = self.table.select(pl.all_horizontal(pl.col(unstated) % 1 == 0).all()).item()
        length = self._fit("seconds", pl.DataFrame()).length
        if not length or (length < _TOO_LONG and not are_whole):  # most tables need no look at their audio
            return "seconds"
        self.is_like_whispers &= are_whole
        audio = self._sampled_audio()
        if self._are_seconds(self._fit("seconds", audio), are_whole):
            return "seconds"
        return self._other_unit(audio)

    def _usual_length(self) -> tuple[float, float]:
        if first_of(self.table, columns.PHONE[:3]):  # a `segment` may be anything
            return _USUAL_PHONE
        has_only_words = first_of(self.table, columns.WORD) and not first_of(self.table, columns.LABEL + columns.TEXT)
        return _USUAL_WORD if has_only_words else _USUAL_ROW

    def _are_seconds(self, fit: _Fit, are_whole: bool) -> bool:
        is_too_long = fit.length >= _TOO_LONG and self._usual_length() != _USUAL_ROW
        could_be_milliseconds = are_whole and fit.length > _USUAL_ROW[1]
        if fit.middle is None or fit.last_end is None:
            return not is_too_long and not could_be_milliseconds
        if fit.middle > _FAR_PAST or (is_too_long and not _fills(fit.last_end)):
            return False
        seem_milliseconds = could_be_milliseconds and (self.is_like_whispers or fit.last_end > 1)
        return _fills(fit.last_end) or not seem_milliseconds

    def _other_unit(self, audio: pl.DataFrame) -> Unit:
        units = ["milliseconds", "samples", "100 ns"] if audio.height else ["milliseconds", "100 ns"]
        fits = {unit: self._fit(unit, audio) for unit in units}
        if self.is_like_whispers and (fits["milliseconds"].last_start or 0) < 1:  # its last end may overshoot
            return "milliseconds"
        shortest, longest = self._usual_length()
        found = [unit for unit, fit in fits.items() if shortest <= fit.length <= longest and (fit.last_end or 0) <= 1.5]
        # Of two that fit, the coarser is right if it reaches well into the audio.
        if len(found) == 1 or (found and (fits[found[0]].last_end or 0) > 0.25):
            return found[0]
        doubt = f"could be {' or '.join(found)}" if found else "fit the audio in no usual unit"
        message = f"has times that cannot be seconds, and {doubt}; name the unit in the header, as in start_s, "
        raise InputError(self.entry.path, message + "start_ms, start_samples or start_100ns")

    def _fit(self, unit: Unit, audio: pl.DataFrame) -> _Fit:
        start, end = self.spans(unit)
        length = (end - start).filter(end > start).median() / TICKS_PER_SECOND
        if not audio.height:
            return _Fit(self.table.select(length).item() or 0, None, None, None)
        rows = self.table.join(audio, _KEY)
        ticks = pl.col("#ticks").first()
        shares = rows.group_by(_KEY).agg(middle=end.median() / ticks, start=start.max() / ticks, end=end.max() / ticks)
        return _Fit(rows.select(length).item() or 0, *shares.drop(_KEY).median().row(0))

    def _sampled_audio(self) -> pl.DataFrame:
        keys = self.table[_KEY].unique(maintain_order=True)
        return self._audio(keys.gather_every(len(keys) // _RECORDINGS_SAMPLED + 1))

    def _audio(self, keys: pl.Series) -> pl.DataFrame:
        """Return the rate and length of each of these recordings that has audio."""
        infos = {key: info for key in keys if (info := self._info(key))}
        rows = [(key, info.rate, info.seconds * TICKS_PER_SECOND) for key, info in infos.items()]
        return pl.DataFrame(rows, schema={_KEY: pl.String, _RATE: pl.Int64, "#ticks": pl.Float64}, orient="row")

    def _info(self, key: str) -> AudioInfo | None:
        with suppress(InputError):  # reading the recording will report it
            source = self.catalogue.find_listed(key or self.entry.stem, self.entry, None, is_timed=True)
            return read_info(source) if source.audio_file else None
        return None

    def add_rates(self) -> None:
        audio = self._audio(self.table[_KEY].unique())
        self.table = self.table.join(audio, _KEY, "left", maintain_order="left")
        for key, line in self._leave_out(pl.col(_RATE).is_null()).select(_KEY, LINE).iter_rows():
            message = f"counts samples, but {quoted(key or self.entry.stem)} has no audio to tell their rate; "
            self._report(line, message + "add it, or give the times in seconds")

    def without_faults(self, unit: Unit) -> pl.DataFrame:
        """Report each recording that has a cell which is no time, and return the rows of the others."""
        for name in (self.start, self.end):
            is_time = (self._ticks(name, unit).abs() <= 1000 * LATEST_TICK).fill_null(False)
            for cell, line in self._leave_out(~is_time).select(name, LINE).iter_rows():
                message = f"{quoted(cell)} in column {name} is no time, so its recording's rows were left out; "
                self._report(line, message + "correct it")
        return self.table

    def _leave_out(self, is_faulty: pl.Expr) -> pl.DataFrame:
        """Drop the recordings that have a faulty row, and return the first such row of each."""
        faults = self.table.filter(is_faulty).unique(_KEY, keep="first", maintain_order=True)
        self.table = self.table.join(faults, _KEY, "anti", maintain_order="left")
        return faults

    def _report(self, line: int, message: str) -> None:
        self.catalogue.problems.append(Problem(self.entry.path, line, "error", message))


def _stated_unit(name: str) -> Unit | None:
    return next((unit for unit, endings in columns.UNITS.items() if name.endswith(endings)), None)


def _without_marks(name: str) -> pl.Expr:
    return pl.col(name).str.replace_all(r"\D", "").cast(pl.Float64, strict=False)


def _fills(share: float) -> bool:
    return 0.9 <= share <= 1.1


def _clock_seconds(name: str) -> pl.Expr:
    """Read `hh:mm:ss.ms` or `mm:ss.ms`."""
    parts = pl.col(name).str.replace(",", ".", literal=True).str.extract_groups(_CLOCK)
    hours, minutes, seconds = (parts.struct[number].cast(pl.Float64, strict=False) for number in range(3))
    return hours.fill_null(0) * 3600 + minutes * 60 + seconds
