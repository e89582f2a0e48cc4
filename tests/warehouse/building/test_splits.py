"""A corpus's own training and test sets reach the view `recordings` under their own names."""

import pytest

from coartic.warehouse import build
from tests.ingest.writers import put
from tests.warehouse.tiny_corpus import rows, write_recording

NAMES = ["one/ann/a", "one/ann/b", "two/bob/c"]


def scp(*names):
    return "".join(f"{name[-1]} {name}.wav\n" for name in names)


def splits_of(tmp_path, files, **settings):
    for name in NAMES:
        write_recording(tmp_path / "corpus", name)
    for path, text in files.items():
        put(tmp_path / "corpus" / path, text)
    build(tmp_path / "corpus", tmp_path / "x.duckdb", **settings)
    return [split for (split,) in rows(tmp_path / "x.duckdb", "select split from recordings order by recording")]


KALDI = {"data/train/wav.scp": scp(*NAMES[:2]), "data/test/wav.scp": scp(NAMES[2])}
TRAIN_AND_TEST = ["train", "train", "test"]
LAYOUTS = {
    "no list": ({}, [None, None, None]),
    "Kaldi": (KALDI, TRAIN_AND_TEST),
    "Kaldi with the whole as well": (KALDI | {"data/all/wav.scp": scp(*NAMES)}, TRAIN_AND_TEST),
    "Kaldi with a subset": (KALDI | {"data/train_1k/wav.scp": scp(NAMES[0])}, TRAIN_AND_TEST),
    "Kaldi with data last": (
        {"train/data/wav.scp": scp(*NAMES[:2]), "test/data/wav.scp": scp(NAMES[2])},
        TRAIN_AND_TEST,
    ),
    "Kaldi with one directory": ({"data/wav.scp": scp(*NAMES)}, [None, None, None]),
    "Kaldi with a recording in both sets": (
        {
            "data/train/wav.scp": scp(*NAMES),
            "data/train/segments": "a1 a 0 0.6\nb1 b 0 0.3\n",
            "data/test/wav.scp": scp(*NAMES),
            "data/test/segments": "b2 b 0.3 0.6\nc1 c 0 0.6\n",
        },
        ["train", None, "test"],
    ),
    "Sphinx": (
        {"etc/x_train.transcription": "sami (a)\nsami (b)\n", "etc/x_test.transcription": "sami (c)\n"},
        ["x_train", "x_train", "x_test"],
    ),
    "manifest": ({"list.csv": "recording,subset\na,train\nb,\nc,dev\n"}, ["train", None, "dev"]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_lists_name_the_splits(tmp_path, layout):
    files, expected = LAYOUTS[layout]
    assert splits_of(tmp_path, files) == expected


def test_a_pattern_overrules_the_lists(tmp_path):
    assert splits_of(tmp_path, KALDI, pattern="{split}/{speaker}/*") == ["one", "one", "two"]
