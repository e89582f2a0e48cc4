import pytest

from coartic.ingest.phonology.labels import parse_phones, role_of_labels
from coartic.ingest.records import Interval


def phones(*labels):
    return parse_phones([Interval(n, n + 1, label) for n, label in enumerate(labels)])


@pytest.mark.parametrize("label", ["", " ", "sil", "sp", "pau", "h#", "<p:>", "SIL", "SIL_S", "<sil>", "#", "a-sil+b"])
def test_pauses(label):
    assert phones(label)[0].kind == "pause"


@pytest.mark.parametrize("label", ["spn", "SPN_S", "NSN", "<unk>", "<usb>", "[noise]", "{LG}", "+BREATH+"])
def test_unknown_speech(label):
    assert phones(label)[0].kind == "unknown"


def test_odd_labels_are_phones_with_their_case():
    labels = [
        "2",
        "9",
        "NA",
        "null",
        "'",
        "{",
        "E",
        "e",
        "@",
        "-",
        "+",
        "<",
        "t_h",
        "b_<",
        "ax-h",
        "a1",
        "a2",
        "S",
        "s",
    ]
    assert [(phone.phone, phone.kind) for phone in phones(*labels)] == [(label, "speech") for label in labels]


def test_composed_decomposed_and_padded_labels_are_one_phone():
    assert {phone.phone for phone in phones("ã", "a\u0303", " ã\t", "ã\u00a0")} == {"ã"}


def test_stress_position_and_context_leave_one_base():
    parsed = phones("AH0", "AH1_B", "T_E", "T-AH2+T", "T+AH0", "x^T-AH0+T=x@1_2/A:0-1+2")
    assert [(phone.phone, phone.stress, phone.position) for phone in parsed] == [
        ("AH", 0, None),
        ("AH", 1, "B"),
        ("T", None, "E"),
        ("AH", 2, None),
        ("T", None, None),
        ("AH", 0, None),
    ]
    assert parsed[1].label == "AH1_B"


def test_digits_are_stress_only_in_arpabet():
    assert [phone.phone for phone in phones("dh", "ah0", "er1")] == ["dh", "ah", "er"]
    for tonal in (["b", "ao1"], ["er2"], ["AO1", "A3"], ["aa1", "aa3"]):
        assert [phone.phone for phone in phones(*tonal)] == tonal


def test_words_are_told_from_phones():
    assert role_of_labels(["sil", "the", "apple", "fell", "sil"]) == "words"
    assert role_of_labels(["silence", "sch", "tʃʰː", "a", "schwa", "k"]) == "phones"
