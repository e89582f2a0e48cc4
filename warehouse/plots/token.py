"""The plot `token`: a waveform, a spectrogram, tracks and tiers, one above the other."""

from typing import Annotated, NamedTuple

import numpy as np
from duckdb import DuckDBPyConnection
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coartic.ingest.audio import read_span
from coartic.ingest.errors import CoarticError
from coartic.ingest.files import StrPath
from coartic.ingest.timing import to_seconds, to_ticks
from coartic.warehouse.plots._choices import Channel, SetOfChannel, find_channels, stored_channels
from coartic.warehouse.plots._fitting import text_width
from coartic.warehouse.plots._spectrogram import draw_spectrogram
from coartic.warehouse.runtime.options import Names
from coartic.warehouse.runtime.signatures import Option
from coartic.warehouse.store.audio import audio_source, corpus_folder
from coartic.warehouse.store.definitions import script

MAX_SECONDS = 20
FORMANTS = ("f1", "f2", "f3", "f4")
_TIER_POINTS = 560  # about the width of the panels

_IS_SHOWN = "recording = $recording and speaker = $speaker and end_time > $start and start_time < $end"
_TRACK = """
    with shown as (select $recording as recording, $speaker as speaker, $start as start_time, $end as end_time)
    select time, value from values_within('shown', $channel, feature_set := $set) order by time
"""
_FITS = f"""
    select [start_time, start_break_time, end_break_time, end_time], [start_level, start_level, end_level, end_level]
    from (select * from transitions where {_IS_SHOWN}) inner join fits using (transition_id)
    where channel = $channel and feature_set = $set order by start_time
"""
_STOPS = f"select burst_time, voicing_time, vot from stops where {_IS_SHOWN} and burst_time is not null"
_CORRECTIONS = f"""
    select (start_time + end_time) / 2, value
    from phones inner join applied_corrections using (phone_id)
    where {_IS_SHOWN} and measure = $channel
"""
_EXCLUDED = f"select start_time, end_time from phones semi join excluded_tokens using (phone_id) where {_IS_SHOWN}"
LabelledSpan = tuple[float, float, str]


class ShownToken(NamedTuple):
    recording: str
    speaker: str
    label: str
    start_time: float
    end_time: float
    recording_ticks: int
    audio_channel: int


class ShownSpan(NamedTuple):
    """The token and its margins, in seconds."""

    recording: str
    speaker: str
    start: float
    end: float


def draw(
    con: DuckDBPyConnection,
    figure: Figure,
    *,
    id: Annotated[int | None, Option("A phone_id, word_id or transition_id.", "ID")] = None,
    recording: Annotated[str | None, Option("Instead of --id: a recording.", "NAME")] = None,
    time: Annotated[float | None, Option("With --recording: a time in the phone.", "SECONDS")] = None,
    speaker: Annotated[str | None, Option("With --time: whose phone, where several speak.", "NAME")] = None,
    margin: Annotated[float, Option("What to show on either side.", "SECONDS", min=0)] = 0.3,
    channel: Annotated[Names | None, Option("Channels for panels of their own; by default f0.", "LIST")] = None,
    feature_set: SetOfChannel = None,
    top: Annotated[float | None, Option("The highest frequency; by default the token's own.", "HZ", min=500)] = None,
    corpus: Annotated[StrPath | None, Option("The corpus, if it has moved.", "FOLDER")] = None,
) -> None:
    stored = stored_channels(con)
    channels = find_channels(con, channel, feature_set)
    if not channels and "f0" in stored:
        channels = [stored["f0"]]
    token = _find_token(con, id, recording, time, speaker)
    shown = _with_margin(token, margin)
    source = audio_source(con, corpus_folder(con, corpus), token.recording)
    samples, rate = read_span(source, to_ticks(shown.start), to_ticks(shown.end), token.audio_channel)
    tiers = _tiers(con, shown)

    heights = [0.6, 3.4] + [1.2] * len(channels) + [0.3] * len(tiers)
    figure.set_size_inches(9, sum(heights) + 1.4)
    wave, spectrogram, *lower_panels = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    wave.plot(shown.start + np.arange(len(samples)) / rate, samples, color="0.2", linewidth=0.4)
    wave.set(yticks=[], xlim=(shown.start, shown.end))
    draw_spectrogram(spectrogram, samples, rate, shown.start, (token.start_time, token.end_time), top)
    _draw_stops(con, wave, spectrogram, shown)
    for formant in FORMANTS:
        if formant in stored:
            _draw_track(con, spectrogram, stored[formant], shown)
    for axes, drawn in zip(lower_panels[: len(channels)], channels, strict=True):
        _draw_track(con, axes, drawn, shown)
        axes.set_ylabel(drawn.label())
    for axes, (name, spans) in zip(lower_panels[len(channels) :], tiers.items(), strict=True):
        _draw_tier(axes, name, spans, shown)

    for axes in (wave, *lower_panels):
        axes.axvspan(token.start_time, token.end_time, color="C4", alpha=0.2, linewidth=0)
    for edge in (token.start_time, token.end_time):
        spectrogram.axvline(edge, color="C4", linewidth=1)
    for start, end in con.execute(_EXCLUDED, shown._asdict()).fetchall():
        lower_panels[len(channels)].axvspan(start, end, fill=False, hatch="////", color="0.6", lw=0, label="excluded")
    _add_legend(figure)
    lower_panels[-1].set_xlabel("Time (s)")
    key = "Dots are frames, and lines the fitted transitions."
    if "f1" not in stored:
        key += " For formants, add them to `coartic build --features`."
    figure.suptitle(f"{token.label or 'Pause'} at {token.start_time:.3f} s of {token.recording} ({token.speaker})")
    wave.set_title(key, size=8)


def _find_token(
    con: DuckDBPyConnection, id: int | None, recording: str | None, time: float | None, speaker: str | None
) -> ShownToken:
    if time is not None and recording is None:
        raise CoarticError("--time needs --recording")
    if id is not None and (recording, speaker) != (None, None):
        raise CoarticError("--id names a token by itself; leave out --recording, --time and --speaker")
    asked = {"id": id, "recording": recording, "time": time, "speaker": speaker}
    tokens = [ShownToken(*row) for row in con.execute(script("plots/token"), asked).fetchall()]
    if time is not None and len(tokens) > 1:
        names = ", ".join(token.speaker for token in tokens)
        raise CoarticError(f"several people speak at {time:g} s; choose with --speaker among {names}")
    if tokens:
        return tokens[0]
    if id is not None:
        raise CoarticError(f"no phone, word or transition has the id {id}; copy all its digits, as text")
    raise CoarticError('no phone is there; `coartic sql "from phones"` lists their recordings and times')


def _with_margin(token: ShownToken, margin: float) -> ShownSpan:
    start = max(0, token.start_time - margin)
    end = min(to_seconds(token.recording_ticks), token.end_time + margin)
    if end - start > MAX_SECONDS:
        raise CoarticError(f"that is over {MAX_SECONDS} s of sound; choose a shorter token or --margin")
    return ShownSpan(token.recording, token.speaker, start, end)


def _tiers(con: DuckDBPyConnection, shown: ShownSpan) -> dict[str, list[LabelledSpan]]:
    in_order = f"where {_IS_SHOWN} order by start_time"
    phones = con.execute(f"select start_time, end_time, label from phones {in_order}", shown._asdict()).fetchall()
    words = con.execute(f"select start_time, end_time, word from words {in_order}", shown._asdict()).fetchall()
    return {"phones": phones, "words": words} if words else {"phones": phones}


def _draw_stops(con: DuckDBPyConnection, wave: Axes, spectrogram: Axes, shown: ShownSpan) -> None:
    for burst, voicing, vot in con.execute(_STOPS, shown._asdict()).fetchall():
        for axes in (wave, spectrogram):
            axes.axvline(burst, color="C2", linewidth=1.2, label="burst")
            if vot is not None:
                axes.axvline(voicing, color="C3", linewidth=1.2, linestyle="--", label="voicing onset")
        if vot is not None:
            label = spectrogram.text((burst + voicing) / 2, 0.99, f"{1000 * vot:.0f} ms", ha="center", va="top", size=7)
            label.set(transform=spectrogram.get_xaxis_transform(), clip_on=True)
            label.set_bbox({"facecolor": "white", "linewidth": 0, "pad": 1})


def _add_legend(figure: Figure) -> None:
    entries: dict[str, Artist] = {}
    for axes in figure.axes:
        handles, labels = axes.get_legend_handles_labels()
        entries |= dict(zip(labels, handles, strict=True))
    if entries:
        figure.legend(entries.values(), entries, loc="outside lower center", ncols=len(entries))


def _draw_track(con: DuckDBPyConnection, axes: Axes, channel: Channel, shown: ShownSpan) -> None:
    parameters = shown._asdict() | {"channel": channel.name, "set": channel.feature_set}
    times, values = np.array(con.execute(_TRACK, parameters).fetchall(), float).reshape(-1, 2).T
    axes.plot(times, values, ".", color="C1", markersize=5, markeredgecolor="white", markeredgewidth=0.3)
    for corners, levels in con.execute(_FITS, parameters).fetchall():
        axes.plot(corners, levels, color="C5", linewidth=1.4)
    for time, value in con.execute(_CORRECTIONS, shown._asdict() | {"channel": channel.name}).fetchall():
        axes.plot(time, value, "D", color="C0", markersize=6, markeredgecolor="white", label="correction")


def _draw_tier(axes: Axes, name: str, spans: list[LabelledSpan], shown: ShownSpan) -> None:
    """A label too wide for its interval is made smaller, then turned upright, and at last left out."""
    for start, end, label in spans:
        axes.vlines([start, end], 0, 1, color="0.3", linewidth=0.8)
        first, last = max(start, shown.start), min(end, shown.end)
        room = _TIER_POINTS * (last - first) / (shown.end - shown.start)
        size = min(9, 9 * room / (text_width(label, 9) + 2))
        if size >= 6 or room >= 5:
            text = axes.text((first + last) / 2, 0.5, label, ha="center", va="center", size=size, clip_on=True)
            if size < 6:
                text.set(size=min(room, 6), rotation=90)
    axes.set(yticks=[], ylim=(0, 1))
    axes.set_ylabel(name, rotation=0, ha="right", va="center")
