import pytest

from coartic.ingest.errors import CoarticError, InputError
from coartic.warehouse.experiments.word_models.vocabulary import Vocabulary, load_vocabulary, read_any_words


@pytest.mark.parametrize(
    ("name", "transcript", "words"),
    [
        ("english", "Two, OH seven.", "two oh seven"),
        ("english", "555-01", "five five five zero one"),
        ("english", "four-two", "four two"),
        ("english", "twenty one", None),
        ("english", "２０24", "two zero two four"),
        ("english", "one,two...“three”", "one two three"),
        ("english", "<s> one <sil> two [sp] </s>", "one two"),
        ("english", "one [laughter] two", None),
        ("english", "one [two]", None),
        ("mandarin", "二零，" * 40, "er4 ling2 " * 40),
        ("mandarin", "幺三，〇 ６ yi1", "yao1 san1 ling2 liu4 yi1"),
    ],
)
def test_transcripts_are_read_in_any_spelling(name, transcript, words):
    assert load_vocabulary(name).read(transcript) == (words and tuple(words.split()))


@pytest.mark.parametrize(
    ("transcript", "words"),
    [
        ("<s> Yes,no <sil> ６ </s>", ("yes", "no", "6")),
        ("'It’s' an x-ray -- 9:30.", ("it's", "an", "x-ray", "9", "30")),
        ("<s> one [laughter] two <sil> </s>", None),
        ("one ++BREATH++", None),
    ],
)
def test_with_no_vocabulary_a_tag_is_never_a_word(transcript, words):
    assert read_any_words(transcript) == words


def test_mandarin_has_the_groups_of_the_papers_table_2():
    vocabulary = load_vocabulary("mandarin")
    for side, table in (("left", "幺 0 17 2 3 4 5 69 8"), ("right", "0 12幺 34 5 6 7 8 9")):
        groups = [tuple(group) for name, group in vocabulary.questions.items() if name.startswith(side)]
        assert groups == [vocabulary.read(group) for group in table.split()]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("yes\nno", "expected TOML"),
        ("words = [1, 2]", "list of words in quotes"),
        ('words = ["yes", "Yes"]', "only once"),
        ('words = ["yes", "no way"]', "must be one word"),
        ('words = ["yes", "no"]\n[context]', "expected only"),
        ('words = ["yes", "no"]\n[contexts]\nleft = [["maybe"]]', "maybe.* is not among"),
    ],
)
def test_a_faulty_file_is_refused(tmp_path, text, message):
    (tmp_path / "words.toml").write_text(text, encoding="utf-8-sig")
    with pytest.raises(InputError, match=message):
        load_vocabulary(tmp_path / "words.toml")


def test_too_many_words_are_refused():
    with pytest.raises(CoarticError, match="2 to 300"):
        Vocabulary(tuple(map(str, range(301))))
