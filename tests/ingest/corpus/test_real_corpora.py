"""Files that other programs wrote."""

from collections import Counter

import pytest

from coartic.ingest.corpus.finding import find_corpus
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.voices import read_recording
from coartic.ingest.errors import InputError
from tests.ingest.writers import read_all, spans
from tests.shared import shared_data


def labels_in(folder):
    """Return each recording's voices, or its error, with no audio needed."""
    found = {}
    for source in find_corpus(shared_data(f"formats/{folder}"), needs_audio=False).sources:
        try:
            found[source.name] = read_recording(source, CorpusOptions()).voices
        except InputError as error:
            found[source.name] = error
    return found


@pytest.mark.parametrize(
    ("folder", "pattern", "recordings", "speakers"),
    [
        ("an4", None, 1078, 84),
        ("arctic-slt", None, 1132, 1),
        ("fsdd", "{text}_{speaker}_*", 3000, 6),
        ("mandarin-digits", "cmn-{text}", 21, 2),
    ],
)
def test_whole_corpora_have_no_problem(folder, pattern, recordings, speakers):
    found, problems = read_all(shared_data(folder), "text", pattern=pattern)
    assert (len(found), len({one.voices[0].speaker for one in found.values()}), problems) == (recordings, speakers, [])


def test_an4_splits():
    assert Counter(source.split for source in find_corpus(shared_data("an4")).sources) == {
        "an4_train": 948,
        "an4_test": 130,
    }


def test_lj_speech_with_either_aligners_labels():
    root = shared_data("formats/ljspeech")
    for labels, states_a_phone in (("mfa", 0), ("hts-states", 5)):
        recordings, problems = read_all(root, "phones", labels=labels)
        assert (len(recordings), problems) == (9, [])
        assert all(
            len(one.voices[0].states) == states_a_phone * len(one.voices[0].phones) for one in recordings.values()
        )
    assert [phone.phone for phone in recordings["LJ001-0002"].voices[0].phones[:4]] == ["#", "i", "n", "b"]


def test_htk_levels():
    found = {name: voices[0] for name, voices in labels_in("htk-labels").items()}
    assert found["simple-2-level"].words == found["simple"].words
    assert "".join(phone.phone for phone in found["simple-2-level"].phones) == "applepears"
    assert spans(found["example-3-level"].words) == [(0, 8, "0"), (8, 10, "1")]


def test_mlfs_with_and_without_times():
    [voice] = labels_in("htk-mlf")["AP511_MikeThorpe.eaf_1.373_7.131"]
    assert [phone.phone for phone in voice.phones[:5]] == ["sil", "_#", "_w", "_@", "sil"]
    assert spans(voice.words[:2]) == [(0.07, 0.19, "ah"), (0.19, 0.4, "w~")]
    assert "without times for 40" in find_corpus(shared_data("formats/htk-voxforge")).problems[0].message


def test_kaldis_ctms_agree_as_names_and_as_integers():
    found = labels_in("kaldi")
    assert spans(found["ru_0001"][0].phones[:2]) == [(0, 0.34, "pau"), (0.34, 0.39, "k")]
    assert found["fcaw-an406-fcaw-b"][0].phones[1][2:] == ("R_B", "R", "speech", None, "B")


def test_nists_ctms():
    found = labels_in("ctm")
    assert [[word.label for word in voice.words] for voice in found["SHOW_1"]] == [
        ["JAVA", "WILL", "RULES", "THE", "WORLD"],
        ["OR", "NOT"],
    ]
    assert [word.label for word in found["SHOW_3"][0].words] == ["first", "A1_1", "A1_2", "A3_1", "A3_2", "last"]
    assert {error.path for error in found.values() if isinstance(error, InputError)} == {
        "test00.ctm"
    }  # faulty by design


def test_lhotses_directories_and_ctms():
    corpus = find_corpus(shared_data("formats/lhotse/mini_librispeech"))
    assert not corpus.sources
    assert len(corpus.problems) == 38
    assert all("never run" in problem.message for problem in corpus.problems)
    found = labels_in("lhotse")
    assert found["lbi-1272-141231-0000"][0].speaker == "lbi-1272-141231"
    assert spans(found["recording-1"][0].words[:2]) == [(0.1, 0.18, "transcript"), (0.18, 0.2, "of")]
