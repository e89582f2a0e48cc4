"""How late a model puts its boundaries.

Transcripts cannot tell a model from the same one a frame later, so a flat start may settle on either. The audio can:
on average, the spectrum changes fastest at a boundary.
"""

from collections.abc import Sequence

import numpy as np

from coartic.warehouse.models.hmm.model import Model
from coartic.warehouse.models.hmm.training import Example

REACH = 4  # frames on each side of a boundary
_SAMPLE = 300  # utterances


def measure_lag(model: Model, examples: Sequence[Example]) -> float:
    """Return the frames by which boundaries follow the centre of the peak of spectral change around them."""
    offsets = np.arange(-REACH, REACH)
    change = np.zeros(len(offsets))
    for example in examples[:: 1 + len(examples) // _SAMPLE]:
        trellis, _ = model.align(model.graph(example.network), example.frames)
        if trellis:
            boundaries = np.array([segment.start for segment in trellis.segments()])[1:]
            _, first_deltas, _ = np.hsplit(example.frames, 3)
            speed = np.linalg.norm(first_deltas, axis=1)
            change += speed.take(boundaries[:, None] + offsets, mode="clip").sum(axis=0)
    half_height = (change.max() + change.min()) / 2
    peak = np.maximum(change - half_height, 0)
    return -float(np.average(offsets + 0.5, weights=peak)) if peak.any() else 0.0
