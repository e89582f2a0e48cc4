import pytest
from hypothesis import given
from hypothesis import strategies as st

from coartic.ingest.labels.htk import quote, unquote


@pytest.mark.parametrize("sampa_backslash", [False, True])
@pytest.mark.parametrize(
    ("written", "name"),
    [
        # The four spellings that HTK's HShell.h gives for one string.
        *((written, '"QUOTE') for written in ("'\"QUOTE'", r'"\"QUOTE"', r"\"QUOTE", r"\042QUOTE")),
        ("'a'", "a"),
        ("'", "'"),
        (r"\303\251", "é"),
        (r"\351", r"\xe9"),
        (r"r\\_0", r"r\_0"),
        (r"\\101", r"\101"),
    ],
)
def test_names_are_read_as_htk_reads_them(written, name, sampa_backslash):
    assert unquote(written, sampa_backslash=sampa_backslash) == name


@pytest.mark.parametrize(("written", "strictly"), [(r"r\_0", "r_0"), (r"s\'", "s'"), ("r\\", "r\\")])
def test_labels_keep_the_backslash_of_x_sampa(written, strictly):
    assert unquote(written, sampa_backslash=True) == written
    assert unquote(written) == strictly


@given(st.text("a é\\'\"017\t", min_size=1))
def test_a_quoted_name_is_one_word_that_reads_back(name):
    [word] = quote(name).split()
    assert unquote(word) == name
