"""Tracks formants: chooses a ceiling for each token, and a numbering of its resonances for each frame.

Values are never changed or averaged. Each is a resonance of one frame, as some ceiling gives it.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from coartic.ingest.features.candidates import Candidates, analyse, frame_costs, position
from coartic.ingest.features.numbering import NUMBERINGS, regrets
from coartic.ingest.features.ranking import ANALYSIS, ChosenPath, rank_analyses
from coartic.ingest.features.registry import FORMANTS
from coartic.ingest.features.sets import FeatureSet
from coartic.ingest.features.targets import Target
from coartic.ingest.ranges import joined_ranges, range_owners

_STIFFNESS = 300  # what moves weigh between frames 5 ms apart
_LOUDNESS_MS = 100  # a frame is weak beside the strongest so near
_SAY_POWER = 0.4  # a frame's evidence weighs as this power of its strength
_STIFFNESS_POWER = 0.25  # and its moves as this one, so that a weak frame follows its neighbours
_BEYOND = 7  # frames past a sonorant's edge, which `smooth` and `deltas` look at
_BATCH = 2048  # frames whose candidates are held at once
_CONTEXT = 4  # tokens on each side of a batch, in which the path settles


class TokenFrames(NamedTuple):
    """The tokens to track, in order of time. Each holds one frame or more: `firsts[n]:ends[n]`."""

    firsts: np.ndarray
    ends: np.ndarray
    middles: np.ndarray  # in frames, and mostly between two
    log_ranges: np.ndarray  # (tokens, 3, 2), of their targets
    weights: np.ndarray

    @classmethod
    def of(cls, firsts: np.ndarray, ends: np.ndarray, middles: np.ndarray, targets: Sequence[Target]) -> "TokenFrames":
        log_ranges = np.log(np.array([target.ranges for target in targets], np.float32))
        weights = np.array([target.weight for target in targets], np.float32)
        return cls(firsts, ends, np.clip(middles, firsts, ends - 1), log_ranges, weights)


class Tracks(NamedTuple):
    frames: np.ndarray  # F1-F4 and their bandwidths; NaN but in and just beyond the tokens
    is_inside: np.ndarray  # whether each frame lies in a token
    analyses: np.ndarray  # records of type `ANALYSIS`


def track_phones(
    samples: np.ndarray, timing: FeatureSet, ceiling: float, phones: Sequence[tuple[int, int, Target]]
) -> Tracks:
    """Track one speaker's sonorants, given in order as start, end and target. An analysis's `token` indexes them."""
    samples = np.ascontiguousarray(samples, np.float32)
    grid = timing.grid
    n_frames = timing.frame_count(len(samples))
    spans = np.array([phone[:2] for phone in phones], np.int64).reshape(-1, 2)
    firsts, ends = np.clip(grid.frame_from(spans), 0, n_frames).T
    middles = (spans.mean(axis=1) - grid.first) / grid.step
    kept = np.flatnonzero(firsts < ends)
    tokens = TokenFrames.of(firsts[kept], ends[kept], middles[kept], [phones[n][2] for n in kept.tolist()])
    centres = timing.centres(range(n_frames))
    tracks = track(samples, centres, timing.rate, timing.step_ms, ceiling, tokens)
    tracks.analyses["token"] = kept[tracks.analyses["token"]]
    return tracks


def track(
    samples: np.ndarray,
    centres: np.ndarray,
    rate: int,
    step_ms: float,
    ceiling: float,
    tokens: TokenFrames,
    *,
    ranked: bool = True,
) -> Tracks:
    """Return a row for each of `centres`, and if `ranked` each token's best analyses."""
    frames = np.full((len(centres), 2 * FORMANTS), np.nan, np.float32)
    is_inside = np.zeros(len(centres), bool)
    analyses = [np.empty(0, ANALYSIS)]
    for wanted, with_context in _batches(tokens.ends - tokens.firsts):
        batch = TokenFrames(*(column[with_context] for column in tokens))
        owners, numbers = _frames_to_track(batch, len(centres))
        candidates = analyse(samples, centres[numbers], rate, ceiling)
        path = _find_path(candidates, step_ms, batch, owners, numbers)
        is_wanted = np.zeros(len(batch.firsts), bool)
        is_wanted[wanted.start - with_context.start : wanted.stop - with_context.start] = True
        frames[numbers[is_wanted[owners]]] = path.formants[is_wanted[owners]]
        is_inside[numbers[path.centrality > 0]] = True
        if ranked:
            records = rank_analyses(path, batch.log_ranges)
            records = records[is_wanted[records["token"]]]
            records["token"] += with_context.start
            analyses.append(records)
    return Tracks(frames, is_inside, np.concatenate(analyses))


def _batches(lengths: np.ndarray) -> Iterator[tuple[slice, slice]]:
    """Yield the tokens of each batch, without and with its context."""
    _, starts, counts = np.unique(np.cumsum(lengths) // _BATCH, return_index=True, return_counts=True)
    for start, stop in zip(starts, starts + counts, strict=True):
        yield slice(start, stop), slice(max(start - _CONTEXT, 0), stop + _CONTEXT)


def _frames_to_track(tokens: TokenFrames, n_frames: int) -> tuple[np.ndarray, np.ndarray]:
    """Return each frame's token and number. Tokens reach a little into the gaps between them, at most halfway."""
    halfway = (tokens.ends[:-1] + tokens.firsts[1:]) // 2
    firsts = np.maximum(tokens.firsts - _BEYOND, np.append(0, halfway))
    ends = np.minimum(tokens.ends + _BEYOND, np.append(halfway, n_frames))
    return range_owners(ends - firsts), joined_ranges(firsts, ends - firsts)


def _find_path(
    candidates: Candidates, step_ms: float, tokens: TokenFrames, owners: np.ndarray, numbers: np.ndarray
) -> ChosenPath:
    rows = np.arange(len(owners))
    proportions = (numbers - tokens.firsts[owners] + 0.5) / (tokens.ends - tokens.firsts)[owners]
    is_inside = (proportions > 0) & (proportions < 1)
    # A label says most of its token's middle, and a weak frame says little of anything.
    centrality = (2 * np.sin(np.pi * proportions) ** 2 * is_inside).astype(np.float32)
    strength = _strength(candidates.powers * is_inside, round(_LOUDNESS_MS / step_ms))
    say = strength**_SAY_POWER * tokens.weights[owners] * np.float32(step_ms / 5)
    costs = frame_costs(candidates, tokens.log_ranges.transpose(1, 2, 0).take(owners, axis=2), centrality, say)

    opens = np.diff(owners, prepend=-1, append=-1) != 0
    stiffness = np.zeros(len(opens), np.float32)
    stiffness[1:-1] = _STIFFNESS * 5 / step_ms * np.minimum(strength[:-1], strength[1:]) ** _STIFFNESS_POWER
    stiffness[np.flatnonzero(opens)[1:-1]] *= tokens.firsts[1:] == tokens.ends[:-1]  # nothing joins across a gap
    all_regrets = regrets(position(candidates.frequencies_or_top()), costs, opens, stiffness)

    middles = tokens.middles + (rows - numbers)[opens[:-1]]
    middle_regrets = all_regrets[np.round(middles).astype(int)]
    chosen = middle_regrets.min(axis=2).argmin(axis=1)[owners]
    places = NUMBERINGS[all_regrets[rows, chosen].argmin(axis=1)]
    taken = chosen[:, None], places, rows[:, None]
    formants = np.hstack([candidates.frequencies[taken], candidates.bandwidths[taken]])
    return ChosenPath(candidates, formants, owners, centrality, middles, middle_regrets)


def _strength(powers: np.ndarray, reach: int) -> np.ndarray:
    """Return each frame's power as a share of the greatest nearby, and never quite 0."""
    greatest = sliding_window_view(np.pad(powers, reach), 2 * reach + 1).max(axis=1)
    return powers / np.maximum(greatest, np.finfo(np.float32).tiny) + np.float32(1e-12)
