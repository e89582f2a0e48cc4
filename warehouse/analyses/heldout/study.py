"""Scores every level on each fold with references from the other folds, and stores each transition's errors."""

from collections import defaultdict
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from duckdb import DuckDBPyConnection

from coartic.ingest.phonology.phonesets import PhoneSet
from coartic.warehouse.analyses.clusterings.recipes import TreeRecipe, frame_weight, grow_from_sums
from coartic.warehouse.analyses.clusterings.statistics import (
    LEFT_OUT,
    N_STATES,
    PAUSE_SYMBOL,
    PhoneTokens,
    load_scales,
    sum_states,
)
from coartic.warehouse.analyses.heldout.effects import store_effects
from coartic.warehouse.analyses.heldout.folds import FOLDS, LEVELS, SHARES, ByTrainingSet, CrossValidation
from coartic.warehouse.analyses.heldout.transitions import END, START, Transitions, load_fits, load_transitions
from coartic.warehouse.analyses.phone_set import feature_table
from coartic.warehouse.models.predictor.grouped import GroupedPredictor, group_symbols
from coartic.warehouse.models.predictor.model import Predictor, similarity
from coartic.warehouse.runtime.parallel import parallel_map
from coartic.warehouse.runtime.progress import step
from coartic.warehouse.store.arrow import insert, to_numpy
from coartic.warehouse.store.definitions import script
from coartic.warehouse.store.frames import BATCH_VALUES, StoredFrames, StreamKey
from coartic.warehouse.store.study_scope import studied_mask

# Up to here, the predictor has an effect for every pair of symbols. That costs the cube of their number.
MAX_UNGROUPED_SYMBOLS = 82  # 80 phones, the pause and unknown speech
# Channels are independent, so they are studied in blocks. These bound a block's memory.
BLOCK_CHANNELS = 32
BLOCK_FITS = 6_000_000  # transitions times channels


def store_heldout(
    con: DuckDBPyConnection, feature_set: str, tokens: PhoneTokens, phones: PhoneSet, threads: int
) -> None:
    """Store a feature set's held-out errors, and the predictor as fitted to all of its transitions."""
    symbols = tokens.symbols
    transitions = load_transitions(con, feature_set, symbols)
    if not len(transitions):
        return
    scales = load_scales(con, feature_set)
    is_studied = np.array(studied_mask(con, feature_set))
    blocks = _channel_blocks(len(is_studied), len(transitions))
    with step(f"Held-out study of {feature_set}", len(blocks) * (FOLDS + len(transitions.sides))) as advance:
        predictors = _predictors(transitions, symbols, phones)
        clusters = _fold_clusters(con, feature_set, tokens, phones, transitions, threads)
        validation = CrossValidation(transitions, predictors, _class_codes(symbols, phones), clusters)

        # The fits to all the data share the threads with the folds, so that none idles during the last fold.
        jobs: list[Callable[[], Any]] = [partial(validation.score_fold, fold) for fold in range(FOLDS)]
        jobs += [partial(validation.fit_all, side) for side in (START, END)]
        final_fits = []
        for block in blocks:
            validation.start_block(load_fits(con, feature_set, transitions, block), is_studied[block])
            results = []
            for result in parallel_map(lambda job: job(), jobs, threads):
                results.append(result)
                advance(1)
            final_fits.append(results[FOLDS:])
            _score_timing(con, feature_set, validation, block, scales, threads)

        _store_errors(con, feature_set, validation)
        for side, predictor in enumerate(predictors):
            fits = [of_block[side] for of_block in final_fits]
            store_effects(
                con, feature_set, symbols=symbols, transitions=transitions, side=side, predictor=predictor, blocks=fits
            )


def _predictors(transitions: Transitions, symbols: list[str], phones: PhoneSet) -> list[Predictor]:
    """Return each side's predictor."""
    features, is_known = feature_table(symbols, phones)
    correlation = similarity(features, is_known)
    if len(symbols) <= MAX_UNGROUPED_SYMBOLS:
        return [Predictor(side.triphones, correlation) for side in transitions.sides]
    groups = group_symbols(features, is_known)
    return [GroupedPredictor(side.triphones, correlation, groups) for side in transitions.sides]


def _channel_blocks(n_channels: int, n_transitions: int) -> list[slice]:
    width = max(1, min(BLOCK_CHANNELS, BLOCK_FITS // n_transitions))
    return [slice(first, min(first + width, n_channels)) for first in range(0, n_channels, width)]


def _class_codes(symbols: list[str], phones: PhoneSet) -> np.ndarray:
    """Number each symbol's broad class."""
    classes = {PAUSE_SYMBOL: "pause"} | {phone: info.broad_class for phone, info in phones.phones.items()}
    return np.unique([classes.get(symbol, "unknown") for symbol in symbols], return_inverse=True)[1]


def _fold_clusters(
    con: DuckDBPyConnection,
    feature_set: str,
    tokens: PhoneTokens,
    phones: PhoneSet,
    transitions: Transitions,
    threads: int,
) -> ByTrainingSet:
    """Grow a tree on each fold's and share's training phones, and look up the triphones of both sides."""

    def clusters_from(sums: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        tree = grow_from_sums(sums, tokens, phones, TreeRecipe())
        # A transition starts in its first phone's last state, and ends in its second phone's first.
        phone, near, far = transitions.sides[START].triphones.T
        of_starts = tree.lookup(left=far, unit=phone, right=near, state=N_STATES - 1)
        phone, near, far = transitions.sides[END].triphones.T
        of_ends = tree.lookup(left=near, unit=phone, right=far, state=0)
        return of_starts, of_ends

    token_folds = con.sql(script("analyses/token_folds")).to_arrow_table()
    fold_of = to_numpy(token_folds["fold"])
    first_share_of = np.searchsorted(SHARES, to_numpy(token_folds["smallest_share"]))
    weight = frame_weight(con, feature_set)
    clusters: ByTrainingSet = {}
    for fold in range(FOLDS):
        parts = np.where(fold_of == fold, LEFT_OUT, first_share_of)
        sums = sum_states(con, feature_set, tokens, parts, n_parts=len(SHARES))
        sums *= weight
        for larger in range(1, len(SHARES)):  # each share includes the smaller ones
            sums[:, larger] += sums[:, larger - 1]
        slowest_first = list(reversed(range(len(SHARES))))
        grown = parallel_map(clusters_from, [sums[:, number] for number in slowest_first], threads)
        for number, of_sides in zip(slowest_first, grown, strict=True):
            clusters[fold, SHARES[number]] = of_sides
    return clusters


def _score_timing(
    con: DuckDBPyConnection,
    feature_set: str,
    validation: CrossValidation,
    block: slice,
    scales: np.ndarray,
    threads: int,
) -> None:
    """Score `predicted_timing`. Its break points are not the fits' own, so this one level needs the frames."""
    transitions = validation.transitions
    block_scales = np.ascontiguousarray(scales[:, :, block])
    rows_of = _rows_by_stream(transitions)
    stored = StoredFrames(con, feature_set)
    for batch in stored.batches(BATCH_VALUES):
        streams = [stream for stream in batch if stream in rows_of]
        if not streams:
            continue
        matrices = stored.load(streams)
        rows = np.concatenate([rows_of[stream] for stream in streams])
        stream_starts = np.cumsum([0, *map(len, matrices[:-1])])
        offsets = np.repeat(stream_starts, [len(rows_of[stream]) for stream in streams])
        score_fold = partial(
            validation.score_timing,
            rows=rows,
            first_frames=offsets + transitions.first_frame[rows],
            frames=np.concatenate([matrix[:, block] for matrix in matrices]),
            scales=block_scales,
        )
        list(parallel_map(score_fold, range(FOLDS), threads))


def _rows_by_stream(transitions: Transitions) -> dict[StreamKey, list[int]]:
    rows_of = defaultdict(list)
    streams = zip(transitions.recording_id.tolist(), transitions.audio_channel.tolist(), strict=True)
    for row, stream in enumerate(streams):
        rows_of[stream].append(row)
    return rows_of


def _store_errors(con: DuckDBPyConnection, feature_set: str, validation: CrossValidation) -> None:
    for number, share in enumerate(SHARES):
        columns = {
            "transition_id": validation.transitions.transition_id,
            "stretch_number": validation.transitions.stretch_number,
            "training_tokens": validation.training_tokens[number],
            **{level: validation.errors[level][number] / validation.n_values for level in LEVELS},
        }
        insert(con, "stored_heldout_errors", columns, feature_set=feature_set, train_share=share)
