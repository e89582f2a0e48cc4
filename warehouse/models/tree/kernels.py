"""Splitting and merging on sufficient statistics.

A row of statistics is `[occupancy, sums, squares]`, followed by a count for each channel when some frames
have undefined channels.
"""

import math

import numpy as np

from coartic.ingest.compiling import compiled
from coartic.warehouse.models.fastmath import FAST_MATH

# The columns of a table of nodes. A node holds the rows `order[FIRST_ROW:END_ROW]` of the statistics.
QUESTION, SIDE, YES_CHILD, FIRST_ROW, END_ROW = range(5)
OCCUPANCY = 0  # a column of the statistics


@compiled(nogil=True, fastmath=FAST_MATH, error_model="numpy")
def joint_likelihood(first: np.ndarray, second: np.ndarray, sign: float, floor: np.ndarray) -> float:
    """Return the log likelihood of the frames `first + sign * second` under their own diagonal Gaussian.

    The variances are floored. Terms that every partition of the frames shares are left out.
    """
    n_channels = len(floor)
    # Where each part of a row starts.
    sums = 1
    squares = 1 + n_channels
    counts = 1 + 2 * n_channels
    total = 0.0
    if len(first) > counts:
        for channel in range(n_channels):
            count = first[counts + channel] + sign * second[counts + channel]
            if count > 1e-6:
                mean = (first[sums + channel] + sign * second[sums + channel]) / count
                spread = (first[squares + channel] + sign * second[squares + channel]) / count - mean * mean
                variance = max(spread, floor[channel])
                total += count * (math.log(variance) + spread / variance)
        return -0.5 * total
    count = first[OCCUPANCY] + sign * second[OCCUPANCY]
    share = 1 / count
    product = 1.0
    for channel in range(n_channels):
        mean = (first[sums + channel] + sign * second[sums + channel]) * share
        spread = (first[squares + channel] + sign * second[squares + channel]) * share - mean * mean
        if spread < floor[channel]:
            total += spread / floor[channel] - 1
            spread = floor[channel]
        product *= spread
        if not 1e-150 < product < 1e150:  # one logarithm serves many channels
            total += math.log(product)
            product = 1.0
    return -0.5 * count * (total + math.log(product))


@compiled(nogil=True, fastmath=FAST_MATH, error_model="numpy")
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

    Each node fills a row of `nodes`, its gain, and a row of `totals` with its statistics. `by_symbol` (zeros, with a
    spare last row) and `present` are working space: the statistics of each context, and the contexts that occur.
    """
    width = statistics.shape[1]
    asked = by_symbol[-1]
    nodes[0, FIRST_ROW], nodes[0, END_ROW] = 0, len(order)
    n_nodes = 1
    node = 0
    while node < n_nodes:
        begin, end = nodes[node, FIRST_ROW], nodes[node, END_ROW]
        total = totals[node]
        for k in range(width):
            total[k] = 0.0
        for row in range(begin, end):
            for k in range(width):
                total[k] += statistics[order[row], k]
        best_gain = min_gain
        best_question = -1
        best_side = 0
        whole = joint_likelihood(total, total, 0.0, floor)
        may_split = end - begin > 1 and total[OCCUPANCY] >= 2 * min_occupancy
        for side in range(2):
            if not may_split:
                break
            n_present = 0
            for row in range(begin, end):
                symbol = contexts[order[row], side]
                if by_symbol[symbol, OCCUPANCY] == 0:
                    present[n_present] = symbol
                    n_present += 1
                for k in range(width):
                    by_symbol[symbol, k] += statistics[order[row], k]
            n_questions = len(members) if n_present > 1 else 0
            for question in range(n_questions):
                yes_occupancy = 0.0
                n_yes = 0
                for i in range(n_present):  # without a branch, which could not be predicted
                    answer = members[question, present[i]]
                    yes_occupancy += answer * by_symbol[present[i], OCCUPANCY]
                    n_yes += answer
                if n_yes == 0 or n_yes == n_present:
                    continue
                if min(yes_occupancy, total[OCCUPANCY] - yes_occupancy) < min_occupancy:
                    continue
                # Add up the answer with fewer contexts; the other is what remains of the total.
                rarer_answer = 2 * n_yes <= n_present
                for k in range(width):
                    asked[k] = 0.0
                for i in range(n_present):
                    symbol = present[i]
                    if members[question, symbol] == rarer_answer:
                        for k in range(width):
                            asked[k] += by_symbol[symbol, k]
                gain = joint_likelihood(asked, asked, 0.0, floor) + joint_likelihood(total, asked, -1.0, floor) - whole
                # Rounding must not choose between equal questions.
                if gain > best_gain + 1e-9 * (total[OCCUPANCY] + best_gain):
                    best_gain, best_question, best_side = gain, question, side
            for i in range(n_present):
                for k in range(width):
                    by_symbol[present[i], k] = 0.0
        nodes[node, QUESTION] = best_question
        nodes[node, SIDE] = best_side
        nodes[node, YES_CHILD] = -1
        gains[node] = 0.0
        if best_question >= 0:
            middle = begin  # the rows that answer yes move before it
            for row in range(begin, end):
                if members[best_question, contexts[order[row], best_side]]:
                    order[row], order[middle] = order[middle], order[row]
                    middle += 1
            nodes[node, YES_CHILD] = n_nodes
            gains[node] = best_gain
            nodes[n_nodes, FIRST_ROW], nodes[n_nodes, END_ROW] = begin, middle
            nodes[n_nodes + 1, FIRST_ROW], nodes[n_nodes + 1, END_ROW] = middle, end
            n_nodes += 2
        node += 1
    return n_nodes


@compiled(nogil=True, fastmath=FAST_MATH, error_model="numpy")
def merge_leaves(
    totals: np.ndarray, floor: np.ndarray, max_loss: float, owner: np.ndarray, partner: np.ndarray, scores: np.ndarray
) -> None:
    """Merge the cheapest pair of leaves while it loses less than `max_loss`; `owner` gets each leaf's group.

    Each leaf remembers its cheapest later partner, and looks again only when a merge has touched either. `partner`
    and the two rows of `scores` are working space.
    """
    n_leaves = len(totals)
    likelihood, loss = scores[0], scores[1]
    for leaf in range(n_leaves):
        owner[leaf] = leaf
        partner[leaf] = -1
        likelihood[leaf] = joint_likelihood(totals[leaf], totals[leaf], 0.0, floor)
    kept = gone = -1  # the last pair merged
    while True:
        cheapest = -1
        for leaf in range(n_leaves):
            if owner[leaf] != leaf:
                continue
            first, end = kept, kept + 1  # the partners to try
            if kept < 0 or leaf == kept or partner[leaf] == kept or partner[leaf] == gone:
                first, end = 0, n_leaves
                partner[leaf] = -1
                loss[leaf] = max_loss
            for other in range(max(first, leaf + 1), end):
                if owner[other] == other:
                    apart = likelihood[leaf] + likelihood[other]
                    lost = apart - joint_likelihood(totals[leaf], totals[other], 1.0, floor)
                    if lost < loss[leaf]:
                        partner[leaf] = other
                        loss[leaf] = lost
            if partner[leaf] >= 0 and (cheapest < 0 or loss[leaf] < loss[cheapest]):
                cheapest = leaf
        if cheapest < 0:
            return
        kept, gone = cheapest, partner[cheapest]
        for k in range(totals.shape[1]):
            totals[kept, k] += totals[gone, k]
        likelihood[kept] = joint_likelihood(totals[kept], totals[kept], 0.0, floor)
        for leaf in range(n_leaves):
            if owner[leaf] == gone:
                owner[leaf] = kept
