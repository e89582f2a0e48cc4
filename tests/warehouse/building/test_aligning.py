"""The aligner that a warehouse keeps, and whose labels win."""

import shutil

import pytest

from coartic.ingest.demo import write_demo
from coartic.warehouse import CoarticError, align, build, grow_clusters, use_clusters
from tests.warehouse.tiny_corpus import rows

TOKENS = "select phone_id, recording, phone, start_time from phones where not is_pause"
LEVEL = "select distinct clustering from clusterings where is_tree_level"


@pytest.fixture
def whole(tmp_path):
    write_demo(tmp_path / "whole", 4)
    return tmp_path / "whole"


@pytest.fixture
def root(whole):
    """The transcripts and sound of two speakers."""
    ignored = shutil.ignore_patterns("*.TextGrid", "synth_m*", "speakers.csv")
    return shutil.copytree(whole, whole.with_name("corpus"), ignore=ignored)


@pytest.fixture
def db(root):
    summary = build(root, root.with_name("a.duckdb"), lexicon=root / "lexicon.dict")
    assert summary.changes == ["trained an aligner"]
    return root.with_name("a.duckdb")


def add(whole, root, pattern):
    for path in whole.glob(pattern):
        if path.suffix != ".TextGrid" or pattern.endswith("TextGrid"):
            (root / path.parent.name).mkdir(exist_ok=True)
            shutil.copy(path, root / path.parent.name)


def test_the_aligner_stays_until_asked_or_the_speech_doubles_and_ids_outlast_it(whole, root, db):
    first = set(rows(db, TOKENS))
    add(whole, root, "synth_m1/*001.*")
    for path in whole.glob("synth_m1/*002.[wt]*"):  # more of a known speaker
        shutil.copy(path, root / "synth_f1")
    with (root / "lexicon.dict").open("a") as lexicon:
        lexicon.write("zoo Z UW1\n")
    summary = build(root, db)
    assert first < set(rows(db, TOKENS)) and "aligner" not in " ".join(summary.changes)
    assert summary.remembered == [f"--lexicon {root / 'lexicon.dict'}"]

    assert "as --retrain was given" in " ".join(build(root, db, retrain=True).changes)
    write_demo(whole, 8)
    add(whole, root, "synth_m2/*")
    add(whole, root, "synth_m1/*00[2-8].*")
    summary = build(root, db)
    assert "as the speech has doubled" in " ".join(summary.changes) and summary.gone.keys() <= {"pause"}
    assert not first <= set(rows(db, TOKENS))
    assert {token[:3] for token in first} < {token[:3] for token in rows(db, TOKENS)}
    assert build(root, db).changes == []


def test_a_recordings_own_phones_win_unless_realigned_and_win_again_once_edited(whole, root, db):
    def n_aligned():
        return rows(db, "select count(distinct recording) from phone_scores")[0][0]

    first = {token[:3] for token in rows(db, TOKENS)}
    add(whole, root, "synth_f1/*.TextGrid")
    assert build(root, db).alignment.startswith("4 recordings; 4 kept their own")
    assert n_aligned() == 4 and {token[:3] for token in rows(db, TOKENS)} == first

    assert build(root, db, realign=True).alignment.startswith("8 recordings, 4 in place of their own")
    assert build(root, db, realign=True).changes == build(root, db).changes == []
    (root / "synth_f1/synth_f1_002.TextGrid").touch()
    grid = root / "synth_f1/synth_f1_001.TextGrid"
    grid.write_text(grid.read_text().replace('"N"', '"NG"'))
    build(root, db)
    assert n_aligned() == 7 and rows(db, "select distinct recording from phones where phone = 'NG'")
    assert "1 kept labels edited" in build(root, db, realign=True).alignment
    assert n_aligned() == 7
    (root / "synth_f1").rename(root / "renamed")
    build(root, db)
    assert n_aligned() == 7
    build(root, db, realign=False)
    assert n_aligned() == 4


def test_the_chosen_tree_level_stays(whole, root, db):
    assert rows(db, LEVEL) == [("hmm",)]
    use_clusters("default", db)
    build(root, db, retrain=True, features="mfcc,f0")
    assert rows(db, LEVEL) == [("default",)]
    grow_clusters("pitch", db, feature_set="f0", use=True)
    assert 'the tree level is "hmm" for now' in " ".join(build(root, db, features="mfcc").changes)
    assert rows(db, "select count(*) from mse_by_clustering where clustering = 'pitch'") == [(0,)]
    build(root, db, features="mfcc,f0")
    assert rows(db, LEVEL) == [("pitch",)]


def test_a_refused_build_saves_no_model(whole, root, db, tmp_path):
    write_demo(tmp_path / "other", 4, seed=1)
    for wrong in (whole / "synth_m1", tmp_path / "other"):
        with pytest.raises(CoarticError, match="--replace"):
            build(wrong, db, model=tmp_path / "new.npz")
    assert not (tmp_path / "new.npz").exists()


def test_a_model_is_not_used_with_other_pronunciations(root, db, tmp_path):
    model = tmp_path / "english.npz"
    build(root, db, model=model)
    entries = [line.split() for line in (root / "lexicon.dict").read_text().splitlines()]
    phones = sorted({phone for _, *said in entries for phone in said})
    swap = dict(zip(phones, reversed(phones), strict=True))
    other = tmp_path / "other.dict"
    other.write_text("".join(f"{word} {' '.join(map(swap.get, said))}\n" for word, *said in entries))
    with pytest.raises(CoarticError, match="trained with other pronunciations"):
        build(root, db, lexicon=other)
    with pytest.raises(CoarticError, match="trained with other pronunciations"):
        align(root, tmp_path / "out", lexicon=other, model=model)
    with pytest.raises(CoarticError, match="would replace"):
        build(root, db, model=model, retrain=True)
    assert "words are now spelt in other phones" in " ".join(build(root, db, lexicon=other, model="").changes)


def test_a_model_file_that_has_gone_is_not_replaced_by_training(root, db, tmp_path):
    build(root, db, model=tmp_path / "english.npz")
    build(root, tmp_path / "b.duckdb", lexicon=root / "lexicon.dict", model=tmp_path / "english.npz")
    (tmp_path / "english.npz").unlink()
    with pytest.raises(CoarticError, match="is not there"):
        build(root, tmp_path / "b.duckdb")


def test_a_remembered_lexicon_follows_a_moved_project_and_is_named_when_lost(root, db, tmp_path):
    lexicon = (root / "lexicon.dict").rename(tmp_path / "lexicon.dict")
    with pytest.raises(CoarticError, match=r"the last build's --lexicon, .* is not there"):
        build(root, db)
    build(root, db, lexicon=lexicon)
    (tmp_path / "moved").mkdir()
    for path in (root, lexicon):
        path.rename(tmp_path / "moved" / path.name)
    assert build(tmp_path / "moved/corpus", db).remembered == [f"--lexicon {tmp_path}/moved/lexicon.dict"]
