"""The program under odd locales, pipes, homes and paths."""

import os
import subprocess
import sys

import pytest

from coartic.warehouse import build, connect
from tests.warehouse.tiny_corpus import rows, write_recording

PROGRAM = [sys.executable, "-c", "from coartic.warehouse.cli import main; main()"]


def run(*arguments, env=None, **streams):
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    return subprocess.run([*PROGRAM, *map(str, arguments)], env=os.environ | (env or {}), check=False, **streams)


@pytest.mark.parametrize(
    "env", [{"PYTHONIOENCODING": "ascii"}, {"PYTHONIOENCODING": "cp1252"}, {"LC_ALL": "C", "PYTHONUTF8": "0"}]
)
def test_labels_come_out_whole_in_any_locale(demo_db, env):
    answer = run("sql", "-", "--format", "csv", "--db", demo_db, env=env, input="select 'ʃé' as a".encode())
    assert answer.stdout.decode() == "a\nʃé\n"
    assert "ʃé" in run("sql", "-", "--db", demo_db, env=env, input="from ʃé".encode()).stderr.decode()


@pytest.fixture
def closed_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


@pytest.mark.parametrize("query", ["select 1", "from range(100000)"])
def test_a_closed_pipe_ends_the_output_quietly(demo_db, closed_pipe, query):
    assert run("sql", query, "--db", demo_db, stdout=closed_pipe).stderr == b""


def test_a_build_outlives_the_reader_of_its_progress(tmp_path, closed_pipe):
    write_recording(tmp_path / "corpus", "a")
    assert run("build", tmp_path / "corpus", "--db", tmp_path / "a.duckdb", stderr=closed_pipe).returncode == 0
    assert rows(tmp_path / "a.duckdb", "select recording from recordings") == [("a",)]


def test_a_home_that_cannot_be_written_stops_nothing(tmp_path):
    write_recording(tmp_path / "corpus", "a")
    (tmp_path / "home").touch()
    env = dict.fromkeys(["HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"], str(tmp_path / "home"))
    for command in (["build", tmp_path / "corpus"], ["check"]):
        assert b"Traceback" not in run(*command, "--db", tmp_path / "a.duckdb", env=env).stderr
    assert rows(tmp_path / "a.duckdb", "select recording from recordings") == [("a",)]


@pytest.mark.parametrize("name", ["a?b", "a*", "a#%20[b]", "a'\"b"])
def test_any_mark_may_stand_in_a_path(tmp_path, cli, name):
    for folder, recording in [("axb", "other"), (name, "wanted")]:
        db = tmp_path / folder / f"{folder}.duckdb"
        write_recording(tmp_path / folder / folder, recording)
        build(tmp_path / folder / folder, db)
    with connect(db), connect(db, read_only=False) as con:
        con.execute("create table notes as select recording from recordings")
    out = tmp_path / name / f"{name}.csv"
    assert cli("export", "notes", "--out", out, "--db", db).code == 0
    assert out.read_text() == "recording\nwanted\n"


def test_a_question_mark_leaves_no_folder_behind(tmp_path):
    write_recording(tmp_path / "why?/corpus", "a")
    assert run("build", tmp_path / "why?/corpus", "--db", tmp_path / "why?/in/a.duckdb").returncode == 0
    assert [path.name for path in tmp_path.iterdir()] == ["why?"]


@pytest.mark.parametrize(("name", "cause"), [("a\\b", b"backslash"), ("\udce9", b"not UTF-8")], ids=["slash", "latin"])
def test_a_path_that_duckdb_cannot_take_is_refused(tmp_path, name, cause):
    write_recording(tmp_path / "corpus", "a")
    assert cause in run("build", tmp_path / "corpus", "--db", tmp_path / name).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["corpus"]
