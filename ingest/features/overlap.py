"""Divides a long recording into overlapping pieces, which bounds the memory of their analysis."""

from collections.abc import Iterator
from itertools import pairwise


def piece_ranges(count: int, most: int, margin: int) -> Iterator[tuple[range, range]]:
    """Yield the frames of each piece, without and with its margins. The pieces are equal, of up to `most` frames."""
    if count == 0:
        return
    pieces = count // most + 1
    for start, stop in pairwise(count * n // pieces for n in range(pieces + 1)):
        yield range(start, stop), range(max(start - margin, 0), min(stop + margin, count))
