from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from coartic.ingest.phonology.lexicon import read_lexicon
from coartic.ingest.phonology.rules import lexicons
from coartic.ingest.phonology.rules.reader import read_rules
from coartic.warehouse import compare_pronunciations, expand_lexicon
from coartic.warehouse.analyses.variants.comparison import Comparer
from coartic.warehouse.analyses.variants.kernels import INSERTION
from coartic.warehouse.store.database import open_warehouse
from tests.ingest.writers import put, textgrid
from tests.shared import shared_data

LEXICON = "sauve\ts o v\nqui\tk i\npeut\tp ø\npeut\tp ø t ‿\ncapable\tk a p a b l\nêtre\tɛ t ʁ\n"


@pytest.fixture
def lexicon(tmp_path):
    put(tmp_path / "french.dict", LEXICON)
    return tmp_path / "french.dict"


def rows(db, query):
    with open_warehouse(db) as con:
        return con.execute(query).fetchall()


@pytest.fixture(scope="module")
def comparer():
    return Comparer(read_rules("french", "atds"))


spelling = st.lists(st.sampled_from("atds"), min_size=1, max_size=3).map(tuple)


@given(st.lists(st.lists(spelling, min_size=1, max_size=3), min_size=1, max_size=3), st.text("atds", max_size=7))
def test_the_pairing_is_the_cheapest_over_every_choice_of_base_forms(comparer, words, surface):
    def cost(old, new):
        if old and new:
            return comparer._substitution[comparer._numbers[old], comparer._numbers[new]]
        return comparer._deletion[comparer._numbers[old]] if old else INSERTION

    def distance(canonical):
        row = np.arange(len(surface) + 1) * INSERTION
        for old in canonical:
            above, row = row, [row[0] + cost(old, None)]
            for j, new in enumerate(surface):
                row.append(min(above[j] + cost(old, new), above[j + 1] + cost(old, None), row[j] + INSERTION))
        return row[-1]

    pairs = comparer.compare(words, list(surface))
    assert "".join(pair.surface or "" for pair in pairs) == surface
    assert all(tuple(p.canonical for p in pairs if p.word == n and p.canonical) in one for n, one in enumerate(words))
    assert sum(cost(pair.canonical, pair.surface) for pair in pairs) == min(
        distance(sum(choice, ())) for choice in product(*words)
    )


def differences(canonical, heard, rules="english"):
    comparer = Comparer(read_rules(rules, [*canonical.split(), "AH0", "IY1", "DH", "NG"], heard.split()))
    pairs = comparer.compare([[tuple(canonical.split())]], heard.split())
    changed = [pair for pair in pairs if pair.canonical != pair.surface]
    return [(pair.canonical, pair.surface, pair.rule and pair.rule.variant_class) for pair in changed]


@pytest.mark.parametrize(
    ("canonical", "heard", "expected"),
    [
        ("D AA1 R K T", "dcl d aa r kcl t", []),
        ("JH AH1 JH", "dcl jh ah dcl jh", []),
        ("B AH1 T AH0 N", "b ah q en", []),
        ("AO1 T AH0 M", "q ao dx em", []),
        ("S UW1 T", "s ux tcl q", []),
        ("HH IH1 R", "hv ih axr", []),
        ("Y IH1 R Z AH0", "y ih er z ix", []),
        ("R OW1 Z IH0 Z", "r ow z ix z", []),
        ("R OW1 Z IH0 Z", "r ow z ax z", [("IH", "AH", "neutralised_vowel")]),
        ("AE1 K T S", "ae kcl k s", [("T", None, "deleted_plosive")]),
        ("AE1 N D", "ae n q", [("D", None, "deleted_plosive")]),
        ("AE1 D S", "ae tcl s", [("D", "T", "devoicing")]),
    ],
)
def test_closures_and_allophones_are_no_differences_and_hide_none(canonical, heard, expected):
    assert differences(canonical, heard) == expected


def test_an_allophone_that_the_rules_name_is_a_phone(tmp_path):
    put(tmp_path / "my.rules", "phones DX\nflapped: T ~> DX\n")
    assert differences("AO1 T AH0 M", "ao dx ax m", tmp_path / "my.rules") == [("T", "DX", "flapped")]


def test_a_stop_spans_its_closure_and_its_release(tmp_path):
    phones = [(n / 10, (n + 1) / 10, label) for n, label in enumerate(["kcl", "k", "iy", "pcl"])]
    put(tmp_path / "corpus/one.TextGrid", textgrid({"words": [(0, 0.4, "keep")], "phones": phones}))
    put(tmp_path / "en.dict", "keep K IY1 P\nthe DH AH0\n")
    db = tmp_path / "v.duckdb"
    compare_pronunciations(tmp_path / "corpus", db, lexicon=tmp_path / "en.dict", rules="english")
    query = "select surface, start_time, end_time from pronunciation_pairs order by start_time"
    assert rows(db, query) == [("K", 0, 0.2), ("IY", 0.2, 0.3), ("P", 0.3, 0.4)]


def test_a_word_tier_says_whose_a_shared_stop_or_an_insertion_is(tmp_path):
    labels = ["n", "aa", "tcl", "t", "uw", "jh", "y", "uw"]
    phones = [(n / 10, (n + 1) / 10, label) for n, label in enumerate(labels)]
    words = [(0, 0.3, "not"), (0.3, 0.5, "to"), (0.5, 0.8, "you")]
    put(tmp_path / "corpus/one.TextGrid", textgrid({"words": words, "phones": phones}))
    put(tmp_path / "en.dict", "not N AA1 T\nto T UW1\nyou Y UW1\nthe DH AH0\n")
    compare_pronunciations(
        tmp_path / "corpus", db := tmp_path / "v.duckdb", lexicon=tmp_path / "en.dict", rules="english"
    )
    assert rows(db, "select word, canonical, surface from pronunciation_pairs where change != 'none'") == [
        ("you", None, "JH")
    ]


def test_a_table_of_transcriptions_gives_the_planted_rates(tmp_path, lexicon, cli):
    put(
        tmp_path / "said.csv",
        "id,speaker,words,surface\n"
        "a,Ann,Sauve qui peut!,sof ki p2\n"
        "b,Ann,sauve Zoé,sof zo e\n"
        "c,Bob,peut être capable,p2 tE tR@ ka pab\n"
        "d,Bob,qui,k%\n",
    )
    db = tmp_path / "v.duckdb"
    done = cli("variants", tmp_path / "said.csv", "--lexicon", lexicon, "--rules", "french", "--db", db)
    assert 'said.csv:5: "%" is no phone' in done.err
    assert "devoicing" in done.out
    assert rows(db, "from variant_summary") == [("table", 7, 1, 22, 4, 3, 0.75, 3 / 22, False)]
    changes = "select recording, prev_phone, canonical, surface, next_phone, variant_class from pronunciation_pairs"
    assert rows(db, f"{changes} where change != 'none' order by stretch, pair_number") == [
        ("a", "o", "v", "f", "k", "devoicing"),
        ("b", "o", "v", "f", "spn", "unexplained"),
        ("c", "ʁ", None, "ə", "k", "added_schwa"),
        ("c", "b", "l", None, "sil", "deleted_final_liquid"),
    ]
    assert rows(db, "select speaker, rate from variants_by_speaker where variant_class = 'devoicing' order by 1") == [
        ("Ann", 0.1),
        ("Bob", 0),
    ]
    assert rows(db, "select surface, rate from variants_by_word where word = 'capable'") == [("k a p a b", 1)]
    assert rows(db, "select rate from variants_by_context where variant_class = 'devoicing'") == [(1,)]
    assert rows(db, "select share_of_differences from variants_by_class where variant_class = 'devoicing'") == [(0.25,)]


def test_a_tier_is_compared_across_words_but_not_across_pauses(tmp_path, lexicon):
    labels = ["s", "o", "f", "k", "i", "s", "o", "f", "", "k", "ɪ"]
    phones = [(n / 10, (n + 1) / 10, label) for n, label in enumerate(labels)]
    words = [(0, 0.3, "sauve"), (0.3, 0.5, "qui"), (0.5, 0.8, "sauve"), (0.8, 0.9, ""), (0.9, 1.1, "qui")]
    put(tmp_path / "corpus/one.TextGrid", textgrid({"words": words, "phones": phones}))
    for _ in range(2):
        report = compare_pronunciations(tmp_path / "corpus", tmp_path / "v.duckdb", lexicon=lexicon, rules="french")
        assert report.select("variant_class", "n_differences").rows() == [("devoicing", 1), ("unexplained", 2)]
    query = "select start_time, surface, variant_class, is_automatic from pronunciation_pairs where change != 'none'"
    assert sorted(rows(tmp_path / "v.duckdb", query)) == [
        (0.2, "f", "devoicing", False),
        (0.7, "f", "unexplained", False),
        (1.0, "ɪ", "unexplained", False),
    ]


def test_a_failed_comparison_keeps_the_earlier_one(tmp_path, lexicon, cli):
    options = ["--lexicon", lexicon, "--rules", "french", "--db", tmp_path / "v.duckdb"]
    for surface, code in (("ki", 0), ("K!", 1)):
        put(tmp_path / "said.tsv", f"words\tsurface\nqui\t{surface}\n")
        assert cli("variants", tmp_path / "said.tsv", *options).code == code
    assert rows(tmp_path / "v.duckdb", "select n_phones from variant_summary") == [(2,)]


@pytest.mark.parametrize(
    ("corpus", "flag", "value"),
    [
        ("said.tsv", "--speaker", "one"),
        ("said.tsv", "--pause-labels", "x"),
        ("said.tsv", "--phone-set", "ipa"),
        ("corpus", "--words-column", "text"),
        ("corpus", "--surface-column", "heard"),
    ],
)
def test_an_option_for_the_other_kind_of_corpus_is_refused(tmp_path, lexicon, cli, corpus, flag, value):
    put(tmp_path / "said.tsv", "words\tsurface\nqui\tki\n")
    put(tmp_path / "corpus/one.TextGrid", textgrid({"words": [(0, 2, "qui")], "phones": [(0, 1, "k"), (1, 2, "i")]}))
    options = ["--lexicon", lexicon, "--rules", "french", "--db", tmp_path / "v.duckdb"]
    done = cli("variants", tmp_path / corpus, *options, flag, value)
    assert done.code == 1 and f"leave out {flag}" in done.err


def test_the_aligner_finds_a_planted_cross_word_variant(demo_corpus, tmp_path):
    """Two rare words are given a final S that was never said, and a rule may drop it only before a consonant."""
    entries = read_lexicon(demo_corpus / "lexicon.dict").entries
    longer = sorted(word for word, [entry] in entries.items() if entry.phones[-1][-1].isdigit())[1:3]
    lines = [f"{word} {' '.join(entry.phones)}{' S' * (word in longer)}\n" for word, [entry] in entries.items()]
    put(tmp_path / "longer.dict", "".join(lines))
    put(tmp_path / "drop.rules", "dropped: S ~> 0 / [vowel] _ # [consonant]\n")
    db = tmp_path / "v.duckdb"
    compare_pronunciations(
        demo_corpus, db, lexicon=tmp_path / "longer.dict", rules=tmp_path / "drop.rules", automatic=True
    )
    found = rows(
        db, "select word, next_phone, variant_class, is_automatic from pronunciation_pairs where canonical = 'S'"
    )
    dropped = [(word, following) for word, following, change, _ in found if change]
    possible = [row for row in found if row[0] in longer and row[1] != "sil" and row[1][0] not in "AEIOU"]
    assert {row[2:] for row in found} == {(None, True), ("dropped", True)}
    assert set(dropped) <= {row[:2] for row in possible}
    assert len(dropped) > len(possible) / 2


def test_an_expanded_lexicon_names_its_rules_and_reads_back(tmp_path, lexicon, cli):
    put(tmp_path / "my.rules", "// mine\nopened: o ~> a\ndevoiced: v ~> s / _ #\n")
    out = tmp_path / "more.dict"
    done = cli("lexicon", "expand", lexicon, "--rules", tmp_path / "my.rules", "--out", out, "--cap", 3)
    assert out.read_text().splitlines()[:4] == [
        "sauve\ts o v",
        "sauve\ts o s # devoiced:3",
        "sauve\ts a v # opened:2",
        "qui\tk i",
    ]
    assert "cap of 3 cut 1 words" in done.err
    assert [entry.phones for entry in read_lexicon(out).lookup("sauve")] == [tuple("sov"), tuple("sos"), tuple("sav")]
    assert cli("lexicon", "expand", lexicon, "--rules", "french", "--out", lexicon).code == 1
    assert lexicon.read_text() == LEXICON


def test_an_interrupted_expansion_leaves_the_earlier_lexicon(tmp_path, lexicon, monkeypatch):
    out = tmp_path / "more.dict"
    put(tmp_path / "my.rules", "opened: o ~> a\n")
    done = expand_lexicon(lexicon, tmp_path / "my.rules", out)
    assert (done.n_words, done.n_base_forms, done.n_variants, done.n_capped) == (5, 6, 7, 0)
    earlier = out.read_text()

    def interrupt(*arguments):
        raise KeyboardInterrupt

    monkeypatch.setattr(lexicons, "expand_word", interrupt)
    with pytest.raises(KeyboardInterrupt):
        expand_lexicon(lexicon, "french", out)
    assert out.read_text() == earlier


def test_rhapsodie_is_mostly_canonical_and_drops_schwas_and_closes_vowels(tmp_path):
    table, lexicon = shared_data("french-rhapsodie/sentences.tsv"), shared_data("lexicons/french-wikipron.tsv")
    compare_pronunciations(
        table, tmp_path / "v.duckdb", lexicon=lexicon, rules="french", surface_column="realised_syllables"
    )
    [(n_phones, n_differences)] = rows(tmp_path / "v.duckdb", "select n_phones, n_differences from variant_summary")
    assert n_phones > 80_000 and n_differences < 0.07 * n_phones
    query = "select arg_max(variant_class, rate, 2) from variants_by_class where variant_class != 'unexplained'"
    assert rows(tmp_path / "v.duckdb", query) == [(["deleted_schwa", "closed_vowel"],)]
