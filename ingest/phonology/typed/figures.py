"""Says what is typed in figures: amounts, years, ordinals, clock times, ranges and fractions."""

import re
import unicodedata
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache

from coartic.ingest.phonology.typed.languages import wording_of
from coartic.ingest.phonology.typed.numerals import Numerals
from coartic.ingest.phonology.typed.readings import in_turn, likeliest
from coartic.ingest.phonology.typed.units import CURRENCIES, UnitNames

_SPACE = "[ \u00a0\u202f\u2009]"
_GROUPED = re.compile(rf"([1-9]\d{{0,2}}([.,'’]|{_SPACE})(?:\d{{2,3}}\2)*\d{{3}})(?:(?!\2)[.,](\d+))?")
_DECIMAL = re.compile(r"(\d*)([.,])(\d+)")
_CLOCK = re.compile(r"([01]?\d|2[0-4])[:.h]([0-5]\d)")
_DAY = r"(0?[1-9]|[12]\d|3[01])"
_DATE = re.compile(rf"{_DAY}([./]){_DAY}(?:\2(\d\d|\d{{4}}))?")
_RANGE = re.compile(r"([^-–]+)[-–]([^-–]+)")
_DIGITS = re.compile(r"\d+")
_MOST_PARTS = 4  # of a date or a code; each multiplies the readings
_AFTER_CLOCK = ("am", "pm", "a.m", "p.m", "h", "uhr")
_ORDINAL_SIGNS = str.maketrans("ºª", "oa")


class Figures:
    """Finds figures with `pattern`, and says them as phrases, likeliest first."""

    def __init__(self, language: str) -> None:
        self.names = UnitNames(language)
        self.numerals = Numerals(language)
        self._wording = wording_of(language)
        self._is_english = language == "en"
        symbols = sorted({*self.names.units, *CURRENCIES, *self._wording.after_number}, key=len, reverse=True)
        unit = rf"(?i:{'|'.join(map(re.escape, symbols))})(?![\w'’])"
        self.gap = rf"(?<=\d){_SPACE}(?=\d{{3}}(?!\d)|{unit})"  # a space inside one amount
        self.pattern = re.compile(
            rf"(?P<minus>(?<!\S)[-−])?(?P<before>[%{''.join(CURRENCIES)}])?"
            rf"(?P<body>(?:(?<![\w.])\.)?\d+(?:[-–.,:/'’h]\d+|{_SPACE}\d{{3}}(?!\d))*)"
            rf"(?:{_SPACE}?(?P<unit>{unit})|(?P<ending>(?:[-:.'’]?[^\W\d_]{{1,5}}|\.)(?!\w)))?"
        )
        self._bare = lru_cache(maxsize=1 << 12)(self._say_bare)

    def say(self, match: re.Match[str], is_day: bool) -> tuple[list[str], int]:
        """Return the readings of a match of `pattern`, and where the text that they cover ends."""
        body, unit = match["body"], (match["unit"] or "").lower()
        ended = self._with_ending(body, match["ending"]) if match["ending"] else []
        if ended:
            phrases = ended
        elif unit or match["before"]:
            phrases = self._amount(body, match["before"], unit)
        elif is_day and body.isdecimal() and 1 <= int(body) <= 31:
            phrases = self.as_rank(int(body))
        else:
            phrases = self._bare(body)
        if match["minus"]:
            minus = [phrase.partition(" ")[0] for phrase in self.numerals.cardinals(-1)[:1]]
            phrases = in_turn([*minus, ""], phrases)
        return phrases, match.end() if ended or unit else match.end("body")

    def as_rank(self, number: int) -> list[str]:
        """Say the number of a day or a monarch."""
        ordinals = _filled(self._wording.day, self.numerals.ordinals(number))
        return likeliest([*ordinals[:1], *self.numerals.cardinals(number)[:1], *ordinals[1:]])

    def _with_ending(self, body: str, ending: str) -> list[str]:
        """Say `3rd`, `1er`, `5-го` or `1960s`: the forms that end in those letters."""
        if ending == "." and self._wording.has_ordinal_dot and (dates := self._date(body)):
            return likeliest(dates[:7] + self._bare(body))
        digits = body.replace(",", "") if self._is_english else body
        if not digits.isdecimal() or len(digits) > 9:
            return []
        if ending == ".":
            ordinals = self.numerals.ordinals(int(digits)) if self._wording.has_ordinal_dot and len(digits) < 3 else []
            return likeliest([*self._bare(body)[:1], *ordinals]) if ordinals else []
        letters = _unaccented(ending.lstrip("-:.'’").translate(_ORDINAL_SIGNS).lower())
        if self._is_english and letters == "s":
            return [_plural(self.numerals.whole(digits)[0])]
        if letters == self._wording.decade:
            return [self.numerals.whole(digits)[0] + letters]
        if len(letters) == 1 and ending.isupper():
            return []
        forms = self.numerals.ordinals(int(digits)) + self.numerals.cardinals(int(digits))
        fitting = likeliest(form for form in forms if _unaccented(form).endswith(letters))
        if self._is_english:
            return [] if ending.startswith("-") else fitting  # a hyphen begins another word
        is_case_ending = ending.startswith(("'", "’", ":"))
        return fitting or ([self._bare(body)[0] + ending[1:]] if is_case_ending else [])

    def _amount(self, body: str, before: str | None, unit: str) -> list[str]:
        scales = list(self._wording.after_number.get(unit, ()))
        if unit in _AFTER_CLOCK and (times := self._clock(body)):
            return [time if unit in time.split() else " ".join([time, *scales]) for time in times]
        numbers = self._bare(body, is_quantity=True)
        count = _count_of(body)
        if before and unit:
            scaled = in_turn(numbers, scales or [unit])
            return likeliest(_filled(self.names.templates(before, 1000), scaled) + scaled)
        templates = self.names.templates(before or unit, count) + [f"{{}} {scale}" for scale in scales]
        phrases = _filled(list(dict.fromkeys(templates)), numbers)
        if (before or unit) in CURRENCIES:
            return likeliest(self._price(body, before or unit) + phrases[:5] + numbers)
        as_typed = [f"{numbers[0]} {unit}"] if unit.isalpha() and not scales else []
        return likeliest(phrases[:5] + as_typed)

    def _price(self, body: str, symbol: str) -> list[str]:
        """Say an amount that ends in hundredths, such as $5.50."""
        if body[-3:-2] not in (".", ",") or not _DIGITS.fullmatch(units := re.sub(r"[.,'’\s]", "", body[:-3])):
            return []
        number, cents = self.numerals.count(units)[0], self.numerals.count(body[-2:])[:1]
        named = self.names.templates(symbol, int(units))[0].format(number)
        if int(body[-2:]) == 0:
            return [named, number]
        named_cents = _filled(self._wording.cents, cents)
        if int(units) == 0:
            return [phrase.removeprefix("and ") for phrase in named_cents] + cents
        return in_turn([named], cents + named_cents[:1]) + in_turn([number], cents)

    def _say_bare(self, body: str, is_quantity: bool = False) -> list[str]:
        if body.isdecimal():
            return self.numerals.count(body) if is_quantity else self.numerals.whole(body)
        if ends := _RANGE.fullmatch(body):
            return self._range(ends[1], ends[2], is_quantity)
        if body in self._wording.fractions:
            return likeliest([*self._wording.fractions[body], *self._in_parts(body)[:1]])
        clock = [] if is_quantity else self._clock(body)
        numbers = self._with_separators(body)
        if numbers or clock:
            return likeliest(numbers[:4] + clock if clock else numbers)
        return likeliest(self._in_parts(body)[:2] + self._date(body)[:7] + self._in_parts(body))

    def _date(self, body: str) -> list[str]:
        """Say `3.5.1987` with an ordinal for the day, and with the month's name or its ordinal."""
        date = _DATE.fullmatch(body)
        if not date:
            return []
        first, second = int(date[1]), int(date[3])
        phrases: list[str] = []
        if second <= 12:
            link = " of " if self._is_english else " "
            named = [day + link + self.names.month_in_date[second] for day in self.as_rank(first)[:4]]
            # Where a dot marks an ordinal, the month may be said as one, in the day's case.
            pairs = zip(self.numerals.ordinals(first), self.numerals.ordinals(second), strict=False)
            phrases = [" ".join(pair) for pair in pairs][:3] + named if self._wording.has_ordinal_dot else named
        if self._is_english and first <= 12:
            phrases += [f"{self.names.month_in_date[first]} {day}" for day in self.numerals.ordinals(second)[:1]]
        years = self.numerals.whole(date[4])[:1] if date[4] else [""]
        return [f"{phrase} {year}".strip() for phrase in phrases for year in years]

    def _range(self, first: str, last: str, is_quantity: bool) -> list[str]:
        starts, ends = self._bare(first, is_quantity), self._bare(last, is_quantity)
        links = [*self._wording.to, ""] if self._wording.to else ["", self.names.conjunction]
        phrases = in_turn(starts, links, ends)
        is_telephone = len(first) == 3 and len(last) == 4 and (first + last).isdecimal()
        return likeliest(self.numerals.one_by_one(first + last) + phrases) if is_telephone else phrases

    def _with_separators(self, body: str) -> list[str]:
        """Say `1,867` or `3.5` by the language's separators first, and then as a writer from elsewhere meant it."""
        grouped, decimal = _GROUPED.fullmatch(body), _DECIMAL.fullmatch(body)
        as_decimal = self.numerals.decimal(decimal[1], decimal[3]) if decimal else []
        if not grouped:
            is_list = decimal and decimal[2] == "," and self.names.decimal_mark != ","
            return self._in_parts(body)[:1] + as_decimal if is_list else as_decimal
        digits = "".join(_DIGITS.findall(grouped[1]))
        as_grouped = self.numerals.decimal(digits, grouped[3]) if grouped[3] else self.numerals.count(digits)
        if grouped[2] == self.names.decimal_mark and decimal:
            return as_decimal[:4] + as_grouped[:1]
        if grouped[2] == " " and " 0" not in body:  # perhaps several numbers
            apart = self._in_parts(body)[:2]
            return apart + as_grouped[:4] if self._is_english else as_grouped[:4] + apart
        return as_grouped if self._is_english else as_grouped[:5] + as_decimal[:1]

    def _clock(self, body: str) -> list[str]:
        time = _CLOCK.fullmatch(body)
        if not time:
            return []
        hour, minute = int(time[1]), int(time[2])
        hours = self.numerals.cardinals(hour)[: 3 if hour == 1 else 1]
        if hour > 12:
            hours = hours + self.numerals.cardinals(hour - 12)[:1]
        minutes = self.numerals.whole(time[2])[:1] if self._is_english else self.numerals.cardinals(minute)[:1]
        templates = self._wording.clock if minute else self._wording.full_hour
        phrases = [form.format(hours=said, minutes=minutes[0]) for said in hours for form in templates]
        return phrases + self._past_or_to(hour, minute) if self._is_english and minute and minute % 5 == 0 else phrases

    def _past_or_to(self, hour: int, minute: int) -> list[str]:
        gap = min(minute, 60 - minute)
        amount = {15: "quarter", 30: "half"}.get(gap) or self.numerals.cardinals(gap)[0]
        link, nearest = ("past", hour) if minute <= 30 else ("to", hour + 1)
        return [f"{amount} {link} {self.numerals.cardinals(nearest % 12 or 12)[0]}"]

    def _in_parts(self, body: str) -> list[str]:
        """Say a date, a score or a code."""
        parts = _DIGITS.findall(body)
        one_by_one = self.numerals.one_by_one("".join(parts))
        if len(parts) > _MOST_PARTS:
            return likeliest([" ".join(self.numerals.whole(part)[0] for part in parts), *one_by_one])
        return likeliest(in_turn(*map(self.numerals.whole, parts))[:4] + one_by_one)


def _filled(templates: Iterable[str], phrases: list[str]) -> list[str]:
    """Put phrases in templates, the likeliest pairs first."""
    pairs = [
        (rank + place, template.format(phrase))
        for rank, template in enumerate(templates)
        for place, phrase in enumerate(phrases)
    ]
    return [phrase for _, phrase in sorted(pairs, key=lambda pair: pair[0])]


def _count_of(body: str) -> int | Decimal:
    """Return a number that takes the same form of a noun as some figures do."""
    last = _DIGITS.findall(body)[-1]
    if _DECIMAL.fullmatch(body) and len(last) != 3:
        return Decimal("2.5")
    return int(last) + (1000 if _GROUPED.fullmatch(body) else 0)


def _plural(phrase: str) -> str:
    if phrase.endswith("y"):
        return f"{phrase[:-1]}ies"
    return f"{phrase}es" if phrase.endswith("x") else f"{phrase}s"


def _unaccented(text: str) -> str:
    return re.sub("[\u00ad\u0300-\u0302]", "", unicodedata.normalize("NFD", text))
