"""A corpus's frames in one array, from which windows are gathered as they are needed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view


@dataclass(frozen=True)
class Frames:
    """Each utterance is padded with `margin` copies of its edge frames, so no window reaches into another."""

    values: np.ndarray
    starts: np.ndarray
    lengths: np.ndarray

    @classmethod
    def join(cls, utterances: Sequence[np.ndarray], margin: int) -> "Frames":
        lengths = np.array([len(frames) for frames in utterances])
        starts = np.cumsum(lengths + 2 * margin) - lengths - margin
        values = np.empty((starts[-1] + lengths[-1] + margin, utterances[0].shape[1]), np.float16)
        for start, frames in zip(starts, utterances, strict=True):
            values[start - margin : start + len(frames) + margin] = np.pad(frames, ((margin, margin), (0, 0)), "edge")
        return cls(values, starts, lengths)

    def rows(self, utterance: int) -> np.ndarray:
        return self.starts[utterance] + np.arange(self.lengths[utterance])

    def windows(self, rows: np.ndarray, width: int) -> np.ndarray:
        """Return the `width` frames centred on each row, flattened."""
        channels = self.values.shape[1]
        return sliding_window_view(self.values.reshape(-1), width * channels)[::channels][rows - width // 2]
