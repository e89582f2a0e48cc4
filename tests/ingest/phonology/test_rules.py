from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from coartic.ingest.errors import CoarticError, InputError
from coartic.ingest.phonology.lexicon import Pronunciation
from coartic.ingest.phonology.rules.expansion import expand_sentence, expand_word
from coartic.ingest.phonology.rules.reader import read_rules
from coartic.warehouse.analyses.variants.comparison import Comparer

PHONES = "p t k b d g f s v z m n l a e i o u"

# The published examples of the eight classes, then ours, in SAMPA: (class, canonical words, surface words).
FRENCH_EXAMPLES = [
    ("devoicing", "m E d s e~", "m E t s e~"),
    ("devoicing", "s o v # k i", "s o f # k i"),
    ("voicing", "d i s g R a s", "d i z g R a s"),
    ("voicing", "a n E k d O t", "a n E g d O t"),
    ("nasalised_plosive", "t R a~ t # d 2", "t R a~ n # d 2"),
    ("nasalised_plosive", "d @ m a~ d # p u R", "d @ m a~ n # p u R"),
    ("deleted_plosive", "d i R E k t # p E R m E", "d i R E k # p E R m E"),
    ("deleted_plosive", "E k s t R E m", "E s t R E m"),
    ("deleted_final_liquid", "k a p a b l", "k a p a b"),
    ("deleted_final_liquid", "R @ k O n E t R", "R @ k O n E t"),
    ("closed_vowel", "E m e", "e m e"),
    ("closed_vowel", "l O Z e", "l o Z e"),
    ("opened_vowel", "s o f", "s O f"),
    ("opened_vowel", "t o p", "t O p"),
    ("neutralised_vowel", "e~ t E R n a s j O n a l", "e~ t E R n a s j @ n a l"),
    ("neutralised_vowel", "g u v E R n @ m a~", "g u v @ R n @ m a~"),
    ("deleted_schwa", "s u v @ n i R", "s u v n i R"),
    ("added_schwa", "n O t R", "n O t R @"),
    ("added_schwa", "y n # f i j", "y n @ # f i j"),
    ("merged_nasal", "b j e~", "b j 9~"),
]


def words_of(text):
    return [tuple(word.split()) for word in text.split("#")]


def entries_of(text):
    return [Pronunciation(phones) for phones in words_of(text)]


@pytest.fixture(scope="module")
def rules_from(tmp_path_factory):
    def read(text, phones=PHONES):
        path = tmp_path_factory.mktemp("rules") / "my.rules"
        path.write_text(text, encoding="utf-8")
        return read_rules(path, phones.split())

    return read


def forms(rules, word, **options):
    return [" ".join(variant.phones) for variant in expand_word(entries_of(word), rules, **options)]


@pytest.mark.parametrize(("variant_class", "canonical", "surface"), FRENCH_EXAMPLES)
def test_french_rules_produce_and_classify_the_published_examples(variant_class, canonical, surface):
    written = [phone for example in FRENCH_EXAMPLES for word in words_of(example[1]) for phone in word]
    rules = read_rules("french", written)
    bases, said = [[word] for word in words_of(canonical)], words_of(surface)
    made = [
        next(variant for variant in variants if variant.phones == word)
        for variants, word in zip(
            expand_sentence([[entry] for entry in entries_of(canonical)], rules), said, strict=True
        )
    ]
    assert [rule.variant_class for variant in made for rule in variant.rules] == [variant_class]
    pairs = Comparer(rules).compare(bases, [phone for word in said for phone in word])
    assert [pair.rule.variant_class for pair in pairs if pair.canonical != pair.surface] == [variant_class]


@pytest.mark.parametrize(
    ("text", "word", "expected"),
    [
        ("x: d -> t / _ #", "d a d", ["d a t"]),
        ("x: d ~> t", "d a d", ["d a d", "t a d", "d a t", "t a t"]),
        ("x: {b d} -> {p t} / # _", "d a b", ["t a b"]),
        ("x: [voiced obstruent] -> [-voiced] / _ [voiceless]", "a z t a b s a m t", ["a s t a p s a m t"]),
        ("x: [+stop] → [nasal voiced] / _ [nasal]", "a p n a d m", ["a m n a n m"]),
        ("V = a e i\nx: 0 -> t / V n _ s", "a n s n s", ["a n t s n s"]),
        ("x: 0 -> e / # _ s t", "s t a", ["e s t a"]),
        ("x: 0 -> e / t _ #", "s a t", ["s a t e"]),
        ("C = [consonant]\nx: e -> i / _ C* i", "e s t i e a e i", ["i s t i e a i i"]),
        ("x: e -> i / i (t) _", "i e i t e i t t e", ["i i i t i i t t e"]),
        ("x: a -> 0 / s _\ny: s -> z / _ b", "s a b", ["z b"]),
        ("y: s -> z / _ b\nx: a -> 0 / s _", "s a b", ["s b"]),
        ("x: a -> 0", "a", ["a"]),
        ('phones "{"\nx: a -> "{" // raising', "p a", ["p {"]),
    ],
)
def test_rules_rewrite(rules_from, text, word, expected):
    assert forms(rules_from(text), word) == expected


@given(st.lists(st.sampled_from("ads"), min_size=1, max_size=7), st.integers(1, 40))
def test_expansion_matches_brute_force_and_the_cap_keeps_the_plainest(rules_from, word, cap):
    rules = rules_from("x: d ~> t / {a #} _ {s d #}")
    padded = ["#", *word, "#"]
    choices = [
        "dt" if here == "d" and left in "a#" and right in "sd#" else here
        for left, here, right in zip(padded, word, padded[2:], strict=False)
    ]
    every = list(product(*choices))
    found = expand_word([Pronunciation(tuple(word))], rules, cap)
    assert {variant.phones for variant in found} <= set(every)
    assert [len(variant.rules) for variant in found] == sorted(form.count("t") for form in every)[:cap]


def test_a_word_with_many_sites_stays_within_the_cap(rules_from):
    assert len(forms(rules_from("x: a ~> e\ny: t ~> d"), "t a " * 60, cap=10)) == 10


def test_a_cross_word_variant_needs_its_neighbour(rules_from):
    sentence = expand_sentence([entries_of("a v"), entries_of("k i # g i")], rules_from("x: v ~> f / _ # k"))
    assert {variant.phones: variant.before for variant in sentence[0]} == {
        ("a", "v"): {None, 0, 1},
        ("a", "f"): {0},
    }


def test_an_insertion_is_classified_in_the_word_that_its_rule_names(rules_from):
    comparer = Comparer(rules_from("prothesis: 0 ~> e / # _ s t\nparagoge: 0 ~> i / t _ #"))
    pairs = comparer.compare([words_of("m a t"), words_of("l a"), words_of("s t a")], "matilaesta")
    assert [(pair.word, pair.rule.variant_class) for pair in pairs if pair.rule] == [(0, "paragoge"), (2, "prothesis")]


@pytest.mark.parametrize("case", [str.upper, str.lower])
def test_english_rules_keep_stress_and_case(case):
    rules = read_rules("english", case("W AO1 T ER0 P EH2 N AH0 D IH1").split())
    assert case("W AA1 D ER0") in forms(rules, case("W AO1 T ER0"))
    assert case("P IH2 N") in forms(rules, case("P EH2 N"))
    assert forms(rules, case("AH0 T IH1 P")) == [case("AH0 T IH1 P")]


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ("x: d t / _ s", "needs one arrow"),
        ("x: d~>t", "needs one arrow"),
        ("x: d ~> t / s", "needs one _"),
        ("x: q ~> t", "q is not a set"),
        ("x: d ~> t / _ Vowel", "Vowel is not a set"),
        ("x: {b d g} ~> {p t}", "3 phones cannot become 2"),
        ("x: d z ~> t", "one phone at a time"),
        ("x: d ~> / _ s", "after the arrow"),
        ("x: d ~> t / _ {s", "closing } is missing"),
        ("x: d ~> t / _ s)", "closes no bracket"),
        ("x: d ~> t / _ * s", "must follow"),
        ("x: d ~> t / _ (s t)", "one optional"),
        ("x: d ~> t / _ a* a* a* a*", "3 with a"),
        ("x: [voised] ~> t", "no phone has the feature voised"),
        ("x: [vowel stop] ~> t", "holds no phone"),
        ("x: a ~> [-voiced]", "changes no phone"),
        ("x: # ~> t", "belongs in the context"),
        ("d ~> t", "expected `class:"),
        ("a = e i", "already a phone"),
    ],
)
def test_a_bad_rule_gets_its_line_and_reason(rules_from, line, reason):
    with pytest.raises(InputError, match=rf"my\.rules:3: .*{reason}"):
        rules_from(f"// mine\nok: b ~> p\n{line}\n")


def test_shipped_rules_refuse_another_alphabet():
    with pytest.raises(CoarticError, match="french rules do not know"):
        read_rules("french", ["AH0", "DH", "K", "IY1", "NG"])
