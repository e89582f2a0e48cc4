"""A build redoes the results of other commands, or marks them stale."""

import os
import shlex
import shutil
from pathlib import Path

import pytest

from coartic.ingest.demo import write_demo
from coartic.warehouse import build, compare_pronunciations, experiments, plot, query, report
from coartic.warehouse.experiments.run import Hypothesis, Run
from coartic.warehouse.store.definitions import definitions
from tests.released.frozen import unpacked

PAIRS = "from pronunciation_pairs order by all"
LEXICON = Path("c/lexicon.dict")
SOUND = Path("c/synth_f1/synth_f1_001.wav")


@pytest.fixture(autouse=True)
def built(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_demo("c", 2)
    build("c")


def compare(corpus="c", db="coartic.duckdb", **options):
    compare_pronunciations(corpus, db, **{"lexicon": LEXICON, "rules": "english"} | options)


def devoice(corpus="c"):
    for grid in Path(corpus).glob("*/*.TextGrid"):
        grid.write_text(grid.read_text().replace('text = "Z"', 'text = "S"'))


def started_experiment():
    run = Run("coartic.duckdb", "phones", {"corpus": "c", "lexicon": LEXICON, "folds": 4, "gaussians": 2})
    run.note_inputs(experiments.phones)
    run.add("monophone", [Hypothesis("u", "s", 0, "a", "b")])
    return run


def marks(view):
    return query(f"select distinct is_stale from {view}")["is_stale"].to_list()


def test_edited_labels_are_compared_again_from_any_folder(monkeypatch, tmp_path):
    compare()
    assert query("select n_differences from variant_summary").item() == 0
    devoice()
    compare(db="fresh.duckdb")
    monkeypatch.chdir("c")
    changes = build(db="../coartic.duckdb").changes
    monkeypatch.chdir(tmp_path)
    assert "compared the pronunciations again, since the corpus's labelling has changed" in changes
    assert query(PAIRS).equals(query(PAIRS, "fresh.duckdb"))
    assert report("variants")["variant_class"].to_list() == ["devoicing"]
    assert build().changes == []


def test_an_edited_table_is_compared_again():
    Path("words.dict").write_text("buzz B AH1 Z\n")
    Path("said.tsv").write_text("words\theard\nbuzz\tB AH1 Z\n")
    compare("said.tsv", lexicon="words.dict", surface_column="heard")
    Path("said.tsv").write_text("words\theard\nbuzz\tB AH1 D\n")
    build()
    assert query("select canonical, surface from pronunciation_pairs where change != 'none'").rows() == [("Z", "D")]


@pytest.mark.parametrize("spoil", [Path.unlink, lambda lexicon: lexicon.write_text("buzz B AH1 Z\n")])
def test_pairs_that_cannot_be_made_again_stay_and_are_marked(spoil):
    compare()
    before = query(PAIRS)
    entries = LEXICON.read_text()
    spoil(LEXICON)
    for _ in range(2):
        assert "`variants` is stale" in str(build())
        assert query(PAIRS).drop("is_stale").equals(before.drop("is_stale"))
        assert marks("variant_summary") == [True]
    LEXICON.write_text(entries)
    assert build().changes == []
    assert query(PAIRS).equals(before)


def test_pairs_that_need_training_are_only_marked():
    compare(automatic=True)
    LEXICON.write_text(LEXICON.read_text() + "buzz B AH1 Z\n")
    [change] = build().changes
    assert f"{LEXICON.absolute()} has changed" in change and change.endswith("--rules english --automatic")
    assert marks("variants_by_word") == [True]


@pytest.mark.parametrize("path", [LEXICON, SOUND, SOUND.with_suffix(".TextGrid")])
def test_an_experiment_is_stale_while_an_input_differs(path):
    started_experiment().save()
    content = path.read_bytes()
    path.write_bytes(content[:-1] + b" ")
    assert "`experiment phones` is stale" in str(build())
    assert marks("experiment_scores") == marks("experiment_runs") == [True]
    path.write_bytes(content)
    assert "stale" not in str(build())
    assert marks("experiment_scores") == [False]


def test_touches_copies_moves_and_other_files_leave_results_current():
    compare()
    started_experiment().save()
    os.utime(SOUND)
    LEXICON.chmod(0o600)
    shutil.copy("coartic.duckdb", "c")
    Path("c/notes.md").write_text("mine")
    shutil.copytree("c", "d")
    shutil.rmtree("c")
    assert not [line for line in build("d").changes if "stale" in line or "pronunciations" in line]
    assert marks("result_status") == [False]
    devoice("d")
    build()
    assert query("select result, is_stale from result_status order by 1").rows() == [
        ("phones", True),
        ("variants", False),
    ]
    assert report("variants")["variant_class"].to_list() == ["devoicing"]


def test_a_corpus_that_moved_before_its_first_build_is_found_again():
    compare(db="new.duckdb")
    Path("c").rename("d")
    build("d", "new.duckdb")
    [(is_stale, command_line)] = query("select is_stale, command_line from result_status", "new.duckdb").rows()
    assert not is_stale and shlex.split(command_line)[2] == str(Path("d").absolute())


def test_reports_and_plots_of_a_run_that_was_overtaken_give_the_command(cli, capsys):
    run = started_experiment()
    devoice()
    assert run.finish("phone-recognition")["is_stale"].to_list() == [True]
    command = f"coartic experiment phones {Path('c').absolute()} --lexicon {LEXICON.absolute()} --folds 4 --gaussians 2"
    assert command in cli("report", "phone-recognition", "--quiet").err
    assert "Stale: run `coartic experiment phones` again" in [text.get_text() for text in plot("confusions").texts]
    assert command in capsys.readouterr().err
    assert cli(*shlex.split(command)[1:], "--only-fold", 0).code == 0
    assert query("select is_stale from experiment_runs order by run").rows() == [(True,), (False,)]


def test_every_view_of_these_results_has_the_mark():
    topics = ("experiments", "digits", "hybrid", "variants")
    views = {name for name, one in definitions().items() if one.kind == "view" and one.topic in topics}
    marked = query("select table_name from duckdb_columns() where column_name = 'is_stale'")["table_name"]
    assert views <= set(marked)


def test_results_of_format_1_are_of_unknown_staleness(tmp_path, cli):
    old = unpacked("warehouse.duckdb", tmp_path)
    assert "may be stale, since its inputs were not recorded" in cli("report", "variants", "--db", old).err
    cli("upgrade", "--db", old)
    assert "may be stale, since its inputs were not recorded" in cli("report", "variants", "--db", old).err
    assert query("select distinct is_stale from experiment_scores", old).rows() == [(None,)]
