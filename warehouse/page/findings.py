"""What a warehouse shows about coarticulation, in sentences. None claims more than its interval bears out."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from duckdb import DuckDBPyConnection

from coartic.ingest.text import first_few
from coartic.warehouse.page.exhibits import Exhibit
from coartic.warehouse.runtime.progress import counted

_NAMED = 3  # phones at each end of a ranking
_CHANNELS_NAMED = 4
_WIDE = 0.1  # an interval of the whole corpus that spans this share, and half its figure, marks it as small
_TOO_SMALL = "The corpus is too small to tell"
_PHONES_LISTED = 12
_BY_DIRECTION = "order by direction = 'both', direction desc, n_tokens desc, phone"
_SPEAKER_MEANS = """
    select direction, weighted_avg(effect, n_tokens) as effect, mean_margin(effect_high - effect, n_tokens) as margin
    from speaker_coarticulation where phone is null and effect is not null and feature_set = ? group by direction
"""
_NEIGHBOURS = {"carry_over": "the phone before", "anticipation": "the phone after", "both": "the two neighbours"}

Row = dict[str, Any]


class Finding(NamedTuple):
    text: str
    evidence: Exhibit


class Estimate(NamedTuple):
    """A share, with its 95% interval."""

    value: float
    low: float
    high: float

    @classmethod
    def of(cls, row: Row, column: str) -> "Estimate":
        return cls(row[column], row[f"{column}_low"], row[f"{column}_high"])

    @classmethod
    def around(cls, value: float, margin: float) -> "Estimate":
        return cls(value, value - margin, value + margin)

    def as_share(self) -> "Estimate":
        """Keep it from 0 to 1, which chance can take it beyond."""
        return Estimate(*(min(max(end, 0), 1) for end in self))

    def text(self, unit: str = "%", scale: float = 100, digits: int = 1) -> str:
        value, low, high = (f"{scale * end:z.{digits}f}".replace("-", "−") for end in self)
        return f"{value}{unit} ({low} to {high})"


def findings_in(con: DuckDBPyConnection, feature_set: str, has_units: bool, has_speakers: bool) -> Iterator[Finding]:
    def rows(source: str, ending: str = "order by all") -> list[Row]:
        return _rows(con, f"select * from {source} and feature_set = ? {ending}", feature_set)

    summaries = rows("summarise_effects('coarticulation_points') where effect is not null", _BY_DIRECTION)
    sides = _typical_sides(summaries)
    phones = rows("phone_resistance where true")
    profile = Exhibit("coarticulation", "feature_set", feature_set)
    ranking = Exhibit("resistance", "feature_set", feature_set)
    has_effect = any(row["effect_low"] > 0 for row in sides.values())
    yield Finding(_size(sides), profile)
    if sides:
        [whole] = [row for row in phones if row["phone"] is None]
        phones.remove(whole)
        basis = _basis(summaries, sides) if whole["is_uneven"] else ""
        texts = [basis, _balance(whole) if has_effect else "", _reach(sides), _across(sides)]
        yield from (Finding(text, profile) for text in texts if text)
    if has_effect:
        yield Finding(_resistance(phones), ranking)
        yield Finding(_push(phones), ranking)
    if has_effect and has_units:
        channels = rows("channel_coarticulation where phone is null and unit is not null and shift is not null")
        if 0 < len({row["channel"] for row in channels}) <= _CHANNELS_NAMED:
            texts = [_shifts(channels, direction) for direction in sides]
            yield from (Finding(text, Exhibit("coarticulation-channels")) for text in texts if text)
    if sides and has_speakers:
        speakers = rows("speaker_coarticulation where phone is null and effect is not null")
        texts = [_own_patterns(sides, _rows(con, _SPEAKER_MEANS, feature_set)), _speakers(speakers)]
        yield from (Finding(text, Exhibit("coarticulation-speakers")) for text in texts if text)
    if gains := {row["level"]: Estimate.of(row, "gain") for row in rows("context_gains where gain_low is not null")}:
        yield Finding(_context_sizes(gains), Exhibit("context-gains"))
    # Where each diphone has one context, as in a word list, triphones are biphones and the interval has no width.
    quarters = rows("definite_transitions where n_diphones >= 5 and gap_high - gap_low > 1e-4 and quarter in (1, 4)")
    yield Finding(_definiteness(quarters), Exhibit("definiteness"))


def findings_in_layers(con: DuckDBPyConnection, model: str, layers: dict[int, str]) -> Iterator[Finding]:
    figure = Exhibit("layers", "model", model)
    number_of = {name: number for number, name in layers.items()}
    wholes = _rows(con, "from phone_resistance where phone is null and resistance is not null")
    explained = {
        f"layer {number_of[row['feature_set']]}": Estimate.around(1 - row["resistance"], row["margin"])
        for row in wholes
        if row["feature_set"] in number_of
    }
    if extremes := _extremes(explained, 1):
        text = f"At a phone's midpoint, its neighbours explain most in {extremes[0]}, and least in {extremes[1]}."
    else:
        text = f"{_TOO_SMALL} whether the layers differ in what a phone's neighbours explain."
    yield Finding(text, figure)
    rows = _rows(con, "from context_gains where level = 'triphone' and gain_low is not null")
    gains = {number_of[row["feature_set"]]: Estimate.of(row, "gain") for row in rows if row["feature_set"] in number_of}
    if gains:
        better = _layer_list([number for number, gain in gains.items() if gain.low > 0])
        worse = _layer_list([number for number, gain in gains.items() if gain.high < 0])
        best = max(gains, key=lambda number: gains[number].value)
        text = f"Held out, triphones beat biphones in {better}, and lose in {worse}."
        yield Finding(f"{text} They do best in layer {best}, and remove {gains[best].text()} of the error.", figure)


def _rows(con: DuckDBPyConnection, query: str, *parameters: str) -> list[Row]:
    result = con.execute(query, parameters)
    names = [column[0] for column in result.description]
    return [dict(zip(names, row, strict=True)) for row in result.fetchall()]


def _typical_sides(summaries: list[Row]) -> dict[str, Row]:
    """Return each direction's row for all phones, unless it rests on the few of a word list that happen to vary it."""
    wholes = [row for row in summaries if row["phone"] is None]
    most = max((row["n_tokens"] for row in wholes), default=0)
    return {row["direction"]: row for row in wholes if row["n_tokens"] >= most / 2}


def _basis(summaries: list[Row], sides: dict[str, Row]) -> str:
    clauses = []
    for direction in sides:
        if phones := [f"“{row['phone']}”" for row in summaries if row["phone"] and row["direction"] == direction]:
            clauses.append(f"for {_NEIGHBOURS[direction]}, {first_few(phones, _PHONES_LISTED)}")
    return (
        f"Each share pools the phones whose contexts vary on that side: {'; '.join(clauses)}. So they do not add up, "
        "and in a word list each phone's own figures say more."
    )


def _size(sides: dict[str, Row]) -> str:
    if not sides:
        return f"{_TOO_SMALL} what a phone's neighbours explain: too few phones recur in different contexts."
    effects = {direction: Estimate.of(row, "effect") for direction, row in sides.items()}
    shares = _by_neighbour(effects)
    text = f"At its midpoint, a phone's variance is explained {shares}."
    if any(effect.high - effect.low > max(_WIDE, effect.value / 2) for effect in effects.values()):
        n_tokens = max(row["n_tokens"] for row in sides.values())
        what = "this closely" if any(effect.low > 0 for effect in effects.values()) else "whether there is any effect"
        text += f" {_TOO_SMALL} {what}: its {counted(n_tokens, 'comparable token')} are in too few contexts."
    elif all(effect.low <= 0 for effect in effects.values()):
        text += " That shows no effect of the neighbours at that point."
    return text


def _balance(whole: Row) -> str:
    if whole["balance"] is None:
        return "The corpus cannot tell which direction is the stronger, since no phone's two sides vary separately."
    lead = Estimate.around(abs(whole["balance"]), whole["balance_margin"])
    first, second = ("carry-over", "anticipation") if whole["balance"] > 0 else ("anticipation", "carry-over")
    if lead.low <= 0:
        text = f"Neither direction is clearly the stronger: {first} leads by {lead.text(' points')}."
    else:
        text = f"{first.capitalize()} is stronger than {second}, by {lead.text(' points')}."
    if whole["is_uneven"]:
        text += " That is among the phones whose two sides vary separately."
    return text


def _reach(sides: dict[str, Row]) -> str:
    """Give the reach of each neighbour that has a clear effect somewhere."""
    clauses = []
    for direction, row in sides.items():
        if row["reach"] is not None and max(row["effect_low"], row["reach_low"]) > 0:
            clauses.append(f"{_NEIGHBOURS[direction]} reaches {_reach_text(row)}")
    return f"From the boundary, {_joined(clauses)}." if clauses else ""


def _reach_text(row: Row) -> str:
    if row["reach_high"] is not None:
        return Estimate.of(row, "reach").text(" ms", 1000, 0)
    over = "over " if row["reaches_further"] else ""
    return f"{over}{1000 * row['reach']:.0f} ms (at least {1000 * row['reach_low']:.0f}, with no upper limit)"


def _across(sides: dict[str, Row]) -> str:
    effects = {direction: Estimate.of(row, "across") for direction, row in sides.items() if row["across"] is not None}
    if not effects:
        return ""
    shares = _joined([f"{effect.text()} by {_NEIGHBOURS[direction]} it" for direction, effect in effects.items()])
    verdict = "Some" if any(effect.low > 0 for effect in effects.values()) else "No clear"
    return f"{verdict} influence crosses an intervening phone: the midpoint beyond is explained {shares}."


def _resistance(phones: list[Row]) -> str:
    if extremes := _extreme_phones(phones, "resistance", "margin"):
        return f"Resistance is most clearly high in {extremes[0]}. It is most clearly low in {extremes[1]}."
    return "No phone clearly resists its neighbours more than another, or the corpus is too small to tell."


def _push(phones: list[Row]) -> str:
    if extremes := _extreme_phones(phones, "push", "push_margin"):
        return f"The push on neighbours is most clearly strong from {extremes[0]}, and weak from {extremes[1]}."
    return "No phone clearly pushes its neighbours more than another, or the corpus is too small to tell."


def _extreme_phones(phones: list[Row], share: str, margin: str) -> tuple[str, str] | None:
    estimates = {
        f"“{row['phone']}”": Estimate.around(row[share], row[margin]).as_share()
        for row in phones
        if row[share] is not None
    }
    return _extremes(estimates, _NAMED)


def _shifts(channels: list[Row], direction: str) -> str:
    shifts = []
    for row in channels:
        if row["direction"] == direction:
            digits = 0 if row["shift_high"] >= 10 else 2
            shifts.append(f"{row['channel']} by {Estimate.of(row, 'shift').text(' ' + row['unit'], 1, digits)}")
    return (
        f"At the midpoint, the typical shift from {_NEIGHBOURS[direction]} moves {_joined(shifts)}." if shifts else ""
    )


def _own_patterns(sides: dict[str, Row], speaker_means: list[Row]) -> str:
    """Say so if speakers show clearly more on their own: shifts in which they differ cancel in the pooled effect."""
    by_direction = {row["direction"]: Estimate.around(row["effect"], row["margin"]) for row in speaker_means}
    means = {direction: by_direction[direction] for direction in sides if direction in by_direction}
    if not any(mean.low > sides[direction]["effect_high"] for direction, mean in means.items()):
        return ""
    return (
        "The figures above hold only the shifts that speakers share, and these speakers shift in ways of their own. "
        f"Taken one speaker at a time, and weighted by their tokens, the variance is explained {_by_neighbour(means)}."
    )


def _speakers(speakers: list[Row]) -> str:
    for direction in _NEIGHBOURS:
        effects = {row["speaker"]: Estimate.of(row, "effect") for row in speakers if row["direction"] == direction}
        if extremes := _extremes(effects, 1):
            return f"Speakers differ: the effect of {_NEIGHBOURS[direction]} runs from {extremes[1]} to {extremes[0]}."
    return "No speaker clearly differs from another, or the corpus has too little speech of each to tell."


def _context_sizes(gains: dict[str, Estimate]) -> str:
    triphone = gains["triphone"]
    verdict = "beat" if triphone.low > 0 else "lose to" if triphone.high < 0 else "do not clearly differ from"
    return (
        f"Held out, triphones {verdict} biphones: they remove {triphone.text()} of the error. "
        f"The tree removes {gains['tree'].text()}, and predicted triphones {gains['predicted'].text()}."
    )


def _definiteness(quarters: list[Row]) -> str:
    if len(quarters) < 2:
        return (
            "Too few diphones recur in several contexts to tell whether biphones come closer to triphones for the most "
            "definite transitions."
        )
    least, most = (Estimate.of(row, "gap") for row in quarters)
    fall = Estimate.around(least.value - most.value, math.hypot(least.high - least.value, most.high - most.value))
    verdict = "come closer to" if fall.low > 0 else "lie further from" if fall.high < 0 else None
    return (
        f"Biphones {verdict or 'are not clearly closer to'} triphones for the most definite transitions: triphones "
        f"remove {most.text()} of their error there, and {least.text()} in the least definite."
    )


def _extremes(estimates: dict[str, Estimate], n_named: int) -> tuple[str, str] | None:
    """Name those that are most surely high and most surely low, if their intervals lie apart.

    Ranking by an interval's nearer end keeps a poorly measured item from heading the list by chance.
    """
    highest = sorted(estimates, key=lambda name: -estimates[name].low)
    lowest = sorted(estimates, key=lambda name: estimates[name].high)
    pairs = zip(highest[:n_named], lowest, strict=False)
    apart = [(high, low) for high, low in pairs if estimates[high].low > estimates[low].high]
    if not apart:
        return None
    highs, lows = (_joined([f"{name} at {estimates[name].text()}" for name in end]) for end in zip(*apart, strict=True))
    return highs, lows


def _by_neighbour(effects: dict[str, Estimate]) -> str:
    return _joined([f"{effect.text()} by {_NEIGHBOURS[direction]}" for direction, effect in effects.items()])


def _layer_list(numbers: list[int]) -> str:
    if not numbers:
        return "no layer"
    noun = "layers" if len(numbers) > 1 else "layer"
    return f"{noun} {', '.join(map(str, sorted(numbers)))}"


def _joined(items: list[str]) -> str:
    return f"{', '.join(items[:-1])} and {items[-1]}" if len(items) > 1 else items[0]
