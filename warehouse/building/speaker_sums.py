"""Adds up the frames inside each speaker's speech phones, from which views take the speaker's mean and deviation."""

import numpy as np
import pyarrow as pa

from coartic.warehouse.models.fits.joined import JoinedFrames
from coartic.warehouse.store.arrow import arrow_table, to_numpy


def speaker_sum_rows(joined: JoinedFrames, phones: pa.Table) -> pa.Table:
    """Return the rows of `stored_speaker_sums`, given those of `build/phone_spans.sql`.

    Each adds up a `part`: the run of phones that share a stream and a speaker, and are all pooled or all not.
    """
    stream = to_numpy(phones["stream"])
    starts, ends = (joined.row_from(stream, to_numpy(phones[edge])) for edge in ("start_tick", "end_tick"))
    first_phones = np.flatnonzero(np.diff(to_numpy(phones["part"]), prepend=-1))
    counts, totals, squares = np.add.reduceat(joined.sums(starts, ends), first_phones, axis=1).reshape(3, -1)
    n_channels = joined.frames.shape[1]
    speakers = [phones["speaker"][first].as_py() for first in first_phones.tolist()]
    return arrow_table(
        recording_id=np.repeat(joined.recording_ids[stream[first_phones]], n_channels),
        speaker=[speaker for speaker in speakers for _ in range(n_channels)],
        is_pooled=np.repeat(to_numpy(phones["is_pooled"])[first_phones] != 0, n_channels),
        channel_number=np.tile(np.arange(1, n_channels + 1), len(first_phones)),
        n_values=counts,
        total=totals,
        total_squares=squares,
    )
