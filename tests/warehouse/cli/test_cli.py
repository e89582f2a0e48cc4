import csv
import io
import json
import subprocess
import sys

import polars as pl
import pytest

from coartic.warehouse import query, report
from coartic.warehouse.runtime.options import ReadingKeywords
from coartic.warehouse.runtime.signatures import flag_of
from tests.references import commands
from tests.released.frozen import frozen

AWKWARD = "select * from (values ('{', 1.5), ('a|b_\\&', null), ('ɛ̃', 'nan'::double)) as t (label, n)"


def modules_loaded(*arguments):
    code = (
        "import atexit, sys; atexit.register(lambda: print(*sys.modules));"
        "from coartic.warehouse.cli import main; main()"
    )
    result = subprocess.run(
        [sys.executable, "-c", code, *map(str, arguments)], capture_output=True, text=True, check=True
    )
    return set(result.stdout.splitlines()[-1].split())


def test_commands_load_only_what_they_need(demo_corpus, own_db):
    heavy = {"numba", "great_expectations", "matplotlib", "pandas", "polars", "torch", "scipy"}
    assert not modules_loaded("--help") & (heavy | {"numpy", "duckdb", "pyarrow"})
    assert not modules_loaded("report", "levels", "--db", own_db) & heavy
    assert not modules_loaded("build", demo_corpus, "--db", own_db) & (heavy - {"polars"})  # for speakers.csv


def test_reports_are_listed_and_state_their_versions_when_asked(cli, demo_db):
    assert "levels" in cli("report").out
    assert "levels" in report()["report"]
    result = cli("report", "levels", "--db", demo_db, "--format", "csv", "--versions")
    assert "score_levels v" in result.err
    assert "score_levels v" not in cli("report", "levels", "--db", demo_db).err
    assert pl.read_csv(result.out.encode())["mse_mean"].to_list() == pytest.approx(
        report("levels", demo_db)["mse_mean"]
    )


def test_sql_is_read_only_unless_asked(cli, own_db):
    refused = cli("sql", "create table mine as select 1 as n", "--db", own_db)
    assert (refused.code, "--write" in refused.err) == (1, True)
    assert cli("sql", "create table mine as select 1 as n", "--db", own_db, "--write").code == 0
    assert query("select n + ? as n from mine", own_db, parameters=[1])["n"].to_list() == [2]


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["sql", "select nothing from phones"], "nothing"),
        (["sql", " "], "empty"),
        (["report", "nothing"], "choose among"),
        (["report", "levels", "--feature-set", "f0"], "--features mfcc,f0"),
        (["build", "--features", "mfc"], "choose among mfcc"),
        (["build", "no/such/folder"], "not a folder"),
    ],
)
def test_mistakes_get_a_message(cli, own_db, arguments, remedy):
    result = cli(*arguments, "--db", own_db)
    assert (result.code, remedy in result.err) == (1, True)


def test_a_missing_warehouse_is_not_created(cli, tmp_path):
    assert "coartic build" in cli("sql", "select 1", "--db", tmp_path / "none.duckdb", "--write").err
    assert not list(tmp_path.iterdir())


def test_labels_stay_text_in_each_format(cli, demo_db):
    def printed(form):
        return cli("sql", AWKWARD, "--db", demo_db, "--format", form).out

    labels = ["{", "a|b_\\&", "ɛ̃"]
    assert [row["label"] for row in csv.DictReader(io.StringIO(printed("csv")))] == labels
    assert json.loads(printed("json")) == [
        {"label": label, "n": n} for label, n in zip(labels, [1.5, None, None], strict=True)
    ]
    assert printed("table").splitlines()[2:] == ["{       1.5", "a|b_\\&", "ɛ̃       nan"]
    assert r"| a\|b\_\\\& |" in printed("markdown")
    assert r"a\textbar{}b\_\textbackslash{}\& &" in printed("latex")


def test_json_keeps_every_column_of_a_repeated_name(cli, demo_db):
    printed = cli("sql", "select 1 as a, 2 as a, 3 as a_1, 4 as b, 5 as b", "--db", demo_db, "--format", "json").out
    assert json.loads(printed) == [{"a": 1, "a_2": 2, "a_1": 3, "b": 4, "b_1": 5}]


def flags_by_command():
    return {
        path: {flag for parameter in command.params for flag in (*parameter.opts, *parameter.secondary_opts)}
        for path, command in commands()
    }


def test_commands_agree_on_their_shared_options():
    reading = {flag_of(name) for name in ReadingKeywords.__annotations__}
    flags = flags_by_command()
    readers = {path for path, own in flags.items() if "corpus" in own}
    assert len(readers) == 9
    for path, own in flags.items():
        assert path not in readers or own >= reading | {"--threads"}, path
        assert "--db" not in own or own >= {"--threads", "--memory-limit"}, path
        assert "experiment" not in path or own >= {"--folds", "--only-fold", "--test", "--format"}, path
        assert "--quiet" in own, path


def test_every_released_spelling_is_still_taken():
    flags = flags_by_command()
    for path, released in frozen("options").items():
        assert set(released) - flags[path] == set(), path
