import re

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from coartic.ingest.ranges import joined_ranges, range_owners, true_runs


@given(st.lists(st.tuples(st.integers(0, 1000), st.integers(0, 5))), st.sampled_from([np.int32, np.int64]))
def test_ranges_are_joined_end_to_end(spans, dtype):
    starts, lengths = np.array(spans, np.int64).reshape(-1, 2).T
    rows = joined_ranges(starts, lengths, dtype)
    assert rows.tolist() == [row for start, length in spans for row in range(start, start + length)]
    assert rows.dtype == dtype
    assert range_owners(lengths).tolist() == [span for span, (_, length) in enumerate(spans) for _ in range(length)]


@given(st.text("01"))
def test_runs_are_those_that_a_pattern_finds(text):
    flags = np.array([character == "1" for character in text], bool)
    assert true_runs(flags).tolist() == [list(found.span()) for found in re.finditer("1+", text)]
