"""The frames of several audio streams in one matrix."""

from dataclasses import dataclass

import numpy as np

from coartic.ingest.timing import FrameGrid


@dataclass(frozen=True)
class JoinedFrames:
    """One feature set's frames for several streams, end to end. Stream `s` has rows `offsets[s]:offsets[s + 1]`."""

    frames: np.ndarray
    offsets: np.ndarray
    grid: FrameGrid
    recording_ids: np.ndarray
    audio_channels: np.ndarray

    def row_from(self, stream: np.ndarray, ticks: np.ndarray) -> np.ndarray:
        """Return the row of each stream's first frame at or after a time."""
        first = self.offsets[stream]
        return np.clip(first + self.grid.frame_from(ticks), first, self.offsets[stream + 1])

    def sums(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """Return the counts, sums and sums of squares over spans of rows, shaped (3, spans, channels)."""
        from coartic.warehouse.models.sums import add_spans  # loads Numba, which an unchanged build does without

        sums = np.zeros((3, len(starts), self.frames.shape[1]))
        add_spans(self.frames, starts, ends, sums)
        return sums
