import pytest

from coartic.ingest.clusters import read_clusters
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.errors import CoarticError, InputError
from coartic.ingest.phonology.graphemes import read_graphemes
from coartic.ingest.phonology.lexicon import read_lexicon
from coartic.ingest.phonology.phonesets import load_phone_set
from coartic.ingest.phonology.rules.reader import rules_for
from coartic.ingest.text import decode

LEGACY = [("cp1252", "déménagé"), ("cp1252", "¿Qué?"), ("cp1250", "řeč"), ("cp1251", "мало"), ("gbk", "你好")]


@pytest.mark.parametrize("given", [None, "cp1251"])
@pytest.mark.parametrize("written", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_unicode_is_read_as_such_whatever_encoding_is_given(written, given):
    assert decode("o β\r\nθ\rм\n".encode(written), "a.lab", given) == "o β\nθ\nм\n"


@pytest.mark.parametrize(("encoding", "word"), LEGACY)
def test_other_text_is_refused_with_its_line_until_its_encoding_is_given(encoding, word):
    data = f"one\r\ntwo\r{word}".encode(encoding)
    with pytest.raises(InputError, match=r"a\.txt:3: is not Unicode; .*--encoding"):
        decode(data, "a.txt")
    assert decode(data, "a.txt", encoding) == f"one\ntwo\n{word}"


@pytest.mark.parametrize("data", [b"one\n\x81", b"one\n\0\0\0two", "one\ntwo".encode("utf-16")[:-1]])
def test_a_file_that_fits_neither_is_refused(data):
    with pytest.raises(InputError, match=r"a\.txt:2: is not Unicode"):
        decode(data, "a.txt")
    with pytest.raises(InputError, match="is neither Unicode nor cp1252"):
        decode(data, "a.txt", "cp1252")


@pytest.mark.parametrize("name", ["ansii", "hex", "undefined"])
def test_an_unknown_encoding_is_refused_though_no_file_needs_it(name):
    with pytest.raises(CoarticError, match=f'--encoding "{name}" is unknown'):
        CorpusOptions(encoding=name)
    with pytest.raises(CoarticError, match=f'--encoding "{name}" is unknown'):
        decode(b"plain", "a.txt", name)


@pytest.fixture
def cyrillic(tmp_path):
    def write(name, text):
        (tmp_path / name).write_text(text, encoding="cp1251")
        return tmp_path / name

    return write


@pytest.mark.parametrize(("name", "text"), [("a.dict", "да д а"), ("a.csv", "word,phones\nда,д а")])
def test_a_lexicon_and_its_rules_take_the_encoding(cyrillic, name, text):
    lexicon = read_lexicon(cyrillic(name, text), "cp1251")
    assert lexicon.lookup("да")[0].phones == ("д", "а")
    assert rules_for(cyrillic("a.rules", "выпадение: а -> 0"), lexicon).classes == ["выпадение"]


def test_tables_of_graphemes_and_phones_take_the_encoding(cyrillic):
    assert read_graphemes(cyrillic("g.csv", "grapheme,phones\nя,й а"), "cp1251").lookup("я")[0].phones == ("й", "а")
    assert load_phone_set(["д"], cyrillic("p.csv", "phone,ipa\nд,d"), "cp1251").phones["д"].broad_class == "stop"


@pytest.mark.parametrize(
    "files",
    [
        {"a.csv": "phone,cluster\nд,1"},
        {"hmmdefs": '~h "д" <STATE> 2 <ENDHMM>', "tiedlist": "д"},
        {"tree": "ContextDependency 1 0 ToPdf CE 0 EndContextDependency", "phones.txt": "д 1"},
    ],
)
def test_clusters_take_the_encoding(cyrillic, files):
    main, *_ = [cyrillic(name, text) for name, text in files.items()]
    _, clusters = read_clusters(main, encoding="cp1251")
    assert clusters.symbols == {"д"}
