import zlib

import numpy as np
import pytest
import soundfile

from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.errors import CoarticError, Problems
from coartic.warehouse.experiments.splits import Split
from coartic.warehouse.experiments.word_models import speech
from coartic.warehouse.experiments.word_models.speech import read_speech
from tests.shared import shared_data


def write(folder, name, text="one two", seconds=1, rate=8000, channels=1, quiet=0.01):
    noise = np.random.default_rng(0).normal(0, 0.1, (round(seconds * rate), channels))
    noise[: len(noise) // 2] *= quiet  # steady noise would be taken for no speech
    soundfile.write(folder / f"{name}.wav", noise, rate)
    if text:
        (folder / f"{name}.txt").write_text(text)


def read(folder, problems=None, **options):
    return read_speech(folder, CorpusOptions(), Problems() if problems is None else problems, **options)


def test_every_fault_is_kept(tmp_path, capsys):
    write(tmp_path, "good")
    write(tmp_path, "stereo", channels=2)
    write(tmp_path, "long", seconds=61)
    write(tmp_path, "short", seconds=0.01)
    write(tmp_path, "unlabelled", text="")
    write(tmp_path, "foreign", text="one potato")
    write(tmp_path, "broken")
    write(tmp_path, "hiss", quiet=1)
    (tmp_path / "broken.wav").write_bytes(b"not a sound")
    problems = Problems()
    found = read(tmp_path, problems, vocabulary="english", threads=2)
    assert [utterance.name for utterance in found.utterances] == ["good", "hiss", "stereo"]
    assert [(problem.severity, problem.path) for problem in problems.distinct()] == [
        *(("error", f"{name}.wav") for name in ("broken", "long", "short", "unlabelled")),
        ("warning", "hiss.wav"),
        ("warning", "stereo.wav"),
    ]
    assert "Left out 1 utterance with words outside" in capsys.readouterr().err


def test_a_corpus_with_nothing_usable_shows_why(tmp_path):
    write(tmp_path, "long", seconds=61)
    with pytest.raises(CoarticError, match=r"(?s)no usable utterance.*long.wav: has an utterance of over 60 s"):
        read(tmp_path)


@pytest.mark.parametrize("threads", [1, 3])
def test_a_large_corpus_is_sampled_by_a_hash_of_the_names(tmp_path, monkeypatch, capsys, threads):
    for name in "abcdefgh":
        write(tmp_path, name)
    monkeypatch.setattr(speech, "MAX_HOURS", 3 / 3600)
    first_four = sorted("abcdefgh", key=lambda name: zlib.crc32(name.encode()))[:4]
    assert [utterance.name for utterance in read(tmp_path, threads=threads).utterances] == sorted(first_four)
    assert "Using a sample" in capsys.readouterr().err


@pytest.mark.parametrize(("telephone_seconds", "rate"), [(1, 16000), (3, 8000)])
def test_the_rate_is_that_of_most_of_the_speech(tmp_path, telephone_seconds, rate):
    write(tmp_path, "studio", seconds=2, rate=44100)
    write(tmp_path, "call", seconds=telephone_seconds)
    assert read(tmp_path).rate == rate


def test_the_test_set_of_an4_can_be_named():
    digits = read(shared_data("an4"), vocabulary="english")
    splits = (Split(folds=4, test=test, default_folds=4) for test in ("an4_test", "*an4test*"))
    by_split, by_folder = (split.assign(digits.origins()) for split in splits)
    assert by_split.fold_of.tolist() == by_folder.fold_of.tolist()
    assert len({utterance.speaker for utterance in digits.take(by_split.fold_of == 0).utterances}) == 10
