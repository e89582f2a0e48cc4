"""Both experiments on the synthetic demo, with tiny nets."""

import shutil

import pytest

from coartic.ingest.phonology.lexicon import read_lexicon
from coartic.warehouse.plots import render_plot
from coartic.warehouse.store.database import open_warehouse

pytest.importorskip("torch")
TINY = ["--weights", 20_000, "--epochs", 3, "--test-every", 4, "--threads", 1]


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


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--windows", "80"], "no middle frame"),
        (["--windows", "70-310"], "whole milliseconds"),
        (["--rules", "english"], "--lexicon"),
        (["--automatic"], "give --rules"),
        (["--epochs", 0], "--epochs"),
        (["--test-every", 100], "too few"),
    ],
)
def test_bad_options_are_refused_before_training(demo_corpus, tmp_path, cli, options, message):
    done = cli("experiment", "context", demo_corpus, "--db", tmp_path / "x.duckdb", *options)
    assert done.code == 1 and message in done.err and "Training" not in done.err
