import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from coartic.warehouse.models.ranges import joined_ranges


@given(st.lists(st.tuples(st.integers(0, 1000), st.integers(0, 5))), st.sampled_from([np.int32, np.int64]))
def test_ranges_are_joined_end_to_end(spans, dtype):
    starts, lengths = np.array(spans, np.int64).reshape(-1, 2).T
    rows = joined_ranges(starts, lengths, dtype)
    assert rows.tolist() == [row for start, length in spans for row in range(start, start + length)]
    assert rows.dtype == dtype
