"""A corpus's frames in one array, from which windows are gathered as they are needed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

MAX_STRETCH = 1.35  # in training, a window is read up to this many times faster or slower


@dataclass(frozen=True)
class PaddedFrames:
    """Utterance `u` is `lengths[u]` rows of `values`, from `starts[u]`.

    Each is padded with copies of its edge frames, so that no window reaches into another.
    """

    values: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def join(cls, utterances: Sequence[np.ndarray], widest: int) -> "PaddedFrames":
        margin = math.ceil(widest // 2 * MAX_STRETCH)
        lengths = np.array([len(frames) for frames in utterances])
        starts = np.cumsum(lengths + 2 * margin) - lengths - margin
        values = np.empty((starts[-1] + lengths[-1] + margin, utterances[0].shape[1]), np.float16)
        for start, frames in zip(starts, utterances, strict=True):
            values[start - margin : start + len(frames) + margin] = np.pad(frames, ((margin, margin), (0, 0)), "edge")
        return cls(values, starts, lengths)

    def rows(self, utterance: int) -> np.ndarray:
        return self.starts[utterance] + np.arange(self.lengths[utterance])

    def windows(self, rows: np.ndarray, width: int, random: np.random.Generator | None = None) -> np.ndarray:
        """Return the `width` frames centred on each row. With `random`, each side is read at a tempo of its own."""
        offsets = np.arange(width) - width // 2
        if random is not None:
            tempos = MAX_STRETCH ** random.uniform(-1, 1, (len(rows), 2))
            tempo_of_frame = tempos.repeat([width // 2, width - width // 2], axis=1)
            offsets = np.rint(offsets * tempo_of_frame).astype(np.int64)
        return self.values.take(rows[:, None] + offsets, axis=0)
