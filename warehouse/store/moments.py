"""The moments of each phone's states and of each speaker, as stored rows."""

import numpy as np
import pyarrow as pa

from coartic.warehouse.models.fits.joined import JoinedFrames
from coartic.warehouse.store.arrow import arrow_table, blob_array, to_numpy

_STATE_EDGES = ("start_tick", "middle_state_tick", "last_state_tick", "end_tick")
_STATES_PER_PHONE = len(_STATE_EDGES) - 1


def moment_rows(joined: JoinedFrames, phones: pa.Table) -> tuple[pa.Table, pa.Table]:
    """Return the rows of `stored_state_moments` and `stored_speaker_sums`, given those of `build/phone_spans.sql`."""
    stream = to_numpy(phones["stream"])
    edges = np.stack([joined.row_from(stream, to_numpy(phones[edge])) for edge in _STATE_EDGES], axis=1)
    state_sums = joined.sums(starts=edges[:, :-1].reshape(-1), ends=edges[:, 1:].reshape(-1))
    recording_ids = joined.recording_ids[stream]
    return _state_rows(phones, recording_ids, state_sums), _speaker_rows(phones, recording_ids, state_sums)


def _state_rows(phones: pa.Table, recording_ids: np.ndarray, state_sums: np.ndarray) -> pa.Table:
    """A phone's blob holds (states, count and mean and variance, channels)."""
    counts, totals, squares = state_sums
    divisors = np.maximum(counts, 1)
    means = totals / divisors
    variances = np.maximum(squares / divisors - means * means, 0)
    moments = np.stack([counts, means, variances], axis=1, dtype="<f4")
    return arrow_table(
        recording_id=recording_ids,
        phone_id=to_numpy(phones["phone_id"]),
        moments=blob_array(moments.reshape(phones.num_rows, -1)),
    )


def _speaker_rows(phones: pa.Table, recording_ids: np.ndarray, state_sums: np.ndarray) -> pa.Table:
    """Add up each `part`: the run of phones that share a stream and a speaker, and are all pooled or all not."""
    n_channels = state_sums.shape[2]
    first_phones = np.flatnonzero(np.diff(to_numpy(phones["part"]), prepend=-1))
    counts, totals, squares = np.add.reduceat(state_sums, _STATES_PER_PHONE * first_phones, axis=1).reshape(3, -1)
    speakers = [phones["speaker"][first].as_py() for first in first_phones.tolist()]
    return arrow_table(
        recording_id=np.repeat(recording_ids[first_phones], n_channels),
        speaker=[speaker for speaker in speakers for _ in range(n_channels)],
        is_pooled=np.repeat(to_numpy(phones["is_pooled"])[first_phones] != 0, n_channels),
        channel_number=np.tile(np.arange(1, n_channels + 1), len(first_phones)),
        n_values=counts,
        total=totals,
        total_squares=squares,
    )
