"""The moments of each phone's states and of each speaker, as stored rows."""

import numpy as np
import pyarrow as pa

from coartic.warehouse.models.fits.joined import JoinedFrames
from coartic.warehouse.store.arrow import arrow_table, blob_array, to_numpy


def moment_rows(joined: JoinedFrames, phones: pa.Table) -> tuple[pa.Table, pa.Table]:
    """Return the rows of `stored_state_moments` and `stored_speaker_sums`."""
    stream, width = to_numpy(phones["stream"]), joined.frames.shape[1]
    cuts = ("start_tick", "middle_state_tick", "last_state_tick", "end_tick")
    edges = np.stack([joined.row_from(stream, to_numpy(phones[cut])) for cut in cuts], axis=1)
    sums = joined.sums(edges[:, :3].reshape(-1), edges[:, 1:].reshape(-1))
    counts = np.maximum(sums[0], 1)
    means = sums[1] / counts
    moments = np.stack([sums[0], means, np.maximum(sums[2] / counts - means * means, 0)], axis=1, dtype="<f4")
    states = arrow_table(
        recording_id=joined.recording_ids[stream],
        phone_id=to_numpy(phones["phone_id"]),
        moments=blob_array(moments.reshape(len(stream), -1)),
    )
    firsts = np.flatnonzero(np.diff(to_numpy(phones["part"]), prepend=-1))
    totals = np.add.reduceat(sums, 3 * firsts, axis=1).reshape(3, -1)
    speakers = [phones["speaker"][first].as_py() for first in firsts.tolist()]
    speaker_sums = arrow_table(
        recording_id=np.repeat(joined.recording_ids[stream[firsts]], width),
        speaker=[speaker for speaker in speakers for _ in range(width)],
        is_pooled=np.repeat(to_numpy(phones["is_pooled"])[firsts] != 0, width),
        channel_number=np.tile(np.arange(1, width + 1), len(firsts)),
        n_values=totals[0],
        total=totals[1],
        total_squares=totals[2],
    )
    return states, speaker_sums
