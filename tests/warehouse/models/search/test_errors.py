import jiwer
from hypothesis import given
from hypothesis import strategies as st

from coartic.warehouse.models.search.errors import Errors, count_errors, edit_pairs

words = st.lists(st.sampled_from("abcd"), max_size=12)


@given(words.filter(bool), words)
def test_error_counts_match_jiwer(reference, hypothesis):
    peer = jiwer.process_words(" ".join(reference), " ".join(hypothesis))
    errors = count_errors(reference, hypothesis)
    assert errors.total == peer.substitutions + peer.deletions + peer.insertions
    assert errors.hits >= peer.hits


@given(words, words)
def test_pairs_hold_both_sequences_in_order(reference, hypothesis):
    pairs = edit_pairs(reference, hypothesis)
    assert [said for said, _ in pairs if said] == reference
    assert [heard for _, heard in pairs if heard] == hypothesis


def test_a_tie_goes_to_the_pairing_with_more_hits():
    assert count_errors("ab", "bc") == Errors(hits=1, substitutions=0, deletions=1, insertions=1)
