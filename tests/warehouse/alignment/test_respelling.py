import os

import pytest

from coartic.ingest.phonology.lexicon import Lexicon, Pronunciation
from coartic.warehouse.alignment.options import AlignOptions
from coartic.warehouse.alignment.respelling import bind_rules, respell
from coartic.warehouse.alignment.spelling import Speller, load_speller


@pytest.fixture
def speller():
    return Speller(Lexicon({"ad": [Pronunciation(("a", "d"), 0.5)], "ts": [Pronunciation(("t", "s"))]}))


def variants_of_ad(speller, rules, trained="adts"):
    [word] = respell([speller.word("ad")], speller, str(rules), trained)
    return {"".join(phone.label for phone in form.phones): form.probability for form in word.variants}


def test_an_optional_variant_is_less_likely_and_needs_a_model_of_each_phone(speller, tmp_path):
    rules = tmp_path / "my.rules"
    rules.write_text("x: d ~> t")
    assert variants_of_ad(speller, rules) == {"ad": 0.5, "at": pytest.approx(0.05)}
    assert variants_of_ad(speller, rules, trained="ad") == {"ad": 0.5}


def test_rules_are_parsed_once_until_their_file_is_edited(speller, tmp_path):
    rules = tmp_path / "my.rules"
    rules.write_text("x: d -> t")
    assert variants_of_ad(speller, rules) == {"at": 0.5}
    assert bind_rules(speller, str(rules)) is bind_rules(speller, str(rules))
    before = rules.stat()
    rules.write_text("x: d -> s")
    os.utime(rules, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert variants_of_ad(speller, rules) == {"as": 0.5}


def test_rules_pass_over_noises_and_rewrite_the_extra_lexicons_words(tmp_path):
    files = {
        "lexicon": "dad D AE D ‿\nteeth T IY TH\n",
        "extra_lexicon": "hm spn\nadd AE1 D\n",
        "rules": "ignore ‿\nx: D -> T / AE _",
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    speller = load_speller(AlignOptions(noise_labels="achoo", **{name: tmp_path / name for name in files}))
    words = [speller.word("dad"), *speller.parts("achoo"), speller.word("hm"), speller.word("add")]
    respelt = respell(words, speller, str(tmp_path / "rules"), ())
    assert [word.labels for word in respelt] == ["D AE T", "achoo", "spn", "AE1 T"]
