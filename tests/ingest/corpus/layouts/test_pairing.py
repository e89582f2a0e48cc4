import os
import pickle
import subprocess
import sys

import pytest

from coartic.ingest.corpus.finding import find_corpus
from coartic.ingest.corpus.options import CorpusOptions
from coartic.ingest.corpus.voices import read_recording
from coartic.ingest.errors import CoarticError
from tests.ingest.writers import PHONES, ctm, put, put_audio, put_pair, read_all, textgrid, xwaves

GRID = textgrid({"phones": PHONES})


@pytest.mark.parametrize(
    ("audio", "labels", "name"),
    [
        ("ann/a.WAV", "ann/a.textgrid", "ann/a"),
        ("wav/ann/a.wav", "TextGrids/ann/a.TextGrid", "ann/a"),
        ("ann/wav/a.wav", "ann/my labels/a.TextGrid", "ann/a"),
        ("corpus/ann/a.wav", "mfa output/ann/a.TextGrid", "corpus/ann/a"),
        ("ann/a.wav", "checked/a.TextGrid", "ann/a"),
        ("ann/A.wav", "ann/a.wav.TextGrid", "ann/A"),
        ('it\'s a "b".v1.2 e\u0301.wav', 'it\'s a "b".v1.2 é.TextGrid', 'it\'s a "b".v1.2 é'),
    ],
)
def test_files_are_paired_and_litter_is_ignored(tmp_path, audio, labels, name):
    put_audio(tmp_path / audio, format="WAV")
    put(tmp_path / labels, GRID)
    for litter in ("._x.wav", ".DS_Store", "__MACOSX/a.wav", "README.txt", ".git/a.lab"):
        put(tmp_path / litter, b"\0\5")
    recordings, problems = read_all(tmp_path)
    assert (list(recordings), problems) == ([name], [])


def test_one_name_in_two_folders_is_two_recordings_and_no_file_is_lent(tmp_path):
    put_pair(tmp_path / "ann/a")
    put_pair(tmp_path / "bob/a")
    put_audio(tmp_path / "bob/b.wav")
    put(tmp_path / "cy/b.TextGrid", GRID)
    put(tmp_path / "phones.ctm", ctm("ann/b", PHONES))
    recordings, problems = read_all(tmp_path)
    assert list(recordings) == ["ann/a", "bob/a"]
    assert [(problem.path, "no audio" in problem.message) for problem in problems] == [
        ("phones.ctm", True),
        ("bob/b.wav", False),
        ("cy/b.TextGrid", True),
    ]


def test_labels_that_fit_two_recordings_go_to_neither(tmp_path):
    put_audio(tmp_path / "ann/a.wav")
    put_audio(tmp_path / "bob/a.wav")
    put(tmp_path / "grids/a.TextGrid", GRID)
    recordings, problems = read_all(tmp_path)
    assert not recordings
    assert "ann/a or bob/a" in problems[0].message


def test_links_are_followed_once_and_odd_files_reported(tmp_path):
    put_pair(tmp_path / "elsewhere/a")
    (root := tmp_path / "corpus").mkdir()
    (root / "ann").symlink_to(tmp_path / "elsewhere")
    (root / "loop").symlink_to(root)
    (root / "gone.wav").symlink_to(tmp_path / "nothing")
    os.mkfifo(root / "pipe.lab")
    recordings, problems = read_all(root)
    assert list(recordings) == ["ann/a"]
    assert [problem.path for problem in problems] == ["gone.wav", "loop"]


def test_a_moved_corpus_is_the_same_and_stamps_follow_changes(tmp_path):
    def stamps(root, **settings):
        sources = pickle.loads(pickle.dumps(find_corpus(root, CorpusOptions(**settings)).sources))
        speakers = [read_recording(source, CorpusOptions()).voices[0].speaker for source in sources]
        return [(s.name, s.audio_stamp, s.label_stamp, speaker) for s, speaker in zip(sources, speakers, strict=True)]

    for name in "ab":
        put_audio(tmp_path / f"old/{name}.wav")
    put(tmp_path / "old/phones.ctm", ctm("a", PHONES) + ctm("b", PHONES))
    before = stamps(tmp_path / "old")
    root = (tmp_path / "old").rename(tmp_path / "new")
    assert stamps(root) == before
    assert stamps(root, speaker="recording") != before
    put(root / "phones.ctm", ctm("a", PHONES[:3]) + ctm("b", PHONES))
    after = stamps(root)
    assert (after[0][1] == before[0][1], after[0][2] == before[0][2], after[1] == before[1]) == (True, False, True)


def test_a_pattern_gives_speaker_and_transcript(tmp_path):
    for name in ("7_mary_ann_12", "stray"):
        put_audio(tmp_path / f"recordings/{name}.wav")
    recordings, [problem] = read_all(tmp_path, pattern="{text}_{speaker}_{index:2}.wav")
    [voice] = recordings["7_mary_ann_12"].voices
    assert (voice.speaker, voice.utterances[0].label, problem.path) == ("mary_ann", "7", "recordings/stray.wav")
    with pytest.raises(CoarticError, match="has no"):
        read_all(tmp_path, pattern="{digit}")


def test_plain_corpora_load_no_table_library(tmp_path):
    put_pair(tmp_path / "a")
    put_audio(tmp_path / "b.wav")
    put(tmp_path / "b.lab", xwaves(PHONES))
    code = (
        "import sys; from coartic.ingest.corpus.finding import *; from coartic.ingest.corpus.voices import *; "
        "from coartic.ingest.corpus.options import CorpusOptions as Options;"
        "print(len([read_recording(source, Options()) for source in find_corpus(sys.argv[1]).sources]),"
        "{'polars', 'pandas', 'scipy', 'pyarrow'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, tmp_path], text=True) == "2 set()\n"
