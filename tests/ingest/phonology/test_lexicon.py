import unicodedata

import pytest

from coartic.ingest.errors import InputError
from coartic.ingest.phonology.graphemes import read_graphemes
from coartic.ingest.phonology.lexicon import Pronunciation, read_lexicon
from tests.ingest.workbooks import put_workbook
from tests.shared import shared_data


def lexicon_of(tmp_path, text, name="words.dict", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return read_lexicon(tmp_path / name)


def said(lexicon, word):
    return [" ".join(pronunciation.phones) for pronunciation in lexicon.lookup(word)]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.dict", "it's IH1 T S\nit's(2) IH0 T S\n"),
        ("a.dict", ";;; a note\r\nIT'S  IH1 T S\r\n\r\nIT'S(1)  IH0 T S # weak\r\n"),
        ("a.dict", "# a note\nit’s\tIH1 T S\nIt's\tIH0 T S\nit's\tIH1 T S\n"),
        ("a.dict", "it's 1 IH1 T S\nit's 0,5 IH0 T S\n"),
        ("a.dict", "it's\t1\t0.1\t1.2\t1\tIH1 T S\nit's\tIH0 T S\n"),
        ("a.dict", "IT'S [it's] IH1 T S\nIT'S [it's] 0.2 IH0 T S\n"),
        ("a.csv", "My words\n\nWord;Phones;Probability\nit's;IH1 T S;1\n;;\nit's;IH0 T S;0,5\n"),
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_every_style_gives_the_same_pronunciations(tmp_path, name, text, encoding):
    assert said(lexicon_of(tmp_path, text, name, encoding), "It’s") == ["IH1 T S", "IH0 T S"]


def test_digits_are_phones_and_decimals_are_probabilities(tmp_path):
    lexicon = lexicon_of(tmp_path, "eux 2\noeuf 9 f\nun 0.25 9~\nnull n y l\n")
    assert lexicon.entries["eux"] == [Pronunciation(("2",))]
    assert lexicon.entries["oeuf"] == [Pronunciation(("9", "f"))]
    assert lexicon.entries["un"] == [Pronunciation(("9~",), 0.25)]
    assert said(lexicon, "NULL") == ["n y l"]


@pytest.mark.parametrize(
    ("text", "message"),
    [("a AH\nb\n", r':2: "b" has no phones'), ("a 1.5 AH\n", ":1: .*from 0 to 1"), (";;; only\n", "has no words")],
)
def test_a_bad_lexicon_names_its_line(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        lexicon_of(tmp_path, text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "word,phones\ndog,\ncat,k a t\n"),
        ("a.csv", "word,phones\ndog,\n"),
        ("a.csv", "word,phones,probability\ndog,,1\ncat,k a t,1\n"),
        ("a.dict", "cat 1 k a t\ndog 1\n"),
        ("a.dict", "cat\t1\tk a t\ndog\t1\t\n"),
    ],
)
def test_an_entry_with_no_phones_does_not_make_phones_of_the_probabilities(tmp_path, name, text):
    with pytest.raises(InputError, match=r':2: "dog" has no phones'):
        lexicon_of(tmp_path, text, name)


@pytest.mark.parametrize(
    ("transcript", "words"),
    [
        ("“Well,” he said -- ‘well’...", "well he said well"),
        ("Said 'em, at 9:30 A.M.", "said 'em at 9:30 a.m."),
        ("well-said,he—well x-ray", "well said he well x-ray"),
        ("L’eau! John's well's", "l' eau john's well 's"),
        ("<s> he [Laughter] {NS} 50% </s>", "he [laughter] {ns} 50%"),
        (unicodedata.normalize("NFD", "ÉTÉ?"), "été"),
    ],
)
def test_only_the_punctuation_that_the_lexicon_spells_with_is_kept(tmp_path, transcript, words):
    known = ["well", "he", "said", "'em", "em", "a.m.", "x-ray", "l'", "eau", "'s", "été", "laughter"]
    assert lexicon_of(tmp_path, "".join(f"{word} a\n" for word in known)).words_of(transcript) == words.split()


def test_the_french_lexicon_keeps_its_phones_whole():
    lexicon = read_lexicon(shared_data("lexicons/french-wikipron.tsv"))
    assert lexicon.words_of("L’enfant, aujourd’hui.") == ["l'", "enfant", "aujourd'hui"]
    assert "ɑ̃ f ɑ̃" in said(lexicon, "enfant")


def test_graphemes_spell_by_the_longest_match(tmp_path):
    (tmp_path / "table.csv").write_text("grapheme,phones\nng,ŋ\nng',ŋ ɡ\nx,k s\nh,\n", encoding="utf-8")
    graphemes = read_graphemes(tmp_path / "table.csv")
    words = graphemes.words_of("“Ngoma,” ng'ombe hex-ɛ̃ 12 [cough] вол+ос")
    assert [said(graphemes, word) for word in words] == [
        *(["ŋ o m a"], ["ŋ ɡ o m b e"], ["e k s"], ["ɛ̃"], [], [], ["в о л о с"])
    ]


def test_a_grapheme_listed_twice_is_refused(tmp_path):
    (tmp_path / "table.csv").write_text("grapheme,phones\nch,x\nCH,k\n")
    with pytest.raises(InputError, match=r":3: .*twice"):
        read_graphemes(tmp_path / "table.csv")


@pytest.mark.parametrize(
    ("text", "line"),
    [
        ("ma\tm a\tNOUN\nlo\tl o\tVERB\n", 1),
        ("ma\tN\tm a\n", 1),
        ("ma\tlo\tm a l o\nlo\tl o\n", 1),
        ("a\ta\tDET\nlo\tl o\n", 1),
        ("ma\tm a\nlo\t0.5\tl o\t12\n", 2),
        ("ma m a 0.5\n", 1),
        ("ma m a NOUN\nlo l o ADJ\n", 1),
        ("ma m a 12\nlo l o 1200\n", 2),
    ],
)
def test_a_further_column_is_never_phones(tmp_path, text, line):
    with pytest.raises(InputError, match=f":{line}: has a column besides the word and its phones.*csv"):
        lexicon_of(tmp_path, text)


def test_tabs_may_part_all_the_phones(tmp_path):
    assert said(lexicon_of(tmp_path, "ma\tm\ta\nmalo\t0.5\tm\ta\tl\to\n"), "malo") == ["m a l o"]


def entries_of(lexicon):
    return {word: " ".join(ways[0].phones) for word, ways in lexicon.entries.items()}


@pytest.mark.parametrize(
    ("text", "entries"),
    [
        ("large\tl # _\njar\t_ # r\n", {"large": "l # _", "jar": "_ # r"}),
        ("# DISC\nart # t\nspa s p #\nbar b # r # linking\n", {"art": "# t", "spa": "s p #", "bar": "b # r"}),
        ("ma m a # a loan\nlo l o # old\n", {"ma": "m a", "lo": "l o"}),
        ("a AH0 # 2\nb B IY1 #\n", {"a": "AH0", "b": "B IY1"}),
    ],
)
def test_a_hash_is_a_phone_where_phones_follow_it(tmp_path, text, entries):
    assert entries_of(lexicon_of(tmp_path, text)) == entries


@pytest.mark.parametrize(
    "text",
    [
        "malo\t/malo/\ntiku\t/tiku/\n",
        "malo\t[ˈmalo]\ntiku\t[tiku]\n",
        "read\t/ˈɹid/, /ˈɹɛd/\nwater\t/ˈwɔtɚ/\n",
        "heed hid\nhod hɑd\na ə\n<unk> spn\n",
        "word,phones\n你好,ni3hao3\n",
    ],
)
def test_unspaced_phones_are_refused(tmp_path, text):
    with pytest.raises(InputError, match=r":[12]: .*set the phones apart by spaces"):
        lexicon_of(tmp_path, text)


@pytest.mark.parametrize(
    "text",
    [
        "妈 ma1\n中 zhong1\n",
        "中 zhong\n双 shuang\n",
        "ma maː˧˥\nhoang hwaŋ˨˩\n",
        "eye aɪ\noh OW1\nhour aʊə\n",
        "yes Y\nno N\n",
    ],
)
def test_a_syllable_or_a_short_word_may_be_one_phone(tmp_path, text):
    assert entries_of(lexicon_of(tmp_path, text)) == dict(map(str.split, text.splitlines()))


@pytest.mark.parametrize(
    "text",
    [
        'ma\t"m a\nlo\tl o\n',
        '"ma"\t"""m a"\n"lo"\t"l o"\n',
        'ma,"""m a"\n,\nlo,l o\n',
        'ma;"m a;\nlo;l o;\n',
        'Our lexicon\t\n\nma\t"m a\nlo\tl o\n',
        'Our lexicon\n\nma "m a\nlo l o\n',
        'Word\tClass\tPhones\nma\tN\t"m a\nlo\tV\tl o\n',
        '# word\tphones\nma\t/"m a/\nlo\t[l o]\n',
    ],
)
def test_a_spreadsheets_forms_give_the_same_entries(tmp_path, text):
    assert entries_of(lexicon_of(tmp_path, text, "a.tsv")) == {"ma": '"m a', "lo": "l o"}


def test_a_first_entry_with_no_tab_is_no_title(tmp_path):
    assert list(lexicon_of(tmp_path, "<unk> spn\nzoo z u\n\nma\tm a\nlo\tl o\n").entries) == [
        "<unk>",
        "zoo",
        "ma",
        "lo",
    ]


@pytest.mark.parametrize("header", [[], [["Word", "Phones"]]])
def test_a_lexicon_may_be_a_workbook(tmp_path, header):
    path = put_workbook(tmp_path / "a.xlsx", words=[*header, ["eux", 2], [12, "d u z"]])
    assert entries_of(read_lexicon(path)) == {"eux": "2", "12": "d u z"}


@pytest.mark.parametrize("gap", "\t ")
def test_an_entry_of_two_words_is_one_word_where_a_part_is_missing(tmp_path, gap):
    lexicon = lexicon_of(tmp_path, "new york|n u j o k\nma lo|m a l o\nlo|l o\nma|m a\nnew|n u\n".replace("|", gap))
    assert lexicon.words_of("New York, ma lo new") == ["new york", "ma", "lo", "new"]
    assert (said(lexicon, "new york"), said(lexicon, "ma")) == (["n u j o k"], ["m a"])


def test_a_row_with_no_word_is_refused(tmp_path):
    with pytest.raises(InputError, match=":2: this row has no word"):
        lexicon_of(tmp_path, "ma\tm a\n\tm a l o\nlo\tl o\n")
