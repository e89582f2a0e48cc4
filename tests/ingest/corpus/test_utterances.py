from itertools import accumulate, pairwise

from hypothesis import given
from hypothesis import strategies as st

from coartic.ingest.corpus.utterances import cut, until_enough
from coartic.ingest.records import Interval


@given(st.lists(st.tuples(st.integers(0, 30), st.integers(1, 20)), max_size=30), st.integers(1, 25), st.integers(5, 99))
def test_utterances_hold_every_label_once_and_no_long_gap(gaps_and_lengths, long_gap, long_length):
    edges = list(accumulate(step for pair in gaps_and_lengths for step in pair))
    labels = [Interval(start, end, "w") for start, end in zip(edges[::2], edges[1::2], strict=True)]
    duration = max(edges, default=0) + 3
    utterances = cut(labels, duration, long_gap, long_length)
    assert [label for utterance in utterances for label in utterance.timed] == labels
    assert all(first.end <= second.start for first, second in pairwise(utterances))
    for start, end, text, timed in utterances:
        assert 0 <= timed[0].start - start <= long_gap // 2 and 0 <= end - timed[-1].end <= long_gap // 2
        assert start >= 0 and end <= duration and len(text.split()) == len(timed)
        assert all(second.start - first.end < long_gap for first, second in pairwise(timed))
    n_long_gaps = sum(second.start - first.end >= long_gap for first, second in pairwise(labels))
    assert len(cut(labels, duration, long_gap)) == n_long_gaps + bool(labels)


def test_a_sample_reads_no_more_than_it_needs():
    items = iter([2, 2, 2, 2])
    assert list(until_enough(items, float, 3)) == [2, 2]
    assert list(items) == [2, 2]
