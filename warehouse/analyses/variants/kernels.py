"""The cheapest pairing of a string of surface phones with one path through a sentence's pronunciations."""

import numpy as np

from coartic.ingest.compiling import compiled

# The symbols of nodes that are not phones.
JOIN = -1
UNKNOWN_WORD = -2
NOT_HEARD = -1  # in place of the index of a surface phone
# The costs of a surface phone that pairs with nothing, and of one that an unknown word takes.
INSERTION = 18
ABSORPTION = 12


@compiled(nogil=True)
def cheapest_pairs(
    symbols: np.ndarray, sources: np.ndarray, surface: np.ndarray, substitution: np.ndarray, deletion: np.ndarray
) -> np.ndarray:
    """Return rows of (node, index in `surface` or NOT_HEARD, whether inserted after the node), in order.

    Node 0 is the start, and node n follows `sources[n]`. A JOIN follows node n - 1 too, and ends a choice between
    pronunciations. An UNKNOWN_WORD absorbs any surface phones. `cost[n, j]` is the least cost of reaching node n
    having used j surface phones; the pairs are then traced back from the last cell.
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
    top = len(pairs)  # the rows fill from the last one up
    n = len(symbols) - 1
    j = width - 1
    while n or j:
        symbol, source = symbols[n], sources[n]
        here = cost[n, j]
        if n and symbol == JOIN:
            n = source if cost[source, j] == here else n - 1
            continue
        top -= 1
        pairs[top, 0] = n
        pairs[top, 1] = NOT_HEARD
        pairs[top, 2] = False
        # A deletion is tried first, so that it falls late: at the end of a word, not the start of the next.
        if n and here == cost[source, j] + (0 if symbol == UNKNOWN_WORD else deletion[symbol]):
            n = source
            continue
        j -= 1
        pairs[top, 1] = j
        if n and symbol >= 0 and here == cost[source, j] + substitution[symbol, surface[j]]:
            n = source
        else:
            pairs[top, 2] = True
    return pairs[top:]
