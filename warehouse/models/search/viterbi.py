"""Viterbi beam search, by token passing.

At each frame, each live *token* makes *offers* to the states that follow its own, and a state keeps its best offer.
A path that enters a state leaves a *record*, which points to the one before it; these make the trellis.
"""

import math
from typing import Any

import numpy as np

from coartic.ingest.compiling import compiled
from coartic.warehouse.models.search.graph import FINAL, JUNCTION, START, TOKEN_END, Graph
from coartic.warehouse.models.search.scores import BLOCK, FrameScores
from coartic.warehouse.models.search.trellis import Trellis

_RECORD = np.dtype([("total", "f8"), ("state", "i4"), ("frame", "i4"), ("previous", "i4")], align=True)
_TOKEN = np.dtype([("score", "f8"), ("state", "u4"), ("record", "i4")], align=True)
# The best offer to a state for the next frame. `entering` is 0 where it comes from the state's own loop.
_OFFER = np.dtype([("score", "f8"), ("record", "i4"), ("entering", "i4")], align=True)
_FIRST_RECORDS = 1 << 14
_BINS = 128


def viterbi(
    graph: Graph, scores: FrameScores, beam: float = math.inf, max_active: int | None = None, token_ends: bool = False
) -> Trellis | None:
    """Return the best path through a graph, or None where no path within the beam ends with the frames.

    `max_active` narrows the beam at frames with more states alive, to about that many. With `token_ends` the trellis
    keeps every end of a token within the beam, and the path that led to it, from which a word graph is made.
    """
    if graph.pdf.max() >= len(scores.stay):
        raise ValueError(f"the graph needs {graph.pdf.max() + 1} score columns, and has {len(scores.stay)}")
    records, best = _search(
        graph.pdf,
        graph.first_arc.view(np.uint32),
        graph.target.view(np.uint32),
        graph.weight,
        scores.n_frames,
        np.log(scores.stay),
        np.log1p(-scores.stay),
        scores.fill,
        scores.frames,
        scores.parameters,
        scores.layout,
        float(beam),
        max_active or len(graph.pdf),
        token_ends,
    )
    if not len(best):
        return None
    total = records["total"]
    return Trellis(
        graph=graph,
        score=float(total[best[-1]]),
        state=records["state"],
        frame=records["frame"],
        total=total,
        previous=records["previous"],
        best=best,
    )


@compiled(nogil=True)
def _search(
    pdf: np.ndarray,
    first_arc: np.ndarray,
    target: np.ndarray,
    weight: np.ndarray,
    n_frames: int,
    stay: np.ndarray,
    leave: np.ndarray,
    fill: Any,
    frames: np.ndarray,
    parameters: np.ndarray,
    layout: np.ndarray,
    beam: float,
    max_active: int,
    token_ends: bool,
) -> tuple[np.ndarray, np.ndarray]:
    n_states = len(pdf)
    offers = np.empty(n_states, _OFFER)
    for state in range(n_states):
        offers[state].score = -np.inf
    # The states that hold an offer. To spare a branch, a state is always written past the list's end, and the list
    # grows only if that was its first offer. Records are added in the same way.
    offered = np.empty(n_states + 1, np.uint32)
    tokens = np.empty(n_states, _TOKEN)
    records = np.empty(_FIRST_RECORDS, _RECORD)
    # Each pdf's scores for the block of frames in which it was last needed.
    block_scores = np.empty((len(stay), BLOCK), np.float32)
    block_of = np.full(len(stay), -1, np.int32)
    tokens[0].score, tokens[0].state, tokens[0].record = 0.0, START, -1
    n_tokens = 1
    n_records = 0
    floor = -np.inf

    for frame in range(n_frames + 1):
        if frame == n_frames:
            floor = -np.inf
        # Three waves move on: the live tokens, the token ends that they reach, and then the junctions.
        n_offered = 0
        for wave in range(3):
            if wave:
                if n_records + n_offered >= len(records):
                    records, n_records = _collect(records, n_records, offers, offered[:n_offered], pdf, token_ends)
                n_tokens = 0
                kind = TOKEN_END if wave == 1 else JUNCTION
                for index in range(n_offered):
                    state = offered[index]
                    if pdf[state] == kind:
                        token, offer = tokens[n_tokens], offers[state]
                        token.score, token.state, token.record = offer.score, state, offer.record
                        n_tokens += 1
                        if wave == 1:
                            token.record = n_records
                            _write(records[n_records], state, frame, offer.score, offer.record)
                            n_records += 1
            for index in range(n_tokens):
                state, score, record = tokens[index].state, tokens[index].score, tokens[index].record
                if pdf[state] >= 0:
                    offer = offers[state]
                    looped = score + stay[pdf[state]]
                    if looped > offer.score:
                        offered[n_offered] = state
                        n_offered += offer.score == -np.inf
                        offer.score, offer.record, offer.entering = looped, record, 0
                    score += leave[pdf[state]]
                for arc in range(first_arc[state], first_arc[state + 1]):
                    offer = offers[target[arc]]
                    moved = score + weight[arc]
                    if moved > offer.score and moved >= floor:
                        offered[n_offered] = target[arc]
                        n_offered += offer.score == -np.inf
                        offer.score, offer.record, offer.entering = moved, record, 1
        if n_records + n_offered >= len(records):
            records, n_records = _collect(records, n_records, offers, offered[:n_offered], pdf, token_ends)
        if frame == n_frames:
            break

        # The offers to emitting states take this frame's score, and those within the beam become the live tokens.
        block, lane = frame // BLOCK, frame % BLOCK
        n_emitting = 0
        top = -np.inf
        for index in range(n_offered):
            state = offered[index]
            column = pdf[state]
            if column < 0:
                offers[state].score = -np.inf
                continue
            if block_of[column] != block:
                block_of[column] = block
                fill(column, block, frames.ctypes, parameters.ctypes, layout.ctypes, block_scores[column].ctypes)
            score = offers[state].score + block_scores[column, lane]
            tokens[n_emitting].score, tokens[n_emitting].state = score, state
            n_emitting += 1
            top = max(top, score)
        floor = top - beam
        if n_emitting > max_active:
            floor = _floor_for(tokens[:n_emitting], top, floor, max_active)
        n_tokens = 0
        for index in range(n_emitting):
            state, score = tokens[index].state, tokens[index].score
            offer = offers[state]
            if score >= floor:
                token = tokens[n_tokens]
                token.score, token.state = score, state
                token.record = n_records if offer.entering else offer.record
                _write(records[n_records], state, frame, offer.score, offer.record)
                n_records += offer.entering
                n_tokens += 1
            offer.score = -np.inf

    if offers[FINAL].score == -np.inf:
        return records[:0], np.empty(0, np.int32)
    # By field, then by state: Numba frees an array at its last mention, before a record taken from it is read.
    _write(records[n_records], FINAL, n_frames, offers["score"][FINAL], offers["record"][FINAL])
    return records[: n_records + 1], _trace(records, n_records)


@compiled(nogil=True)
def _write(record: Any, state: int, frame: int, total: float, previous: int) -> None:
    record.state, record.frame, record.total, record.previous = state, frame, total, previous


@compiled(nogil=True)
def _trace(records: np.ndarray, last: int) -> np.ndarray:
    """Return the records of the path that ends in `last`, in order."""
    length = 0
    record = last
    while record >= 0:
        length += 1
        record = records[record].previous
    path = np.empty(length, np.int32)
    record = last
    for index in range(length - 1, -1, -1):
        path[index] = record
        record = records[record].previous
    return path


@compiled(nogil=True)
def _floor_for(tokens: np.ndarray, top: float, floor: float, max_active: int) -> float:
    """Return a score that about `max_active` tokens reach, by a histogram of the beam."""
    lowest = top
    for token in tokens:
        if floor < token.score < lowest:
            lowest = token.score
    if lowest == top:
        return floor
    width = (top - lowest) / _BINS
    counts = np.zeros(_BINS + 1, np.int64)
    for token in tokens:
        if token.score >= lowest:
            counts[int((top - token.score) / width)] += 1
    for index in range(_BINS):
        max_active -= counts[index]
        if max_active <= 0:
            return top - (index + 1) * width
    return floor


@compiled(nogil=True)
def _collect(
    records: np.ndarray, n_records: int, offers: np.ndarray, offered: np.ndarray, pdf: np.ndarray, token_ends: bool
) -> tuple[np.ndarray, int]:
    """Drop the records that no live path leads back to, so that memory follows the path and not the beam."""
    # A record to keep is first marked with 0. There is one slot more, so that a `previous` of -1 maps to itself.
    new_index = np.full(n_records + 1, -1, np.int32)
    for state in offered:
        new_index[offers[state].record] = 0
    n_kept = 0
    for index in range(n_records - 1, -1, -1):
        if new_index[index] == 0 or (token_ends and pdf[records[index].state] == TOKEN_END):
            new_index[index] = new_index[records[index].previous] = 0
            n_kept += 1
    new_index[-1] = -1
    kept = np.empty(max(len(records), 4 * (n_kept + len(offered))), _RECORD)
    n_kept = 0
    for index in range(n_records):
        if new_index[index] == 0:
            record = records[index]
            _write(kept[n_kept], record.state, record.frame, record.total, new_index[record.previous])
            new_index[index] = n_kept
            n_kept += 1
    for state in offered:
        offers[state].record = new_index[offers[state].record]
    return kept, n_kept
