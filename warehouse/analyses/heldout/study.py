"""Scores every level on each fold with references from the other folds, and stores each transition's errors."""

from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial

import numpy as np
from duckdb import DuckDBPyConnection

from coartic.ingest.errors import CoarticError
from coartic.ingest.phonology.phonesets import PhoneSet
from coartic.warehouse.analyses.clusterings.recipes import TreeRecipe, frame_weight, grow_from_sums
from coartic.warehouse.analyses.clusterings.statistics import N_STATES, PAUSE, PhoneTokens, load_scales, sum_states
from coartic.warehouse.analyses.heldout.effects import store_effects
from coartic.warehouse.analyses.heldout.folds import FOLDS, LEVELS, SHARES, Study
from coartic.warehouse.analyses.heldout.transitions import Transitions, load_fits, load_transitions
from coartic.warehouse.models.predictor.model import Predictor, similarity
from coartic.warehouse.runtime.progress import step
from coartic.warehouse.store.arrow import insert, to_numpy
from coartic.warehouse.store.definitions import script
from coartic.warehouse.store.frames import BATCH_VALUES, StoredFrames

MAX_PHONES = 500
# Channels are independent, so they are studied in blocks that bound the memory for fits and for tables of effects.
BLOCK_CHANNELS, BLOCK_FITS, BLOCK_PAIRS = 32, 6_000_000, 300_000


def store_heldout(
    con: DuckDBPyConnection, feature_set: str, tokens: PhoneTokens, phones: PhoneSet, threads: int
) -> None:
    size = len(tokens.symbols)
    if size > MAX_PHONES:
        raise CoarticError(f"--heldout takes up to {MAX_PHONES} distinct phones, and this corpus has {size - 2:,}")
    transitions = load_transitions(con, feature_set, size)
    if not len(transitions.fold):
        return
    scales = load_scales(con, feature_set)
    width = scales.shape[2]
    most = max(1, min(BLOCK_CHANNELS, BLOCK_FITS // len(transitions.fold), BLOCK_PAIRS // size**2))
    blocks = [slice(first, min(first + most, width)) for first in range(0, width, most)]
    with step(f"Held-out study of {feature_set}", len(blocks) * FOLDS) as advance, ThreadPoolExecutor(threads) as pool:
        correlation = similarity(tokens.symbols, phones)
        predictors = [Predictor(side.triphones, correlation) for side in transitions.sides]
        clusters = _fold_clusters(con, feature_set, tokens, phones, transitions, pool)
        study = Study(transitions, predictors, _class_codes(tokens.symbols, phones), clusters)
        final = []
        for block in blocks:
            study.use(load_fits(con, feature_set, transitions, block))
            folds, whole = pool.map(study.score_fold, range(FOLDS)), pool.map(study.fit_all, range(2))
            for _ in folds:
                advance(1)
            final.append(list(whole))
            _score_timing(con, feature_set, study, block, scales, pool)
        _store_errors(con, feature_set, study)
        seconds_a_frame = frame_weight(con, feature_set) / 100
        store_effects(con, feature_set, tokens.symbols, study, final, seconds_a_frame)


def _class_codes(symbols: list[str], phones: PhoneSet) -> np.ndarray:
    others = {PAUSE: "pause"}
    names = [
        phones.phones[name].broad_class if name in phones.phones else others.get(name, "unknown") for name in symbols
    ]
    return np.unique(names, return_inverse=True)[1]


def _fold_clusters(
    con: DuckDBPyConnection,
    feature_set: str,
    tokens: PhoneTokens,
    phones: PhoneSet,
    transitions: Transitions,
    pool: Executor,
) -> dict[tuple[int, float], list[np.ndarray]]:
    """Grow a tree on each fold's and share's training phones, and look up the triphones of both sides."""
    fold_of, smallest_share = map(to_numpy, con.sql(script("analyses/token_folds")).to_arrow_table().columns)
    part, weight = np.searchsorted(SHARES, smallest_share), frame_weight(con, feature_set)
    (first, second, before), (then, since, after) = (side.triphones.T for side in transitions.sides)

    def clusters(sums: np.ndarray) -> list[np.ndarray]:
        tree = grow_from_sums(sums, tokens, phones, TreeRecipe())
        return [tree.lookup(before, first, second, N_STATES - 1), tree.lookup(since, then, after, 0)]

    found: dict[tuple[int, float], list[np.ndarray]] = {}
    for fold in range(FOLDS):
        sums = sum_states(con, feature_set, tokens, np.where(fold_of == fold, -1, part), len(SHARES))
        sums *= weight
        for larger in range(1, len(SHARES)):
            sums[:, larger] += sums[:, larger - 1]
        grown = pool.map(clusters, sums.swapaxes(0, 1)[::-1])
        found |= {(fold, share): sides for share, sides in zip(SHARES[::-1], grown, strict=True)}
    return found


def _score_timing(
    con: DuckDBPyConnection, feature_set: str, study: Study, block: slice, scales: np.ndarray, pool: Executor
) -> None:
    """Predicted break points are not the fits' own, so this one level is scored from the frames."""
    transitions, block_scales = study.transitions, np.ascontiguousarray(scales[:, :, block])
    keys = zip(transitions.recording_id.tolist(), transitions.audio_channel.tolist(), strict=True)
    rows_of: dict[tuple[int, int], list[int]] = {}
    for row, key in enumerate(keys):
        rows_of.setdefault(key, []).append(row)
    stored = StoredFrames(con, feature_set)
    for batch in stored.batches(BATCH_VALUES):
        if streams := [stream for stream in batch if stream in rows_of]:
            matrices = stored.load(streams)
            rows = np.concatenate([rows_of[stream] for stream in streams])
            offsets = np.repeat(np.cumsum([0, *map(len, matrices[:-1])]), [len(rows_of[stream]) for stream in streams])
            frames = np.concatenate([matrix[:, block] for matrix in matrices])
            score = partial(study.score_timing, rows, offsets + transitions.first_frame[rows], frames, block_scales)
            list(pool.map(score, range(FOLDS)))


def _store_errors(con: DuckDBPyConnection, feature_set: str, study: Study) -> None:
    transitions = study.transitions
    for number, share in enumerate(SHARES):
        columns = {
            "transition_id": transitions.transition_id,
            "stretch_number": transitions.stretch_number,
            "training_tokens": study.training_tokens[number],
            **{level: study.errors[level][number] / study.n_values for level in LEVELS},
        }
        insert(con, "stored_heldout_errors", columns, feature_set=feature_set, train_share=share)
