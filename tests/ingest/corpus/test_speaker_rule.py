import pytest

from coartic.warehouse import build
from tests.ingest.writers import PHONES, put_pair, read_all
from tests.warehouse.tiny_corpus import rows


@pytest.mark.parametrize(
    ("lengths", "tier", "expected"),
    [
        ({"ann/a": 59, "ann/b": 61, "ann/c": 62, "bob/d": 59, "bob/e": 61}, "phones", "ann bob"),
        ({"a": 59, "b": 61, "c": 62}, "phones", "a b c"),
        ({"a": 58, "b": 59, "c": 61}, "phones", "speaker"),
        ({"a": 58, "b": 59, "c": 61}, "Ann - phones", "Ann"),
        ({"a": 5, "b": 5}, "Interviewer - phones", "a/Interviewer b/Interviewer"),
        ({"north/a": 400, "north/b": 400, "south/c": 400}, "phones", "north/a north/b south/c"),
        ({"s1/s1a": 400, "s1/s1b": 400, "s2/s2a": 400}, "phones", "s1 s2"),
    ],
)
def test_one_rule_serves_the_whole_corpus(tmp_path, lengths, tier, expected):
    for name, seconds in lengths.items():
        put_pair(tmp_path / name, {tier: PHONES}, seconds=seconds, rate=1000)
    recordings, _ = read_all(tmp_path)
    assert sorted({recording.voices[0].speaker for recording in recordings.values()}) == expected.split()


def test_a_rebuild_renames_old_speakers_when_the_rule_changes(tmp_path):
    corpus, db = tmp_path / "corpus", tmp_path / "a.duckdb"
    put_pair(corpus / "a", seconds=59, rate=8000)
    build(corpus, db)
    assert rows(db, "select speaker from speakers") == [("speaker",)]
    for name in "bc":
        put_pair(corpus / name, seconds=61, rate=8000)
    build(corpus, db)
    assert rows(db, "select speaker from speakers order by 1") == [("a",), ("b",), ("c",)]
