from itertools import accumulate, pairwise

import parselmouth
import pytest
from hypothesis import given
from hypothesis import strategies as st
from praatio import textgrid as praatio

from coartic.ingest.errors import InputError
from coartic.ingest.labels.files import read_tiers
from coartic.ingest.labels.textgrid import parse_textgrid, write_textgrid
from coartic.ingest.records import Interval, Tier
from tests.ingest.writers import PHONES, WORDS, put, spans, textgrid
from tests.shared import shared_data

FORMS = ["long", "short", "tabs", "comments", "chronological", "binary"]
LABELS = st.text('ab "!\n[]=1.-ʃé𝼊', max_size=6)


@st.composite
def tier_rows(draw):
    edges = list(accumulate(draw(st.lists(st.integers(1, 10**8), max_size=6)), initial=0))
    return [(start / 1e7, end / 1e7, draw(LABELS)) for start, end in pairwise(edges)]


def tiers_of(content):
    data = content if isinstance(content, bytes) else content.encode()
    return [(tier.name, spans(tier.intervals())) for tier in parse_textgrid(data, "x.TextGrid")]


def praat_tiers(path):
    """Return the tiers as Praat itself reads them."""
    grid, call = parselmouth.read(str(path)), parselmouth.praat.call
    tiers = []
    for tier in range(1, call(grid, "Get number of tiers") + 1):
        if call(grid, "Is interval tier", tier):
            count, queries = call(grid, "Get number of intervals", tier), ("start time", "end time", "label")
            rows = [[call(grid, f"Get {what} of interval", tier, n + 1) for what in queries] for n in range(count)]
        else:
            count, queries = call(grid, "Get number of points", tier), ("time", "time", "label")
            rows = [[call(grid, f"Get {what} of point", tier, n + 1) for what in queries] for n in range(count)]
        tiers.append(
            (call(grid, "Get tier name", tier), [(round(a * 1e7), round(b * 1e7), text) for a, b, text in rows])
        )
    return tiers


@given(st.lists(st.tuples(LABELS, tier_rows()), max_size=3), st.sampled_from(FORMS))
def test_every_form_gives_the_tiers_that_were_written(tiers, form):
    assert tiers_of(textgrid(tiers, form)) == tiers


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-16-le"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_encodings_and_line_ends(encoding, line_end):
    tiers = [("mots", [(0, 0.1, "été"), (0.1, 0.2, "cœur\nçà")])]
    text = "\ufeff" * (encoding == "utf-16-be") + textgrid(tiers).replace("\n", line_end)
    assert tiers_of(text.encode(encoding)) == tiers


def test_odd_ways_to_write_a_time():
    written = textgrid({"phones": [("-0", "1e-05", "a"), ("1E-5", "0,5", "b")]})
    assert tiers_of(written) == [("phones", [(0, 1e-5, "a"), (1e-5, 0.5, "b")])]


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("xmax = 0.2", "xmax = 0.2.1", 21, "expected a time"),
        ("size = 4", "size = 3", 28, "expected the end of the file"),
        ("size = 4", "size = 4000000000", 30, "cut off"),
        ('"k"', "k", 24, "expected a label"),
        ("ooTextFile", "text", 1, "does not start as a TextGrid"),
    ],
)
def test_a_fault_is_named_with_its_line(old, new, line, cause):
    with pytest.raises(InputError, match=cause) as caught:
        tiers_of(textgrid({"phones": PHONES}).replace(old, new))
    assert caught.value.line == line


@pytest.mark.parametrize("folder", ["praatio", "praat", "rpraat", "mfa", "ljspeech/mfa"])
def test_real_textgrids_are_read_as_praat_reads_them(folder):
    paths = sorted(shared_data(f"formats/{folder}").glob("*.TextGrid"))
    assert paths
    for path in paths:
        ours = [(tier.name, tier.intervals()) for tier in read_tiers(path)]
        if path.stem == "texio2":  # it has a stray number, at which Praat stops
            assert ours == [("test", [(0, 5051115, "ad"), (5051115, 10**7, "sd")])]
        else:
            assert ours == praat_tiers(path), path


def test_a_binary_file_from_praat_with_wide_characters(tmp_path):
    path = put(tmp_path / "a.TextGrid", textgrid({"é": [(0, 0.1, "𝼊ʃ"), (0.1, 0.2, "é"), (0.2, 0.3, "a")]}))
    expected = tiers_of(path.read_bytes())
    parselmouth.read(str(path)).save_as_binary_file(str(path))
    assert tiers_of(path.read_bytes()) == expected


def test_praat_and_praatio_open_what_is_written(tmp_path):
    tiers = [
        Tier("words", [Interval(100, 300, 'a "ʃ"\nb'), Interval(200, 400, "over")], "Ann"),
        Tier("tones", [Interval(5, 5, "H*")]),
        Tier("empty", []),
    ]
    write_textgrid(path := tmp_path / "a.TextGrid", tiers, 500)
    assert praat_tiers(path) == [
        ("Ann - words", [(0, 100, ""), (100, 300, 'a "ʃ"\nb'), (300, 500, "")]),
        ("Ann - words", [(0, 200, ""), (200, 400, "over"), (400, 500, "")]),
        ("tones", [(5, 5, "H*")]),
        ("empty", [(0, 500, "")]),
    ]
    write_textgrid(path, [Tier("words", [Interval(round(a * 1e7), round(b * 1e7), w) for a, b, w in WORDS])], 10**7)
    assert [tuple(entry) for entry in praatio.openTextgrid(str(path), False).getTier("words").entries] == WORDS
