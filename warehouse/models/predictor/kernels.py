"""Passes over transitions and triphones. Channels are the innermost axis, and an undefined value has no weight.

`triphone_of[side, transition]` is a row of that side's references: `start_references` or `end_references`.
"""

import numpy as np

from coartic.ingest.compiling import compiled
from coartic.warehouse.models.fastmath import FAST_MATH

_BOUNDARY, _FIRST_HALF, _SECOND_HALF = range(3)  # the columns of `timing`


@compiled(nogil=True, fastmath=FAST_MATH)
def add_residuals(
    effect_rows: np.ndarray, weights: np.ndarray, targets: np.ndarray, effects: np.ndarray, out: np.ndarray
) -> None:
    """Add each triphone's weighted residual, its target less its four effects, to those effects' rows of `out`."""
    residual = np.empty(weights.shape[1], np.float32)
    for triphone in range(len(effect_rows)):
        own = effect_rows[triphone, 0]
        near = effect_rows[triphone, 1]
        far = effect_rows[triphone, 2]
        across = effect_rows[triphone, 3]
        for channel in range(len(residual)):
            fitted = effects[own, channel] + effects[near, channel] + effects[far, channel] + effects[across, channel]
            residual[channel] = weights[triphone, channel] * (targets[triphone, channel] - fitted)
        for table in range(4):
            row = effect_rows[triphone, table]
            for channel in range(len(residual)):
                out[row, channel] += residual[channel]


@compiled(nogil=True, fastmath=FAST_MATH)
def gather_parts(part_rows: np.ndarray, parts: np.ndarray, out: np.ndarray) -> None:
    """Add to each triphone's row of `out` the rows of `parts` that it names. A negative row is skipped."""
    for triphone in range(len(part_rows)):
        for row in part_rows[triphone]:
            if row >= 0:
                for channel in range(out.shape[1]):
                    out[triphone, channel] += parts[row, channel]


@compiled(nogil=True, fastmath=FAST_MATH)
def scatter_parts(part_rows: np.ndarray, values: np.ndarray, out: np.ndarray) -> None:
    """Add each triphone's row of `values` to the rows of `out` that it names. A negative row is skipped."""
    for triphone in range(len(part_rows)):
        for row in part_rows[triphone]:
            if row >= 0:
                for channel in range(out.shape[1]):
                    out[row, channel] += values[triphone, channel]


@compiled(nogil=True, fastmath=FAST_MATH, error_model="numpy")
def add_errors(
    rows: np.ndarray,
    triphone_of: np.ndarray,
    start_references: np.ndarray,
    end_references: np.ndarray,
    n_frames: np.ndarray,
    stable_frames: np.ndarray,
    levels: np.ndarray,
    residuals: np.ndarray,
    sse: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add to `out[row]` the squared error of a transition whose fitted levels are moved to its triphones' references.

    The formula is that of the SQL macro `squared_error`.
    """
    for row in rows:
        start_triphone = triphone_of[0, row]
        end_triphone = triphone_of[1, row]
        length = n_frames[row]
        total = 0.0
        for channel in range(sse.shape[1]):
            start_frames = stable_frames[0, row, channel]
            end_frames = stable_frames[1, row, channel]
            if start_frames > 0:
                start_shift = start_references[start_triphone, channel] - levels[0, row, channel]
                end_shift = end_references[end_triphone, channel] - levels[1, row, channel]
                ramp = length - start_frames - end_frames + 1
                tilt = start_shift - end_shift
                total += sse[row, channel] - tilt * tilt * (ramp - 1 / ramp) / 6
                total += start_shift * (
                    start_shift * (length + start_frames - end_frames) / 2 - 2 * residuals[0, row, channel]
                )
                total += end_shift * (
                    end_shift * (length - start_frames + end_frames) / 2 - 2 * residuals[1, row, channel]
                )
        out[row] += total


@compiled(nogil=True, fastmath=FAST_MATH, error_model="numpy")
def add_timed_errors(
    rows: np.ndarray,
    first_frames: np.ndarray,
    frames: np.ndarray,
    triphone_of: np.ndarray,
    start_references: np.ndarray,
    end_references: np.ndarray,
    n_frames: np.ndarray,
    timing: np.ndarray,
    stable_frames: np.ndarray,
    speakers: np.ndarray,
    scales: np.ndarray,
    out: np.ndarray,
) -> None:
    """Add to `out[row]` the squared error of a transition's raw frames about predicted levels and break points.

    The frames of `rows[i]` start at `frames[first_frames[i]]`. A reference holds each channel's level, and then each
    one's break, in halves of a phone from the boundary. `timing` gives the boundary and the two halves in frames.
    """
    n_channels = stable_frames.shape[1]
    for i in range(len(rows)):
        row = rows[i]
        start_triphone = triphone_of[0, row]
        end_triphone = triphone_of[1, row]
        speaker = speakers[row]
        total = 0.0
        for channel in range(n_channels):
            if stable_frames[row, channel] > 0:
                start_halves = start_references[start_triphone, n_channels + channel]
                end_halves = end_references[end_triphone, n_channels + channel]
                start_break = start_halves * timing[row, _FIRST_HALF if start_halves < 0 else _SECOND_HALF]
                end_break = end_halves * timing[row, _FIRST_HALF if end_halves < 0 else _SECOND_HALF]
                middle = timing[row, _BOUNDARY] + (start_break + end_break) / 2
                slope = 1 / max(end_break - start_break, 1.0)
                start_level = start_references[start_triphone, channel]
                rise = end_references[end_triphone, channel] - start_level
                mean = scales[0, speaker, channel]
                scale = scales[1, speaker, channel]
                for frame in range(n_frames[row]):
                    along = min(max(0.5 + (frame - middle) * slope, 0.0), 1.0)
                    value = (frames[first_frames[i] + frame, channel] - mean) * scale
                    total += (value - start_level - rise * along) ** 2
        out[row] += total
