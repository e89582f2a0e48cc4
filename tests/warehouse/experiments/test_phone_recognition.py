import json
import shutil

import numpy as np
import pytest
import soundfile

from coartic.ingest.demo import plant_demo
from coartic.warehouse import CoarticError, experiments, query
from coartic.warehouse.alignment import utterances
from coartic.warehouse.models.hmm.training import Trainer

NAMES = sorted(recording.name for recording in plant_demo())


def test_every_recording_is_tested_once_in_a_sweep(demo_corpus, tmp_path, cli):
    db = tmp_path / "w.duckdb"
    assert cli("experiment", "phones", demo_corpus, "--db", db, "--folds", 2, "--tb", "350,80", "--ro", 24).code == 0
    scores = dict(query("select system, value from experiment_scores where metric = 'accuracy'", db).rows())
    assert set(scores) == {"monophone", "triphone", "triphone_tb350_ro24", "triphone_tb80_ro24"}
    assert scores["triphone"] == scores["triphone_tb350_ro24"]
    assert min(scores["monophone"], scores["triphone"]) > 0.85
    tested = query("select utterance, speaker, fold from hypotheses where system = 'triphone'", db)
    assert sorted(tested["utterance"]) == NAMES
    assert tested.n_unique(["speaker", "fold"]) == 4
    settings = json.loads(query("select settings from experiment_runs", db).item())
    assert (settings["min_gain"], settings["min_occupancy"], settings["folds"]) == ([350, 80], [24], 2)


def test_a_corpus_with_more_hours_than_an_aligner_trains_on_is_tested_whole(demo_corpus, tmp_path, monkeypatch):
    # Each frame is said to last a minute, so that the demo passes the aligner's limit many times over.
    monkeypatch.setattr(utterances, "to_seconds", lambda ticks: 60)
    experiments.phones(demo_corpus, db := tmp_path / "w.duckdb", test="synth_f1/*", gaussians=1)
    tested = query("select utterance from hypotheses where system = 'triphone'", db)["utterance"]
    assert sorted(tested) == [name for name in NAMES if name.startswith("synth_f1/")]


def test_all_that_is_left_out_is_named_and_stored(demo_corpus, tmp_path, capsys):
    corpus = shutil.copytree(demo_corpus, tmp_path / "corpus", ignore=shutil.ignore_patterns("*.TextGrid"))
    db = tmp_path / "w.duckdb"
    unlabelled, empty, too_long, misspelt, *others = [name for name in NAMES if name.startswith("synth_f1/")]
    (corpus / f"{unlabelled}.txt").unlink()
    (corpus / f"{empty}.wav").write_bytes(b"")
    soundfile.write(corpus / f"{too_long}.wav", np.zeros(121 * 16000, np.int16), 16000)
    (corpus / f"{misspelt}.txt").write_text("zyx")
    report = experiments.phones(corpus, db, lexicon=corpus / "lexicon.dict", test="synth_f1/*", gaussians=1)
    assert report.select("system", "n_utterances").rows() == [("monophone", len(others)), ("triphone", len(others))]
    problems = query("select path, severity from experiment_problems order by path", db).rows()
    assert problems == [(f"{unlabelled}.wav", "error"), (f"{empty}.wav", "error"), (f"{too_long}.wav", "warning")]
    warnings = capsys.readouterr().err
    assert all(text in warnings for text in (unlabelled, empty, "from 0 to 121 s is too long", "zyx (1)"))

    with pytest.raises(CoarticError, match="every test utterance has a word with no pronunciation"):
        experiments.phones(corpus, db, lexicon=corpus / "lexicon.dict", test=misspelt)


def test_the_tree_asks_about_the_users_phone_set(demo_corpus, tmp_path, monkeypatch):
    asked = []

    def noting(trainer, monophone, recipe, train=Trainer.train_in_context):
        asked.append(recipe.questions)
        return train(trainer, monophone, recipe)

    monkeypatch.setattr(Trainer, "train_in_context", noting)
    (tmp_path / "mine.csv").write_text("phone,broad_class\nS,odd\nM,odd\n")
    options = {"folds": 2, "only_fold": 0, "gaussians": 1, "phone_set": tmp_path / "mine.csv"}
    experiments.phones(demo_corpus, tmp_path / "w.duckdb", **options)
    assert asked == [{"odd": {"S", "M"}}]
