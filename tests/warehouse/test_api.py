import inspect
import subprocess
import sys

import duckdb
import numpy as np
import pytest
import soundfile

import coartic.warehouse
from coartic.warehouse import CoarticError, Warehouse, build, connect, export_table, fit_trajectories, query, report
from tests.warehouse.tiny_corpus import WORD, write_recording

RECORDING = "synth_f1/synth_f1_002"
FIT = "select fit_track([1, 1, 2, 3, 3]).end_level"


def is_locked(db):
    code = f"import duckdb; duckdb.connect({str(db)!r})"
    return subprocess.run([sys.executable, "-c", code], capture_output=True).returncode != 0


@pytest.mark.parametrize("closed_first", [0, 1])
def test_connections_share_the_functions_and_close_in_either_order(own_db, closed_first, tmp_path):
    connections = [connect(own_db), connect(own_db)]
    assert query(FIT, own_db).item() == 3
    assert export_table("recordings", tmp_path / "recordings.csv", own_db) == 48
    connections.pop(closed_first).close()
    [left] = connections
    assert left.sql(FIT).fetchall() == [(3,)]
    left.close()
    assert not is_locked(own_db)


def test_writers_work_while_the_warehouse_is_open_and_it_sees_their_results(tmp_path):
    root, db = tmp_path / "corpus", tmp_path / "a.duckdb"
    write_recording(root, "one")
    build(root, db)
    with Warehouse(db) as warehouse, connect(db) as con:
        warehouse.query("create temp view mine as from recordings")
        write_recording(root, "two")
        build(db=db, threads=1, memory_limit="300MB")
        fit_trajectories(db)
        query("create table notes as select 1 as n", db, write=True)
        warehouse.query("insert into notes values (?)", [2], write=True)
        assert warehouse.query("select count(*) from mine").item() == 2
        assert con.cursor().sql("select sum(n) from notes").fetchall() == [(3,)]
        assert con.sql("select count(distinct recording) from trajectories").fetchall() == [(2,)]
        assert con.sql("select parse_formatted_bytes(current_setting('memory_limit')) > 4e8").fetchall() == [(True,)]
        with pytest.raises(duckdb.Error, match="read-only"):
            con.execute("delete from notes")
        with duckdb.connect(db, read_only=True) as plain:
            assert plain.sql("select count(*) from notes").fetchall() == [(2,)]
    assert not is_locked(db)


def test_a_failed_write_leaves_open_connections_as_they_were(own_db):
    with Warehouse(own_db) as warehouse:
        with pytest.raises(CoarticError, match="not a folder"):
            build("no/such/folder", own_db)
        with pytest.raises(duckdb.Error, match="nothing"):
            warehouse.query("insert into nothing values (1)", write=True)
        with connect(own_db) as busy:
            busy.execute("from frames").fetchone()
            with pytest.raises(CoarticError, match="not fully fetched"):
                query("create table notes (note text)", own_db, write=True)
        assert warehouse.query("select count(*) from recordings").item() == 48


@pytest.mark.parametrize("read_only", [True, False])
def test_a_file_deleted_under_an_open_connection_is_built_anew(tmp_path, read_only):
    root, db = tmp_path / "corpus", tmp_path / "a.duckdb"
    write_recording(root, "one")
    build(root, db)
    with connect(db, read_only=read_only):
        db.unlink()
        write_recording(root, "two")
        build(root, db)
    assert query("select (select count(*) from builds), count(*) from recordings", db).row(0) == (1, 2)


def test_a_query_stays_read_only_beside_a_connection_that_writes(own_db):
    with connect(own_db, read_only=False) as writer, Warehouse(own_db) as warehouse:
        writer.execute("create table notes as select 1 as n")
        for run in (warehouse.query, lambda sql: query(sql, own_db)):
            with pytest.raises(CoarticError, match="write=True"):
                run("delete from notes")
        assert warehouse.query("select n from notes").item() == 1


def test_frames_and_times_are_those_of_the_views(demo_db):
    with Warehouse(demo_db) as warehouse:
        assert warehouse.report("levels").shape == report("levels", demo_db).shape
        stored = warehouse.query("select time, channels from frames where recording = ? order by frame", [RECORDING])
        assert np.array_equal(warehouse.frames(RECORDING), stored["channels"].to_list())
        assert warehouse.times(RECORDING) == pytest.approx(stored["time"].to_numpy())
        assert warehouse.channels()[:2] == ["c0", "c1"]
        for key, view in [("phone_id", "phones"), ("word_id", "words"), ("transition_id", "transitions")]:
            tokens = warehouse.query(f"select {key}, start_time, end_time from {view} where recording = ?", [RECORDING])
            for token_id, start, end in tokens.rows()[:4]:
                inside = stored.filter(stored["time"].is_between(start, end, closed="left"))
                assert np.array_equal(warehouse.frames(np.int64(token_id)), inside["channels"].to_list())
                assert warehouse.times(token_id) == pytest.approx(inside["time"].to_numpy())
                assert len(warehouse.frames(RECORDING, start=start, end=end)) == inside.height


def test_audio_is_the_speakers_own_channel(tmp_path):
    path = write_recording(tmp_path / "corpus", "talk", Ann=WORD, Bob=WORD)
    mono, rate = soundfile.read(path, dtype="float32")
    soundfile.write(path, np.stack([mono, -mono], axis=1), rate)
    build(path.parent, tmp_path / "a.duckdb", audio_channel="Ann=1,Bob=2")
    moved = path.parent.rename(tmp_path / "moved")
    with Warehouse(tmp_path / "a.duckdb", corpus=moved) as warehouse:
        token = warehouse.query("select phone_id from phones where speaker = 'Bob' and phone = 'a'").item()
        assert warehouse.audio(token).rate == rate
        assert np.array_equal(warehouse.audio(token).samples, -mono[3200:4800])
        assert np.array_equal(warehouse.audio(token, margin=9).samples, -mono)
        assert np.array_equal(warehouse.audio("talk", speaker="Ann", start=0.1).samples, mono[1600:])
        with pytest.raises(CoarticError, match="give speaker= one of Ann, Bob"):
            warehouse.frames("talk")


@pytest.mark.parametrize(
    ("arguments", "keywords", "remedy"),
    [
        (["synth_f1/synth_f1_02"], {}, "did you mean"),
        ([12], {}, "no token has the id"),
        ([1.2e18], {}, "whole number"),
        ([RECORDING, "f0"], {}, "--features mfcc,f0"),
        ([RECORDING], {"start": 500, "end": 900}, "in seconds"),
        ([RECORDING], {"begin": 1}, "unknown option begin"),
    ],
)
def test_mistakes_get_a_remedy(demo_db, arguments, keywords, remedy):
    with Warehouse(demo_db) as warehouse, pytest.raises(CoarticError, match=remedy):
        warehouse.frames(*arguments, **keywords)


def test_the_hint_for_a_missing_feature_set_is_a_command_that_works(tmp_path):
    root, db = tmp_path / "corpus", tmp_path / "a.duckdb"
    write_recording(root, "one")
    (tmp_path / "mine").mkdir()
    np.save(tmp_path / "mine" / "one.npy", np.ones((60, 2)))
    build(root, db, frames=f"mine={tmp_path / 'mine'},step=10")
    with pytest.raises(CoarticError, match="`coartic build --features mfcc,f0`"):
        report("levels", db, feature_set="f0")
    assert build(db=db, features="mfcc,f0").feature_sets == ["f0", "mfcc", "mine"]


def test_every_name_completes_and_every_keyword_shows_with_a_type():
    for package in (coartic.warehouse, coartic.warehouse.experiments):
        assert [name for name in dir(package) if not name.startswith("_")] == sorted(package.__all__)
        for function in filter(inspect.isfunction, (getattr(package, name) for name in package.__all__)):
            signature = inspect.signature(function)
            assert function.__doc__ and signature.return_annotation is not signature.empty
            assert all(parameter.annotation is not signature.empty for parameter in signature.parameters.values())
    assert {"phone_tier", "lexicon", "heldout"} <= inspect.signature(build).parameters.keys()
    with pytest.raises(CoarticError, match="did you mean phone_tier"):
        build(phone_teir="MAU")


def test_quiet_hides_progress_and_keeps_warnings(tmp_path, capsys, cli):
    root, db = tmp_path / "corpus", tmp_path / "a.duckdb"
    write_recording(root, "one")
    was_quiet = coartic.warehouse.set_quiet()
    try:
        build(root, db)
    finally:
        coartic.warehouse.set_quiet(was_quiet)
    assert capsys.readouterr().err == ""
    assert cli("build", "--db", db, "--quiet").err == ""
    (root / "two.wav").write_bytes(b"")
    assert "two.wav" in cli("build", "--db", db, "--quiet").err
    assert "recordings" in cli("build", "--db", db).err


def test_an_interview_is_never_misread_in_silence(tmp_path):
    path = write_recording(tmp_path / "corpus", "talk", Ann=WORD, Bob=WORD)
    mono, rate = soundfile.read(path)
    soundfile.write(path, np.stack([mono, -mono], axis=1), rate)
    db = tmp_path / "a.duckdb"
    with pytest.raises(CoarticError, match="names a speaker twice"):
        build(path.parent, db, audio_channel="Ann=1,Bob=2,Ann=2")
    told = str(build(path.parent, db, audio_channel="Ann=1,Bobby=2", word_tier="wordz"))
    assert 'mixed down for "Bob"' in told and 'has no tier "wordz"' in told
    with Warehouse(db) as warehouse:
        with pytest.raises(CoarticError, match="--speaker among Ann, Bob"):
            warehouse.plot("token", recording="talk", time=0.25)
        assert "(Bob)" in warehouse.plot("token", recording="talk", time=0.25, speaker="Bob").get_suptitle()
        soundfile.write(path, np.stack([-mono, mono], axis=1), rate)
        with pytest.raises(CoarticError, match="has changed since the last build"):
            warehouse.audio("talk", speaker="Ann")
