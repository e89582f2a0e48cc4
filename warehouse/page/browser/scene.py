"""All that is drawn of a stretch of a recording: sound, tiers, tracks, fitted transitions and measurements."""

import base64
import math
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from coartic.ingest.audio import read_span
from coartic.ingest.audio.spectrogram import RANGE_DB, wide_band
from coartic.ingest.errors import CoarticError
from coartic.ingest.timing import to_seconds, to_ticks
from coartic.warehouse.export.clips import as_wav
from coartic.warehouse.page.browser.gate import Gate
from coartic.warehouse.page.browser.listing import finite
from coartic.warehouse.page.browser.session import Standing
from coartic.warehouse.page.browser.snapshot import Snapshot
from coartic.warehouse.store.faults import WarehouseInUse

COLUMNS = 800
DETAIL_SECONDS = 20  # the longest stretch with a spectrogram and tracks
SOUND_SECONDS = 120  # the longest whose sound is read
_MOST_INTERVALS = 1500  # more in a tier are joined into runs


class SceneSpan(NamedTuple):
    """Times are seconds."""

    recording: str
    speaker: str | None
    start: float
    end: float

    def overlaps(self) -> pl.Expr:
        return (pl.col("end_time") >= self.start) & (pl.col("start_time") <= self.end)


def span_within(snapshot: Snapshot, recording: str, speaker: str | None, start: float, end: float) -> SceneSpan:
    known = snapshot.recording(recording)
    if not (math.isfinite(start) and math.isfinite(end) and start < end):
        raise CoarticError("give a start and a later end, in seconds")
    if speaker not in known.audio_channels:
        speaker = next(iter(known.audio_channels), None)
    duration = to_seconds(known.ticks)
    return SceneSpan(recording, speaker, max(0, min(start, duration - 0.01)), min(max(end, 0.01), duration))


def draw_scene(gate: Gate, standing: Standing, span: SceneSpan, top_hz: float) -> dict[str, Any]:
    """A part that cannot be had gives a notice in its place, and the rest is still drawn."""
    snapshot = standing.snapshot
    known = snapshot.recording(span.recording)
    top_hz = min(max(top_hz, 500), (known.rate or 16000) / 2)
    phones = standing.overlay.applied_to(snapshot.tokens.filter(pl.col("recording") == span.recording, span.overlaps()))
    scene = span._asdict() | {"duration": to_seconds(known.ticks), "top": top_hz, "tracks": {}, "stops": []}
    scene["tiers"] = _tiers(snapshot, span, phones)
    seconds = span.end - span.start
    try:
        if seconds > SOUND_SECONDS:
            raise CoarticError(f"Zoom in to {SOUND_SECONDS} s for the waveform, and {DETAIL_SECONDS} s for the rest.")
        samples, rate = _samples(snapshot, span)
        scene["wave"] = _envelope(samples, rate)
        if seconds > DETAIL_SECONDS:
            raise CoarticError(f"Zoom in to {DETAIL_SECONDS} s for the spectrogram and tracks.")
        scene["spectrogram"] = _spectrogram(samples, rate, top_hz)
    except CoarticError as error:
        scene["notice"] = str(error)
    if seconds <= DETAIL_SECONDS:
        stops = phones.filter("is_stop", pl.col("speaker") == span.speaker, ~pl.col("is_excluded"))
        scene["stops"] = stops.select(pl.col("phone_id").cast(pl.String), "burst_time", "voicing_time").rows()
        try:
            scene["tracks"] = _tracks(gate, standing, span)
        except WarehouseInUse:
            scene["tracks_notice"] = "The tracks return when the build ends."
    return scene


def sound_of_span(snapshot: Snapshot, span: SceneSpan) -> bytes:
    if span.end - span.start > SOUND_SECONDS:
        raise CoarticError(f"at most {SOUND_SECONDS} s can be played at once; zoom in")
    return as_wav(*_samples(snapshot, span))


def _audio_channel(snapshot: Snapshot, span: SceneSpan) -> int:
    return snapshot.recording(span.recording).audio_channels.get(span.speaker or "", 0)


def _samples(snapshot: Snapshot, span: SceneSpan) -> tuple[np.ndarray, int]:
    source = snapshot.source(span.recording)
    samples, rate = read_span(source, to_ticks(span.start), to_ticks(span.end), _audio_channel(snapshot, span))
    if not len(samples):
        raise CoarticError("this stretch holds no sound; zoom out")
    return samples, rate


def _envelope(samples: np.ndarray, rate: int) -> dict[str, Any]:
    """Return the lowest and highest sample of each column, as shares of the peak."""
    width = max(1, len(samples) // (2 * COLUMNS))
    starts = np.arange(0, len(samples), width)
    peak = max(float(np.abs(samples).max()), 1.0)
    lows, highs = (edge.reduceat(samples, starts).astype(float) / peak for edge in (np.minimum, np.maximum))
    return {"step": width / rate, "lows": lows.round(3).tolist(), "highs": highs.round(3).tolist()}


def _spectrogram(samples: np.ndarray, rate: int, top_hz: float) -> dict[str, Any]:
    """Return a byte of darkness for each cell, in rows from the highest frequency down."""
    power, hop, fft_size = wide_band(samples, rate, COLUMNS)
    bin_hz = rate / fft_size
    levels = 10 * np.log10(power[:, math.ceil(top_hz / bin_hz) :: -1].T)
    loudest = max(levels.max(), RANGE_DB)  # so that digital silence is white
    darkness = np.clip(255 * (1 + (levels - loudest) / RANGE_DB), 0, 255).astype(np.uint8)
    cells = base64.b64encode(darkness.tobytes()).decode()
    return {"step": hop / rate, "bin": bin_hz, "rows": len(darkness), "columns": len(power), "cells": cells}


def _tiers(snapshot: Snapshot, span: SceneSpan, phones: pl.DataFrame) -> list[dict[str, Any]]:
    """Return the speaker's tiers first. An interval is its start, end and label, and for a phone its id and state."""
    others = snapshot.intervals.filter(pl.col("recording") == span.recording, span.overlaps())
    label = pl.when("is_speech").then("label").otherwise(pl.col("label").str.strip_chars())
    columns = ["start_time", "end_time", "label"]
    phone_rows = phones.with_columns(label, pl.col("phone_id").cast(pl.String), tier=pl.lit("phones"))
    tiers = []
    for rows, shown in ((phone_rows, [*columns, "phone_id", "is_excluded", "is_speech"]), (others, columns)):
        for (speaker, name), tier in rows.partition_by("speaker", "tier", as_dict=True).items():
            is_joined = tier.height > _MOST_INTERVALS
            intervals = _runs(tier, span) if is_joined else tier.select(shown).rows()
            tiers.append({"name": name, "speaker": speaker, "intervals": intervals, "is_joined": is_joined})
    return sorted(tiers, key=lambda tier: (tier["speaker"] != span.speaker, tier["speaker"] or ""))


def _runs(tier: pl.DataFrame, span: SceneSpan) -> list[tuple[Any, ...]]:
    """Join intervals between which no gap could be seen."""
    spoken = tier.filter("is_speech") if "is_speech" in tier.columns else tier
    gap = pl.col("start_time") - pl.col("end_time").cum_max().shift()
    run = (gap > (span.end - span.start) / COLUMNS).fill_null(True).cum_sum()
    runs = spoken.group_by(run.alias("run")).agg(pl.col("start_time").min(), pl.col("end_time").max())
    return runs.select("start_time", "end_time", label=pl.lit("")).rows()


def _tracks(gate: Gate, standing: Standing, span: SceneSpan) -> dict[str, Any]:
    snapshot = standing.snapshot
    stored = snapshot.tracks.of(gate, snapshot.recording(span.recording).recording_id)
    is_heard = pl.col("audio_channel") == _audio_channel(snapshot, span)
    is_excluded = pl.any_horizontal(pl.col("first_phone_id", "second_phone_id").is_in(standing.overlay.excluded))
    corners = ["start_time", "start_break_time", "end_break_time", "end_time", "start_level", "end_level"]
    tracks = {}
    for channel, track in stored.items():
        frames = track.frames.filter(is_heard, pl.col("time").is_between(span.start, span.end))
        fits = track.fits.filter(pl.col("speaker") == span.speaker, span.overlaps())
        fits = fits.filter(~is_excluded.fill_null(False))
        tracks[channel] = {
            "frames": finite(frames.select("time", "value")).drop_nulls().rows(),
            "fits": finite(fits.select(corners)).drop_nulls().rows(),
        }
    return tracks
