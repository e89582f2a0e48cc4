import random

import numpy as np
import pytest

from coartic.ingest.errors import CoarticError
from coartic.warehouse.store import frames as stored_frames
from coartic.warehouse.store.database import transaction
from coartic.warehouse.store.frames import StoredFrames


@pytest.mark.parametrize("near_rows", [1, 100_000])
def test_any_streams_come_back_whole_in_the_order_asked_committed_or_not(own_db, monkeypatch, near_rows):
    monkeypatch.setattr(stored_frames, "_NEAR_ROWS", near_rows)
    with transaction(own_db) as con:
        con.execute("insert into stored_frames select * replace (2 as audio_channel) from stored_frames")
        stored = StoredFrames(con, "mfcc")
        streams = random.Random(0).sample([stream for batch in stored.batches(50_000) for stream in batch], 30)
        assert {audio_channel for _, audio_channel in streams} == {0, 2}
        *matrices, absent = stored.load([*streams, (1, 0)])
        assert absent.shape == (0, 13)
        query = "select channels from stored_frames where recording_id = ? and audio_channel = ? order by frame"
        for stream, matrix in zip(streams, matrices, strict=True):
            assert np.array_equal(matrix, [row for (row,) in con.execute(query, stream).fetchall()])


def test_streams_whose_rows_are_mingled_come_back_whole(own_db):
    with transaction(own_db) as con:
        streams = list(StoredFrames(con, "mfcc").extents)[::5]
        expected = StoredFrames(con, "mfcc").load(streams)
        con.execute("create temp table mingled as from stored_frames order by hash(frame, recording_id)")
        con.execute("delete from stored_frames; insert into stored_frames from mingled")
        assert all(map(np.array_equal, StoredFrames(con, "mfcc").load(streams), expected))
        con.execute("delete from stored_frames where frame = 7")
        with pytest.raises(CoarticError, match="missing or repeated"):
            StoredFrames(con, "mfcc")
