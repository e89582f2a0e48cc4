import json
from types import SimpleNamespace

import pytest

from coartic.warehouse import CoarticError, experiments, plot, query
from coartic.warehouse.experiments.little_data import experiment
from coartic.warehouse.experiments.little_data.shares import draw_shares
from coartic.warehouse.experiments.little_data.systems import SYSTEMS
from coartic.warehouse.experiments.little_data.tuning import Ladder, climb


def test_a_climb_finds_planted_settings_and_a_tie_moves_nothing():
    ladders = dict.fromkeys(("up", "down", "idle"), Ladder(range(9), 4))
    best = climb(ladders, lambda settings: abs(settings["up"] - 8) + abs(settings["down"] - 1))
    assert best == {"up": 8, "down": 1, "idle": 4}


def test_shares_are_nested_and_apart_from_the_tuning_speech():
    spelt = [SimpleNamespace(seconds=15, missing_words=["zyx"] * (number % 2)) for number in range(40)]
    utterances = [SimpleNamespace(number=number, spelt=one) for number, one in enumerate(spelt)]
    tuning, training = draw_shares(utterances, [1, 8], 2, seed=0)
    assert [len(tuning), len(training[1]), len(training[8])] == [8, 4, 32]
    assert training[1] == training[8][:4]
    assert not any(one in training[8] or one.spelt.missing_words for one in tuning)
    assert draw_shares(utterances, [1], 2, seed=1).tuning != tuning
    with pytest.raises(CoarticError, match=r"has 10\.00 minutes .* give --minutes of at most 8,"):
        draw_shares(utterances, [8.1], 2, seed=0)
    with pytest.raises(CoarticError, match=r"0\.1 minutes would come to 0\.25"):
        draw_shares(utterances, [0.1, 1], 2, seed=0)


def test_every_system_is_tuned_apart_from_the_test_and_paired_with_the_tree(demo_corpus, tmp_path, monkeypatch):
    drawn = []

    def noting(*arguments):
        drawn.append(draw_shares(*arguments))
        return drawn[0]

    monkeypatch.setattr(experiment, "draw_shares", noting)
    db = tmp_path / "w.duckdb"
    report = experiments.scarcity(demo_corpus, db, minutes="0.4,0.2", tuning_minutes=0.05, folds=4, threads=1)
    assert report["system"].to_list() == [f"{kind}_{size}" for size in (0.2, 0.4) for kind in SYSTEMS]
    tested = set(query("select utterance from hypotheses", db)["utterance"])
    assert tested.isdisjoint(one.source.name for one in drawn[0].tuning + drawn[0].training[0.4])

    accuracy = dict(query("select system, value from experiment_scores where metric = 'accuracy'", db).rows())
    assert accuracy["predicted_0.4"] > 0.6
    row = query("from scarcity_accuracy where system = 'predicted_0.2'", db).row(0, named=True)
    assert row["reduction"] == pytest.approx(1 - (1 - accuracy["predicted_0.2"]) / (1 - accuracy["tree_0.2"]))
    assert row["lead_on_double"] == pytest.approx(accuracy["predicted_0.2"] - accuracy["tree_0.4"])
    assert 0.2 <= row["trained_minutes"] <= 0.25
    assert set(json.loads(row["tuned"])) == set(SYSTEMS["predicted"].ladders)
    curves = plot("scarcity", db).axes[0].lines
    assert list(curves[-1].get_ydata()) == [accuracy["predicted_0.2"], accuracy["predicted_0.4"]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "give --tuning-minutes and --minutes that add up to less"),
        ({"minutes": "3,0"}, "--minutes must be numbers over 0"),
        ({"minutes": "nan"}, "--minutes must be numbers over 0"),
        ({"tuning_minutes": 0}, "--tuning-minutes must be over 0"),
    ],
)
def test_amounts_that_cannot_be_had_are_refused(demo_corpus, tmp_path, options, message):
    with pytest.raises(CoarticError, match=message):
        experiments.scarcity(demo_corpus, tmp_path / "w.duckdb", **options)


def test_a_phone_set_that_does_not_fit_is_named(demo_corpus, tmp_path, cli):
    done = cli("experiment", "scarcity", demo_corpus, "--phone-set", "festvox-ru", "--db", tmp_path / "w.duckdb")
    assert "the phone set lacks AA" in done.err
