import pytest

from coartic.ingest.corpus.sources import Source
from coartic.ingest.errors import CoarticError
from coartic.warehouse.experiments.splits import Split, Spoken


def spoken(recordings, speakers, splits=None):
    splits = splits or [None] * len(recordings)
    items = zip(recordings, speakers, splits, strict=True)
    return [Spoken(Source(name, ".", split=split), speaker) for name, speaker, split in items]


def assigned(items, finest="speaker", **asked):
    fold_of, tested = Split(**{"folds": 2} | asked, default_folds=2).assign(items, finest)
    return fold_of.tolist(), tested


ITEMS = spoken(["1_b_0", "1_a_0", "1_b_10", "1_c_5"], "babc", ["train", "dev", "eval", None])


def test_folds_keep_a_speaker_together():
    assert assigned(ITEMS) == ([1, 0, 1, 0], [0, 1])
    assert assigned(ITEMS, only_fold=1) == ([1, 0, 1, 0], [1])


def test_there_is_at_most_one_fold_a_speaker():
    assert assigned(ITEMS, folds=10) == ([1, 0, 1, 2], [0, 1, 2])
    with pytest.raises(CoarticError, match="3 speakers make only 3 folds"):
        assigned(ITEMS, folds=10, only_fold=3)
    with pytest.raises(CoarticError, match="2 speakers or more"):
        assigned(spoken("xyz", "aaa"))


def test_with_few_speakers_folds_may_be_of_recordings_and_then_of_utterances(capsys):
    items = spoken("xxyy", "aaaa")
    assert assigned(items, "utterance") == ([0, 0, 1, 1], [0, 1])
    assert "folds are of recordings" in capsys.readouterr().err
    assert assigned(items, "utterance", folds=3) == ([0, 1, 2, 0], [0, 1, 2])
    assert "folds are of utterances" in capsys.readouterr().err
    with pytest.raises(CoarticError, match="2 recordings are too few for 3 folds"):
        assigned(items, "recording", folds=3)
    with pytest.raises(CoarticError, match="4 utterances are too few for 5 folds"):
        assigned(items, "utterance", folds=5)


@pytest.mark.parametrize(
    ("test", "fold_of"), [("*_[0-4]", [0, 0, -1, -1]), ("eval", [-1, -1, 0, -1]), ("*ev*", [-1, 0, 0, -1])]
)
def test_a_test_set_is_named_by_recordings_or_by_the_corpus_own_splits(test, fold_of):
    assert assigned(ITEMS, test=test) == (fold_of, [0])


def test_the_names_of_recordings_come_before_those_of_splits():
    assert assigned(spoken(["test", "other"], "ab", ["train", "test"]), test="test") == ([0, -1], [0])


def test_folds_mention_the_splits_that_they_ignore(capsys):
    assigned(ITEMS)
    assert "own splits (dev, eval, train)" in capsys.readouterr().err
    assigned(spoken("xy", "ab", ["all", "all"]))
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"test": "test"}, "matches no recording.*own splits: dev, eval, train"),
        ({"test": "1_*"}, "matches every recording"),
        ({"test": "eval", "only_fold": 0}, "leave out --only-fold"),
        ({"folds": 1}, "--folds must be 2 or more"),
        ({"only_fold": 2}, "from 0 to 1"),
        ({"only_fold": -1}, "from 0 to 1"),
    ],
)
def test_an_impossible_split_is_refused(asked, message):
    with pytest.raises(CoarticError, match=message):
        assigned(ITEMS, **asked)
