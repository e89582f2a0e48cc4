"""The cheapest pairing of a string of surface phones with one path through a sentence's pronunciations."""

import numpy as np
from numba import njit

JOIN, UNKNOWN_WORD = -1, -2
INSERTION, ABSORPTION = 18, 12


@njit(cache=True, nogil=True)
def cheapest_pairs(
    symbols: np.ndarray, sources: np.ndarray, surface: np.ndarray, substitution: np.ndarray, deletion: np.ndarray
) -> np.ndarray:
    """Return rows of (node, index in `surface` or -1, whether inserted after the node), in order.

    Node 0 is the start, and node n follows `sources[n]`. A JOIN follows node n - 1 too, and ends a choice between
    pronunciations. An UNKNOWN_WORD absorbs any surface phones.
    """
    width = len(surface) + 1
    cost = np.empty((len(symbols), width), np.int32)
    for j in range(width):
        cost[0, j] = j * INSERTION
    for n in range(1, len(symbols)):
        symbol, source = symbols[n], sources[n]
        for j in range(width):
            best = cost[source, j]
            if symbol == JOIN:
                best = min(best, cost[n - 1, j])
            elif symbol == UNKNOWN_WORD:
                if j:
                    best = min(best, cost[n, j - 1] + ABSORPTION)
            else:
                best += deletion[symbol]
                if j:
                    paired = cost[source, j - 1] + substitution[symbol, surface[j - 1]]
                    best = min(best, paired, cost[n, j - 1] + INSERTION)
            cost[n, j] = best

    pairs = np.empty((len(symbols) + width, 3), np.int64)
    n, j, top = len(symbols) - 1, width - 1, len(pairs)
    while n or j:
        symbol, source, here = symbols[n], sources[n], cost[n, j]
        if n and symbol == JOIN:
            n = source if cost[source, j] == here else n - 1
            continue
        top -= 1
        pairs[top, 0], pairs[top, 1], pairs[top, 2] = n, -1, 0
        # A deletion is tried first, so that it falls late: at the end of a word, not the start of the next.
        if n and here == cost[source, j] + (0 if symbol == UNKNOWN_WORD else deletion[symbol]):
            n = source
            continue
        j -= 1
        pairs[top, 1] = j
        if n and symbol >= 0 and here == cost[source, j] + substitution[symbol, surface[j]]:
            n = source
        else:
            pairs[top, 2] = 1
    return pairs[top:]
