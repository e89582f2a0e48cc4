"""One token's spectrogram, with its labels, tracks and fitted transitions."""

from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import typer
from duckdb import DuckDBPyConnection
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from coartic.ingest.audio import read_span
from coartic.ingest.errors import CoarticError
from coartic.ingest.timing import to_seconds, to_ticks
from coartic.warehouse.plots._measures import Channel, find_channel, stored_channels
from coartic.warehouse.store.audio import audio_source, corpus_folder

MAX_SECONDS, TOP_HZ, RANGE_DB, COLUMNS = 20, 5500, 55, 900
WINDOW_SECONDS = 0.01  # a Gaussian, whose effective length is half that
FORMANTS = ("f1", "f2", "f3", "f4")


class ShownToken(NamedTuple):
    recording: str
    speaker: str
    label: str
    start_time: float
    end_time: float
    audio_path: str | None
    recording_ticks: int
    audio_channel: int


_TOKENS = """
    with spans as (
        select phone_id as id, recording, speaker, label, start_time, end_time, 1 + is_pause::integer as rank
        from phones
        union all select word_id, recording, speaker, word, start_time, end_time, 3 from words
        union all
        select transition_id, recording, speaker, first_phone || ' to ' || second_phone, start_time, end_time, 4
        from transitions
    )
    select recording, speaker, label, start_time, end_time, audio_path, duration, audio_channel
    from spans inner join stored_recordings using (recording) inner join stored_voices using (recording_id, speaker)
    where coalesce(id = $id, true) and coalesce(recording = $recording, true)
        and coalesce(start_time <= $time and $time < end_time, true)
    order by rank, recording, abs(start_time - seconds(duration) / 2), speaker limit 1
"""
_SHOWN = "recording = $recording and speaker = $speaker and end_time > $start and start_time < $end"
_TRACK = """
    with shown as (select $recording as recording, $speaker as speaker, $start as start_time, $end as end_time)
    select time, value from values_within('shown', $channel, feature_set := $set)
"""
_FITS = f"""
    select [start_time, start_break_time, end_break_time, end_time], [start_level, start_level, end_level, end_level]
    from (select * from transitions where {_SHOWN}) inner join fits using (transition_id)
    where channel = $channel and feature_set = $set
"""


def draw(
    con: DuckDBPyConnection,
    figure: Figure,
    id: Annotated[int | None, typer.Option(help="A phone_id, word_id or transition_id.")] = None,
    recording: Annotated[str | None, typer.Option(help="Instead of --id: a recording.")] = None,
    time: Annotated[
        float | None, typer.Option(metavar="SECONDS", help="With --recording: a time in the phone.")
    ] = None,
    margin: Annotated[float, typer.Option(min=0, metavar="SECONDS", help="What to show on either side.")] = 0.3,
    channel: Annotated[
        str | None, typer.Option(metavar="LIST", help="Channels for panels of their own; by default f0.")
    ] = None,
    corpus: Annotated[Path | None, typer.Option(metavar="FOLDER", help="The corpus, if it has moved.")] = None,
) -> None:
    stored = stored_channels(con)
    own = [find_channel(con, name.strip()) for name in channel.split(",")] if channel else []
    own = own or [stored[name] for name in ("f0",) if name in stored]
    token = _find_token(con, id, recording, time)
    start, end = max(0, token.start_time - margin), min(to_seconds(token.recording_ticks), token.end_time + margin)
    if end - start > MAX_SECONDS:
        raise CoarticError(f"that is over {MAX_SECONDS} s of sound; choose a shorter token or --margin")
    source = audio_source(corpus_folder(con, corpus), token.recording, token.audio_path, token.recording_ticks)
    samples, rate = read_span(source, to_ticks(start), to_ticks(end), token.audio_channel)
    shown = {"recording": token.recording, "speaker": token.speaker, "start": start, "end": end}
    tiers = {
        view: con.execute(f"select start_time, end_time, {label} from {view} where {_SHOWN}", shown).fetchall()
        for view, label in (("phones", "label"), ("words", "word"))
    }
    tiers = {view: spans for view, spans in tiers.items() if spans or view == "phones"}

    heights = [0.6, 3.4, *[1.2] * len(own), *[0.3] * len(tiers)]
    figure.set_size_inches(9, sum(heights) + 1.4)
    wave, spectrogram, *rest = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    wave.plot(start + np.arange(len(samples)) / rate, samples, color="0.2", linewidth=0.4)
    wave.set(yticks=[], xlim=(start, end))
    _draw_spectrogram(spectrogram, samples, rate, start)
    for name in FORMANTS:
        if name in stored:
            _draw_track(con, spectrogram, stored[name], shown)
    for axes, one in zip(rest, own, strict=False):
        _draw_track(con, axes, one, shown)
        axes.set_ylabel(one.label())
    for axes, (view, spans) in zip(rest[len(own) :], tiers.items(), strict=True):
        _draw_tier(axes, view, spans, start, end)
    for axes in (wave, *rest):
        axes.axvspan(token.start_time, token.end_time, color="C4", alpha=0.2, linewidth=0)
    for edge in (token.start_time, token.end_time):
        spectrogram.axvline(edge, color="C4", linewidth=1)
    rest[-1].set_xlabel("Time (s)")
    key = "Dots are frames, and lines the fitted transitions."
    if "f1" not in stored:
        key += " For formants, add them to `coartic build --features`."
    figure.suptitle(f"{token.label or 'Pause'} at {token.start_time:.3f} s of {token.recording} ({token.speaker})")
    wave.set_title(key, size=8)


def _find_token(con: DuckDBPyConnection, id: int | None, recording: str | None, time: float | None) -> ShownToken:
    if time is not None and recording is None:
        raise CoarticError("--time needs --recording")
    if row := con.execute(_TOKENS, {"id": id, "recording": recording, "time": time}).fetchone():
        return ShownToken(*row)
    if id is not None:
        raise CoarticError(f"no phone, word or transition has the id {id}; copy all its digits, as text")
    raise CoarticError('no phone is there; `coartic sql "from phones"` lists their recordings and times')


def _draw_spectrogram(axes: Axes, samples: np.ndarray, rate: int, start: float) -> None:
    half, hop = round(WINDOW_SECONDS * rate / 2), max(1, len(samples) // COLUMNS)
    emphasised = np.pad(np.diff(samples, prepend=samples[:1]), (half, half + 1))
    frames = np.lib.stride_tricks.sliding_window_view(emphasised, 2 * half + 1)[::hop]
    power = np.abs(np.fft.rfft(frames * np.exp(-10 * np.linspace(-1, 1, 2 * half + 1) ** 2), 8 * half)) ** 2
    top = min(TOP_HZ, rate / 2)
    levels = 10 * np.log10(power[:, : round(top / rate * 8 * half) + 1].T + 1e-6)
    edge = hop / rate / 2
    extent = (start - edge, start + len(frames) * hop / rate - edge, 0, top)
    axes.imshow(levels, cmap="Greys", origin="lower", aspect="auto", extent=extent, vmin=levels.max() - RANGE_DB)
    axes.set(ylabel="Frequency (Hz)", ylim=(0, top))


def _draw_track(con: DuckDBPyConnection, axes: Axes, channel: Channel, shown: dict[str, object]) -> None:
    asked = shown | {"channel": channel.name, "set": channel.feature_set}
    times, values = np.array(con.execute(_TRACK, asked).fetchall(), float).reshape(-1, 2).T
    axes.plot(times, values, ".", color="C1", markersize=5, markeredgecolor="white", markeredgewidth=0.3)
    for corners, levels in con.execute(_FITS, asked).fetchall():
        axes.plot(corners, levels, color="C5", linewidth=1.4)


def _draw_tier(axes: Axes, name: str, spans: list[tuple[float, float, str]], start: float, end: float) -> None:
    for first, last, label in spans:
        axes.vlines([first, last], 0, 1, color="0.3", linewidth=0.8)
        axes.text((max(first, start) + min(last, end)) / 2, 0.5, label, ha="center", va="center", clip_on=True)
    axes.set(yticks=[], ylim=(0, 1))
    axes.set_ylabel(name, rotation=0, ha="right", va="center")
