"""Both experiments on the synthetic demo, with tiny nets."""

import shutil
from collections import Counter

import numpy as np
import pytest

from coartic.ingest import audio
from coartic.ingest.phonology.lexicon import read_lexicon
from coartic.warehouse import experiments, query
from coartic.warehouse.plots import render_plot
from coartic.warehouse.store.database import open_warehouse

pytest.importorskip("torch")
TINY = ["--weights", 20_000, "--epochs", 3, "--test-every", 4, "--threads", 1]
TINY_NETS = {"weights": 20_000, "epochs": 1, "threads": 1}


def scores(db, experiment):
    with open_warehouse(db) as con:
        query = "select system, metric, value from experiment_scores where experiment = ?"
        return {(system, metric): value for system, metric, value in con.execute(query, [experiment]).fetchall()}


def test_the_sweep_resumes_and_shows_a_planted_variant(demo_corpus, tmp_path, cli, monkeypatch):
    """The lexicon writes one word's S as Z, so the phone tier devoices it."""
    from coartic.warehouse.experiments.hybrid import context

    entries = read_lexicon(demo_corpus / "lexicon.dict").entries
    altered = next(word for word, [entry] in entries.items() if "S" in entry.phones)
    lines = [
        f"{word} {' '.join('Z' if (word, phone) == (altered, 'S') else phone for phone in entry.phones)}\n"
        for word, [entry] in entries.items()
    ]
    (tmp_path / "altered.dict").write_text("".join(lines))
    (tmp_path / "my.rules").write_text("devoicing: Z ~> S\n")
    db = tmp_path / "context.duckdb"
    command = ["experiment", "context", demo_corpus, "--lexicon", tmp_path / "altered.dict", "--db", db, *TINY]
    command += ["--rules", tmp_path / "my.rules", "--windows", 70]

    def stop_at_cd(corpus, kind, *arguments, train=context.train_hybrid):
        if kind == "cd":
            raise KeyboardInterrupt
        return train(corpus, kind, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(context, "train_hybrid", stop_at_cd)
        assert cli(*command).code != 0
    first = scores(db, "context")
    resumed = cli(*command)
    assert "Training cd_70" in resumed.err and "Training ci_70" not in resumed.err
    assert "Aligning" not in cli(*command).err

    found = scores(db, "context")
    assert first == pytest.approx({key: found[key] for key in first})
    assert found["triphone", "recognition_accuracy"] > 0.6
    for system in ("ci_70", "cd_70"):
        assert found[system, "accuracy"] > 0.6 and found[system, "recognition_accuracy"] > 0.5
        assert 0.4 < found[system, "mean_posterior"] < 1 < found[system, "mean_rank"] < 2.5
    with open_warehouse(db) as con:
        changed = "select distinct phone, surface, variant_class, is_automatic from token_scores where phone != surface"
        assert con.execute(changed).fetchall() == [("Z", "S", "devoicing", False)]
        by_class = "select variant_class from context_scores_by_class where system = 'ci_70' order by mean_posterior"
        assert con.execute(by_class).fetchall() == [("devoicing",), ("unchanged",)]
        leads = "select scoring, ci_accuracy, cd_accuracy, accuracy_margin from context_leads"
        by_scoring = {scoring: values for scoring, *values in con.execute(leads).fetchall()}
        assert by_scoring["summed"][:2] == pytest.approx([found["ci_70", "accuracy"], found["cd_70", "accuracy"]])
        assert by_scoring["own_context"][0] == by_scoring["summed"][0] < by_scoring["with_prior"][0]
        assert all(0 < margin < 0.1 for *_, margin in by_scoring.values())
        assert render_plot(con, "context-leads").startswith(b"\x89PNG")
        assert render_plot(con, "time-context").startswith(b"\x89PNG")
        assert render_plot(con, "variant-posteriors", min_tokens=1).startswith(b"\x89PNG")


def test_words_are_recognised_and_a_homophone_counts_as_right(demo_corpus, tmp_path, cli):
    lexicon, db = shutil.copy(demo_corpus / "lexicon.dict", tmp_path), tmp_path / "words.duckdb"
    entries = read_lexicon(lexicon).entries
    with (tmp_path / "lexicon.dict").open("a") as file:
        file.writelines(f"{word}x {' '.join(entry.phones)}\n" for word, [entry] in entries.items())
    done = cli("experiment", "words", demo_corpus, "--lexicon", lexicon, "--rules", "english", "--db", db, *TINY)
    assert done.code == 0, done.err
    found = scores(db, "words")
    assert set(found) == {(f"{net}_{kind}", "accuracy") for net in ("ci", "cd") for kind in ("base", "expanded")}
    assert min(found.values()) > 0.75
    with open_warehouse(db) as con:
        assert render_plot(con, "word-recognition").startswith(b"\x89PNG")


@pytest.mark.parametrize("name", ["context", "words"])
def test_every_file_that_is_left_out_is_named_and_stored(demo_corpus, tmp_path, capsys, name):
    corpus = shutil.copytree(demo_corpus, tmp_path / "corpus", ignore=shutil.ignore_patterns("*.TextGrid"))
    db = tmp_path / "w.duckdb"
    unlabelled, empty, misfit, *_ = sorted(corpus.glob("*/*.wav"))
    unlabelled.with_suffix(".txt").unlink()
    empty.write_bytes(b"")
    misfit.with_suffix(".txt").write_text(f"{misfit.with_suffix('.txt').read_text()} " * 10)
    own = {"windows": 70, "net": "ci"} if name == "context" else {"rules": "english"}
    getattr(experiments, name)(corpus, db, lexicon=corpus / "lexicon.dict", folds=4, **own, **TINY_NETS)
    paths = [str(path.relative_to(corpus)) for path in (unlabelled, empty, misfit)]
    assert sorted(query("select path from experiment_problems", db)["path"]) == paths
    warnings = capsys.readouterr().err
    assert all(path in warnings for path in paths)


@pytest.mark.parametrize(
    ("split", "speaker"), [({"folds": 4, "only_fold": 0}, "synth_f1"), ({"test": "synth_f2/*"}, "synth_f2")]
)
def test_the_chosen_test_set_is_held_out_and_decoded_once(demo_corpus, tmp_path, monkeypatch, split, speaker):
    decoded = []

    def noting(file, info, path, *span, decode=audio._stored_blocks):
        decoded.append(path)
        return decode(file, info, path, *span)

    monkeypatch.setattr(audio, "_stored_blocks", noting)
    db = tmp_path / "w.duckdb"
    spelling = {"lexicon": demo_corpus / "lexicon.dict", "rules": "english", "automatic": True}
    report = experiments.context(demo_corpus, db, windows=70, net="ci", **spelling, **split, **TINY_NETS)
    assert report["system"].to_list() == ["triphone", "ci_70"]
    assert query("select distinct speaker from hypotheses", db).rows() == [(speaker,)]
    assert {(path.startswith(speaker), times) for path, times in Counter(decoded).items()} == {(True, 1), (False, 2)}


def test_the_users_phone_set_gives_the_classes_and_training_parts_alone_validate(demo_corpus, tmp_path, monkeypatch):
    """With every phone in one class, each half has two contexts at most: that class and the pause."""
    from coartic.warehouse.experiments.hybrid import context
    from coartic.warehouse.models.net import Net

    seen = {}

    def noting_corpus(corpus, *arguments, train=context.train_hybrid):
        seen["tested"] = np.concatenate([rows for rows, _ in corpus.tests()])
        return train(corpus, *arguments)

    def noting_rows(net, frames, targets, validation, name):
        seen["trained"], seen["validated"] = np.flatnonzero(targets >= 0), np.flatnonzero(validation >= 0)
        return 7

    monkeypatch.setattr(context, "train_hybrid", noting_corpus)
    monkeypatch.setattr(Net, "train_while_it_helps", noting_rows)
    entries = read_lexicon(demo_corpus / "lexicon.dict").entries
    phones = {phone.rstrip("012") for [entry] in entries.values() for phone in entry.phones}
    (tmp_path / "one.csv").write_text("phone,broad_class\n" + "".join(f"{phone},odd\n" for phone in phones))
    db = tmp_path / "w.duckdb"
    by_default = TINY_NETS | {"epochs": None}
    experiments.context(demo_corpus, db, windows=70, net="cd", folds=4, phone_set=tmp_path / "one.csv", **by_default)
    assert len(set().union(*seen.values())) == sum(map(len, seen.values()))
    assert 0 < len(seen["validated"]) < len(seen["trained"]) / 10
    assert query("select epochs from context_scores where net = 'cd'", db).item() == 7
    assert 2 * len(phones) < query("select n_outputs from stored_nets", db).item() <= 4 * len(phones) + 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--windows", "80"], "no middle frame"),
        (["--windows", "70-310"], "whole milliseconds"),
        (["--rules", "english"], "--lexicon"),
        (["--automatic"], "give --rules"),
        (["--epochs", 0], "--epochs"),
        (["--test-every", 100], "too few"),
        (["--folds", 4, "--only-fold", 4], "from 0 to 3"),
        (["--test", "nobody/*"], "matches no recording"),
        (["--phone-set", "klingon"], "neither a file nor a phone set"),
    ],
)
def test_bad_options_are_refused_before_training(demo_corpus, tmp_path, cli, options, message):
    done = cli("experiment", "context", demo_corpus, "--db", tmp_path / "x.duckdb", *options)
    assert done.code == 1 and message in done.err and "Training" not in done.err
