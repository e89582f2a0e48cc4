"""Splitting and merging on sufficient statistics.

A row of statistics is `[occupancy, sums, squares]`, followed by a count for each channel when some frames
have undefined channels.
"""

import math

import numpy as np
from numba import njit

FAST = {"reassoc", "contract", "arcp", "nsz"}


@njit(cache=True, nogil=True, fastmath=FAST, error_model="numpy")
def joint_likelihood(first: np.ndarray, second: np.ndarray, sign: float, floor: np.ndarray) -> float:
    """Return the log likelihood of the frames `first + sign * second` under their own diagonal Gaussian.

    The variances are floored. Terms that every partition of the frames shares are left out.
    """
    channels = len(floor)
    total = 0.0
    if len(first) > 1 + 2 * channels:
        for d in range(channels):
            count = first[1 + 2 * channels + d] + sign * second[1 + 2 * channels + d]
            if count > 1e-6:
                mean = (first[1 + d] + sign * second[1 + d]) / count
                spread = (first[1 + channels + d] + sign * second[1 + channels + d]) / count - mean * mean
                variance = max(spread, floor[d])
                total += count * (math.log(variance) + spread / variance)
        return -0.5 * total
    count = first[0] + sign * second[0]
    share, product = 1 / count, 1.0
    for d in range(channels):
        mean = (first[1 + d] + sign * second[1 + d]) * share
        spread = (first[1 + channels + d] + sign * second[1 + channels + d]) * share - mean * mean
        if spread < floor[d]:
            total += spread / floor[d] - 1
            spread = floor[d]
        product *= spread
        if not 1e-150 < product < 1e150:  # one logarithm serves many channels
            total += math.log(product)
            product = 1.0
    return -0.5 * count * (total + math.log(product))


@njit(cache=True, nogil=True, fastmath=FAST, error_model="numpy")
def split_nodes(
    statistics: np.ndarray,
    contexts: np.ndarray,
    order: np.ndarray,
    members: np.ndarray,
    floor: np.ndarray,
    min_gain: float,
    min_occupancy: float,
    nodes: np.ndarray,
    gains: np.ndarray,
    totals: np.ndarray,
    by_symbol: np.ndarray,
    present: np.ndarray,
) -> int:
    """Grow one tree over the rows `order`, breadth first, and return its number of nodes.

    A row of `nodes` is filled with (question, side, yes child, first row, end row), and of `totals` with the
    node's statistics. `by_symbol` (zeros, with a spare last row) and `present` are working space.
    """
    width, size, node = statistics.shape[1], 1, 0
    asked = by_symbol[-1]
    nodes[0, 3], nodes[0, 4] = 0, len(order)
    while node < size:
        begin, end, total = nodes[node, 3], nodes[node, 4], totals[node]
        for k in range(width):
            total[k] = 0.0
        for row in range(begin, end):
            for k in range(width):
                total[k] += statistics[order[row], k]
        best, best_question, best_side = min_gain, -1, 0
        whole = joint_likelihood(total, total, 0.0, floor)
        for side in range(2 if end - begin > 1 and total[0] >= 2 * min_occupancy else 0):
            n_present = 0
            for row in range(begin, end):
                symbol = contexts[order[row], side]
                if by_symbol[symbol, 0] == 0:
                    present[n_present] = symbol
                    n_present += 1
                for k in range(width):
                    by_symbol[symbol, k] += statistics[order[row], k]
            for question in range(len(members) if n_present > 1 else 0):
                occupancy, n_yes = 0.0, 0
                for i in range(n_present):
                    answer = members[question, present[i]]
                    occupancy += answer * by_symbol[present[i], 0]
                    n_yes += answer
                if n_yes == 0 or n_yes == n_present or min(occupancy, total[0] - occupancy) < min_occupancy:
                    continue
                smaller = 2 * n_yes <= n_present
                for k in range(width):
                    asked[k] = 0.0
                for i in range(n_present):
                    symbol = present[i]
                    if members[question, symbol] == smaller:
                        for k in range(width):
                            asked[k] += by_symbol[symbol, k]
                gain = joint_likelihood(asked, asked, 0.0, floor) + joint_likelihood(total, asked, -1.0, floor) - whole
                if gain > best + 1e-9 * (total[0] + best):  # rounding must not choose between equal questions
                    best, best_question, best_side = gain, question, side
            for i in range(n_present):
                for k in range(width):
                    by_symbol[present[i], k] = 0.0
        nodes[node, 0], nodes[node, 1], nodes[node, 2], gains[node] = best_question, best_side, -1, 0.0
        if best_question >= 0:
            middle = begin
            for row in range(begin, end):
                if members[best_question, contexts[order[row], best_side]]:
                    order[row], order[middle] = order[middle], order[row]
                    middle += 1
            nodes[node, 2], gains[node] = size, best
            nodes[size, 3], nodes[size, 4], nodes[size + 1, 3], nodes[size + 1, 4] = begin, middle, middle, end
            size += 2
        node += 1
    return size


@njit(cache=True, nogil=True, fastmath=FAST, error_model="numpy")
def merge_leaves(
    totals: np.ndarray, floor: np.ndarray, max_loss: float, owner: np.ndarray, partner: np.ndarray, scores: np.ndarray
) -> None:
    """Merge the cheapest pair of leaves while it loses less than `max_loss`; `owner` gets each leaf's group.

    Each leaf remembers its cheapest later partner, and looks again only when a merge has touched either.
    """
    leaves = len(totals)
    own, loss = scores[0], scores[1]
    for i in range(leaves):
        owner[i], partner[i], own[i] = i, -1, joint_likelihood(totals[i], totals[i], 0.0, floor)
    kept = gone = -1
    while True:
        cheapest = -1
        for i in range(leaves):
            if owner[i] != i:
                continue
            first, last = kept, kept + 1
            if kept < 0 or i == kept or partner[i] == kept or partner[i] == gone:
                first, last, partner[i], loss[i] = 0, leaves, -1, max_loss
            for j in range(max(first, i + 1), last):
                if owner[j] == j:
                    lost = own[i] + own[j] - joint_likelihood(totals[i], totals[j], 1.0, floor)
                    if lost < loss[i]:
                        partner[i], loss[i] = j, lost
            if partner[i] >= 0 and (cheapest < 0 or loss[i] < loss[cheapest]):
                cheapest = i
        if cheapest < 0:
            return
        kept, gone = cheapest, partner[cheapest]
        for k in range(totals.shape[1]):
            totals[kept, k] += totals[gone, k]
        own[kept] = joint_likelihood(totals[kept], totals[kept], 0.0, floor)
        for i in range(leaves):
            if owner[i] == gone:
                owner[i] = kept


@njit(cache=True, nogil=True, fastmath=FAST)
def add_states(
    targets: np.ndarray,
    speakers: np.ndarray,
    moments: np.ndarray,
    scales: np.ndarray,
    channels: np.ndarray,
    out: np.ndarray,
) -> None:
    """Normalise each row (count, mean, variance) for its speaker, and add its sums to `out[:, target]`."""
    for row in range(len(targets)):
        target, speaker = targets[row], speakers[row]
        for k in range(len(channels) if target >= 0 else 0):
            d = channels[k]
            count, scale = moments[row, 0, d], scales[1, speaker, d]
            mean = (moments[row, 1, d] - scales[0, speaker, d]) * scale
            out[0, target, k] += count
            out[1, target, k] += count * mean
            out[2, target, k] += count * (moments[row, 2, d] * scale * scale + mean * mean)
